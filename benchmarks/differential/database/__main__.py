"""Runs random database steps on Kettle and on pykitchen, and compares outcomes, tables, rows and counts.

python -m benchmarks.differential.database KETTLE_FOLDER [--first 0] [--count 200] [--keep FOLDER] [--mysql mariadb]
"""

import functools
import sys
from collections import defaultdict

from benchmarks.differential.command import argument_parser, compare_and_report
from benchmarks.differential.database import sides, twins
from benchmarks.differential.database.generator import generate
from benchmarks.differential.database.rules import Case, verdict, verdict_by_twin
from benchmarks.differential.rules import UNEXPLAINED


def compare(kettle, folder, seeds, mysql):
    """The seeds of each verdict."""
    found = defaultdict(list)
    doubtful = []
    for case in _cases(kettle, folder, list(map(generate, seeds)), mysql):
        name = verdict(case)
        faults = twins.faults_in(case.scenario, case.kettle) if name == UNEXPLAINED else []
        if faults:
            doubtful.append((case, faults))
        else:
            _note(found, name, case)
    scenarios = [twins.twin_of(case.scenario, faults) for case, faults in doubtful]
    for twin, (case, faults) in zip(_cases(kettle, folder / "twins", scenarios, mysql), doubtful, strict=True):
        _note(found, verdict_by_twin(case, twin, faults), twin if verdict(twin) == UNEXPLAINED else case)
    return found


def _cases(kettle, folder, scenarios, mysql):
    if not scenarios:
        return
    sides.record_kettle(kettle, folder, scenarios, mysql)
    with sides.databases(mysql) as by_dialect:
        for scenario in scenarios:
            ours = sides.run_pykitchen(folder, scenario, by_dialect[scenario.table.dialect])
            yield Case(scenario, sides.recorded(folder, scenario), ours)


def _note(found, name, case):
    found[name].append(case.scenario.seed)
    if name == UNEXPLAINED:
        print(f"Seed {case.scenario.seed}: {case}", flush=True)


def main():
    parser = argument_parser(__doc__)
    parser.add_argument("--mysql", default="mariadb", help="the server for odd seeds, such as mysql-8.4")
    options = parser.parse_args()
    return compare_and_report(options, functools.partial(compare, mysql=options.mysql))


if __name__ == "__main__":
    sys.exit(main())
