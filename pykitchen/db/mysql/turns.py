"""Many statements in one round trip to MySQL. It answers each, and runs none behind one that it refuses."""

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


def run(session: LiteralSession, statements: Sequence[str]) -> Turn | None:
    """None if the server, or a proxy before it, takes only one statement at a time."""
    driver = session.driver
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
