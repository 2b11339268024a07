"""The effect of each setting of the database steps that no other test turns to."""

import re
from datetime import datetime
from pathlib import Path

import pytest

from pykitchen import Unsupported
from tests.support.kettle import entry, error, grid, job, rows, run, step, transformation

MOMENT = "d:Date:yyyy-MM-dd HH"


def on(db, *steps, **options):
    return rows(*steps, connections=[db.connection()], batch_sizes=[7], **options)


def using(type, **settings):
    return step(type, connection="db", **settings)


def mapped(name, **extra):
    return {"stream_name": name, "field_name": name, **extra}


@pytest.mark.parametrize("type", ["TableOutput", "PGBulkLoader", "OraBulkLoader", "VerticaBulkLoader"])
def test_writers_use_their_schema(postgresql, type):
    postgresql("create schema other", "create table other.t (n int)", "create table t (n int)")
    on(postgresql, grid("n:Integer", [1]), using(type, schema="other", table="t", mapping=mapped("n")))
    assert (postgresql("select * from other.t"), postgresql("select * from t")) == ([(1,)], [])


@pytest.mark.parametrize("type", ["PGBulkLoader", "OraBulkLoader"])
def test_loaders_go_to_another_database(database_on, type):
    named, other = database_on("postgresql"), database_on("postgresql")
    other("create table t (n int)")
    on(named, grid("n:Integer", [1]), using(type, table="t", mapping=mapped("n"), dbname_override=other.name))
    assert other("select * from t") == [(1,)]


def test_tests_and_sequences_use_their_schema(postgresql):
    postgresql("create schema other", "create table other.t (t int)", "create sequence other.up start 5")
    tables = using("TableExists", schemaname="other", tablenamefield="s", resultfieldname="table")
    by_field = {"istablenameInfield": True, "tablenamefield": "s", "columnnamefield": "s"}
    columns = using("ColumnExists", schemaname="other", resultfieldname="column", **by_field)
    numbers = using("Sequence", valuename="n", use_database=True, schema="other", seqname="up")
    assert on(postgresql, grid("s", "tu"), tables, columns, numbers) == [("t", True, True, 5), ("u", False, False, 6)]


def test_steps_that_name_one_counter_share_it():
    counting = [step("Sequence", name, valuename=name, use_counter=True, counter_name="all") for name in "ab"]
    assert rows(grid("s", "x"), *counting) == [("x", 1, 2)]


def test_table_output_by_day_and_with_the_name_of_the_table(sqlite):
    sqlite("create table t_20240229 (d datetime)", "create table u (name text)")
    daily = {"partitioning_enabled": True, "partitioning_daily": True, "partitioning_field": "d"}
    on(sqlite, grid(MOMENT, ["2024-02-29 03"]), using("TableOutput", table="t", **daily))
    by_field = {"tablename_in_field": True, "tablename_field": "name", "tablename_in_table": True}
    on(sqlite, grid("name", "u"), using("TableOutput", **by_field))
    assert (sqlite("select count(*) from t_20240229"), sqlite("select * from u")) == ([(1,)], [("u",)])


@pytest.mark.parametrize("name", ["postgresql", "mariadb"])
def test_a_function_gives_its_result(database_on, name):
    server = database_on(name)
    body = "deterministic return n * 2" if server.type == "MYSQL" else "language sql as 'select n * 2'"
    server(f"create function twice(n bigint) returns bigint {body}")
    argument = {"arg": {"name": "n", "direction": "IN"}}
    call = using("DBProc", procedure="twice", lookup=argument, result={"name": "r", "type": "String"})
    assert on(server, grid("n:Integer", [4]), call) == [(4, "8")]


@pytest.mark.parametrize(("each", "kept"), [(True, [(1,)]), (False, [])])
def test_calls_are_committed_each_or_at_the_end(mysql, each, kept):
    mysql("create table t (n int primary key)", "create procedure put(n int) insert into t values (n)")
    call = using("DBProc", procedure="put", lookup={"arg": {"name": "n", "direction": "IN"}}, auto_commit=each)
    assert "Duplicate" in error(grid("n:Integer", [1, 1]), call, connections=[mysql.connection()])
    assert mysql("select * from t") == kept


def test_dynamic_queries_take_variables_and_a_limit(sqlite):
    join = using("DynamicSQLRow", sql="select 0 as n", sql_fieldname="q", replace_vars=True, rowlimit=1)
    found = on(sqlite, grid("q", ["select ${N} union all select 9"]), join, parameters={"N": 7})
    assert [n for _, n in found] == [7]


def test_a_script_takes_variables_and_tells_what_it_did(sqlite):
    sqlite("create table t (n int)")
    sql = "insert into t values (1), (2), (3), (4); update t set n = n where n > ${N}; delete from t where n > 2;"
    counts = {f"{word}_field": word for word in ("update", "insert", "delete", "read")}
    script = using("ExecSQL", sql=f"{sql} select 1", replace_variables=True, **counts)
    assert on(sqlite, script, parameters={"N": 1}) == [(3, 4, 2, 1)]


def test_a_single_statement_is_not_split(sqlite):
    sqlite("create table t (n int)")
    trigger = "create trigger g after insert on t begin delete from t; end"
    assert "incomplete" in error(using("ExecSQL", sql=trigger), connections=[sqlite.connection()])
    on(sqlite, using("ExecSQL", sql=trigger, single_statement=True))
    assert sqlite("select name from sqlite_master where type = 'trigger'") == [("g",)]


@pytest.mark.parametrize(("how", "stored"), [({}, "2"), ({"set_params": True}, "1+1"), ({"quoteString": True}, "1+1")])
def test_arguments_are_pasted_bound_or_quoted(sqlite, how, stored):
    sqlite("create table t (s text)")
    each = {"execute_each_row": True, "arguments": {"argument": {"name": "s"}}}
    on(sqlite, grid("s", ["1+1"]), using("ExecSQL", sql="insert into t values (?)", **each, **how))
    assert sqlite("select * from t") == [(stored,)]


def test_a_row_names_the_file_of_its_script(sqlite):
    Path("make.sql").write_text("create table t as select 1")
    on(sqlite, grid("file", ["make.sql"]), using("ExecSQLRow", sql_field="file", sqlFromfile=True))
    assert sqlite("select * from t") == [(1,)]


def test_the_mysql_loader_cuts_dates_and_commits_in_groups(database_on):
    named, other = database_on("mariadb"), database_on("mariadb")
    other("create table t (d datetime primary key)")
    days = mapped("d", field_format_ok="DATE")
    load = using("MySQLBulkLoader", schema=other.name, table="t", mapping=days, bulk_size=1)
    assert "Row 2" in error(grid(MOMENT, ["2024-02-29 03", "2024-02-29 04"]), load, connections=[named.connection()])
    assert other("select * from t") == [(datetime(2024, 2, 29),)]


@pytest.mark.parametrize(
    ("type", "mask", "hour"),
    [("PGBulkLoader", "DATE", 0), ("PGBulkLoader", "DATETIME", 3), ("OraBulkLoader", "DATETIME", 3)],
)
def test_a_loader_keeps_the_time_if_its_mask_has_one(postgresql, type, mask, hour):
    postgresql("create table t (d timestamp)")
    on(postgresql, grid(MOMENT, ["2024-02-29 03"]), using(type, table="t", mapping=mapped("d", date_mask=mask)))
    assert postgresql("select * from t") == [(datetime(2024, 2, 29, hour),)]


@pytest.mark.parametrize(
    ("settings", "message", "kept"),
    [
        ({"fail_on_warning": True}, "1 row(s) were not loaded", [(1,), (2,), (3,)]),
        ({"errors": 0, "commit": 2}, "Row 4", [(1,), (2,)]),
        ({"errors": 0}, "Row 4", []),
    ],
)
def test_what_the_oracle_loader_keeps_when_it_fails(sqlite, settings, message, kept):
    sqlite("create table t (n int primary key)")
    load = using("OraBulkLoader", table="t", mapping=mapped("n"), **settings)
    assert message in error(grid("n:Integer", [1, 2, 3, 3]), load, connections=[sqlite.connection()])
    assert sqlite("select * from t") == kept


def test_the_oracle_loader_writes_no_files_for_sql_loader(sqlite):
    with pytest.raises(Unsupported, match="MANUAL"):
        on(sqlite, grid("n", "a"), using("OraBulkLoader", table="t", load_method="MANUAL"))


def test_the_vertica_loader_takes_a_list_and_may_abort(sqlite):
    sqlite("create table t (a int, b int unique)")
    listed = {"specify_fields": True, "fields": {"field": {"column_name": "b", "stream_name": "n"}}}
    load = using("VerticaBulkLoader", table="t", exceptions_filename="why", **listed)
    on(sqlite, grid("n:Integer", [1, 1]), load)
    assert sqlite("select * from t") == [(None, 1)]
    assert "UNIQUE" in Path("why").read_text()
    assert "Row 1" in error(grid("n:Integer", [1]), load | {"abort_on_error": True}, connections=[sqlite.connection()])


def test_what_a_written_script_holds(sqlite):
    file = {"name": "t", "append": True}
    write = using("SQLFileOutput", schema="s", table="t", dateformat="dd.MM.", encoding="ISO-8859-1", file=file)
    for _ in range(2):
        on(sqlite, grid(f"{MOMENT}, s", [("2024-02-29 03", "ö")]), write)
    assert Path("t").read_bytes() == b"INSERT INTO s.t(d, s) VALUES ('29.02.','\xf6');" * 2


def test_where_a_script_is_written(sqlite):
    flags = dict.fromkeys(("create_parent_folder", "split", "add_date", "add_time"), True)
    write = using("SQLFileOutput", table="t", AddToResult=True, file={"name": "new/t", "extention": "sql", **flags})
    path = transformation(grid("s", "a"), write, connections=[sqlite.connection()])
    assert run(job(entry("TRANS", filename=path), entry("COPY_MOVE_RESULT_FILENAMES", action="delete"))).ok
    assert list(Path("new").iterdir()) == []
    assert run(path).ok
    (written,) = Path("new").iterdir()
    assert re.fullmatch(r"t_\d{8}_\d{6}_0\.sql", written.name)


@pytest.mark.parametrize("late", [False, True])
def test_without_rows_a_script_may_be_left_out(sqlite, late):
    on(sqlite, grid("s", []), using("SQLFileOutput", table="t", file={"name": "t", "DoNotOpenNewFileInit": late}))
    assert Path("t").exists() is not late


@pytest.mark.parametrize(
    ("kind", "field", "definition"),
    [
        ("POSTGRESQL", "Integer:4", "SMALLINT"),
        ("POSTGRESQL", "Number:9:2", "NUMERIC(11, 2)"),
        ("MARIADB", "String:1", "CHAR(1)"),
        ("MYSQL", "String:70000", "MEDIUMTEXT"),
        ("MYSQL", "Number:20:2", "DECIMAL(20, 2)"),
        ("MSSQL", "Integer:12", "BIGINT"),
        ("MSSQLNATIVE", "String:-1", "VARCHAR(100)"),
        ("ORACLE", "String:3000", "CLOB"),
        ("ORACLE", "Number:9:2", "NUMBER(9, 2)"),
        ("SQLITE", "Date:-1", "DATETIME"),
        ("FIREBIRD", "Date:-1", "TIMESTAMP"),
    ],
)
def test_a_script_has_the_types_of_its_database(kind, field, definition):
    layout = {"name": "x", **dict(zip(("type", "length", "precision"), field.split(":"), strict=False))}
    data = step("DataGrid", fields={"field": layout}, data={"line": {"item": None}})
    write = using("SQLFileOutput", table="t", create=True, file={"name": "t"})
    rows(data, write, connections=[{"name": "db", "type": kind}], batch_sizes=[7])
    assert f"  x {definition}" in Path("t").read_text().splitlines()


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"includeTable": True, "addSchemaInOutput": True}, [("other.t", "TABLE")]),
        ({"includeSchema": True, "includeProcedure": True}, [("other", "SCHEMA"), ("f", "PROCEDURE")]),
        ({"includeSynonym": True}, []),
    ],
)
def test_the_objects_of_a_schema(postgresql, settings, expected):
    postgresql("create schema other", "create table other.t (n int)", "create table u (n int)")
    postgresql("create function other.f() returns int language sql as 'select 1'")
    names = using("GetTableNames", schemaname="other", tablenamefieldname="n", objecttypefieldname="k", **settings)
    assert on(postgresql, names) == expected


def test_catalogs_and_the_schemas_that_rows_name(mysql):
    mysql("create table system_log (n int)", "create table t (n int)")
    assert (mysql.name,) in on(mysql, using("GetTableNames", includeCatalog=True, tablenamefieldname="n"))
    by_field = {"dynamicSchema": True, "schenameNameField": "s"}
    names = using("GetTableNames", includeTable=True, tablenamefieldname="n", issystemobjectfieldname="own", **by_field)
    found = on(mysql, grid("s", ["nowhere", mysql.name]), names)
    assert found == [(mysql.name, "system_log", True), (mysql.name, "t", False)]
