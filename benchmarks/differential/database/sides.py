"""Runs scenarios on each side, and reads what they leave in the database."""

import io
import json
import re
from contextlib import ExitStack, contextmanager, redirect_stdout
from typing import NamedTuple

from benchmarks.differential import sides
from tests.support import servers

MARIADB_SETTINGS = (
    "--table-definition-cache=20000",  # a table that drops out of the caches forgets the keys that it has used up
    "--table-open-cache=20000",
    "--innodb-flush-log-at-trx-commit=0",
    "--innodb-file-per-table=0",
    "--debug-no-sync",
    "--skip-ssl",
)


class Outcome(NamedTuple):
    ok: bool
    log: str
    counts: str
    """Those of the database step."""
    files: dict[str, list[str]]
    tables: dict[str, list[str]]
    """The rows, sorted."""
    next_keys: dict[str, int]
    """By table, the key that the database would generate next."""

    @property
    def table(self):
        """The one that the step names."""
        return next(iter(self.tables.values()))

    @property
    def audit(self):
        """What triggers and rules have written."""
        return [row for rows in list(self.tables.values())[1:] for row in rows]


@contextmanager
def databases(mysql):
    """An empty database of each dialect, on servers that last as long as the block. `mysql` names one of them."""
    with ExitStack() as stack:
        found = {}
        for dialect, name in (("POSTGRESQL", "postgresql"), ("MYSQL", mysql)):
            server = servers.mariadb(*MARIADB_SETTINGS) if name == "mariadb" else servers.BY_NAME[name]()
            port = stack.enter_context(server)
            found[dialect] = stack.enter_context(servers.new_database(name, port))
        yield found


def record_kettle(kettle, folder, scenarios, mysql):
    """One JVM runs all scenarios that the folder has no record of."""
    missing = [scenario for scenario in scenarios if not _record(folder, scenario).exists()]
    if not missing:
        return
    folder.mkdir(exist_ok=True)
    with databases(mysql) as by_dialect:
        for scenario in missing:
            _prepare(folder, scenario, by_dialect[scenario.table.dialect])
        (folder / "kettle.log").unlink(missing_ok=True)
        results = sides.run_kettle(kettle, folder, [scenario.seed for scenario in missing])
        for scenario in missing:
            outcome = _outcome(scenario, results[scenario.seed], by_dialect[scenario.table.dialect])
            _record(folder, scenario).write_text(json.dumps(outcome))


def recorded(folder, scenario):
    return Outcome(*json.loads(_record(folder, scenario).read_text()))


def run_pykitchen(folder, scenario, database):
    if scenario.table.is_postgresql:
        database("drop schema public cascade", "create schema public")
    else:
        database(f"drop database {database.name}", f"create database {database.name}", f"use {database.name}")
    _prepare(folder, scenario, database)
    with redirect_stdout(io.StringIO()) as ordinary_lines:
        result = sides.run_pykitchen(folder, scenario.seed, level="Basic")
    return _outcome(scenario, result._replace(log=result.log + ordinary_lines.getvalue()), database)


def _record(folder, scenario):
    return folder / f"{scenario.seed}.json"


def _prepare(folder, scenario, database):
    database(*scenario.table.statements)
    scenario.save(folder, database)


def _outcome(scenario, result, database):
    counts = re.search(rf"{scenario.step['name']}\.0 - Finished processing \((.*)\)", result.log)
    return Outcome(
        result.ok,
        result.log,
        counts[1] if counts else "",
        {name: content.decode().splitlines() for name, content in result.files.items()},
        {name: sorted(map(_text, database(f"select * from {name}"))) for name in scenario.table.compared},
        {name: _next_key(database, name, column) for name, column in scenario.table.numbered},
    )


def _text(row):
    return "|".join("(null)" if value is None else str(value) for value in row)


def _next_key(database, table, column):
    if database.type == "POSTGRESQL":
        return database(f"select nextval('{table}_{column}_seq')")[0][0]
    counter = re.search(r"AUTO_INCREMENT=(\d+)", database(f"show create table {table}")[0][1])
    return int(counter[1]) if counter else 1
