"""Which way rows take into a table, where the tables of the equivalence tests cannot tell."""

from datetime import date

import pytest

from pykitchen.db.errors import DatabaseError
from pykitchen.db.inserts import Inserts
from pykitchen.db.writes import Traces
from pykitchen.values.batch import Batch
from pykitchen.values.column import Column
from pykitchen.values.fields import Field, Type
from tests.support.kettle import grid, rows, run, step, transformation, tuples

MANY = Batch.of([Column.of(Field("id", Type.INTEGER), list(range(1, 200)))])
LAX = {"SQL_CONNECT": "set sql_mode = ''"}
FUNCTION = "create function f() returns trigger language plpgsql as $$ begin {}; return null; end $$"


def load(**settings):
    return step("TableOutput", **{"connection": "db", "table": "t", "commit": 1000, **settings})


def writes(session):
    table = session.table("", "t")
    return Inserts(session, table, [table.column("id")]).writes(MANY)


@pytest.mark.parametrize(
    ("columns", "traces"),
    [
        ("id int references other", Traces.NONE),
        ("id serial, at timestamp default now() check (at is not null)", Traces.NONE),
        ("id int, tk serial", Traces.KEYS),
    ],
)
def test_usual_tables_are_loaded_in_bulk_on_postgresql(postgresql, connect, columns, traces):
    postgresql("create table other (id int primary key)", f"create table t ({columns})", FUNCTION.format("null"))
    postgresql("create trigger g after update on t for each row execute procedure f()")
    found = writes(connect(postgresql.connection(**postgresql.login_with("insert"))))
    assert (bool(found.together), found.traces) == (True, traces)


@pytest.mark.parametrize(
    ("columns", "traces"),
    [("id int auto_increment key, at datetime default now()", Traces.NONE), ("id int, tk serial", Traces.KEYS)],
)
def test_usual_tables_are_loaded_in_bulk_on_mysql(mysql, connect, columns, traces):
    mysql(f"create table t ({columns})")
    found = writes(connect(mysql.connection()))
    assert (bool(found.together), found.traces) == (True, traces)
    assert writes(connect(mysql.connection(**mysql.login_with("select, insert")))).together


@pytest.mark.parametrize(
    ("columns", "in_bulk"),
    [
        ("id int not null, note text, tk serial", True),
        ("id int comment 'not null', `not null` int", True),
        ("id int, qty int not null", False),
    ],
)
def test_lax_mode_loads_in_bulk_unless_a_null_may_be_bent(mysql, connect, columns, in_bulk):
    mysql(f"create table t ({columns})")
    assert bool(writes(connect(mysql.connection(attributes=LAX))).together) == in_bulk


@pytest.mark.parametrize("count", [300, 2500])
def test_lax_mode_cuts_values_in_bulk_as_one_by_one(mysql, count):
    mysql("create table t (id tinyint not null, code varchar(2) not null, day date not null)")
    source = grid("id:Integer, code, day", [(999, "abc", "never")] * count)
    assert run(transformation(source, load(commit=5000), connections=[mysql.connection(attributes=LAX)])).ok
    assert mysql("select id, code, day + 0, count(*) from t group by 1, 2, 3") == [(127, "ab", 0, count)]


@pytest.mark.parametrize("missing", [None, ""])
def test_lax_mode_refuses_a_null_among_many_rows(mysql, missing):
    mysql("create table t (code text not null)")
    source = grid("code", [missing if n == 150 else "a" for n in range(200)])
    outcome = run(transformation(source, load(), connections=[mysql.connection(attributes=LAX)]))
    assert "Row 151: " in outcome.errors[0]


def test_each_row_has_a_statement_time_of_its_own(server):
    clock = "timestamp default statement_timestamp()" if server.type == "POSTGRESQL" else "datetime(6) default now(6)"
    server(f"create table t (id int, at {clock})")
    assert run(transformation(grid("id:Integer", range(120)), load(), connections=[server.connection()])).ok
    assert server("select count(distinct at) from t") == [(120,)]


def test_a_short_load_that_fails_uses_up_no_further_key(server):
    server("create table t (tk serial, id int unique)")
    assert not run(transformation(grid("id:Integer", [1, 2, 1, 3, 4]), load(), connections=[server.connection()])).ok
    assert server("insert into t (id) values (9)", "select tk from t") == [(4,)]


def test_a_text_that_postgresql_cannot_even_parse_refuses_only_its_row(postgresql):
    postgresql("create table t (tk serial, s text)")
    texts = step("TableInput", connection="db", sql="select unnest(array['a', 'x', 'b']) as s")
    field = {"in_stream_name": "s", "use_regex": "no", "replace_string": "x", "replace_by_string": "${NUL}"}
    steps = texts, step("ReplaceString", fields={"field": field}), load(ignore_errors=True)
    path = transformation(*steps, connections=[postgresql.connection()], parameters={"NUL": ""})
    assert run(path, parameters={"NUL": "\0"}).ok
    assert postgresql("select * from t order by 1") == [(1, "a"), (2, "b")]


def test_the_users_own_sql_is_still_one_statement_at_a_time(mysql, connect):
    mysql("create table t (id int primary key)")
    session = connect(mysql.connection())
    failure = session.in_turn(lambda row: ("insert into t values (?)", (str(row % 2),)))(range(4), True)
    assert failure.row == 2
    with pytest.raises(DatabaseError, match="syntax"):
        session.execute("delete from t; delete from t")


@pytest.mark.parametrize(("rewritten", "kept"), [("true", [(1, "a"), (2, ""), (3, "c")]), ("false", [])])
def test_a_batch_that_connector_j_rewrites_is_one_statement(mysql, rewritten, kept):
    mysql("create table t (id int, s varchar(3) not null)")
    options = {"jdbcCompliantTruncation": "false", "sessionVariables": "sql_mode=''"}
    options["rewriteBatchedStatements"] = rewritten
    connection = mysql.connection(attributes={f"EXTRA_OPTION_MYSQL.{name}": value for name, value in options.items()})
    source = grid("id:Integer, s", [(1, "a"), (2, None), (3, "c")])
    assert run(transformation(source, load(use_batch=True), connections=[connection])).ok == bool(kept)
    assert mysql("select * from t order by 1") == kept


def test_a_batch_that_pgjdbc_rewrites_is_cut_as_there(postgresql):
    counting = FUNCTION.format("insert into audit select count(*) from t")
    postgresql("create table t (id int)", "create table audit (seen int)", counting)
    postgresql("create trigger g after insert on t for each statement execute procedure f()")
    connection = postgresql.connection(attributes={"EXTRA_OPTION_POSTGRESQL.reWriteBatchedInserts": "true"})
    assert run(transformation(grid("id:Integer", range(261)), load(use_batch=True), connections=[connection])).ok
    assert postgresql("select * from audit order by 1") == [(128,), (256,), (260,), (261,)]


def test_the_rest_of_a_failed_jdbc_batch_stays_in_myisam(mysql):
    mysql("create table t (id int primary key) engine=MyISAM")
    steps = grid("id:Integer", [1, 1, 2, 3, 4, 5]), load(use_batch=True, commit=4)
    assert run(transformation(*steps, connections=[mysql.connection()])).errors[0].startswith("Row 2: ")
    assert mysql("select id from t order by 1") == [(1,), (2,), (3,)]


def test_tables_that_share_a_sequence_are_numbered_in_the_order_of_the_stream(postgresql):
    postgresql("create table a (tk serial, id int)", "create table b (like a including defaults)")
    source = grid("id:Integer, name", [(n, "ab"[n % 2]) for n in range(1, 300)])
    spread = load(tablename_in_field=True, tablename_field="name")
    assert run(transformation(source, spread, connections=[postgresql.connection()])).ok
    assert postgresql("select count(*) from (table a union table b) both_ where tk = id") == [(299,)]


def test_a_missing_table_or_column_refuses_only_its_rows(db):
    db("create table a (id int)", "create table b (other int)")
    source = grid("id:Integer, name", [(1, "a"), (2, "none"), (3, "b"), (4, "a")])
    steps = source, load(tablename_in_field=True, tablename_field="name"), step("RowsToResult")
    errors = [{"source_step": "TableOutput", "target_step": "RowsToResult"}]
    assert tuples(run(transformation(*steps, errors=errors, connections=[db.connection()]))) == [(2, "none"), (3, "b")]
    assert db("select id from a") == [(1,), (4,)]


@pytest.mark.parametrize(
    ("first", "key"),
    [(f"date default '{date(1970, 1, 2)}'", 86_400_000), ("numeric(5, 1) default 6.5", 7), ("int", None)],
)
def test_postgresql_returns_the_first_column_as_the_key(postgresql, first, key):
    postgresql(f"create table t (a {first}, id int)")
    steps = grid("id:Integer", [1]), load(return_keys=True, return_field="key")
    assert rows(*steps, connections=[postgresql.connection()], batch_sizes=[7]) == [(1, key)]


def test_a_mysql_table_without_generated_keys_returns_none(mysql):
    mysql("create table t (id int)")
    steps = grid("id:Integer", [1]), load(return_keys=True, return_field="key")
    assert rows(*steps, connections=[mysql.connection()], batch_sizes=[7]) == [(1, None)]


def test_the_postgresql_loader_is_one_statement(postgresql):
    postgresql("create table t (id int primary key, parent int references t)")
    mappings = [{"stream_name": "id"}, {"stream_name": "parent"}]
    loader = step("PGBulkLoader", connection="db", table="t", mapping=mappings)
    source = grid("id:Integer, parent:Integer", [(n, 19 if n else None) for n in range(20)])
    assert run(transformation(source, loader, connections=[postgresql.connection()]), 7).ok
    assert postgresql("select count(*), count(parent) from t") == [(20, 19)]


@pytest.mark.parametrize("ignore", [False, True])
def test_the_mysql_loader_cuts_a_value_only_if_told_to_ignore(mysql, ignore):
    mysql("create table t (id int primary key, s varchar(3))")
    mappings = [{"stream_name": "id"}, {"stream_name": "s"}]
    loader = step("MySQLBulkLoader", connection="db", table="t", mapping=mappings, local=True, ignore=ignore)
    source = grid("id:Integer, s", [*[(1, "a")] * 100, (2, "too long")])
    outcome = run(transformation(source, loader, connections=[mysql.connection()]))
    assert mysql("select * from t order by 1") == ([(1, "a"), (2, "too")] if ignore else [])
    assert outcome.ok if ignore else outcome.errors[0].startswith("Row 101: Data truncated for column 's'")
