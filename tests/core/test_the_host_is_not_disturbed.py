import os
import resource

import pytest

from support import faults, processes, records


def test_logging_from_static_objects_atexit_and_a_detached_thread(job, program):
    for _ in range(10):
        job.run([program("exits")], split_size=100)
        # The detached thread dies with the process, perhaps inside a call that is writing its line.
        logged = records.parse(job.log.read_text().rpartition("\n")[0] + "\n")
        assert [r.message for r in logged if r.sub != "detached"] == [
            "static made",
            "thread_local made",
            "thread_local destroyed",
            "atexit",
            "static destroyed",
        ]
        detached = [int(r.message) for r in logged if r.sub == "detached"]
        assert detached == list(range(max(len(detached), 1000)))
        job.settle()
        assert processes.journals(job.folder) == []
        job.log.unlink()


@pytest.mark.parametrize("early", [[], ["early"]])
def test_calls_after_the_exit_flush_are_written_and_leave_no_journal(job, program, early):
    library = program("late_library", "-shared", "-fPIC", link=False)
    # Libraries are unloaded in the order they are linked in.
    host = program("late_exit", "-Wl,--no-as-needed", "-llogcore", str(library))
    job.run([host, "late", *early])
    assert job.messages() == [*early, "late", "later"]
    assert processes.journals(job.folder) == []


@pytest.mark.parametrize("output", ["ipex.log", "/dev/stderr"])
@pytest.mark.parametrize("format", ["text", "%n %v"])
def test_a_signal_handler_may_log_in_the_middle_of_a_record(job, program, output, format):
    words = [program("hosts"), "signal_handlers"]
    result = job.run(words, output=output, format=format, split_size=1000)
    in_main, in_handler = map(int, result.stdout.split())
    text = result.stderr or job.log.read_text()
    assert (text.count("APP/main"), text.count("APP/handler")) == (in_main, in_handler)


@pytest.mark.unsanitized  # ASan does not clear the stack that a cancellation unwinds
def test_a_cancelled_thread_is_not_cancelled_inside_the_library(job, program):
    job.run([program("hosts"), "cancelled"])
    assert job.messages() == ["with a cancellation pending"]


@pytest.mark.parametrize("output", ["ipex.log", ""])
def test_a_host_that_waits_for_all_its_children_does_not_wait_for_the_writer(job, program, output):
    result = job.run([program("hosts"), "waits_for_children"], output=output, timeout=20)
    assert records.messages(job.records() + records.parse(result.stderr)) == ["before", "work"]


def test_a_closed_pipe_does_not_kill_the_host(job, program):
    reader, writer = os.pipe()
    host = job.start(
        [program("hosts"), "leaves_signals_alone"], output="", popen={"stderr": writer}
    )
    os.close(writer)
    os.close(reader)
    assert processes.finish(host).stdout == "ready\n"


def test_a_file_size_limit_does_not_kill_the_host(job, program):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000))

    host = job.start([program("hosts"), "leaves_signals_alone"], popen={"preexec_fn": limit})
    assert len(processes.warnings(processes.finish(faults.ready(host)).stderr)) == 2
    kept = job.messages()
    assert kept == [str(number) for number in range(len(kept))]
    assert job.log.stat().st_size > 49_000


@pytest.mark.unsanitized
def test_memory_stays_flat_over_twenty_million_records(job, program):
    result = job.run([program("hosts"), "flat_memory"], component="OPS", timeout=300)
    early_kb, late_kb, written = map(int, result.stdout.split())
    assert written == 20_000_000
    assert late_kb - early_kb < 1024
    assert len(records.pieces(job.log)) == 10
