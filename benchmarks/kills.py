"""Kills the sync example at random moments, changes the source again, reruns it, and compares the tables.

python -m benchmarks.kills [--kills 200] [--rows 1000] [--seed 1] [--database postgresql ...]
"""

import argparse
import itertools
import os
import signal
import sys
import time
from collections import Counter

from benchmarks.databases import SERVERS, workplace
from tests.support.sync import Shop, read_until

VARIANTS = {"one transaction": None, "commits of 7": 7}
MARKS = ["Start of job execution", "Starting entry [Sync]", *["Sort source.0 - Finished"] * 2]
"""The delay is counted from one of these log lines, so that few kills are spent on Python's start."""


def seconds_after_marks(shop):
    """Of one undisturbed run."""
    with shop.launch() as process:
        seen = {mark: time.monotonic() for line in process.stdout for mark in MARKS if mark in line}
    assert process.returncode == 0
    return {mark: time.monotonic() - moment for mark, moment in seen.items()}


def killed(shop, spans):
    """Whether the kill came before the run's end. The spans follow the machine's speed."""
    mark = shop.random.choice(MARKS)
    with shop.launch() as process:
        read_until(process, mark)
        time.sleep(shop.random.uniform(0, spans[mark]))
        process.kill()
    assert process.returncode in (0, -signal.SIGKILL), "a run failed by itself"
    spans[mark] *= 1.2 if process.returncode else 0.5
    return bool(process.returncode)


def trial(shop, kills, rows):
    shop.trade(rows)
    assert shop.sync().ok
    shop.trade(rows)
    spans, tally = seconds_after_marks(shop), Counter()
    while tally["kills"] < kills:
        shop.trade(rows)
        target, watermark = shop.state()
        if not killed(shop, spans):
            assert shop.in_step(), "a run ended with 0, but the tables differ"
            continue
        left, moved = shop.state()
        found = "whole" if left == shop.rows("orders") else "untouched" if left == target else "partial"
        shop.revise()
        converged = shop.sync().ok and shop.in_step()
        tally.update(["kills", found], equal=converged, early=moved != watermark and found != "whole")
    return tally


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=200, help="in all")
    parser.add_argument("--rows", type=int, default=1000, help="new orders before each run")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--database", nargs="+", choices=SERVERS, default=list(SERVERS))
    given = parser.parse_args()
    os.environ["PYKITCHEN_BATCH_ROWS"] = str(given.rows // 8 + 1)  # or all groups would share one commit
    trials, numbers, sound = len(given.database) * len(VARIANTS), itertools.count(), True
    columns = ("kills", "untouched", "partial", "whole", "early", "equal")
    print("What each kill left in the target; watermarks that moved early; targets equal to the source after a rerun")
    print(" " * 28, *(f"{column:>9}" for column in columns))
    for kind in given.database:
        with SERVERS[kind]() as port:
            for (variant, commit), number in zip(VARIANTS.items(), numbers, strict=False):
                with workplace(kind, port) as db:
                    shop = Shop(db, commit, f"{given.seed} {kind} {variant}")
                    tally = trial(shop, len(range(number, given.kills, trials)), given.rows)
                print(f"{kind:11} {variant:16}", *(f"{tally[column]:9}" for column in columns), flush=True)
                sound &= (
                    tally["equal"] == tally["kills"] and not tally["early"] and bool(commit or not tally["partial"])
                )
    return not sound


if __name__ == "__main__":
    sys.exit(main())
