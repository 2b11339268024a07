"""Many statements in one round trip to MySQL.

Of those in one query, it answers each and runs none behind one that it refuses. To go on behind refusals, each is a
query of its own, which is sent before the one before it is answered.
"""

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


def run(session: LiteralSession, statements: Sequence[str]) -> Turn | None:
    """None if the server, or a proxy before it, takes only one statement at a time, or if that is as quick."""
    driver = session.driver
    if len(statements) <= _TRIPS and not driver.client_flag & CLIENT.MULTI_STATEMENTS:
        return None
    keys: list[int | None] = []
    try:
        with session.using(), _many_statements(driver) as allowed:
            if not allowed:
                return None
            driver.query(";".join(statements))
            keys.append(driver.insert_id() or None)
            for _ in statements[1:]:
                driver.next_result()
                keys.append(driver.insert_id() or None)
    except DatabaseError as error:
        return Turn(len(keys), str(error), keys)
    return Turn(len(keys), None, keys)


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
