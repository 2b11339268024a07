"""Which server a MySQL connection leads to, and how it is set."""

from collections.abc import Iterable
from typing import Any

import pymysql

from pykitchen.db.mysql.driver import bare_rows


def variables(driver: Any, names: Iterable[str]) -> dict[str, str]:
    """Those that the server has and tells."""
    listed = ", ".join(f"'{name}'" for name in names)
    try:
        rows = bare_rows(driver, f"SHOW VARIABLES WHERE variable_name IN ({listed})", 2)
    except pymysql.Error:
        if not driver.open:
            raise
        return {}
    return {(name or b"").decode(): (value or b"").decode(errors="replace") for name, value in rows}


def is_genuine(driver: Any) -> bool:
    """Whether we speak to MySQL or MariaDB itself, and not to Aurora, a proxy or another with their protocol.

    The last two do not know the session by the number that the login was told.
    """
    told = variables(driver, ["aurora_version", "pseudo_thread_id"])
    return told == {"pseudo_thread_id": str(driver.thread_id())}
