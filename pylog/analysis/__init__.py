"""What a log means: timings, memory, trouble, traces and reports.

A log may be larger than memory, so each part takes one table of records at a time with `add`, and
keeps only what its result needs.
"""
