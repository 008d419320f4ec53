import time

import pylog


def test_each_stamp_lies_between_the_system_times_around_it(logged):
    """Most stamps come from the processor's counter, not from the system."""
    log, around = pylog.get_logger(), []
    for number in range(100_000):
        around.append(time.time())
        log.info("x")
        if number % 10_000 == 0:
            time.sleep(0.003)
    around.append(time.time())
    slack = 20e-6
    stamps = [record.time.timestamp() for record in logged.take()]
    assert len(stamps) == 100_000
    assert all(
        around[n] - slack <= stamp <= around[n + 1] + slack for n, stamp in enumerate(stamps)
    )
