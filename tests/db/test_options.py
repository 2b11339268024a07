"""A connection's options act as they do in its JDBC driver."""

from contextlib import closing
from datetime import date, datetime

import pytest

from pykitchen.core.errors import KettleError, Unsupported
from pykitchen.db import dialects
from pykitchen.values.python import python_values
from tests.support import servers
from tests.support.kettle import entry, error, grid, job, rows, run, step, transformation
from tests.support.servers import PASSWORD, Database


def first(session, sql):
    return python_values(session.fetch(sql)[0])[0]


def read(sql, connection, **options):
    return rows(step("TableInput", connection="db", sql=sql), connections=[connection], batch_sizes=[None], **options)


def load(data, connection, table="t"):
    outcome = run(transformation(data, step("TableOutput", connection="db", table=table), connections=[connection]))
    assert outcome.ok, outcome.errors


@pytest.mark.parametrize(
    ("type", "given"),
    [
        ("MYSQL", "useCompresion=true Database=x useConfigs=maxPerformance maxRows=-1 padCharsWithSpace=false"),
        ("MYSQL", "useSSL=false trustCertificateKeyStoreUrl=file:x"),
        ("POSTGRESQL", "sessionTimeZone=x autosave=always tcpKeepAlive=true useSSL=true"),
        ("ORACLE", "useUnicode=true v$session.program=etl oracle.jdbc.fanEnabled=true oracle.net.CONNECT_TIMEOUT=1"),
        ("MSSQLNATIVE", "multiSubnetFailover=true authentication=SqlPassword columnEncryptionSetting=false"),
        ("SQLITE", "useSSL=true date_class=INTEGER mmap_size=1"),
        ("HIVE2", "retries=3 useUnicode=true"),
    ],
)
def test_what_only_tunes_a_driver_or_is_unknown_to_it_is_passed_over(defined, type, given):
    tags = Database(type, "d", None).with_options(**dict(pair.split("=") for pair in given.split()))
    assert dialects.check(defined(tags)) is dialects.check(defined(Database(type, "d", None).connection()))


@pytest.mark.parametrize(
    ("type", "name", "value"),
    [
        ("MYSQL", "maxRows", "10"),
        ("MYSQL", "socksProxyHost", "gate"),
        ("MARIADB", "keyStore", "x.jks"),
        ("POSTGRESQL", "sslhostnameverifier", "com.example.Strict"),
        ("ORACLE", "oracle.jdbc.mapDateToTimestamp", "false"),
        ("MSSQLNATIVE", "authentication", "ActiveDirectoryPassword"),
        ("SQLITE", "date_class", "text"),
    ],
)
def test_what_would_give_other_results_or_less_security_is_refused(defined, type, name, value):
    with pytest.raises(Unsupported, match=name):
        dialects.check(defined(Database(type, "d", None).with_options(**{name: value})))


def test_no_option_of_an_overriding_url_is_passed_over(defined, monkeypatch):
    monkeypatch.setenv("PYKITCHEN_DB_URL_DB", "mysql://h/d?ssl_verify_cert=true")
    with pytest.raises(Unsupported, match=r"\[ssl_verify_cert\] in PYKITCHEN_DB_URL_DB"):
        dialects.check(defined(Database("MYSQL", "d", None).connection()))


@pytest.mark.parametrize(
    ("type", "code", "expected"),
    [
        ("MYSQL", "MYSQL.${NAME}", 1),
        ("MYSQL", "MYSQL.tinyInt1IsBit", True),
        ("MYSQL", "MARIADB.tinyInt1isBit", True),
        ("MARIADB", "MYSQL.tinyInt1isBit", 1),
    ],
)
def test_which_options_reach_the_driver(mysql, type, code, expected):
    mysql("create table t (flag tinyint(1))", "insert into t values (1)")
    connection = mysql.connection(type=type, attributes={f"EXTRA_OPTION_{code}": "false"})
    assert repr(read("select flag from t", connection, parameters={"NAME": "tinyInt1isBit"})) == repr([(expected,)])


@pytest.mark.parametrize("access", ["", "Plugin", "Native (JDBC)", "1"])
def test_an_unknown_access_is_native(sqlite, access):
    assert read("select 1", sqlite.connection(access=access)) == [(1,)]


def test_a_login_in_the_options_wins(server):
    connection = server.with_options(user=servers.USER, password=PASSWORD) | {"username": "nobody", "password": "x"}
    assert read("select 'in'", connection) == [("in",)]


@pytest.mark.parametrize(
    ("options", "sql", "expected"),
    [
        ({"useSSL": "true"}, "select 1", 1),
        ({"connectionCollation": "utf8_bin"}, "select 'a' = 'A' or '😀' = '😁'", 0),
        ({"connectionCollation": "utf8"}, "select 'a' = 'A'", 1),
        ({"sessionVariables": "collation_connection=utf8_bin"}, "select concat('a' = 'A', '😀')", "0😀"),
        ({"connectionCollation": "gbk_chinese_ci"}, "select 'a' = 'A'", 1),
        (
            {"sessionVariables": "@a=1;@b='x;y',sql_mode=''"},
            "select concat(@a, @b, @@sql_mode)",
            "1x;ySTRICT_TRANS_TABLES",
        ),
        ({"sessionVariables": "sql_mode=''", "jdbcCompliantTruncation": "false"}, "select @@sql_mode = ''", 1),
        ({"connectionTimeZone": "GMT+8", "forceConnectionTimeZoneToSession": "true"}, "select @@time_zone", "+08:00"),
        ({"functionsNeverReturnBlobs": "true"}, "select unhex('41')", "A"),
        ({"initSql": "set @a = 5"}, "select @a", 5),
    ],
)
def test_mysql_sessions(mysql, connect, options, sql, expected):
    assert first(connect(mysql.with_options(**options)), sql) == expected


def test_mysql_creates_a_missing_database_if_asked(mysql, connect):
    name = f"{mysql.name}-new"
    session = connect(mysql.with_options(createDatabaseIfNotExist="true") | {"database": name})
    assert first(session, "select database()") == name


def test_mysql_can_be_spared_the_fractions_of_seconds(mysql):
    mysql("create table t (at datetime(3))")
    data = grid("at:Date:yyyy-MM-dd HH:mm:ss.SSS", ["1969-12-31 23:59:59.999"])
    load(data, mysql.with_options(sendFractionalSeconds="false"))
    assert mysql("select * from t") == [(datetime(1969, 12, 31, 23, 59, 59),)]


@pytest.mark.parametrize(
    "sql", ["set names gbk", "SET NAMES 'utf8'", "set character set latin1", "set @a = 1, character_set_results = gbk"]
)
def test_text_survives_a_change_of_the_character_set(mysql, sql):
    mysql("create table t (s varchar(9)) charset utf8mb4")
    connection = mysql.connection(attributes={"SQL_CONNECT": sql})
    load(grid("s", ["北京😀\\'"]), connection)
    assert mysql("select s from t") == read("select s from t", connection) == [("北京😀\\'",)]


def test_utf8_still_reaches_latin1_columns_as_bytes(mysql):
    mysql("create table t (s varchar(9)) charset latin1")
    attributes = {"SQL_CONNECT": "set names latin1", "EXTRA_OPTION_MYSQL.characterEncoding": "utf8"}
    load(grid("s", ["北"]), mysql.connection(attributes=attributes))
    assert mysql("select hex(s) from t") == [("E58C97",)]


@pytest.mark.parametrize("ours", ["Asia/Shanghai", "America/Sao_Paulo"])
@pytest.mark.parametrize("mask", ["yyyy-MM-dd", "yyyy-MM-dd HH"])
def test_a_server_time_zone_moves_no_day(mysql, java_options, ours, mask):
    java_options(f"-Duser.timezone={ours}")
    mysql("create table t (id int, day date)")
    connection = mysql.with_options(serverTimezone="UTC")
    days = [f"2015-01-{n:02}" + " 00" * mask.endswith("HH") for n in range(1, 31)]
    data = grid(f"id:Integer, day:Date:{mask}", list(enumerate(days)))
    load(data, connection)
    assert mysql("select min(day) from t") == [(date(2015, 1, 1),)]
    assert read("select min(day) from t", connection) == [(datetime(2015, 1, 1),)]
    key = {"name": "day", "field": "day", "condition": "="}
    lookup = step(
        "DBLookup", connection="db", lookup={"table": "t", "key": key, "value": {"name": "id", "rename": "n"}}
    )
    assert [row[2] for row in rows(data, lookup, connections=[connection])] == list(range(30))
    merge = step(
        "InsertUpdate", connection="db", lookup={"table": "t", "key": key, "value": {"name": "day", "rename": "day"}}
    )
    assert run(transformation(data, merge, connections=[connection])).ok
    assert mysql("select count(*) from t") == [(30,)]


@pytest.mark.parametrize(("typed", "stored"), [("Order", "ORDER"), ("User", "User")])
def test_reserved_words_lose_their_case_if_the_connection_says_so(mysql, typed, stored):
    mysql(f"create table `{stored}` (id int)")
    load(grid("id:Integer", [1]), mysql.connection(attributes={"PRESERVE_RESERVED_WORD_CASE": "N"}), typed)
    assert mysql(f"select * from `{stored}`") == [(1,)]


@pytest.mark.parametrize("pooled", [True, False])
def test_only_a_pool_keeps_a_session_for_the_next_entry(db, pooled):
    db("create table t (id int)")
    scripts = ["create temporary table kept (id int); insert into kept values (7)", "insert into t select * from kept"]
    make, use = (entry("SQL", f"sql {n}", connection="db", sql=sql) for n, sql in enumerate(scripts))
    between = entry("SHELL", insertScript=True, script="true")
    outcome = run(job(make, between, use, connections=[db.connection(attributes={"USE_POOLING": pooled})]))
    assert (outcome.ok, db("select * from t")) == ((True, [(7,)]) if pooled else (False, []))


def test_a_pool_replaces_a_session_that_has_died(postgresql):
    end = "select pg_terminate_backend(pid) from pg_stat_activity where datname = current_database()"
    use = entry("SQL", connection="db", sql="create table t (id int)")
    kill = entry("SQL", "kill", connection="other", sql=f"{end} and application_name = 'pooled'; select pg_sleep(0.1)")
    pooled = postgresql.connection(attributes={"USE_POOLING": "Y", "EXTRA_OPTION_POSTGRESQL.ApplicationName": "pooled"})
    opening = entry("SQL", "open", connection="db", sql="select 1")
    assert run(job(opening, kill, use, connections=[pooled, postgresql.connection("other")])).ok
    assert postgresql("select * from t") == []


@pytest.mark.parametrize(("pooled", "expected"), [("Y", "information_schema"), ("N", None)])
def test_a_pools_catalog(mysql, pooled, expected):
    attributes = {"USE_POOLING": pooled, "POOLING_defaultCatalog": "information_schema"}
    assert read("select database()", mysql.connection(attributes=attributes)) == [(expected or mysql.name,)]


def test_a_pools_isolation_and_read_only_mode(server):
    server("create table t (id int)")
    attributes = {"USE_POOLING": "Y", "POOLING_defaultTransactionIsolation": "8", "POOLING_defaultReadOnly": "true"}
    connection = server.connection(attributes=attributes)
    asks = {"POSTGRESQL": "show transaction_isolation", "MYSQL": "show variables like 't%\\_isolation'"}
    assert read(asks[server.type], connection)[0][-1].upper() == "SERIALIZABLE"
    output = step("TableOutput", connection="db", table="t")
    assert "read only" in error(grid("id:Integer", [1]), output, connections=[connection]).lower().replace("-", " ")


def test_a_schema_holds_for_every_use_of_a_login(postgresql):
    postgresql('create schema "My Stage"', 'create table "My Stage".t (id int)', "create table t (id int)")
    connections = [postgresql.with_options(currentSchema='"My Stage", public', options="-c work_mem=5MB")]
    inserts = [entry("SQL", f"sql {n}", connection="db", sql=f"insert into t values ({n})") for n in (1, 2)]
    assert run(job(*inserts, connections=connections)).ok
    assert postgresql('select * from "My Stage".t') == [(1,), (2,)]
    assert read("show work_mem", connections[0]) == [("5MB",)]


@pytest.mark.parametrize("settings", [(), ("ignore_startup_parameters=options",)])
def test_a_pooler_that_cannot_keep_the_schema_stops_the_login(postgresql, connect, settings):
    with servers.pgbouncer(postgresql.port, *settings) as port, pytest.raises(KettleError, match=r"options|PgBouncer"):
        connect(postgresql.with_options(currentSchema="stage") | {"port": port})


def test_rows_are_loaded_and_merged_through_a_pooler(postgresql):
    postgresql("create table t (id int primary key, n int)")
    with servers.pgbouncer(postgresql.port) as port:
        with (
            closing(servers.postgresql_client(port, postgresql.name)) as one,
            closing(servers.postgresql_client(port, postgresql.name)) as other,
        ):
            for sql in ("begin", "commit"):  # so that the pooler has two logins to choose from
                one.cursor().execute(sql)
                other.cursor().execute(sql)
        connection = postgresql.connection(port=port)
        load(grid("id:Integer, n:Integer", [(n, 0) for n in range(200)]), connection)
        values = [{"name": name, "rename": name, "update": True} for name in ("id", "n")]
        lookup = {"table": "t", "key": {"name": "id", "field": "id", "condition": "="}, "value": values}
        merge = step("InsertUpdate", connection="db", commit=50, lookup=lookup)
        data = grid("id:Integer, n:Integer", [(n, 1) for n in range(100, 300)])
        assert run(transformation(data, merge, connections=[connection])).ok
        assert read("select count(*), sum(n) from t", connection) == [(300, 200)]
