"""The life of a driver's connection: login, interruption, transactions, sharing and reuse."""

import copy
import socket
import threading
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field
from typing import Any, ClassVar, NamedTuple, Self

from pykitchen.core.errors import Stopped
from pykitchen.core.stop import Stop
from pykitchen.db.errors import CannotConnect, DatabaseError, SessionLost
from pykitchen.db.ledger import Ledger
from pykitchen.db.names import Names
from pykitchen.model.connection import Connection


def hang_up(descriptor: int) -> None:
    """Wake the thread that waits on this socket. Closing it is left to its driver."""
    with closing(socket.fromfd(descriptor, socket.AF_INET, socket.SOCK_STREAM)) as duplicate:
        duplicate.shutdown(socket.SHUT_RDWR)


class Savepoint(NamedTuple):
    """The statements for one."""

    mark: str = "SAVEPOINT pykitchen"
    undo: str = "ROLLBACK TO SAVEPOINT pykitchen"
    release: str = "RELEASE SAVEPOINT pykitchen"
    """Blank if there is none."""


@dataclass
class _Transaction:
    """One for each connection of a driver, however many sessions have joined it."""

    parties: set["Link"] = field(default_factory=set)
    """Those with work in it."""
    undone: set["Link"] = field(default_factory=set)
    """Those whose work another's failure has taken with it."""
    joined: bool = False


class Link(Names, ABC):
    """Starts in autocommit mode. It may serve several steps, so every use of the driver holds `lock`."""

    stop: Stop
    shared: bool
    """The transformation commits it at its end; `commit` does nothing until then."""
    autocommit: bool
    _uncommitted: bool
    ledgers: list[Ledger]
    """Of the steps or the entry that it serves, where someone has to know what they have kept."""
    driver_error: type[Exception]
    savepoints: Savepoint | None = Savepoint()
    can_reset: ClassVar[bool] = False
    probe: ClassVar[str] = "SELECT 1"
    """Shows whether a pool's session is still alive."""
    undoes_all: ClassVar[bool] = True
    """No table keeps its rows through a rollback."""
    single_writer: ClassVar[bool] = False
    """One open transaction keeps all others out, so the steps of a transformation have to join the same one."""

    def __init__(self, connection: Connection, stop: Stop) -> None:
        super().__init__(connection)
        self.lock = threading.RLock()
        self._transaction = _Transaction()
        self.reusable = True
        """Nothing has been done to it that `_reset` would miss."""
        self._serve(stop)
        try:
            self.driver = self._connect()
        except (self.driver_error, OSError) as error:
            raise CannotConnect(f"Cannot connect to the database [{connection.name}]: {self._message(error)}") from None
        try:
            self._set_up()
        except BaseException:
            self.close()
            raise

    # What a dialect defines

    @classmethod
    def check(cls, connection: Connection) -> None:
        """Raise `Unsupported` for an option that cannot be honoured."""

    @classmethod
    def is_in_process(cls, connection: Connection) -> bool:
        """Whether the database is a file that this process holds while it writes."""
        return cls.single_writer

    @abstractmethod
    def _connect(self) -> Any:
        """A DB-API connection in autocommit mode."""

    def _configure(self) -> None:
        """Make the session's settings, after the login and after each reset."""

    def _reset(self) -> bool:
        """Bring the server's side back to what it is after a login. False if that cannot be done this time."""
        return False

    def _keep(self) -> bool:
        """Return to autocommit mode, and leave the rest for a pool's next user. False if that cannot be done."""
        return False

    @abstractmethod
    def _begin(self) -> None:
        """Leave autocommit mode."""

    def _commit(self) -> None:
        self.driver.commit()

    def _abort(self) -> None:
        self.driver.rollback()

    @abstractmethod
    def _cancel(self) -> None:
        """Interrupt the running statement, from another thread."""

    @abstractmethod
    def execute(self, sql: str) -> int: ...

    def _at_savepoint(self, step: str) -> None:
        """Take one of the steps of `savepoints`."""
        self.execute(step)

    def _probe(self) -> None:
        self.execute(self.probe)

    def _log_out(self) -> None:
        self.driver.close()

    def _message(self, error: Exception) -> str:
        return str(error).strip()

    def _is_lost(self, error: Exception) -> bool:
        return False

    # Use

    @contextmanager
    def using(self) -> Iterator[None]:
        """Around every use of the driver: takes the lock, lets a stop interrupt, and translates the errors."""
        with self.lock:
            self.stop.check()
            self.check_intact()
            if not self.autocommit:
                self._uncommitted = True
                self._transaction.parties.add(self)
            if self.ledgers and (self.keeps_at_once or not self.undoes_all):
                self._announce()
            try:
                with self.stop.calling(self._cancel):
                    yield
                if self.ledgers and self.keeps_at_once:
                    self._note_commit()
            except self.driver_error as error:
                if self.stop.is_set:
                    raise Stopped from None
                kind = SessionLost if self._is_lost(error) else DatabaseError
                raise kind(self.reported(self._message(error))) from None

    def reported(self, message: str) -> str:
        return f"The database [{self.connection.name}] reports: {message}"

    @property
    def keeps_at_once(self) -> bool:
        """Whether a statement stays without a `commit`."""
        return self.autocommit

    @property
    def has_work(self) -> bool:
        """Whether a rollback could lose anything."""
        return bool(self._transaction.parties)

    @property
    def is_alone(self) -> bool:
        """Whether no other step may work in the same transaction."""
        return not self.shared and not self._transaction.joined

    def begin(self) -> None:
        """From now on, nothing stays without a `commit`."""
        if self.autocommit:
            ledgers = self.ledgers
            self.ledgers = []  # this use writes nothing
            with self.using():
                self._begin()
            self.ledgers = ledgers
            self.autocommit = False

    def commit(self) -> None:
        """Where sessions have joined, it takes effect once none of them has unfinished work."""
        with self.lock:
            self.check_intact()
            parties = self._transaction.parties
            if self._uncommitted and not self.shared:
                if not any(party._uncommitted for party in parties - {self}):
                    for party in parties:
                        party._note_commit()
                    with self.using():
                        self._commit()
                    parties.clear()
                self._uncommitted = False

    @contextmanager
    def attempt(self) -> Iterator[None]:
        """If the block raises `DatabaseError`, its work is undone and the earlier work of the transaction stays."""
        with self.lock:
            earlier_work = self.has_work
            savepoint = self.savepoints if earlier_work else None
            if savepoint:
                self._at_savepoint(savepoint.mark)
            try:
                yield
            except DatabaseError as error:
                if earlier_work and not savepoint:
                    raise SessionLost(str(error)) from None
                try:
                    self._undo(savepoint)
                except DatabaseError:  # the statement ended the transaction, and the savepoint with it
                    raise SessionLost(str(error)) from None
                raise
            if savepoint and savepoint.release:
                self._release_savepoint(savepoint.release)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """As `attempt`, for all the writes of one commit, which is made when the block ends."""
        self._announce()
        try:
            with self.attempt():
                yield
                self.commit()
        except SessionLost:  # the commit may have gone with the writes
            self._note_commit()
            raise

    def _announce(self) -> None:
        for ledger in self.ledgers:
            ledger.announce()

    def _note_commit(self) -> None:
        for ledger in self.ledgers:
            ledger.note_commit()

    def _undo(self, savepoint: Savepoint | None) -> None:
        if savepoint:
            self._at_savepoint(savepoint.undo)
            if savepoint.release:
                self._at_savepoint(savepoint.release)
        elif not self.autocommit:
            with self.using():
                self._roll_back()

    def _release_savepoint(self, release: str) -> None:
        with suppress(DatabaseError):  # DDL commits on some databases, which releases it too
            self._at_savepoint(release)

    def _roll_back(self) -> None:
        self._transaction.undone |= self._transaction.parties - {self}
        self._transaction.parties.clear()
        self._uncommitted = False
        self._abort()

    def check_intact(self) -> None:
        if self in self._transaction.undone:
            raise SessionLost(f"The writes to [{self.connection.name}] were undone with those of another step")

    # Sharing and reuse

    def sibling(self, connection: Connection, stop: Stop) -> Self:
        """A session for another step, in the same transaction."""
        other = copy.copy(self)
        other.connection = connection
        other._serve(stop)
        self._transaction.joined = True
        return other

    def leave(self) -> None:
        """Roll back what is not committed."""
        with self.lock:
            if self._uncommitted and self not in self._transaction.undone:
                try:
                    self._roll_back()
                except (self.driver_error, OSError):
                    self.reusable = False

    def recycle(self) -> bool:
        """Forget all that has been done in the session, unless it is a pool's. If that fails, it can only be closed."""
        self.leave()
        if not self.reusable or self.stop.is_set:
            return False
        with suppress(self.driver_error, OSError):
            return self._keep() if self.connection.is_pooled else self.can_reset and self._reset()
        return False

    def resumed(self, connection: Connection, stop: Stop) -> Self:
        """A new session on this recycled one's login."""
        other = self.sibling(connection, stop)
        other._transaction = _Transaction()
        if connection.is_pooled:
            other._probe()
            other._run_connect_sql()
        else:
            other._set_up()
        return other

    def close(self) -> None:
        """What is not committed is rolled back."""
        with self.lock, suppress(self.driver_error, OSError):
            try:
                self.leave()
            finally:
                self._log_out()

    def _serve(self, stop: Stop) -> None:
        self.stop = stop
        self.shared = False
        self.autocommit = True
        self.ledgers = []
        self._uncommitted = False

    def _set_up(self) -> None:
        with self.using():
            self._configure()
        self._run_connect_sql()

    def _run_connect_sql(self) -> None:
        for statement in self.syntax.statements(self.connection.attribute("SQL_CONNECT")):
            self.execute(self.native(statement))
