"""Makes the table and the transformation of a seed: a grid, one database step, and a file for each hop behind it."""

from typing import NamedTuple

from benchmarks.differential.database.steps import DATES, RECIPES
from benchmarks.differential.database.table import Table
from benchmarks.differential.flow import GRID_MASKS, Flow
from tests.support.kettle import transformation

DIALECTS = ("POSTGRESQL", "MYSQL")


class Scenario(NamedTuple):
    flow: Flow
    table: Table
    step: dict
    """The database step."""
    rows: list[dict]
    """Those that reach it."""
    error_hop: dict | None
    attributes: dict
    """Of the connection."""
    transactional: bool

    @property
    def seed(self):
        return self.flow.seed_number

    def with_error_hop(self):
        source = self.step["name"]
        return self._replace(error_hop={"source_step": source, "target_step": _write(self.flow, source, "rejected")})

    def save(self, folder, database):
        """Its files go below the folder in the parameter OUT."""
        transformation(
            *self.flow.steps,
            hops=self.flow.hops,
            errors=[self.error_hop] if self.error_hop else [],
            connections=[database.connection(attributes=self.attributes)],
            parameters={"OUT": folder / "kettle"},
            path=folder / f"{self.seed}.ktr",
            size_rowset=10_000,
            unique_connections=self.transactional,
        )


def generate(seed):
    flow = Flow(seed)
    count = flow.one(3, 12, 40, 40, 90, 90, 90, 300) if flow.maybe(0.99) else 2500
    table = Table(flow, DIALECTS[seed % 2], count)
    flow.fields = {"n": "Integer", "op": "String", "at": "Date"}
    flow.fields |= {column.name: column.kind.field_type for column in table.columns}
    fields = [
        {"name": name, "type": kind, "format": GRID_MASKS.get(kind), "length": -1, "precision": -1}
        for name, kind in flow.fields.items()
    ]
    rows = _rows(flow, table, count)
    grid = {"line": []}
    flow.add("DataGrid", after=[], fields={"field": fields}, data=grid)
    kind, settings = flow.choice(RECIPES)(flow, table, count)
    name = flow.add(kind, connection="db", **settings)
    step = flow.steps[-1]
    _write(flow, name, "passed")
    error_hop = _error_hop(flow, name) if _can_reject(kind, table) and flow.maybe(0.55) else None
    attributes = {"SUPPORTS_TIMESTAMP_DATA_TYPE": flow.maybe(0.7)}
    if not table.is_postgresql and flow.maybe(0.25):
        attributes["SQL_CONNECT"] = f"set sql_mode = '{flow.one('', '', 'TRADITIONAL', 'NO_AUTO_VALUE_ON_ZERO')}'"
    if kind == "DimensionLookup" and step["cache_size"] >= 0:
        _spare_the_cache(step, rows, attributes)
    grid["line"] = [{"item": list(row.values())} for row in rows]
    return Scenario(flow, table, step, rows, error_hop, attributes, transactional=flow.maybe(0.05))


def _can_reject(kind, table):
    """On PostgreSQL, Kettle's Synchronize after merge has no setting under which it gets over a refused row."""
    if kind == "SynchronizeAfterMerge":
        return not table.is_postgresql
    return kind not in ("DimensionLookup", "TableInput")


def _spare_the_cache(step, rows, attributes):
    """Kettle's cache of a dimension crashes on Timestamps, and uses a version changed in place for any date."""
    attributes["SUPPORTS_TIMESTAMP_DATA_TYPE"] = False
    if any(field["update"] in ("Update", "Punch through") for field in step["fields"]["field"]):
        for row in rows:
            row["at"] = DATES[-1]


def _rows(flow, table, count):
    awkward = flow.one(0, 0, 0.05, 0.3)
    bad = flow.one(0, 0, 0, 0.5 / count, 0.01, 0.05)
    operations = flow.one("IUUDS", "IIIIIIIIU", "UUUUUUUUD")
    rows = []
    for number in range(count):
        row = {"n": number, "op": flow.choice(operations), "at": DATES[number * len(DATES) // count]}
        for column in table.columns:
            value = column.value(flow, awkward, bad)
            row[column.name] = {"0": "N", "1": "Y"}.get(value) if column.kind.field_type == "Boolean" else value
        rows.append(row)
    return rows


def _error_hop(flow, source):
    """The servers' messages are left out: each driver words them in its own way."""
    limit = flow.one({}, {}, {}, {"max_errors": flow.one(1, 3, 20)}, {"max_pct_errors": 10, "min_pct_rows": 20})
    target = _write(flow, source, "rejected")
    return {"source_step": source, "target_step": target, "nr_valuename": "errors", "codes_valuename": "code", **limit}


def _write(flow, source, name):
    """No field is listed, so the file also shows the lengths and masks that the step gives its fields."""
    return flow.add(
        "TextFileOutput",
        after=[source],
        separator="|",
        enclosure="",
        enclosure_fix_disabled=True,
        header=False,
        format="UNIX",
        encoding="UTF-8",
        compression="None",
        create_parent_folder=True,
        file={"name": f"${{OUT}}/{flow.seed_number}/{name}", "extention": "txt", "do_not_open_newfile_init": True},
    )
