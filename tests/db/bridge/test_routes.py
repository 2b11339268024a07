"""Which connections go through the bridge, and by which URL. None of this needs a JVM."""

import subprocess
import sys
from pathlib import Path

import pytest

from pykitchen.core.errors import KettleError, NotInstalled, Unsupported
from pykitchen.db import dialects
from pykitchen.db.bridge import kinds
from pykitchen.db.bridge.fields import FieldMapping, Jdbc, SqlColumn
from pykitchen.db.bridge.route import Route, bridged
from pykitchen.values.fields import Field, Type
from tests.support.kettle import step, transformation
from tests.support.servers import Database


def connection(type, attributes=(), **changes):
    return Database(type, "DB", None, "77").connection(attributes=attributes, **{"server": "H"} | changes)


def generic(url, driver="", **attributes):
    return connection("GENERIC", {"CUSTOM_URL": url, "CUSTOM_DRIVER_CLASS": driver, **attributes})


@pytest.mark.parametrize(
    ("type", "changes", "url"),
    [
        ("AS/400", {}, "jdbc:as400://H/DB;a=1;b=2"),
        ("CACHE", {}, "jdbc:Cache://H:77/DB;a=1;b=2"),
        ("DB2", {}, "jdbc:db2://H:77/DB"),
        ("DERBY", {"server": ""}, "jdbc:derby:DB;a=1;b=2"),
        ("H2", {}, "jdbc:h2:tcp://H:77/DB;a=1;b=2"),
        ("H2", {"database": "mem:x"}, "jdbc:h2:mem:x;a=1;b=2"),
        ("HIVE2", {"server": "z1:2181,z2:2181", "port": ""}, "jdbc:hive2://z1:2181,z2:2181/DB;a=1;b=2"),
        ("HYPERSONIC", {"server": "", "port": "-1"}, "jdbc:hsqldb:DB;a=1;b=2"),
        ("IMPALA", {}, "jdbc:hive2://H:77/DB;auth=noSasl;a=1;b=2"),
        ("IMPALASIMBA", {}, "jdbc:impala://H:77/DB;AuthMech=3;a=1;b=2"),
        ("INFORMIX", {"servername": "S"}, "jdbc:informix-sqli://H:77/DB:INFORMIXSERVER=S;DELIMIDENT=Y;a=1;b=2"),
        ("INGRES", {"port": ""}, "jdbc:ingres://H:II7/DB;a=1;b=2"),
        ("MSSQL", {}, "jdbc:jtds:sqlserver://H:77/DB;a=1;b=2"),
        ("MSSQLNATIVE", {"port": "-1"}, "jdbc:sqlserver://H;databaseName=DB;integratedSecurity=false;a=1;b=2"),
        ("NETEZZA", {}, "jdbc:netezza://H:77/DB?a=1&b=2"),
        ("ORACLE", {}, "jdbc:oracle:thin:@H:77:DB"),
        ("ORACLE", {"database": "/service"}, "jdbc:oracle:thin:@H:77/service"),
        ("ORACLE", {"server": "", "access": "OCI"}, "jdbc:oracle:oci:@DB"),
        ("SNOWFLAKEHV", {}, "jdbc:snowflake://H.snowflakecomputing.com:77/?db=DB&account=H&a=1&b=2"),
        ("SYBASE", {}, "jdbc:jtds:sybase://H:77/DB;a=1;b=2"),
        ("TERADATA", {}, "jdbc:teradata://H/DATABASE=DB,DBS_PORT=77,a=1,b=2"),
        ("VERTICA5", {}, "jdbc:vertica://H:77/DB?a=1&b=2"),
    ],
)
def test_the_url_is_kettles(defined, type, changes, url):
    options = {f"EXTRA_OPTION_{type}.b": "2", f"EXTRA_OPTION_{type}.a": "1", "EXTRA_OPTION_SQLITE.other": "3"}
    assert Route.of(bridged(defined(connection(type, options, **changes)))).url == url


@pytest.mark.parametrize(
    ("tags", "driver"),
    [
        (connection("VERTICA5"), "com.vertica.jdbc.Driver"),
        (connection("LucidDB"), "org.luciddb.jdbc.LucidDbClientDriver"),
        (connection("DERBY", server=""), "org.apache.derby.jdbc.EmbeddedDriver"),
        (generic("jdbc:clickhouse://h/d", "ru.yandex.clickhouse.ClickHouseDriver"), "ru.yandex.clickhouse"),
        (generic("jdbc:h2:${DATA}/x;PASSWORD=secret"), "org.h2.Driver"),
        (connection("ORACLE", {"EXTRA_OPTION_ORACLE.oracle.net.encryption_client": "REQUIRED"}), "oracle.jdbc"),
        (connection("HIVE2", {"EXTRA_OPTION_HIVE2.serviceDiscoveryMode": "zooKeeper"}), "org.apache.hive.jdbc"),
    ],
)
def test_a_missing_jar_is_a_need_that_names_its_class(defined, tags, driver):
    with pytest.raises(NotInstalled, match="PYKITCHEN_JAVA_LIB") as missing:
        dialects.check(defined(tags))
    assert missing.value.need.startswith(f"the jar with {driver}")
    assert "secret" not in str(missing.value)


def test_a_driver_in_a_variable_is_judged_when_it_is_known(defined):
    with pytest.raises(KettleError, match="variable that is not set") as fault:
        dialects.check(defined(generic("${URL}", "${DRIVER}")))
    assert not isinstance(fault.value, Unsupported)


def test_our_own_driver_serves_unless_jdbc_is_chosen(defined, jars, setting):
    tags = connection("POSTGRESQL", name="Sales DW")
    assert dialects.resolved(defined(tags)).type == "POSTGRESQL"
    setting("PYKITCHEN_JDBC_CONNECTIONS", "other, sales dw")
    assert Route.of(dialects.resolved(defined(tags))).url == "jdbc:postgresql://H:77/DB"
    assert dialects.resolved(defined(tags), natively=True).type == "POSTGRESQL"


def test_an_option_that_our_driver_refuses_goes_to_the_jar(defined, jars):
    tags = connection("POSTGRESQL", {"EXTRA_OPTION_POSTGRESQL.socketFactory": "a.B"})
    assert Route.of(dialects.resolved(defined(tags))).url == "jdbc:postgresql://H:77/DB?socketFactory=a.B"


def test_a_connection_can_be_pointed_at_a_jdbc_url(defined, setting):
    setting("PYKITCHEN_DB_URL_DB", "jdbc:h2:mem:x")
    route = Route.of(dialects.resolved(defined(connection("PLUGIN"))))
    assert (route.kind.type, route.url, route.drivers) == ("H2", "jdbc:h2:mem:x", ["org.h2.Driver"])
    with pytest.raises(Unsupported, match="how the link is to be secured"):
        dialects.resolved(defined(connection("POSTGRESQL", {"EXTRA_OPTION_POSTGRESQL.ssl": "true"})))


def test_a_jndi_source_names_its_driver(defined):
    Path("simple-jndi").mkdir()
    Path("simple-jndi/jdbc.properties").write_text("DB/driver=a.Driver\nDB/url=jdbc:a:b\nDB/user=u\nDB/password=p\n")
    routed = dialects.resolved(defined(connection("INFORMIX", access="JNDI")))
    route = Route.of(routed)
    assert (route.kind.type, route.url, route.drivers, routed.user) == ("INFORMIX", "jdbc:a:b", ["a.Driver"], "u")


@pytest.mark.parametrize(
    ("tags", "schema", "table", "spelled"),
    [
        (connection("HYPERSONIC"), "", "item", "item"),
        (connection("HYPERSONIC"), "public", "order", '"public"."order"'),
        (connection("HYPERSONIC", {"PRESERVE_RESERVED_WORD_CASE": "N"}), "", "order", '"ORDER"'),
        (connection("H2"), "stage", "item", '"stage"."item"'),
        (connection("SYBASE"), "dbo", "item", "item"),
        (connection("VERTICA5", {"FORCE_IDENTIFIERS_TO_UPPERCASE": "Y"}), "s", "a b", 'S."A B"'),
        (connection("DERBY"), "", 'x"; drop table t --', '"x""; drop table t --"'),
        (generic("jdbc:clickhouse://h"), "", "`a b`", "`a b`"),
        (generic("jdbc:a:b", DATABASE_DIALECT_ID="Google BigQuery"), "", "a-b", "`a-b`"),
    ],
)
def test_names_are_quoted_as_in_kettle(defined, tags, schema, table, spelled):
    assert dialects.names(defined(tags)).qualified(schema, table) == spelled


def test_column_types_are_those_of_the_connections_type(defined):
    fields = [Field("a", length=300), Field("b", Type.INTEGER, 2, 0), Field("c", Type.NUMBER, 10, 2)]
    spelled = {
        type: [dialects.names(defined(connection(type))).column_types.of(field, True) for field in fields]
        for type in ("INFORMIX", "TERADATA")
    }
    assert spelled == {
        "INFORMIX": ["LVARCHAR", "INTEGER", "FLOAT"],
        "TERADATA": ["VARCHAR(300)", "BYTEINT", "DECIMAL(10, 2)"],
    }


@pytest.mark.parametrize(
    ("type", "code", "precision", "scale", "expected"),
    [
        ("ORACLE", Jdbc.NUMERIC, 0, -127, (Type.BIGNUMBER, -1, -1)),
        ("ORACLE", Jdbc.NUMERIC, 38, 0, (Type.INTEGER, 38, 0)),
        ("ORACLE", Jdbc.VARBINARY, 16, 0, (Type.STRING, 32, -1)),
        ("DB2", Jdbc.VARBINARY, 16, 0, (Type.BINARY, 16, 0)),
        ("NETEZZA", Jdbc.NUMERIC, 38, 0, (Type.BIGNUMBER, 38, 0)),
        ("NETEZZA", Jdbc.NUMERIC, 15, 2, (Type.NUMBER, 15, 2)),
        ("H2", Jdbc.DOUBLE, 17, 0, (Type.BIGNUMBER, 17, -1)),
        ("POSTGRESQL", Jdbc.DOUBLE, 17, 17, (Type.NUMBER, -1, -1)),
        ("TERADATA", Jdbc.DATE, 10, 0, (Type.DATE, -1, 1)),
        ("SNOWFLAKEHV", 2014, 29, 9, (Type.STRING, -1, 9)),
    ],
)
def test_jdbc_types_become_kettles(defined, type, code, precision, scale, expected):
    column = SqlColumn("c", "c", code, "", 2 * precision, precision, scale, True)
    field = FieldMapping(defined(connection(type)), kinds.named(type)).field(column, 0)
    assert (field.type, field.length, field.precision) == expected


def test_a_run_on_our_own_driver_loads_neither_the_bridge_nor_java(sqlite, jars):
    path = transformation(step("TableInput", connection="db", sql="select 1"), connections=[sqlite.connection()])
    script = f"import pykitchen, sys; assert pykitchen.run({str(path)!r}).ok; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert not {"jpype", "pykitchen.db.bridge.kinds"} & set(loaded)
