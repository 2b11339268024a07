"""Table output leaves what a statement for each row leaves, whatever the table does with a row.

Each scenario runs twice: through pykitchen, and as a plain loop over the driver that does what Kettle does.
"""

import os
import random
import sqlite3
from contextlib import closing
from typing import NamedTuple

import psycopg2
import pymysql
import pytest

from pykitchen.db.literal_session import LiteralSession
from tests.support.kettle import grid, run, step, transformation

SEEDS = range(int(os.environ.get("INSERT_SEEDS", "4")))
COLUMNS = "id int primary key, parent int, s varchar(3) not null"


class Schema(NamedTuple):
    statements: list[str]
    """They make `t`, and may make `audit`."""
    options: dict[str, str] = {}


def postgresql_trigger(timing, level, body, returned="new"):
    return Schema(
        [
            f"create table t ({COLUMNS})",
            "create table audit (n serial, seen bigint)",
            f"create function f() returns trigger language plpgsql as $$ begin {body}; return {returned}; end $$",
            f"create trigger g {timing} insert on t for each {level} execute procedure f()",
        ]
    )


COUNTING = "insert into audit (seen) select count(*) from t"
COUNT = "create function seen() returns bigint stable language plpgsql as 'begin return (select count(*) from t); end'"
POSTGRESQL = {
    "plain": Schema([f"create table t ({COLUMNS})"]),
    "serial": Schema([f"create table t (tk serial, {COLUMNS})"]),
    "after row": postgresql_trigger("after", "row", COUNTING),
    "before row": postgresql_trigger("before", "row", f"{COUNTING}; if new.id % 9 = 0 then return null; end if"),
    "statement": postgresql_trigger("after", "statement", COUNTING, "null"),
    "rule": Schema(
        [
            f"create table t ({COLUMNS})",
            "create table audit (n serial, seen bigint)",
            f"create rule r as on insert to t do also {COUNTING}",
        ]
    ),
    "stable default": Schema([COUNT, f"create table t (n bigint default seen(), {COLUMNS})"]),
    "domain default": Schema([COUNT, "create domain d bigint default seen()", f"create table t (n d, {COLUMNS})"]),
    "check that reads": Schema([COUNT, f"create table t ({COLUMNS}, check (seen() < 100))"]),
    "self-reference": Schema([f"create table t ({COLUMNS}, foreign key (parent) references t)"]),
    "deferred": Schema([f"create table t ({COLUMNS}, foreign key (parent) references t initially deferred)"]),
    "view": Schema([f"create table base (tk serial, {COLUMNS})", "create view t as select * from base"]),
    "row security": Schema([f"create table t (tk serial, {COLUMNS})", "alter table t enable row level security"]),
}
PARTITIONED = {
    "identity": Schema([f"create table t (tk int generated always as identity, {COLUMNS})"]),
    "written identity": Schema(["create table t (id int generated always as identity, parent int, s text)"]),
    "partition with a trigger": Schema(
        [
            f"create table t ({COLUMNS}) partition by range (id)",
            "create table low partition of t for values from (0) to (50)",
            "create table high partition of t for values from (50) to (9999)",
            *postgresql_trigger("after", "row", COUNTING).statements[1:3],
            "create trigger g after insert on high for each row execute procedure f()",
        ]
    ),
}
LAX = {"jdbcCompliantTruncation": "false", "sessionVariables": "sql_mode=''"}
AUDITED = [
    f"create table t ({COLUMNS})",
    "create table audit (seen int) engine=MyISAM",
    "create trigger g after insert on t for each row insert into audit values (new.id)",
]
MYSQL = {
    "plain": Schema([f"create table t ({COLUMNS})"]),
    "auto-increment": Schema([f"create table t (tk int auto_increment unique, {COLUMNS})"]),
    "some keys given": Schema(["create table t (id int, parent int auto_increment unique, s varchar(3) not null)"]),
    "MyISAM": Schema([f"create table t ({COLUMNS}) engine=MyISAM"]),
    "lax": Schema([f"create table t ({COLUMNS})"], LAX),
    "trigger": Schema(AUDITED),
    "self-reference": Schema([f"create table t ({COLUMNS}, foreign key (parent) references t (id))"]),
    "view": Schema([f"create table base ({COLUMNS}) engine=MyISAM", "create view t as select * from base"]),
}
SQLITE = {
    "plain": Schema([f"create table t ({COLUMNS})"]),
    "trigger": Schema(
        [
            f"create table t (tk integer primary key autoincrement, {COLUMNS.replace('primary key', 'unique')})",
            "create table audit (n integer primary key, seen int)",
            f"create trigger g after insert on t begin {COUNTING}; end",
        ]
    ),
}


class Scenario(NamedTuple):
    rows: list[tuple]
    commit: int
    handling: str
    """`fail`, `ignore` or `hop`."""
    limits: dict[str, int]
    batch_rows: int


def scenario(name, seed):
    rng = random.Random(f"{name} {seed}")
    handling = ("hop", "fail", "ignore")[seed % 3]
    share_of_bad = rng.choice([0.01, 0.04, 0.2, 0.8] if handling != "fail" else [0, 0.003, 0.01])
    rows = []
    for number in range(1, rng.choice([30, 150, 260])):
        row = [number, rng.choice([None, None, number - 1 or None]), "ok"]
        if rng.random() < share_of_bad:
            place, value = rng.choice([(0, 1), (1, number + 1), (2, None), (2, "too long")])
            row[place] = value
        rows.append(tuple(row))
    limits = {}
    if handling == "hop" and seed % 2:
        share = {"max_pct_errors": rng.choice([1, 10]), "min_pct_rows": rng.choice([0, 20, 115])}
        limits = rng.choice([{"max_errors": 2}, share])
    return Scenario(rows, rng.choice([0, 1, 7, 120]), handling, limits, rng.choice([7, 110, 50_000, 50_000]))


def is_past(limits, rejected, read):
    if 0 < limits.get("max_errors", 0) < rejected:
        return True
    return read >= limits.get("min_pct_rows", 0) and 0 < limits.get("max_pct_errors", 0) < 100 * rejected / read


def statement_by_statement(db, schema, given):
    """Whether it succeeds, and the refused rows."""
    marker = "?" if db.type == "SQLITE" else "%s"
    insert = f"insert into t (id, parent, s) values ({marker}, {marker}, {marker})"
    refusals = psycopg2.Error, pymysql.Error, sqlite3.Error
    refused = []
    with closing(db.client.cursor()) as cursor:
        if db.type == "MYSQL":
            cursor.execute("set sql_mode = ''" if schema.options == LAX else "set sql_mode = default")
        cursor.execute("begin")
        try:
            for read, row in enumerate(given.rows, 1):
                if db.type == "POSTGRESQL":
                    cursor.execute("savepoint s")
                try:
                    cursor.execute(insert, row)
                except refusals:
                    if given.handling == "fail":
                        raise
                    if db.type == "POSTGRESQL":
                        cursor.execute("rollback to s")
                    refused.append(row)
                else:
                    if given.commit and (read - len(refused)) % given.commit == 0:
                        cursor.execute("commit")
                        cursor.execute("begin")
                if is_past(given.limits, len(refused), read):
                    cursor.execute("commit")
                    return False, refused
            cursor.execute("commit")
        except refusals:
            db.client.rollback() if db.type != "POSTGRESQL" else cursor.execute("rollback")
            return False, refused
    return True, refused


def through_pykitchen(db, schema, given, login):
    ignoring = given.handling == "ignore"
    steps = [
        grid("id:Integer, parent:Integer, s", given.rows),
        step("TableOutput", connection="db", table="t", commit=given.commit, ignore_errors=ignoring),
    ]
    errors = []
    if given.handling == "hop":
        steps.append(step("RowsToResult"))
        errors.append({"source_step": "TableOutput", "target_step": "RowsToResult", **given.limits})
    options = {f"EXTRA_OPTION_{db.type}.{name}": value for name, value in schema.options.items()}
    path = transformation(*steps, errors=errors, connections=[db.connection(attributes=options, **login)])
    outcome = run(path, given.batch_rows)
    return outcome.ok, [tuple(row.values()) for row in outcome.rows]


def contents(db, schema):
    tables = ["t", "audit"] if any("audit" in statement for statement in schema.statements) else ["t"]
    return [sorted(db(f"select * from {table}"), key=repr) for table in tables]


def renew(db, schema):
    if db.type == "POSTGRESQL":
        db("drop schema public cascade", "create schema public")
    elif db.type == "MYSQL":
        db("drop view if exists t" if "view t" in schema.statements[-1] else "drop table if exists t, audit")
        db("drop table if exists base")
    else:
        db("drop table if exists t", "drop table if exists audit")
    db(*schema.statements)


def compare(db, name, schema, login=()):
    for seed in SEEDS:
        given = scenario(name, seed)
        renew(db, schema)
        succeeds, refused = statement_by_statement(db, schema, given)
        expected = contents(db, schema)
        renew(db, schema)
        ok, rejected = through_pykitchen(db, schema, given, dict(login))
        assert (ok, contents(db, schema)) == (succeeds, expected), f"seed {seed}"
        if ok and given.handling == "hop":
            assert rejected == refused, f"seed {seed}"


@pytest.mark.parametrize("name", POSTGRESQL)
def test_on_postgresql(postgresql, name):
    compare(postgresql, name, POSTGRESQL[name])


@pytest.mark.parametrize("name", PARTITIONED)
def test_on_a_newer_postgresql(database_on, name):
    compare(database_on("postgresql"), name, PARTITIONED[name])


@pytest.mark.parametrize("name", MYSQL)
def test_on_mysql(mysql, name):
    compare(mysql, name, MYSQL[name])


@pytest.mark.parametrize("name", SQLITE)
def test_on_sqlite(sqlite, name):
    compare(sqlite, name, SQLITE[name])


def test_with_a_trigger_that_is_hidden_from_the_user(mysql):
    mysql(*AUDITED)
    compare(mysql, "hidden", Schema(AUDITED), mysql.login_with("select, insert"))


def test_where_a_round_trip_takes_one_statement(postgresql, monkeypatch):
    monkeypatch.setattr(LiteralSession, "statement_bytes", 1)
    compare(postgresql, "singly", POSTGRESQL["after row"])
