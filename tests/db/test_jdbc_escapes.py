"""JDBC escapes in users' SQL. What PostgreSQL and MySQL get was recorded from pgjdbc 42.5 and Connector/J 5.1."""

from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pykitchen.core.variables import Variables
from pykitchen.db import dialects
from pykitchen.model.connection import Connection
from pykitchen.model.xml import parse
from tests.support.kettle import entry, grid, job, rows, run, step

TRANSLATIONS = [
    ("POSTGRESQL", "{D'2020-01-02' }", "DATE '2020-01-02' "),
    ("POSTGRESQL", "{ts '2020-01-02 03:04:05.123456'}", "TIMESTAMP '2020-01-02 03:04:05.123456'"),
    ("POSTGRESQL", "x like 'a!%' {escape '!'}", "x like 'a!%' ESCAPE '!'"),
    ("POSTGRESQL", "{oj a left outer join b on a.x=b.x}", "a left outer join b on a.x=b.x"),
    ("POSTGRESQL", "{fn Foo(1, 2)}", "Foo(1, 2)"),
    ("POSTGRESQL", "{fn concat(a,f(1,2),',')}", "(a||f(1,2)||',')"),
    ("POSTGRESQL", "{fn insert({fn ucase(a)},b,c,'}')}", "overlay(upper(a) placing '}' from b for c)"),
    ("POSTGRESQL", "{fn timestampadd(SQL_TSI_DAY,a,b)}", "(CAST(a||' day' as interval)+b)"),
    ("POSTGRESQL", "{fn lcase(a -- {d '1'}\n)}", "lower(a -- {d '1'}\n)"),
    ("POSTGRESQL", "$$ {d '1'} $$ {limit 1} } {fn a(", "$$ {d '1'} $$ {limit 1} } {fn a("),
    ("MYSQL", "{ t '1:2:3'}", "'1:2:3'"),
    ("MYSQL", "{oj a left outer join b on {fn lcase(a.x)}=b.x}", "{oj a left outer join b on lcase(a.x)=b.x}"),
    ("MYSQL", "{call p(?, 'a')}", "CALL p(?, 'a')"),
    ("MYSQL", "{call p}", "CALL p()"),
    ("MYSQL", "{? = call f(?)}", "SELECT f(?)"),
    ("MYSQL", "{fn convert(a+1, SQL_INTEGER)}", "0 + a+1"),
    ("MYSQL", r"'\' {d ''1''}' # {call p}", r"'\' {d ''1''}' # {call p}"),
    ("ORACLE", "{call pack.p(?, {d '2020-01-02'})}", "BEGIN pack.p(?, TO_DATE('2020-01-02', 'YYYY-MM-DD')); END;"),
    ("MSSQLNATIVE", "{call dbo.p(?, {d '2020-01-02'})}", "EXEC dbo.p ?, {d '2020-01-02'}"),
    ("FIREBIRD", "{call p(1)}", "EXECUTE PROCEDURE p 1"),
    ("SQLITE", "{d '2020-01-02'}", "{d '2020-01-02'}"),
]


def names(kind):
    node = parse(f"<connection><type>{kind}</type></connection>".encode(), "test")
    return dialects.names(Connection.load(node, Variables()))


@pytest.mark.parametrize(("kind", "sql", "native"), TRANSLATIONS)
def test_translation(kind, sql, native):
    assert names(kind).native(sql) == native


@given(st.lists(st.sampled_from(["{", "}", "{fn ", "{d ", "'", "\\", "(", ")", ",", "lcase", "\n"])).map("".join))
def test_a_literal_stays_as_it_is(text):
    for spelling in (names("MYSQL"), names("POSTGRESQL")):
        literal = spelling.string_literal(text)
        assert spelling.native(f"{{fn f({literal})}}") == f"f({literal})"


def test_steps_and_entries_translate(server):
    server("create table t (code varchar(9), day date)")
    insert = "insert into t values ({fn ucase('a%')}, {d '2024-02-29'}); insert into t values ('{fn b()}', null)"
    found = "select code from t where code like 'A!%' {escape '!'} and {fn year(day)} = 2024"
    counted = {"is_custom_sql": True, "custom_sql": found, "success_condition": "rows_count_equal", "limit": 1}
    entries = entry("SQL", connection="db", sql=insert), entry("EVAL_TABLE_CONTENT", connection="db", **counted)
    assert run(job(*entries, connections=[server.connection()])).ok
    assert server("select * from t") == [("A%", date(2024, 2, 29)), ("{fn b()}", None)]
    steps = [
        step("TableInput", connection="db", sql=found.replace("code from", "code, 'select {fn lcase(''D'')}' q from")),
        step("DBJoin", connection="db", sql="select {fn lcase(?)} as j", parameter={"field": {"name": "code"}}),
        step("DynamicSQLRow", connection="db", sql="select {fn lcase('x')} as d", sql_fieldname="q"),
    ]
    (row,) = rows(*steps, connections=[server.connection()], batch_sizes=[100])
    assert (row[0], *row[2:]) == ("A%", "a%", "d")


def test_table_input_calls_a_procedure_on_mysql(mysql):
    mysql("create procedure p(n int) select n + 1 as next")
    query = step("TableInput", connection="db", sql="{call p(?)}", lookup="grid", execute_each_row=True)
    assert rows(grid("n:Integer", [1, 5]), query, connections=[mysql.connection()]) == [(2,), (6,)]
