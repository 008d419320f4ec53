"""Kills producers and writers at random moments, and checks every record.

python tests/torture.py --kills 1000 --records 50000000 --seed 1
"""

import argparse
import itertools
import random
import signal
import tempfile
import time
from pathlib import Path

from support import cpp, faults, numbered, processes

PRODUCERS = 3
KILLS_A_ROUND = 25


def one_round(producer, folder, chance):
    """Returns how many processes it killed, and how many records it checked."""
    log = folder / "ipex.log"
    limit = chance.choice([1 << 20, 4 << 20])
    sizes = chance.choice([{"split_size": f"{limit}B"}, {"rotate_size": f"{limit}B"}])
    settings = {"level": "INFO", "output": log, "rotate_count": 9999, **sizes}
    names = (f"p{number}" for number in itertools.count())
    running, killed, kills = {}, set(), 0

    def start():
        name = next(names)
        # Some records are too large for the ring; some producers drain it themselves.
        longest = chance.choice([100, 100, 100, 2000, 2000, 1_500_000])
        flush_every = chance.choice([0, 0, 1000])
        words = numbered.command(
            producer, name, chance.randint(1, 3), 1 << 60, longest, flush_every
        )
        running[name] = processes.start(words, folder, sync=int(chance.random() < 0.1), **settings)

    def kill(*victims):
        for name in victims:
            running[name].kill()
        for name in victims:
            result = processes.finish(running.pop(name), -signal.SIGKILL)
            assert result.stderr == "", result.stderr
        killed.update(victims)
        return len(victims)

    def kill_writers():
        return len([faults.kill(pid) for pid in processes.writers(folder)])

    try:
        while kills < KILLS_A_ROUND:
            while len(running) < PRODUCERS:
                start()
            time.sleep(chance.uniform(0, 0.02))
            victim = chance.choice(["producer"] * 4 + ["writer"] * 5 + ["all"])
            if victim == "producer":
                kills += kill(chance.choice(sorted(running)))
            else:
                kills += kill_writers()
            if victim == "all":
                kills += kill(*running) + kill_writers()
    finally:
        kills += kill(*running)
    processes.wait_until(lambda: not processes.writers(folder), 60)
    processes.run(numbered.command(producer, "last", count=1), folder, **settings)
    processes.wait_until(lambda: not processes.writers(folder) and not processes.journals(folder))
    assert not list(folder.glob(".*.damaged"))
    return kills, numbered.check(log, limit, killed)


def torture(producer, least_kills, least_records, seed):
    """Raises AssertionError at the first record that is lost, doubled or torn."""
    chance = random.Random(seed)
    kills = records = 0
    while kills < least_kills or records < least_records:
        with tempfile.TemporaryDirectory() as folder:
            more_kills, more_records = one_round(producer, Path(folder), chance)
        kills, records = kills + more_kills, records + more_records
        print(f"{kills} kills, {records} records: each once and whole", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=1000)
    parser.add_argument("--records", type=int, default=50_000_000)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        source = Path(__file__).parent / "programs" / "producer.cpp"
        program = cpp.build(source, Path(scratch) / "producer")
        torture(program, options.kills, options.records, options.seed)
