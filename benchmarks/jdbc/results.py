"""Runs every database step in both engines, and compares outcomes, counts, rows, fields and tables.

python -m benchmarks.jdbc.results KETTLE_FOLDER [--only h2] [--keep FOLDER]
"""

import argparse
import contextlib
import random
import re
import shutil
import tempfile
from pathlib import Path
from typing import NamedTuple

from benchmarks.jdbc import steps
from benchmarks.jdbc.steps import COLUMNS, LAYOUT, PRODUCTS, VALUES, asking, constant, keyed
from tests.support.kettle import entry, grid, step

TYPES = """a smallint, b bigint, c real, d double, e decimal(9, 0), f decimal(20, 4), g numeric(8, 3), h char(4),
    i varchar(9), j date, k time, l timestamp, m {binary}, n {flag}, o {long_text}"""
TYPED = """1, 9007199254740993, 0.5, 0.1, 12, 1234567890123456.7800, -1.250, 'ab', 'Köln\\螺', '1955-02-28',
    '23:59:58', '2024-03-31 12:30:00.123456', {bytes}, {true}, 'long'"""
WORDS = {
    "H2": ("varbinary(9)", "boolean", "clob", "X'4142'", "true"),
    "HYPERSONIC": ("varbinary(9)", "boolean", "longvarchar", "null", "true"),
    "DERBY": ("varchar(9) for bit data", "smallint", "clob", "X'4142'", "1"),
}


class Scenario(NamedTuple):
    set_up: list[str]
    steps: list[dict]
    """Behind a grid, if they are `from_grid`."""
    error_hop: bool = False
    from_grid: bool = True
    options: dict = {}
    attributes: dict = {}


def stream():
    """Keys repeat, and some values are null."""
    chance = random.Random(1)
    labels = [None, "bolt", "Bolt", "nut ", "螺栓", "O'Neil", "a\\b"]
    for number in range(300):
        amount = chance.choice([None, "1.50", "-0.25", "1234.56"])
        stamp = f"{2001 + number // 12}-{number % 12 + 1:02}-15 12:00:00"
        yield chance.randrange(200), chance.choice(labels), amount, stamp, chance.choice("IUUD")


def scenarios(product):
    filled = [f"insert into t (id, label, amount) values ({number}, 'bolt', 1.5)" for number in range(0, 200, 3)]
    plain = [f"create table t ({COLUMNS})", *filled]
    unique = [f"create table t ({COLUMNS}, primary key (id))", *filled]
    numbered = [f"create table t (serial_no {product.identity}, {COLUMNS}, unique (id))", *filled]
    checked = [f"create table t ({COLUMNS}, primary key (id), check (amount > 0))", *filled]
    found = {name: Scenario(plain, [each]) for name, each in (steps.WRITERS | steps.READERS).items()}
    for name, each in steps.WRITERS.items():
        found[f"{name}, error hop"] = Scenario(checked, [each], error_hop=True)
        found[f"{name}, refused"] = Scenario(checked, [each])
    for name, each in steps.DIMENSIONS.items():
        found[name] = Scenario([steps.dimension_table("int primary key")], [each])
    by_database = [steps.dimension_table(product.identity)]
    keys = steps.table_output(return_keys=True, return_field="made")
    null_safe = keyed("InsertUpdate", ["id =", "label = ~NULL"], VALUES, commit=0)
    return found | {
        "dimension, numbered": Scenario(by_database, [steps.slowly_changing("autoinc")]),
        "combination, numbered": Scenario(by_database, [steps.combination(["id", "label"], "autoinc", commit=50)]),
        "table output, keys": Scenario(numbered, [keys], error_hop=True),
        "table output, numbered": Scenario(numbered, [steps.table_output()], error_hop=True),
        "table output, ignoring": Scenario(unique, [steps.table_output(use_batch=False, ignore_errors=True)]),
        "table output, truncating": Scenario(plain, [steps.table_output(truncate=True)]),
        "table output, pooled": Scenario(plain, [steps.table_output()], attributes={"USE_POOLING": "Y"}),
        "one transaction": Scenario(checked, [steps.WRITERS["insert update"]], options={"unique_connections": True}),
        "insert update, null keys": Scenario(plain, [null_safe]),
        "lookup, all cached": Scenario(unique, [steps.lookup(cache=True, cache_load_all=True)]),
        "lookup, ordered": Scenario(unique, [steps.lookup("id <", lookup={"orderby": "id desc"})]),
        "join, limited": Scenario(unique, [steps.joined("select id from t where id > ? order by id", rowlimit=2)]),
        "pasted sql": Scenario(plain, [steps.execute("delete from t where id = ?", "id", set_params=False)]),
        **_types(product),
        **_queries(product, unique),
    }


def _types(product):
    words = dict(zip(("binary", "flag", "long_text", "bytes", "true"), WORDS[product.type], strict=True))
    statements = [f"create table t ({TYPES})", f"insert into t values ({TYPED})", "insert into t (a) values (2)"]
    everything = asking("TableInput", sql="select * from t order by a")
    typed = Scenario([statement.format(**words) for statement in statements], [everything], from_grid=False)
    holding = step("BlockingStep", pass_all_rows=True, cache_size=99)
    copy = step("TableOutput", connection="db", table="t", commit=1)
    return {
        "types": typed,
        "types, as dates": typed._replace(attributes={"SUPPORTS_TIMESTAMP_DATA_TYPE": "N"}),
        "types, described": typed._replace(steps=[everything, step("StepMetastructure")]),
        "types, copied": typed._replace(steps=[everything, holding, copy]),
    }


def _queries(product, table):
    aliased = asking("TableInput", sql="select id as x, id + 1 from t", limit=3)
    sequence = asking("Sequence", valuename="drawn", use_database=True, seqname="NUMBERS")
    exists = asking("TableExists", tablenamefield="text", resultfieldname="r")
    column = asking("ColumnExists", tablename="T", columnnamefield="text", resultfieldname="there")
    schema = "APP" if product.type == "DERBY" else "PUBLIC"
    listed = asking("GetTableNames", includeTable=True, schemaname=schema, tablenamefieldname="found")
    return {
        "aliases": Scenario(table, [aliased], from_grid=False),
        "sequence": Scenario([*table, "create sequence NUMBERS start with 7"], [sequence]),
        "procedure": Scenario([*table, steps.FUNCTIONS[product.type]], [steps.procedure("absolute_of")]),
        "table exists": Scenario(table, [constant("T"), exists]),
        "column exists": Scenario(table, [constant("LABEL"), column]),
        "table names": Scenario(table, [listed], from_grid=False),
        **{name: Scenario(table, chain) for name, chain in steps.BY_ROW.items()},
    }


def _save(folder, product):
    """One job: for each scenario its table is made, its transformation is run, and the table is written to a file."""
    entries = []
    connections = [product.connection(folder)]
    for number, scenario in enumerate(scenarios(product).values()):
        out = folder / "out" / str(number)
        chain = [grid(LAYOUT, list(stream()))] * scenario.from_grid + [
            *scenario.steps,
            steps.text_file("rows", out / "rows"),
        ]
        hops = [" > ".join(each["name"] for each in chain)]
        errors = []
        if scenario.error_hop:
            chain.append(steps.text_file("refused", out / "refused"))
            hops.append("keyed > refused")
            errors.append({"source_step": "keyed", "target_step": "refused", "codes_valuename": "code"})
        own = [product.connection(folder, **scenario.attributes)]
        flow = folder / f"flow{number}.ktr"
        steps.flow(flow, *chain, hops=hops, errors=errors, connections=own, **scenario.options)
        reading = step("TableInput", connection="db", sql="select * from t")
        dump = folder / f"dump{number}.ktr"
        steps.flow(dump, reading, steps.text_file("table", out / "table"), connections=connections)
        entries += [
            entry("SQL", f"drop {number}", connection="db", sql="drop table t"),
            entry("SQL", f"make {number}", connection="db", sql=";".join(scenario.set_up)),
            entry("TRANS", f"flow {number}", filename=flow),
            entry("TRANS", f"dump {number}", filename=dump),
        ]
    return steps.in_turn(folder / "all.kjb", entries, *connections)


def _lines(path):
    """Kettle pads a CLOB to ten million characters."""
    return [line.rstrip() for line in path.read_text("utf-8", "replace").splitlines()]


def _outcome(folder, log, number):
    """Of a flow that fails, only the table counts: how far its other steps had got is a race."""
    succeeded = f"[flow {number}] (result=[true])" in log
    own_log = log.partition(f"Starting entry [flow {number}]")[2].partition("Starting entry")[0]
    files = {path.stem: _lines(path) for path in (folder / "out" / str(number)).glob("*")}
    outcome = {"succeeded": succeeded, "table": sorted(files.pop("table", []))}
    counts = re.findall(r"keyed\.0 - Finished processing \((.*)\)", own_log)
    return outcome | files | {"counts": counts} if succeeded else outcome


def compare(kettle, product, folder):
    """Kettle's side is kept, if the folder is."""
    shutil.rmtree(folder / "pykitchen", ignore_errors=True)
    logs = {}
    for engine in ("kettle", "pykitchen"):
        log = folder / engine / "log"
        if not log.exists():
            log.parent.mkdir(parents=True, exist_ok=True)
            process = steps.started(engine, kettle, product, _save(log.parent, product))
            log.write_text(process.communicate()[0], "utf-8")
        logs[engine] = log.read_text("utf-8", "replace")
    same = 0
    for number, name in enumerate(scenarios(product)):
        theirs, ours = (_outcome(folder / engine, log, number) for engine, log in logs.items())
        differing = [part for part in theirs | ours if theirs.get(part) != ours.get(part)]
        if not differing:
            same += 1
        elif "succeeded" in differing:
            print(f"  {number} {name}: fails only in {'pykitchen' if theirs['succeeded'] else 'Kettle'}")
        else:
            print(f"  {number} {name}: differs in {', '.join(differing)}")
    print(f"{product.type}: {same} of {len(scenarios(product))} the same")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kettle", type=Path)
    parser.add_argument("--only", choices=PRODUCTS)
    parser.add_argument("--keep", type=Path)
    options = parser.parse_args()
    with contextlib.nullcontext(options.keep) if options.keep else tempfile.TemporaryDirectory() as folder:
        for name in [options.only] if options.only else PRODUCTS:
            compare(options.kettle.absolute(), PRODUCTS[name], Path(folder, name).absolute())


if __name__ == "__main__":
    main()
