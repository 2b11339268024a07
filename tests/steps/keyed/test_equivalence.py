"""For random streams, set-based and row-by-row execution leave the same tables, rows and counts."""

import os
import random
from unittest import mock

import pytest

from pykitchen.db import databases
from pykitchen.db.catalogue_reader import CatalogueReader
from pykitchen.db.keyed import dialect, writes
from pykitchen.db.mysql import keyed as mysql
from pykitchen.db.postgresql.catalogue import PostgreSQLReader
from tests.steps.keyed.steps import combination, ddl, dimension, join, keyed, synchronize
from tests.support.kettle import grid, run, step, transformation

SEEDS = range(int(os.environ.get("KEYED_SEEDS", "5")))
LAYOUT = "n:Integer, id:Integer, code, qty:Integer, price:Number:0.000, day:Date:yyyy-MM-dd HH:mm, note, op"
CODES = ["a", "A", "a ", "b", "B", "é", "e", "中", "O'N\\", '"{,}', None]
KEYS = [
    ["id"],
    ["id"],
    ["code"],
    ["id", "code"],
    ["id = ~NULL", "code = ~NULL"],
    ["id", "qty <= qty"],
    ["id", "note IS NULL"],
    ["id = qty"],
    ["id BETWEEN id id"],
    ["day"],
    ["price"],
]


def stream(rng, bad=True):
    spread, clean = rng.choice([3, 12, 200]), rng.random() < 0.5
    codes = [f"k{n}" for n in range(spread)] + ([] if clean else CODES * (1 + spread // 20))
    faults = rng.choice([0, 0, 0.02, 0.2]) * bad
    return [
        (
            n,
            rng.randrange(spread) if clean or rng.random() < 0.9 else None,
            rng.choice(codes),
            -1 if rng.random() < faults else rng.choice([1, 1, 1, 2, 3, None]),
            rng.choice(["1.5", "1.5", "2.25", None] + ["1.504"] * (not clean)),
            f"2024-01-{1 + n // 8:02} {rng.choice(['00:00'] + ['10:30'] * (not clean))}",
            rng.choice(["x", "x", "x", "X", None] + ["x "] * (not clean)),
            rng.choice("IUUDS"),
        )
        for n in range(rng.choice([5, 40, 90]))
    ]


def plain_table(db, rng, keys, numbered):
    """Its rows are unique by `id`, which is how the first match of a range is certain."""
    number = "seq {serial}," * numbered
    constraint = rng.choice(["", "", ", unique (id)", ", unique (code)", ", unique (id, code)"]) * (not numbered)
    columns = (
        f"{number} id int, code {{loose}}, qty int check (qty >= 0), price decimal(6,2), day date, note varchar(5)"
    )
    statements = [ddl(db, f"create table t ({columns}{constraint})"), "create table audit (seq_no int, id int)"]
    statements += [
        f"insert into t (id, code, qty, price, note) values ({n}, 'k{n}', 1, 1.5, 'x')" for n in (0, 2, 5, 7)
    ]
    if rng.random() < 0.25:
        statements += [each for event in ("insert", "update", "delete") for each in audit_trigger(db, event)]
    return statements


def audit_trigger(db, event):
    body = f"insert into audit select count(*), {'old' if event == 'delete' else 'new'}.id from audit;"
    head = f"create trigger on_{event} after {event} on t for each row"
    if db.type != "POSTGRESQL":
        return [f"{head} begin {body} end"]
    function = f"function on_{event}() returns trigger language plpgsql as $$ begin {body} return null; end $$"
    return [f"create or replace {function}", f"{head} execute procedure on_{event}()"]


def writer(db, rng):
    keys, commit = rng.choice(KEYS), rng.choice([0, 1, 3, 10, 1000])
    values = ["!id", rng.choice(["code", "!code"]), "qty", "price", rng.choice(["day", "!day"]), "note"]
    if keys in (["day"], ["price"], ["id = qty"], ["id", "qty <= qty"], ["id", "note IS NULL"]):
        values[1] = "!code"
    updated = [each for each in values if each[0] != "!"]
    chosen = rng.choice(
        [
            *[keyed("InsertUpdate", keys, values, commit=commit, update_bypassed=rng.random() < 0.1)] * 3,
            keyed("Update", keys, updated, commit=commit, error_ignored=rng.random() < 0.7, ignore_flag_field="found"),
            keyed("Update", keys, updated, commit=commit, error_ignored=True, use_batch=True),
            keyed("Update", keys, updated, commit=commit, skip_lookup=True),
            keyed("Delete", rng.choice([keys, ["id < qty"]]), commit=commit),
            synchronize(keys, values, commit=commit, perform_lookup=rng.random() < 0.4),
        ]
    )
    numbered = rng.random() < 0.3  # a refused run of inserts leaves a gap in generated keys
    return plain_table(db, rng, keys, numbered), stream(rng, bad=not numbered), chosen


def key_not_inserted(db, rng):
    """A new row gets a null key, or one that a later row may find."""
    key = rng.choice(["int", "int", "int default 13", "{serial}"])
    stored = range(1, 13) if key != "{serial}" else ()
    table = [ddl(db, f"create table t (id {key}, qty int check (qty >= 0))"), "create table audit (n int)"]
    table += [f"insert into t values ({n}, 1)" for n in stored] or ["insert into t (qty) values (1)"] * 12
    last = rng.choice([12, 15])
    amounts = [1, 2, 3, None] * 9 + [-1] * bool(stored) * rng.choice([0, 1])
    data = [(n, rng.randint(1, last), None, rng.choice(amounts), None, None, None, "U") for n in range(60)]
    keys = rng.choice([["id"], ["id"], ["id = ~NULL"]])
    return table, data, keyed("InsertUpdate", keys, ["qty"], commit=rng.choice([3, 1000]))


def ranges(db, rng):
    keys = rng.choice(
        [["id BETWEEN id n"], ["id >= id", "id < n"], ["id <= id", "top >= id"], ["id <= id", "top > id"]]
    )
    table = ["create table t (id int, top int, qty int check (qty >= 0))", "create table audit (n int)"]
    table += [
        f"insert into t values ({n}, {n + rng.choice([3, 4])}, 1)" for n in range(0, 200, 4) if rng.random() < 0.7
    ]
    step, faults = rng.choice([1, 4, 4]), rng.choice([0, 0, 0.1])
    starts = [rng.randrange(0, rng.choice([20, 240]), step) for _ in range(80)]
    amounts = [-1 if rng.random() < faults else rng.choice([1, 2, None]) for _ in starts]
    pairs = zip(starts, amounts, strict=True)
    data = [(n + rng.choice([3, 3, 3, 4, -1]), n or None, None, qty, *[None] * 3, "U") for n, qty in pairs]
    moved = rng.choice(["!", "!", ""])
    chosen = rng.choice(
        [
            keyed("InsertUpdate", keys, [f"{moved}id", f"{rng.choice(['!', moved])}top=n", "qty"], commit=10),
            keyed("Update", keys, ["qty", *["top=n"] * (not moved)], commit=10, error_ignored=True),
        ]
    )
    return table, data, chosen


def reader(db, rng):
    keys = rng.choice([*KEYS, ["id <= id"], ["code LIKE code"], ["note IS NULL"]])
    returned = [{"name": name, "rename": f"its_{name}"} for name in ("id", "code", "price", "day")]
    options = {"orderby": "id desc", "fail_on_multiple": rng.random() < 0.2, "eat_row_on_failure": rng.random() < 0.3}
    cache = {"cache": rng.random() < 0.5, "cache_size": rng.choice([0, 4]), "cache_load_all": rng.random() < 0.3}
    shape = {"rowlimit": rng.choice([0, 2]), "outer_join": rng.random() < 0.5}
    chosen = rng.choice(
        [
            *[keyed("DBLookup", keys, returned, lookup=options, **cache)] * 3,
            join("select id, price, code from t where id <= ? or code = ? order by id desc;", "id", "code", **shape),
            join("select count(*) as many from t where day = ? -- any?", "day", **shape),
        ]
    )
    days = {"SQLITE": [1704067200000, "null"]}.get(db.type, ["'2024-01-01'", "null"])
    table = plain_table(db, rng, keys, numbered=True)
    table += [f"insert into t (id, code, day) values ({n}, '{code}', {days[n % 2]})" for n, code in enumerate("aAé", 8)]
    return table, stream(rng), chosen


def versions(db, rng):
    method = rng.choice(["tablemax", "tablemax", "autoinc", "sequence"])
    number = "{serial}" if method == "autoinc" else "int primary key"
    columns = "version int, starts {moment}, ends {moment}, id int, code {loose}, qty int check (qty >= 0)"
    table = [ddl(db, f"create table t (tk {number}, {columns}, price decimal(6,2), note varchar(5), last char(1))")]
    table += ["create table audit (n int)", *["create sequence numbers"] * (db.type == "POSTGRESQL")]
    keys = rng.choice([["id"], ["code"], ["id", "code"]])
    settings = {"commit": rng.choice([0, 3, 1000]), "cache_size": rng.choice([-1, 0, 4]), "sequence": "numbers"}
    if rng.random() < 0.4:
        hashed = {"crc": rng.random() < 0.3, "crcfield": "version", "preloadCache": rng.random() < 0.3}
        chosen = combination([*keys, rng.choice(["qty", "price"])], method, **settings, **hashed)
    else:
        changes = {name: rng.choice(["Insert", "Update", "Punch through"]) for name in ("qty", "price", "note")}
        chosen = dimension(keys, changes, method, **settings)
    return table, stream(rng, bad=method == "tablemax"), chosen


def outcome(db, table, path, batch_rows, runs):
    db("drop table if exists t", "drop table if exists audit")
    db(*["drop sequence if exists numbers"] * (db.type == "POSTGRESQL"), *table)
    results = [run(path, batch_rows) for _ in range(runs)]
    counts = [str(result.counts["main", "keyed"]) for result in results]
    return {
        "errors": [[error.partition(":")[0] for error in result.errors] for result in results],
        "rows": [result.rows for result in results if result.ok],
        "counts": [text if result.ok else text.split(", ")[1::3] for text, result in zip(counts, results, strict=True)],
        "table": sorted(db("select * from t"), key=repr),
        "audit": sorted(db("select * from audit"), key=repr),
    }


def compare(db, scenario, seed):
    rng = random.Random(f"{scenario.__name__} {seed}")
    table, data, chosen = scenario(db, rng)
    hop = rng.random() < 0.6 and chosen["type"] != "DimensionLookup"
    path = transformation(
        *(grid(LAYOUT, data), chosen, step("RowsToResult"), step("Dummy")),
        hops=["grid > keyed > RowsToResult", *["keyed > Dummy"] * hop],
        errors=[{"source_step": "keyed", "target_step": "Dummy", "max_errors": rng.choice([0, 0, 3])}] * hop,
        connections=[db.connection()],
        unique_connections=rng.random() < 0.1,
    )
    runs = 1 + (scenario is versions and chosen["type"] == "CombinationLookup")
    with mock.patch.dict(os.environ, PYKITCHEN_ROW_BY_ROW="Y"):
        expected = outcome(db, table, path, 1000, runs)
    assert all(error.startswith(("Row ", *"0123456789")) for errors in expected["errors"] for error in errors)
    with mock.patch.object(writes, "FEW", rng.choice([0, 0, 2])):
        assert outcome(db, table, path, rng.choice([7, 30, 1000, 1000]), runs) == expected, (seed, table[0], chosen)


@pytest.mark.parametrize("scenario", [writer, key_not_inserted, ranges, reader, versions])
def test_sets_equal_rows(db, scenario):
    for seed in range(len(SEEDS) * (4 if scenario is writer else 2)):
        compare(db, scenario, seed)


@pytest.mark.parametrize("scenario", [writer, reader, versions])
def test_the_portable_form(postgresql, scenario, monkeypatch):
    portable = databases.of_type("POSTGRESQL")._replace(keyed="")
    monkeypatch.setattr(databases, "of", lambda _: portable)
    triggers = "select count(*) from pg_trigger where tgrelid = cast(? as text)::regclass"
    monkeypatch.setattr(CatalogueReader, "side_effects", triggers)
    monkeypatch.setattr(PostgreSQLReader, "catalogue", CatalogueReader.catalogue)
    monkeypatch.setattr(dialect.Dialect, "has_auto_increment", False)
    for seed in SEEDS:
        compare(postgresql, scenario, seed)


def test_the_form_for_mysql_itself(request, monkeypatch):
    monkeypatch.setattr(mysql.MySQLDialect, "_mariadb", ())
    for seed in SEEDS:
        compare(request.getfixturevalue("mysql"), writer, seed)
