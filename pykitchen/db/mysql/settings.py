"""Sets a MySQL session up as the JDBC drivers do, and keeps its text in utf8mb4."""

import re
from typing import Any
from urllib.parse import unquote

import pymysql
from pymysql.constants import ER

from pykitchen.core import system
from pykitchen.core.zones import offset_text, zone
from pykitchen.db import options
from pykitchen.db.mysql import login
from pykitchen.db.sql_text import Syntax
from pykitchen.model.connection import Connection

_SETS_CHARSET = re.compile(
    r"""\bSET\s+(NAMES|CHAR(ACTER)?\s*SET)\s+['`"]?\w"""
    r"|\b(character_set_(client|connection|results)|collation_connection)\s*:?=",
    re.IGNORECASE,
)
_LONGEST_SET = 2000
_STRICT = "sql_mode = concat_ws(',', nullif(@@sql_mode, ''), 'STRICT_TRANS_TABLES')"


def configure(driver: Any, connection: Connection, syntax: Syntax) -> None:
    for statement in _statements(connection, syntax):
        driver.query(statement)
    if sets_charset(connection.option("sessionVariables")):
        restore_charset(driver, connection)


@system.remembered
def _statements(connection: Connection, syntax: Syntax) -> list[str]:
    """The drivers turn cut values into errors last, whatever `sessionVariables` has made of the mode."""
    names = "NAMES utf8mb4"
    if re.fullmatch(r"\w+_\w+|binary", collation := connection.option("connectionCollation")):
        names += f" COLLATE {_in_utf8mb4(collation)}"
    first = [names, "autocommit = 1", "net_write_timeout = 86400"]  # a slow step may keep a read waiting
    if connection.switch("forceConnectionTimeZoneToSession"):
        first += _session_zone(connection)
    groups = [first, *([each] for each in syntax.statements(unquote(connection.option("sessionVariables"))))]
    if connection.switch("jdbcCompliantTruncation", not login.is_like_3_0(connection)):
        if len(groups) > 1:
            groups.append([_STRICT])
        else:
            first.append(_STRICT)
    found = ["SET " + ", ".join(group) for group in groups]
    if level := options.isolation(connection, "transactionIsolation"):
        found.append(f"SET SESSION TRANSACTION ISOLATION LEVEL {level}")
    if options.has_read_only_pool(connection):
        found.append("SET SESSION TRANSACTION READ ONLY")
    return found


def _session_zone(connection: Connection) -> list[str]:
    """An offset, if that is exact, since many servers have no table of zones."""
    name = login.named_zone(connection)
    if name.upper() == "SERVER":
        return []
    offset = zone(name).fixed_offset
    return [f"time_zone = '{zone(name).id if offset is None else offset_text(offset, ':')}'"]


def use_database(driver: Any, connection: Connection, quoted: str) -> None:
    try:
        driver.select_db(connection.database)
    except pymysql.Error as error:
        if error.args[0] != ER.BAD_DB_ERROR or not connection.switch("createDatabaseIfNotExist"):
            raise
        driver.query(f"CREATE DATABASE IF NOT EXISTS {quoted}")
        driver.select_db(connection.database)


def sets_charset(sql: str) -> bool:
    """Whether a statement may. It can stand in a comment, as in a dump."""
    return bool(_SETS_CHARSET.search(sql, 0, _LONGEST_SET))


def restore_charset(driver: Any, connection: Connection) -> None:
    """After the user's `SET NAMES gbk`, which says what the JDBC driver sends, but not what we do.

    `SET NAMES latin1` on a UTF-8 connection stays: it is the way to old tables that hold UTF-8 in latin1 columns.
    """
    with driver.cursor() as cursor:
        cursor.execute("SELECT CAST(concat(@@character_set_client, ' ', @@collation_connection) AS BINARY)")
        charset, collation = cursor.fetchone()[0].decode().split()
    sends_utf8 = connection.option("characterEncoding").upper() in ("UTF8", "UTF-8")
    if not (charset == "latin1" and sends_utf8):
        driver.query(f"SET NAMES utf8mb4 COLLATE {_in_utf8mb4(collation)}")


def _in_utf8mb4(collation: str) -> str:
    """The collation that compares most nearly alike. In a smaller character set, literals could lose characters."""
    charset, _, rules = collation.lower().partition("_")
    if charset in ("utf8", "utf8mb3", "utf8mb4") and "mysql500" not in rules:
        return f"utf8mb4_{rules}"
    return "utf8mb4_general_ci" if rules.endswith("_ci") else "utf8mb4_bin"
