"""Runs random nests of jobs on Kettle and on pykitchen, and compares the variables and results at each point.

python -m benchmarks.differential.jobs KETTLE_FOLDER [--first 0] [--count 200] [--keep FOLDER]
"""

import sys
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor

from benchmarks.differential.command import argument_parser, compare_and_report
from benchmarks.differential.jobs.entries import write_main
from benchmarks.differential.jobs.nest import PROPERTIES, Nest, Place
from benchmarks.differential.jobs.rules import first_difference, verdict
from benchmarks.differential.jobs.sides import run_kettle, run_pykitchen
from benchmarks.differential.rules import UNEXPLAINED


def compare(kettle, folder, seeds):
    """The seeds of each verdict."""
    (folder / ".kettle").mkdir(exist_ok=True)
    (folder / ".kettle" / "kettle.properties").write_text(PROPERTIES)
    nests = {seed: Nest(seed, folder) for seed in seeds}
    for nest in nests.values():
        write_main(nest, Place(depth=2))
    found = defaultdict(list)
    with ThreadPoolExecutor() as pool:
        theirs = pool.submit(run_kettle, kettle, folder, nests)
        ours = {seed: run_pykitchen(nest) for seed, nest in nests.items()}
    for seed, nest in nests.items():
        name = verdict(nest, theirs.result()[seed], ours[seed])
        found[name].append(seed)
        if name == UNEXPLAINED:
            print(f"Seed {seed}:\n{first_difference(nest, theirs.result()[seed])}", flush=True)
    return found


if __name__ == "__main__":
    sys.exit(compare_and_report(argument_parser(__doc__).parse_args(), compare))
