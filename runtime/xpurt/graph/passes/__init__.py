"""Each pass edits a graph in place, and keeps the shape and strides of every value."""
