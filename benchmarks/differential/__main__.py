"""Runs random transformations on Kettle and on pykitchen, and compares their outcomes and the bytes of their files.

python -m benchmarks.differential KETTLE_FOLDER [--first 0] [--count 200] [--keep FOLDER]
"""

import functools
import sys
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor

from benchmarks.differential.command import argument_parser, compare_and_report
from benchmarks.differential.generator import generate
from benchmarks.differential.rules import UNEXPLAINED, Case, verdict
from benchmarks.differential.sides import run_kettle, run_pykitchen


def compare(kettle, folder, seeds):
    """The seeds of each verdict."""
    flows = {seed: generate(seed, folder) for seed in seeds}
    with ThreadPoolExecutor() as pool:
        theirs = pool.submit(run_kettle, kettle, folder, seeds)
        ours = {seed: run_pykitchen(folder, seed) for seed in seeds}
    found = defaultdict(list)
    for seed in seeds:
        case = Case(flows[seed], theirs.result()[seed], ours[seed], functools.partial(run_pykitchen, folder, seed))
        found[name := verdict(case)].append(seed)
        if name == UNEXPLAINED:
            print(f"Seed {seed}: {case}")
    return found


if __name__ == "__main__":
    sys.exit(compare_and_report(argument_parser(__doc__).parse_args(), compare))
