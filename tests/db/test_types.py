"""Columns are read as their JDBC drivers give them."""

import random
import struct
from datetime import datetime
from pathlib import Path

import pytest

from pykitchen.values.fields import Type
from pykitchen.values.python import python_values
from tests.support.kettle import error, fields, grid, rows, run, step, transformation


def query(sql, **settings):
    return step("TableInput", connection="db", sql=sql, **settings)


def as_float(number):
    return struct.unpack("f", struct.pack("f", number))[0]


@pytest.mark.parametrize(("options", "expected"), [({}, datetime(1999, 1, 1)), ({"yearIsDateType": "false"}, 1999)])
def test_a_year_is_a_date(mysql, options, expected):
    mysql("create table t (made year)", "insert into t values (1999), (null)")
    assert rows(query("select * from t"), connections=[mysql.with_options(**options)]) == [(expected,), (None,)]


@pytest.mark.parametrize(
    ("declared", "expected"),
    [
        ("double", (Type.NUMBER, -1, -1)),
        ("float(7, 2)", (Type.NUMBER, 7, 2)),
        ("double(10, 0)", (Type.NUMBER, 11, -1)),
        ("double(16, 2)", (Type.BIGNUMBER, 16, 2)),
    ],
)
def test_floating_columns_with_fixed_decimals(mysql, connect, declared, expected):
    mysql(f"create table t (x {declared})")
    (field,) = connect(mysql.connection()).fields_of("t")
    assert (field.type, field.length, field.precision) == expected


def test_only_marias_connector_reads_zero_dates_as_null(mysql):
    mysql("set sql_mode = ''", "create table t (day date)", "insert into t values ('0000-00-00')")
    assert rows(query("select * from t"), connections=[mysql.connection(type="MARIADB")]) == [(None,)]
    assert "zeroDateTimeBehavior" in error(query("select * from t"), connections=[mysql.connection()])


@pytest.fixture
def flags(mysql):
    """The one value that is no Boolean comes after the first rows have been fetched."""
    mysql("create table t (id int, flag tinyint(1))", "create table copy (id int, flag int)")
    mysql("insert into t values " + ",".join(f"({n}, {n % 2})" for n in range(10_001)) + ", (10001, 2)")
    return mysql


def text_output(layout=""):
    file = {"name": "rows", "extention": "txt"}
    return step("TextFileOutput", separator=";", header=False, format="UNIX", file=file, fields=fields(layout))


def test_a_tinyint_that_is_no_boolean_does_no_harm_while_it_is_not_used(flags):
    sort = step("SortRows", fields={"field": {"name": "id", "ascending": False}})
    assert run(
        transformation(query("select * from t"), sort, text_output("id:Integer"), connections=[flags.connection()])
    ).ok
    assert Path("rows.txt").read_text().split()[:2] == ["10001", "10000"]


@pytest.mark.parametrize(
    "use", [text_output(), step("TableOutput", connection="db", table="copy"), step("CubeOutput", file={"name": "a"})]
)
def test_a_tinyint_that_is_no_boolean_is_never_written(flags, use):
    assert "[flag] holds 2" in error(query("select * from t"), use, connections=[flags.connection()])


def test_a_tinyint_is_written_as_a_boolean(flags):
    assert run(
        transformation(query("select * from t where id < 2"), text_output(), connections=[flags.connection()])
    ).ok
    assert Path("rows.txt").read_text() == "0;N\n1;Y\n"


@pytest.mark.parametrize(("options", "expected"), [({}, 1234570.0), ({"useCursorFetch": "true"}, as_float(1234567.9))])
@pytest.mark.parametrize("count", [1, 80])
def test_a_prepared_query_gives_all_digits_of_a_float(mysql, options, expected, count):
    mysql(
        "create table t (id int, f float)", "insert into t values " + ",".join(f"({n}, 1234567.9)" for n in range(80))
    )
    connections, ids = [mysql.with_options(**options)], grid("id:Integer", range(count))
    key = {"name": "id", "field": "id", "condition": "="}
    sql = "select f from t where id = ?"
    for asking in (
        query(sql, lookup="grid", execute_each_row=True),
        step("DBLookup", connection="db", lookup={"table": "t", "key": key, "value": {"name": "f"}}),
        step("DBJoin", connection="db", sql=sql, parameter=fields("id:Integer")),
    ):
        assert [row[-1] for row in rows(ids, asking, connections=connections, batch_sizes=[None])] == [expected] * count
    assert rows(query("select f from t limit 1"), connections=connections) == [(1234570.0,)]


@pytest.mark.parametrize("seed", range(3))
def test_the_binary_protocol_gives_what_the_text_protocol_does(mysql, connect, seed):
    dice = random.Random(seed)
    samples = {
        "tinyint": [-128, 5],
        "tinyint(1)": [0, 1],
        "smallint unsigned": [65535],
        "mediumint": [-8388608],
        "int unsigned": [4294967295],
        "bigint": [-(2**63)],
        "bigint unsigned": [2**64 - 1],
        "decimal(20, 4)": ["-1234567890123456.7891"],
        "double": [0.1, -1.5e300],
        "float": [0.5],
        "bit(1)": ["b'1'", "b'0'"],
        "year": [2024],
        "date": ["'2024-02-29'"],
        "time(6)": ["'00:00:00'", "'13:14:15'"],
        "datetime(6)": ["'2024-02-29'", "'1969-12-31 23:59:59.000123'"],
        "varchar(300)": ["''", "repeat('中', 300)"],
        "blob": ["x'00ff'"],
        "json": ["'[1]'"],
    }
    kinds = dice.sample(list(samples), len(samples))
    mysql(f"create table t (id int, {', '.join(f'c{n} {kind}' for n, kind in enumerate(kinds))})")
    for n in range(8):
        mysql(f"insert into t values ({n}, {', '.join(str(dice.choice([*samples[k], 'null'])) for k in kinds)})")
    session, sql = connect(mysql.with_options(useServerPrepStmts="true")), "select * from t order by id"
    as_text = session.fetch(sql)
    session.expect(sql, with_parameters=True)
    assert session.reads_binary
    assert len(session.fetch(f"{sql} limit 5", limit=2)) == 2
    as_binary = session.fetch(sql)
    assert as_binary.fields == as_text.fields
    assert list(map(python_values, as_binary.columns)) == list(map(python_values, as_text.columns))


def test_a_name_has_no_length_to_which_a_file_would_pad_it(postgresql):
    assert run(transformation(query("select 'a'::name"), text_output(), connections=[postgresql.connection()])).ok
    assert Path("rows.txt").read_text() == "a\n"


def test_a_bit_is_a_boolean(postgresql):
    assert rows(query("select B'1'::bit(1), B'101'::bit(3)"), connections=[postgresql.connection()]) == [(True, "101")]


def test_money_is_a_number(postgresql):
    sql = "select x::money from (values (12.5), (-1234567.89), (null)) v(x)"
    assert rows(query(sql), connections=[postgresql.connection()]) == [(12.5,), (-1234567.89,), (None,)]


@pytest.mark.parametrize("kind", ["date", "timestamp", "timestamptz"])
@pytest.mark.parametrize("count", [1, 200])
def test_infinity_survives_a_copy(postgresql, java_options, kind, count):
    java_options("-Duser.timezone=Asia/Shanghai")
    values = "unnest(array['-infinity', '2024-01-01', null, 'infinity'])"
    postgresql(
        f"create table a as select {values}::{kind} as at from generate_series(1, {count})", "create table t (like a)"
    )
    output = step("TableOutput", connection="db", table="t")
    outcome = run(transformation(query("select * from a"), output, connections=[postgresql.connection()]))
    assert outcome.ok, outcome.errors
    assert postgresql("select at::text from t") == postgresql("select at::text from a")


def test_an_empty_text_in_a_number_or_date_is_null(sqlite):
    sqlite(
        "create table t (n integer, x real, day date, s text)",
        "insert into t values (5, 1.5, 0, ''), ('', '', '', 'a')",
    )
    assert rows(query("select * from t"), connections=[sqlite.connection()])[1] == (None, None, None, "a")


@pytest.mark.parametrize(
    "use",
    [
        step("SelectValues", fields={"meta": {"name": "flag", "type": "Integer"}}),
        step("SelectValues", fields={"meta": {"name": "flag", "type": "String", "length": 5}}),
        step("SelectValues", fields={"field": {"name": "flag", "rename": "on", "length": 5}}),
        step("SortRows", fields={"field": [{"name": "flag", "ascending": False}, {"name": "id"}]}),
        step("IfNull", selectFields=True, fields={"field": {"name": "flag", "value": "Y"}}),
        step("NullIf", fields={"field": {"name": "flag", "value": "N"}}),
        step("UniqueRowsByHashSet", fields={"field": {"name": "flag"}}),
        step("GroupBy", fields={"field": {"aggregate": "most", "subject": "flag", "type": "MAX"}}),
        step(
            "ScriptValueMod",
            jsScripts={"jsScript": {"jsScript_type": 0, "jsScript_script": "var on = '' + flag"}},
            fields=fields("on:String"),
        ),
    ],
    ids=lambda use: use["type"],
)
def test_steps_cannot_tell_a_tinyint_from_a_bit(mysql, use):
    written = []
    for kind in ("tinyint(1)", "bit(1)"):
        mysql("drop table if exists t", f"create table t (id int, flag {kind})")
        mysql("insert into t values (1, 1), (2, 0), (3, null), (4, 1)")
        outcome = run(transformation(query("select * from t"), use, text_output(), connections=[mysql.connection()]))
        assert outcome.ok, outcome.errors
        written.append(Path("rows.txt").read_text())
    assert written[0] == written[1] != ""
