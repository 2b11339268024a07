"""What the comparing commands have in common: their options, their folder and their report."""

import argparse
import os
import tempfile
from contextlib import contextmanager
from pathlib import Path

from benchmarks.differential.flow import ZONE
from benchmarks.differential.rules import UNEXPLAINED

JAVA_OPTIONS = (
    f"-Xmx1g -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Duser.timezone={ZONE} -Duser.language=en -Duser.country=US "
    "-Djava.locale.providers=COMPAT,SPI"
)


def argument_parser(description):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("kettle", type=Path, help="the folder that holds Kettle's kitchen.sh")
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=200, help="the number of seeds")
    parser.add_argument("--keep", type=Path, help="a folder for the files; Kettle's results in it are used again")
    return parser


def compare_and_report(options, compare):
    """`compare(kettle, folder, seeds)` gives the seeds of each verdict. True if a difference is unexplained."""
    with _folder(options.keep) as folder:
        os.environ.update(PENTAHO_DI_JAVA_OPTIONS=JAVA_OPTIONS, KETTLE_HOME=str(folder))
        found = compare(options.kettle.absolute(), folder, range(options.first, options.first + options.count))
    for name, seeds in sorted(found.items(), key=lambda item: -len(item[1])):
        print(f"{len(seeds):5}  {name}", *seeds[:5])
    return UNEXPLAINED in found


@contextmanager
def _folder(kept):
    with tempfile.TemporaryDirectory() as scratch:
        folder = (kept or Path(scratch)).absolute()
        folder.mkdir(parents=True, exist_ok=True)
        yield folder
