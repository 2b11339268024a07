"""Look-ups and writes by key, for many rows at once, with the outcome of doing them row by row."""

import importlib

from pykitchen.db.keyed.dialect import Dialect
from pykitchen.db.session import Session

_DIALECTS = {
    "MySQL": "mysql.keyed.MySQLDialect",
    "Oracle": "keyed.others.OracleDialect",
    "PostgreSQL": "postgresql.keyed.PostgreSQLDialect",
    "Redshift": "keyed.dialect.Dialect",
    "SQLServer": "keyed.others.SQLServerDialect",
    "SQLite": "sqlite.keyed.SQLiteDialect",
}


def dialect_of(session: Session) -> Dialect:
    """The keyed SQL for a session's class, or else the portable form."""
    for cls in type(session).__mro__:
        if cls.__name__ in _DIALECTS:
            module, _, name = _DIALECTS[cls.__name__].rpartition(".")
            dialect: type[Dialect] = getattr(importlib.import_module(f"pykitchen.db.{module}"), name)
            return dialect(session)
    return Dialect(session)
