"""Takes turns with other runs that number the rows of a table by its highest number so far."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from pykitchen.db.errors import DatabaseError
from pykitchen.db.session import Session

_in_this_process = threading.Lock()


@contextmanager
def taking_turns(session: Session, table_sql: str) -> Iterator[None]:
    """Begin a transaction, which the block has to commit. Where no lock is known, only threads take turns."""
    session.begin()
    if session.numbering_lock is None:
        with _in_this_process:
            yield
        return
    lock, unlock = session.numbering_lock
    if lock:
        session.execute(lock.format(table_sql))
    try:
        yield
    finally:
        if unlock:
            with suppress(DatabaseError):  # a lost session has released it
                session.execute(unlock)
