"""Takes turns with other runs that number the rows of a table by its highest number so far."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from pykitchen.db import dialects
from pykitchen.db.session import DatabaseError, Session

_STATEMENTS = {
    # LOCK TABLES needs a privilege of its own, and a locking read can deadlock with another's insert.
    "mysql.session.MySQL": ("DO GET_LOCK('pykitchen numbers', 31536000)", "DO RELEASE_LOCK('pykitchen numbers')"),
    "oracle.session.Oracle": ("LOCK TABLE {} IN EXCLUSIVE MODE", ""),
    "postgresql.session.PostgreSQL": ("LOCK TABLE {} IN SHARE ROW EXCLUSIVE MODE", ""),
    "redshift.session.Redshift": ("LOCK TABLE {}", ""),
    "sqlite.session.SQLite": ("", ""),  # a transaction has the file to itself
    "sqlserver.session.SQLServer": ("SELECT TOP 1 1 FROM {} WITH (TABLOCKX, HOLDLOCK)", ""),
}
_in_this_process = threading.Lock()


@contextmanager
def taking_turns(session: Session, table_sql: str) -> Iterator[None]:
    """Begin a transaction, which the block has to commit. Where no lock is known, only threads take turns."""
    session.begin()
    statements = _STATEMENTS.get(dialects.TYPES[session.connection.type])
    if statements is None:
        with _in_this_process:
            yield
        return
    lock, unlock = statements
    if lock:
        session.execute(lock.format(table_sql))
    try:
        yield
    finally:
        if unlock:
            with suppress(DatabaseError):  # a lost session has released it
                session.execute(unlock)
