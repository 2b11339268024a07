"""Many statements in one round trip to MySQL.

Of those in one query, it answers each and runs none behind one that it refuses. To go on behind refusals, each is a
query of its own, which is sent before the one before it is answered.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import pymysql
from pymysql.constants import CLIENT, COMMAND

from pykitchen.db.errors import DatabaseError
from pykitchen.db.literal_session import LiteralSession, Turn
from pykitchen.db.mysql import driver as mysql_driver

_ON = b"\0\0"
_OFF = b"\1\0"
_TRIPS = 3
"""To allow many statements, to run them, and to forbid them again."""
_IDENTITY = """
SHOW VARIABLES WHERE variable_name IN ('aurora_version', 'pseudo_thread_id', 'version', 'version_comment')
"""
_KNOWN_SERVER = re.compile(r"MariaDB|MySQL (Community|Enterprise)|Percona Server|\((Ubuntu|Debian)\)")


def run(session: LiteralSession, statements: Sequence[str]) -> Turn | None:
    """None if the server, or a proxy before it, takes only one statement at a time, or if that is as quick."""
    driver = session.driver
    if len(statements) <= _TRIPS and not driver.client_flag & CLIENT.MULTI_STATEMENTS:
        return None
    done = 0
    try:
        with session.using(), _many_statements(driver) as allowed:
            if not allowed:
                return None
            driver.query(";".join(statements))
            for done in range(1, len(statements)):  # noqa: B007
                driver.next_result()
    except DatabaseError as error:
        return Turn(done, str(error))
    return Turn(len(statements))


def takes_early_queries(driver: Any) -> bool:
    """Whether we speak to MySQL or MariaDB itself. Proxies and Aurora may lose a query that comes before its time."""
    try:
        rows = mysql_driver.bare_rows(driver, _IDENTITY, 2)
    except pymysql.Error:
        if not driver.open:
            raise
        return False
    told = {(name or b"").decode(): (value or b"").decode(errors="replace") for name, value in rows}
    is_direct = told.get("pseudo_thread_id") == str(driver.thread_id()) and "aurora_version" not in told
    return is_direct and any(map(_KNOWN_SERVER.search, told.values()))


@contextmanager
def _many_statements(driver: Any) -> Iterator[bool]:
    """Only for the block: the user's own SQL may hold several statements only if the connection allows that."""
    if driver.client_flag & CLIENT.MULTI_STATEMENTS:
        yield True
        return
    try:
        mysql_driver.ask(driver, COMMAND.COM_SET_OPTION, _ON)
    except pymysql.Error:
        if not driver.open:
            raise
        yield False
        return
    try:
        yield True
    finally:
        if driver.open:
            mysql_driver.ask(driver, COMMAND.COM_SET_OPTION, _OFF)
