from datetime import datetime
from pathlib import Path

import pytest

from pykitchen import Unsupported
from tests.support.kettle import BATCH_SIZES, error, grid, rows, run, step, transformation, tuples

AUTO_KEY = {
    "POSTGRESQL": "serial primary key",
    "MYSQL": "int auto_increment primary key",
    "SQLITE": "integer primary key",
}


def on(db, *steps, **options):
    """The rows that leave the last step, in one run."""
    return rows(*steps, connections=[db.connection()], batch_sizes=[7], **options)


def mapped(*names, **extra):
    return [{"stream_name": name, "field_name": name, **extra} for name in names]


@pytest.mark.parametrize(
    ("start", "increment", "last", "expected"),
    [
        (1, 1, 999, [1, 2, 3, 4, 5]),
        (0, 2, 5, [0, 2, 4, 0, 2]),
        (3, -1, 1, [3, 2, 1, 3, 2]),
        (9, 1, 0, [9, 10, 11, 12, 13]),
    ],
)
def test_a_counter_starts_again_past_its_maximum(start, increment, last, expected):
    count = step("Sequence", valuename="n", use_counter=True, start_at=start, increment_by=increment, max_value=last)
    assert [row[1] for row in rows(grid("s", "abcde"), count)] == expected


def test_a_counter_needs_no_connection_though_one_is_saved():
    count = step("Sequence", valuename="n", use_counter=True, connection="db")
    assert rows(grid("s", "a"), count, connections=[{"name": "db", "type": "DB2"}]) == [("a", 1)]


@pytest.mark.parametrize("server", ["postgresql", "mariadb"])
def test_a_database_sequence_gives_no_more_numbers_than_rows(request, server):
    db = request.getfixturevalue(server)
    db("create sequence up")
    count = step("Sequence", valuename="n", use_database=True, connection="db", seqname="up")
    assert [row[1] for row in on(db, grid("s", "abcdefghi"), count) + on(db, grid("s", "z"), count)] == [*range(1, 11)]


@pytest.mark.parametrize("size", BATCH_SIZES)
def test_generated_keys_stay_with_their_rows_when_some_are_refused(db, size):
    db(f"create table t (id {AUTO_KEY[db.type]}, s varchar(5) unique)")
    load = step("TableOutput", connection="db", table="t", commit=3, return_keys=True, return_field="k")
    steps = grid("s", "abacdbefg"), load, step("Dummy"), step("RowsToResult")
    hops = ["grid > TableOutput > RowsToResult", "TableOutput > Dummy"]
    errors = [{"source_step": "TableOutput", "target_step": "Dummy"}]
    found = tuples(run(transformation(*steps, hops=hops, errors=errors, connections=[db.connection()]), size))
    assert found == db("select s, id from t order by s")
    assert len(found) == 7


@pytest.mark.parametrize("size", BATCH_SIZES)
def test_rows_go_to_the_tables_that_they_name(db, size):
    db("create table a (n int)", "create table b (n int)")
    load = step("TableOutput", connection="db", commit=4, tablename_in_field=True, tablename_field="t")
    data = [("ab"[n % 2], n) for n in range(30)] + [("nowhere", 30)]
    outcome = run(transformation(grid("t, n:Integer", data), load, connections=[db.connection()]), size)
    assert outcome.errors[0].startswith("Row 31")
    assert db("select n from a order by n") == [(n,) for n in range(0, 28, 2)]


def test_rows_go_to_the_table_of_their_month(db):
    db("create table t_202401 (n int)", "create table t_202402 (n int)")
    monthly = {"partitioning_enabled": True, "partitioning_monthly": True, "partitioning_field": "d"}
    listed = {"specify_fields": True, "fields": {"field": {"column_name": "n", "stream_name": "n"}}}
    data = grid("d:Date:yyyy-MM-dd, n:Integer", [("2024-01-31", 1), ("2024-02-01", 2)])
    on(db, data, step("TableOutput", connection="db", table="t", **monthly, **listed))
    assert (db("select * from t_202401"), db("select * from t_202402")) == ([(1,)], [(2,)])


@pytest.mark.parametrize("count", [1, 200])
def test_a_number_is_rounded_to_its_fields_precision(db, count):
    db("create table t (x double precision)")
    field = {"name": "x", "type": "Number", "format": "0.0", "length": 9, "precision": 2}
    data = step("DataGrid", fields={"field": field}, data={"line": [{"item": "2.675"}, {"item": "2.665"}] * count})
    assert run(transformation(data, step("TableOutput", connection="db", table="t"), connections=[db.connection()])).ok
    assert db("select distinct x from t order by x") == [(2.66,), (2.68,)]


def test_a_deferred_constraint_keeps_the_earlier_commit_groups(postgresql):
    postgresql("create table t (id int unique deferrable initially deferred)")
    steps = grid("id:Integer", [*range(13), 1, 20, 21, 22]), step("TableOutput", connection="db", table="t", commit=4)
    error(*steps, connections=[postgresql.connection()])
    assert postgresql("select count(*) from t") == [(12,)]


@pytest.mark.parametrize(("copies", "transactional"), [(1, False), (2, True)])
def test_the_postgresql_loader_is_all_or_nothing(postgresql, copies, transactional):
    postgresql("create table t (id int primary key, s text)", "insert into t values (9, 'old')")
    load = step("PGBulkLoader", connection="db", table="t", mapping=mapped("id", "s"), copies=copies)
    clashing = grid("id:Integer, s", [(1, "a"), (2, "b"), (9, "c")])
    assert "duplicate" in error(clashing, load, connections=[postgresql.connection()], unique_connections=transactional)
    assert postgresql("select count(*) from t") == [(1,)]
    on(postgresql, grid("id, s", [("9", 'a"b\n'), ("2", None)]), load | {"load_action": "TRUNCATE", "copies": 2})
    assert postgresql("select * from t order by id") == [(2, None), (9, 'a"b\n')]


@pytest.mark.parametrize(("mode", "kept"), [("replace", "a\\b"), ("ignore", "old"), ("local", "old")])
def test_the_mysql_loader_replaces_or_passes_over(mysql, mode, kept):
    mysql("create table t (id int primary key, s text)", "insert into t values (1, 'old')")
    load = step("MySQLBulkLoader", connection="db", table="t", mapping=mapped("id", "s"), **{mode: True})
    on(mysql, grid("id:Integer, s", [(1, "a\\b"), (2, "new")]), load)
    assert mysql("select * from t order by id") == [(1, kept), (2, "new")]


def test_the_oracle_loader_bears_only_so_many_refused_rows(postgresql):
    postgresql("create table t (id int primary key, d timestamp)", "insert into t values (7, null)")
    load = step("OraBulkLoader", connection="db", table="t", load_action="REPLACE", mapping=mapped("id", "d"), errors=1)
    data = [(1, "2024-01-02 03"), (1, "2024-01-02 04")]
    layout = "id:Integer, d:Date:yyyy-MM-dd HH"
    on(postgresql, grid(layout, data), load | {"bad_file": "bad.csv"})
    assert postgresql("select * from t") == [(1, datetime(2024, 1, 2))]
    assert Path("bad.csv").read_text() == '"1","2024-01-02 04"\n'
    assert "Row 3" in error(grid(layout, data * 2), load, connections=[postgresql.connection()])


def test_the_vertica_loader_reports_refused_rows(sqlite):
    sqlite("create table t (id int primary key)")
    on(
        sqlite,
        grid("id:Integer", [1, 1, 2]),
        step("VerticaBulkLoader", connection="db", table="t", rejected_data_filename="no"),
    )
    assert (sqlite("select * from t"), Path("no").read_text()) == ([(1,), (2,)], "1\n")


def test_each_row_is_queried_in_turn_with_its_own_limit(db):
    db("create table t (k int, s varchar(9))", "insert into t values (1, 'a'), (1, 'b'), (1, 'c'), (3, null)")
    sql = "select s from t where k = ? order by s"
    query = step("TableInput", connection="db", sql=sql, lookup="grid", execute_each_row=True, limit=2)
    assert rows(grid("k:Integer", [2, 1, 3] * 5), query, connections=[db.connection()]) == [("a",), ("b",), (None,)] * 5


def test_row_scripts_go_on_past_a_refused_one(db):
    db("create table t (id int primary key)")
    scripts = [
        "insert into t values (1)",
        "insert into t values (2); insert into t values (1)",
        "insert into t values (3)",
    ]
    each = step("ExecSQLRow", connection="db", sql_field="q", commit=100, sendOneStatement=False)
    errors = [{"source_step": "ExecSQLRow", "target_step": "RowsToResult"}]
    assert on(db, grid("q", scripts), each, errors=errors) == [(scripts[1],)]
    assert db("select * from t order by id") == [(1,), (3,)]


def test_dynamic_queries_are_joined_to_their_rows(db):
    db("create table t (n int)", "insert into t values (1), (2)")
    queries = [f"select n from t where n > {n} order by n" for n in (0, 0, 5)]
    join = step(
        "DynamicSQLRow",
        connection="db",
        sql="select n from t",
        sql_fieldname="q",
        outer_join=True,
        query_only_on_change=True,
    )
    assert [row[1] for row in rows(grid("q", queries), join, connections=[db.connection()])] == [1, 2, 1, 2, None]
    assert "template has (Integer)" in error(grid("q", ["select 'x'"]), join, connections=[db.connection()])


def test_a_procedure_returns_its_arguments(server):
    db = server
    heading = "greet(inout s varchar(20), out size int)"
    db(
        f"create procedure {heading} set size = length(s), s = concat('hi ', s)"
        if db.type == "MYSQL"
        else f"create function {heading} language sql as $$ select 'hi ' || s, length(s) $$"
    )
    arguments = [
        {"name": "s", "direction": "INOUT", "type": "String"},
        {"name": "n", "direction": "OUT", "type": "Integer"},
    ]
    call = step("DBProc", connection="db", procedure="greet", lookup={"arg": arguments})
    assert on(db, grid("s", ["O'Neil", None]), call) == [("hi O'Neil", 6), (None, 0)]


def test_tables_and_columns_are_found(db):
    db("create table t (id int primary key)", "create view v as select id from t")
    tables = step("TableExists", connection="db", tablenamefield="s", resultfieldname="table")
    columns = step("ColumnExists", connection="db", tablename="v", columnnamefield="s", resultfieldname="column")
    found = on(db, grid("s", ["v", "ID", "t; drop table t"]), tables, columns, unique_connections=True)
    assert found == [("v", True, False), ("ID", False, True), ("t; drop table t", False, False)]
    names = step(
        "GetTableNames",
        connection="db",
        includeTable=True,
        includeView=True,
        tablenamefieldname="n",
        sqlcreationfieldname="q",
    )
    (table, creation), view = on(db, names)
    assert (table, view) == ("t", ("v", None))
    assert "PRIMARY KEY (id)" in creation


def test_a_written_script_loads_what_was_given(db):
    values = ["O'Neil", "back\\", "two\nlines"]
    write = step("SQLFileOutput", connection="db", table="t", create=True, StartNewLine=True, file={"name": "t.sql"})
    on(db, grid("order", values), write)
    on(db, step("ExecSQL", connection="db", sql=Path("t.sql").read_text()))
    assert db("select * from t") == [(value,) for value in values]


@pytest.mark.parametrize("size", BATCH_SIZES)
def test_scripts_are_split_where_kettle_splits_them(sqlite, size):
    write = step("SQLFileOutput", connection="db", table="t", StartNewLine=True, file={"name": "t", "splitevery": 4})
    assert run(transformation(grid("n:Integer", range(9)), write, connections=[sqlite.connection()]), size).ok
    assert [Path(f"t_{n}").read_text().count("INSERT") for n in range(3)] == [3, 4, 2]


def test_the_structure_names_where_each_field_comes_from():
    count = step("Sequence", valuename="n", use_counter=True)
    found = rows(
        grid("s", "ab"), count, step("Dummy"), step("StepMetastructure", outputRowcount=True, rowcountField="r")
    )
    assert found == [(1, "s", None, "String", -1, -1, "grid", 2), (2, "n", None, "Integer", -1, 0, "Sequence", 2)]


@pytest.mark.parametrize("size", [7, 50_000])
def test_statements_for_each_row_stay_up_to_the_refused_one(db, size):
    db("create table t (id int primary key)")
    each = {"execute_each_row": True, "arguments": {"argument": {"name": "id"}}}
    insert = step("ExecSQL", connection="db", sql="insert into t values (?);", **each)
    path = transformation(grid("id:Integer", [*range(150), 3, 200]), insert, connections=[db.connection()])
    assert run(path, size).errors[0].startswith("Row 151")
    assert db("select count(*), max(id) from t") == [(150, 149)]


def test_a_database_for_each_partition_is_refused(sqlite):
    sqlite("create table t (id int)")
    shards = sqlite.connection() | {"attributes": {"attribute": {"code": "IS_CLUSTERED", "attribute": "Y"}}}
    schemas = {"partitionschema": {"name": "two", "partition": [{"id": "a"}, {"id": "b"}]}}
    ids, output = grid("id:Integer", [1, 2]), step("TableOutput", connection="db", table="t")
    by_id = {"partitioning": {"method": "ModPartitioner", "schema_name": "two", "field_name": "id"}}
    with pytest.raises(Unsupported, match=r"\[TableOutput\].*IS_CLUSTERED"):
        run(transformation(ids, output | by_id, connections=[shards], partitionschemas=schemas))
    assert run(transformation(ids, output, connections=[shards])).ok
    assert sqlite("select * from t") == [(1,), (2,)]


def test_without_a_list_the_vertica_loader_fills_the_columns_in_their_order(sqlite):
    sqlite("create table t (a int, b int, c int)")
    load = step("VerticaBulkLoader", connection="db", table="t")
    on(sqlite, grid("b:Integer, other:Integer", [(1, 2)]), load)
    assert sqlite("select * from t") == [(1, 2, None)]
    assert "4 fields" in error(grid("a, b, c, d", [tuple("1234")]), load, connections=[sqlite.connection()])
