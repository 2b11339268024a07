"""Oracle and SQL Server: what is handed to their drivers, and what is made of the drivers' answers."""

import inspect
import sys
from datetime import datetime
from decimal import Decimal
from unittest import mock

import oracledb
import polars as pl
import pymssql
import pytest
from pymssql._mssql import MSSQLDatabaseException, MSSQLDriverException

from pykitchen.core.errors import KettleError
from pykitchen.db.errors import DatabaseError, SessionLost
from pykitchen.db.oracle import login as oracle_login
from pykitchen.db.oracle import values as oracle_values
from pykitchen.db.session import Argument
from pykitchen.db.sqlserver import login as sqlserver_login
from pykitchen.db.sqlserver import session as sqlserver
from pykitchen.db.sqlserver import values as sqlserver_values
from pykitchen.db.sqlserver.procedures import call_script
from pykitchen.db.table import Table, TableColumn
from pykitchen.values.batch import Batch
from pykitchen.values.column import Column
from pykitchen.values.fields import Field, Type
from pykitchen.values.python import from_python, python_values
from tests.support.servers import Database, free_port

MOMENT = datetime(2024, 2, 29, 1, 2, 3, 500000)
ROWS = Batch.of(
    [
        from_python(Field("n", Type.INTEGER), [-1, None]),
        from_python(Field("s"), ["it's\\\n", ""]),
        from_python(Field("at", Type.TIMESTAMP), [MOMENT, None]),
    ]
)
TABLE = Table("T", tuple(TableColumn(field.name, field, "") for field in ROWS.fields))


def tags(type, database="d", options=(), **changes):
    attributes = {f"EXTRA_OPTION_{type}.{name}": value for name, value in dict(options).items()}
    return Database(type, database, None).connection(attributes=attributes, **changes)


@pytest.fixture(autouse=True)
def _no_locale(monkeypatch):
    """The stand-ins do not answer its queries. It has tests of its own."""
    monkeypatch.setattr("pykitchen.db.oracle.nls.follow_locale", lambda session: None)


@pytest.mark.parametrize(
    ("server", "database", "expected"),
    [
        ("h", "orcl", {"host": "h", "port": 1521, "sid": "orcl"}),
        ("h", "/svc", {"host": "h", "service_name": "svc", "sid": None}),
        ("", "h:1600:orcl", {"host": "h", "port": 1600, "sid": "orcl"}),
        ("", "//h:1600/svc", {"host": "h", "port": 1600, "service_name": "svc"}),
        (
            "",
            "(DESCRIPTION=(ADDRESS=(PROTOCOL=tcps)(HOST=h)(PORT=2))(CONNECT_DATA=(SID=x)))",
            {"protocol": "tcps", "sid": "x"},
        ),
    ],
)
def test_oracle_addresses(defined, server, database, expected):
    arguments = oracle_login.arguments(defined(tags("ORACLE", database, server=server)))
    descriptor = arguments.pop("dsn", None)
    understood = oracledb.ConnectParams(**arguments)
    if descriptor:
        understood.parse_connect_string(descriptor)
    assert {name: getattr(understood, name) for name in expected} == expected


@pytest.mark.parametrize(
    ("code", "digits", "scale", "expected"),
    [
        (oracledb.DB_TYPE_NUMBER, 10, 0, Type.INTEGER),
        (oracledb.DB_TYPE_NUMBER, 38, 0, Type.INTEGER),
        (oracledb.DB_TYPE_NUMBER, 37, 0, Type.BIGNUMBER),
        (oracledb.DB_TYPE_NUMBER, 10, 2, Type.NUMBER),
        (oracledb.DB_TYPE_NUMBER, 0, -127, Type.BIGNUMBER),
        (oracledb.DB_TYPE_NUMBER, None, None, Type.BIGNUMBER),
        (oracledb.DB_TYPE_DATE, None, None, Type.TIMESTAMP),
        (oracledb.DB_TYPE_CLOB, None, None, Type.STRING),
        (oracledb.DB_TYPE_BLOB, None, None, Type.BINARY),
    ],
)
def test_oracle_types(defined, code, digits, scale, expected):
    assert oracle_values.field(("c", code, None, None, digits, scale, True), defined(tags("ORACLE"))).type == expected


def test_oracles_raw_is_text_in_hex(connect):
    with mock.patch("oracledb.connect") as driver:
        session, cursor = connect(tags("ORACLE")), driver().cursor()
    cursor.description = [("R", oracledb.DB_TYPE_RAW, 2, 2, 0, 0, 1), ("L", oracledb.DB_TYPE_LONG_RAW, *[None] * 5)]
    cursor.fetchmany.side_effect = [[(None, b"\0"), (b"\xab\x01", None)], []]
    found = session.fetch("select r, l from t")
    assert list(map(python_values, found.columns)) == [[None, "AB01"], ["00", None]]
    assert found.fields[0].length == 4


def test_oracles_integer_is_a_bignumber_if_the_connection_is_strict(defined):
    strict = {"attributes": {"attribute": {"code": "STRICT_NUMBER_38_INTERPRETATION", "attribute": "Y"}}}
    column = "c", oracledb.DB_TYPE_NUMBER, None, None, 38, 0, True
    assert oracle_values.field(column, defined(tags("ORACLE") | strict)).type == Type.BIGNUMBER


def test_an_oracle_integer_past_64_bits_names_the_remedy(connect):
    with mock.patch("oracledb.connect") as driver:
        session, cursor = connect(tags("ORACLE")), driver().cursor()
    cursor.description = [("N", oracledb.DB_TYPE_NUMBER, 0, 0, 38, 0, 1)]
    cursor.fetchmany.side_effect = [[(1,), (None,), (2**63,)], []]
    with pytest.raises(KettleError, match="Strict NUMBER"):
        session.fetch("select n from t")


@pytest.mark.parametrize(("ours", "sent"), [("UTC", "+00:00"), ("GMT-3", "-03:00"), ("CTT", "Asia/Shanghai")])
def test_oracle_gets_a_fixed_zone_as_an_offset(connect, java_options, ours, sent):
    java_options(f"-Duser.timezone={ours}")
    with mock.patch("oracledb.connect") as driver:
        connect(tags("ORACLE"))
    driver().cursor().execute.assert_any_call(f"ALTER SESSION SET TIME_ZONE = '{sent}'")


@pytest.mark.parametrize("code", [oracledb.DB_TYPE_VARCHAR, oracledb.DB_TYPE_JSON])
def test_oracle_is_asked_for_json_as_text(connect, code):
    with mock.patch("oracledb.connect"):
        driver = connect(tags("ORACLE")).driver
    cursor = mock.Mock()
    assert driver.outputtypehandler(cursor, mock.Mock(type_code=code, is_json=True))
    cursor.var.assert_called_once_with(str, arraysize=cursor.arraysize)


@pytest.mark.parametrize(("setting", "folder"), [("Y", None), ("/opt/client", "/opt/client")])
def test_oracles_client_libraries_are_loaded_before_the_login(connect, java_options, setting, folder):
    java_options(f"-DPYKITCHEN_ORACLE_CLIENT={setting}")
    loading = mock.patch("oracledb.init_oracle_client", autospec=True, side_effect=oracledb.DatabaseError("DPI-1047"))
    with loading as load, pytest.raises(KettleError, match=r"Cannot connect.*DPI-1047"):
        connect(tags("ORACLE"))
    load.assert_called_once_with(lib_dir=folder, config_dir=None)


def test_a_server_beyond_the_thin_mode_names_the_remedy(connect):
    errors = sys.modules["oracledb.errors"]
    with pytest.raises(oracledb.Error) as refusal:
        errors._raise_err(errors.ERR_SERVER_VERSION_NOT_SUPPORTED)
    with mock.patch("oracledb.connect", side_effect=refusal.value), pytest.raises(KettleError, match="ORACLE_CLIENT=Y"):
        connect(tags("ORACLE"))


def test_oracle_logs_in_with_a_role(defined):
    arguments = oracle_login.arguments(defined(tags("ORACLE", username="sys as sysdba")))
    assert (arguments["user"], arguments["mode"]) == ("sys", oracledb.AUTH_MODE_SYSDBA)


def test_oracle_gets_arrays_and_gives_columns(connect):
    with mock.patch("oracledb.connect") as driver:
        session, cursor = connect(tags("ORACLE")), driver().cursor()
    session.inserts(TABLE, TABLE.columns, ROWS)(range(2))
    cursor.setinputsizes.assert_called_with(None, None, oracledb.DB_TYPE_TIMESTAMP)
    cursor.executemany.assert_called_with(
        "INSERT INTO T (n, s, at) VALUES (:1, :2, :3)", [(-1, "it's\\\n", MOMENT), (None,) * 3]
    )
    cursor.description = [("N", oracledb.DB_TYPE_NUMBER, 0, 0, 0, -127, 1), ("D", oracledb.DB_TYPE_DATE, *[None] * 5)]
    cursor.fetchmany.side_effect = [[(Decimal("1E+3"), MOMENT)], []]
    found = session.fetch("select q'[it's ?]', ? from dual", (1,))
    cursor.execute.assert_called_with("select q'[it's ?]', :1 from dual", (1,))
    assert list(map(python_values, found.columns)) == [[1000], [MOMENT]]


@pytest.mark.parametrize(
    ("connection", "expected"),
    [
        (
            tags("MSSQL", options={"instance": "i", "DOMAIN": "x"}, port=1433),
            {"server": "127.0.0.1\\i", "user": "x\\etl"},
        ),
        (tags("MSSQLNATIVE", options={"instance": "i"}, port=1500), {"server": "127.0.0.1", "port": "1500"}),
        (tags("MSSQLNATIVE", server="h\\i", port=-1), {"server": "h\\i", "encryption": "request"}),
        (tags("MSSQLNATIVE", options={"encrypt": "true", "trustServerCertificate": "true"}), {"encryption": "require"}),
    ],
)
def test_sqlserver_logins(defined, connection, expected):
    arguments = sqlserver_login.arguments(defined(connection))
    inspect.signature(pymssql.connect).bind(**arguments)
    assert arguments.items() >= expected.items()


@pytest.mark.parametrize(
    ("described", "expected"),
    [
        (("nvarchar(20)", 0, 0), (Type.STRING, 20)),
        (("decimal(12,0)", 12, 0), (Type.INTEGER, 12)),
        (("money", 19, 4), (Type.BIGNUMBER, 19)),
        (("datetime2(3)", 23, 3), (Type.TIMESTAMP, 3)),
        (("timestamp", 0, 0), (Type.BINARY, -1)),
    ],
)
def test_sqlserver_types(defined, described, expected):
    field = sqlserver_values.field("c", described, defined(tags("MSSQLNATIVE")))
    assert (field.type, field.length) == expected


@pytest.mark.parametrize(
    ("kind", "scale", "sent"),
    [
        ("date", 0, "2024-01-31"),
        ("time", 0, "01:02:03"),
        ("datetime2", 7, "2024-01-31 01:02:03.1234567"),
        ("datetimeoffset", 3, "2024-01-31 01:02:03.123 +01:00"),
    ],
)
def test_the_newer_times_reach_jtds_as_text(defined, kind, scale, sent):
    assert sqlserver_values.field("c", (kind, 0, scale), defined(tags("MSSQL"))) == Field("c", Type.STRING, len(sent))


@pytest.fixture
def mssql(connect):
    with mock.patch("pymssql.connect") as driver, mock.patch.object(sqlserver, "_waiting"):
        cursor = driver().cursor()
        cursor.description, cursor.__enter__.return_value = None, cursor
        return connect(tags("MSSQLNATIVE"))


def test_sqlserver_gives_only_the_first_of_several_results(mssql):
    cursor = mssql.driver.cursor()
    cursor.description, cursor.nextset.return_value = [("n",)], None
    cursor.fetchone.side_effect = [(1,), None, (2,), None]  # the driver runs on into the next result
    assert python_values(mssql.fetch("SELECT 1; SELECT 2")[0]) == [1]


def test_sqlserver_reports_a_broken_connection_at_a_begin_and_a_rollback(mssql):
    broken = MSSQLDriverException("Not connected to any MS SQL server")
    mssql.driver.autocommit.side_effect, mssql.driver.rollback.side_effect = [broken, None], broken
    with pytest.raises(SessionLost, match="reports: Not connected"):
        mssql.begin()
    mssql.begin()
    with pytest.raises(SessionLost, match="reports: Not connected"), mssql.attempt():
        raise DatabaseError("refused")
    mssql.execute("DELETE FROM t")
    mssql.close()
    mssql.driver.close.assert_called_once()


def test_sqlserver_tells_why_a_commit_failed(mssql):
    cause = MSSQLDatabaseException((9002, "The log is full"))
    failure = mssql.driver.commit.side_effect = pymssql.OperationalError(f"Cannot commit transaction: {cause.args[0]}")
    failure.__context__ = cause
    mssql.begin()
    mssql.execute("DELETE FROM t")
    with pytest.raises(SessionLost, match=r"reports: The log is full$"):
        mssql.commit()


def test_sqlserver_gets_decimals_that_it_has_room_for(mssql):
    given = ["1.50", "0." + "6" * 40, "-12." + "3" * 40, "9." + "9" * 40, "1" * 39, None]
    literals = mssql.literals(Column(Field("n", Type.BIGNUMBER), pl.Series(given)))
    assert literals.to_list() == ["1.50", "0." + "6" * 37 + "7", " -12." + "3" * 36, "10." + "0" * 36, "1" * 39, "NULL"]


def test_sqlserver_gets_a_statement_a_row_in_one_batch(mssql):
    session, cursor = mssql, mssql.driver.cursor()
    session.inserts(TABLE, TABLE.columns, ROWS)(range(2))
    cursor.execute.assert_called_with(
        "INSERT INTO T (n, s, at) VALUES( -1,N'it''s\\\\\n\n',CAST('2024-02-29T01:02:03.500000' AS datetime2));"
        "INSERT INTO T (n, s, at) VALUES(NULL,NULL,CAST(NULL AS datetime2))"
    )
    arguments = [Argument(Type.NONE, True, False), Argument(Type.INTEGER, False, True)]
    assert (
        call_script("p", arguments, None, ("N'a'",)) == "DECLARE @p1 bigint = NULL; EXEC p N'a', @p1 OUTPUT; SELECT @p1"
    )


@pytest.mark.parametrize("type", ["ORACLE", "MSSQL"])
def test_a_server_that_is_down_gets_a_plain_message(connect, type):
    with pytest.raises(KettleError, match=r"^Cannot connect to the database \[db\]: [^\\]*refused"):
        connect(tags(type, port=free_port()))
