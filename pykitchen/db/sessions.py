"""The sessions of one transformation or job entry."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager

from pykitchen.core.errors import KettleError
from pykitchen.core.stop import Stop
from pykitchen.core.variables import Variables
from pykitchen.db import dialects, pool
from pykitchen.db.ledger import Ledger
from pykitchen.db.session import Session
from pykitchen.model.connection import Connection
from pykitchen.model.definitions import Definition, Part


class Sessions:
    """With `unique`, all steps share one session and one transaction for each connection."""

    def __init__(self, definition: Definition, unique: bool = False, steps: Sequence[Part] = ()) -> None:
        self._definition = definition
        self._unique = unique
        self._steps = steps
        """Those that will log in to the connection that they name."""
        self._shared: dict[object, Session] = {}
        self._joint: dict[object, list[Session]] = {}
        """The sessions that are using one login."""
        self._left: list[Session] = []
        self._seen: set[str] = set()
        self._opening = threading.Lock()

    @contextmanager
    def open(
        self,
        name: str,
        variables: Variables,
        stop: Stop,
        database: str = "",
        group: object = None,
        natively: bool = False,
        ledger: Ledger | None = None,
    ) -> Iterator[Session]:
        """A session, in `database` if one is named, and `natively` as `dialects.resolved` has it.

        Those of one `group` join one transaction, so that none can wait for another's locks. It is committed when
        all that have written have asked for it.
        """
        with self._open(name, variables, stop, database, group, natively) as session:
            if ledger:
                session.ledgers.append(ledger)
            yield session

    @contextmanager
    def _open(
        self, name: str, variables: Variables, stop: Stop, database: str, group: object, natively: bool
    ) -> Iterator[Session]:
        if not name:
            raise KettleError("No database connection is chosen")
        connection = dialects.resolved(self._definition.connection(name, variables), natively)
        connection = connection.but(database=database) if database else connection
        if dialects.dialect(connection).single_writer and connection.database not in ("", ":memory:"):
            key = connection.database, connection.attribute("SQL_CONNECT")
            group = key
        else:
            key = connection.name, connection.database
        if self._unique:
            session = self._unique_session(key, connection)
            with stop.calling(session.stop.set):
                yield session
        elif group is not None:
            yield from self._joined(group, connection, stop)
        else:
            session = pool.take(connection, stop)
            try:
                self._prepare_others(name, session)
                yield session
            finally:
                pool.give_back(session)

    def end(self, commit: bool, stop: Stop | None = None) -> None:
        """End the shared transactions. A commit can wait for a lock, so `stop` interrupts it."""
        with ExitStack() as all_sessions:
            for session in self._shared.values():
                all_sessions.callback(pool.give_back, session)
            for session in self._shared.values() if commit else ():
                session.shared = False
                with (stop or Stop()).calling(session.stop.set):
                    session.commit()
        for session in self._left if commit else ():
            session.check_intact()

    def _prepare_others(self, name: str, first: Session) -> None:
        """Steps start one after another. Once a login has worked, so that no account gets locked, the rest overlap."""
        if name in self._seen or not self._steps:
            return
        self._seen.add(name)
        has_state = first.connection.is_pooled or first.connection.attribute("SQL_CONNECT")
        if first.can_reset and not has_state:  # which a spare login would lack, or make once too often
            copies = [step.node.get("copies") for step in self._steps if step.node.get("connection") == name]
            logins = sum(int(count) if count.isdecimal() else 1 for count in copies)
            pool.prepare(first.connection, logins - 1, first.stop)

    def _unique_session(self, key: object, connection: Connection) -> Session:
        with self._opening:
            if key not in self._shared:
                session = pool.take(connection, Stop())
                self._shared[key] = session
                session.shared = True
                session.begin()
            return self._shared[key]

    def _joined(self, group: object, connection: Connection, stop: Stop) -> Iterator[Session]:
        with self._opening:
            members = self._joint.setdefault(group, [])
            session = members[0].sibling(connection, stop) if members else pool.take(connection, stop)
            members.append(session)
        try:
            yield session
            if len(members) > 1 or self._left:  # a rollback would take the others' work with it
                session.commit()
        finally:
            session.leave()
            with self._opening:
                members.remove(session)
                for other in members:  # an interruption may still be on its way to the login
                    other.reusable &= session.reusable and not stop.is_set
                self._left.append(session)
                if not members:
                    pool.give_back(session)
