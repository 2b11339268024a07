"""Runs random transformations on Kettle and on pykitchen, and compares their outcomes and the bytes of their files.

python -m benchmarks.differential KETTLE_FOLDER [--first 0] [--count 200] [--keep FOLDER]
"""

import argparse
import functools
import os
import sys
import tempfile
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmarks.differential.flow import ZONE
from benchmarks.differential.generator import generate
from benchmarks.differential.rules import UNEXPLAINED, Case, verdict
from benchmarks.differential.sides import run_kettle, run_pykitchen

JAVA_OPTIONS = (
    f"-Xmx1g -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Duser.timezone={ZONE} -Duser.language=en -Duser.country=US "
    "-Djava.locale.providers=COMPAT,SPI"
)


def compare(kettle, folder, seeds):
    """The seeds of each verdict."""
    os.environ.update(PENTAHO_DI_JAVA_OPTIONS=JAVA_OPTIONS, KETTLE_HOME=str(folder))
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


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kettle", type=Path, help="the folder that holds Kettle's kitchen.sh")
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=200, help="the number of seeds")
    parser.add_argument("--keep", type=Path, help="a folder for the files; Kettle's results in it are used again")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = (options.keep or Path(scratch)).absolute()
        folder.mkdir(parents=True, exist_ok=True)
        found = compare(options.kettle.absolute(), folder, range(options.first, options.first + options.count))
    for name, seeds in sorted(found.items(), key=lambda item: -len(item[1])):
        print(f"{len(seeds):5}  {name}", *seeds[:5])
    return UNEXPLAINED in found


if __name__ == "__main__":
    sys.exit(main())
