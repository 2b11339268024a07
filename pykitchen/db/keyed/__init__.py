"""Look-ups and writes by key, for many rows at once, with the outcome of doing them row by row."""

import importlib

from pykitchen.db.keyed.dialect import Dialect
from pykitchen.db.session import Session

_DIALECTS = {
    "MySQL": "mysql.MySQLDialect",
    "Oracle": "others.OracleDialect",
    "PostgreSQL": "postgresql.PostgreSQLDialect",
    "Redshift": "dialect.Dialect",
    "SQLServer": "others.SQLServerDialect",
    "SQLite": "sqlite.SQLiteDialect",
}


def dialect_of(session: Session) -> Dialect:
    """The keyed SQL for a session's class, or else the portable form."""
    for cls in type(session).__mro__:
        if cls.__name__ in _DIALECTS:
            module, _, name = _DIALECTS[cls.__name__].partition(".")
            dialect: type[Dialect] = getattr(importlib.import_module(f"{__name__}.{module}"), name)
            return dialect(session)
    return Dialect(session)
