"""What `kettle/JdbcConnection.java` and its statements ask of a session."""

import itertools
from collections import deque
from collections.abc import Generator
from contextlib import ExitStack, suppress
from typing import Any

from pykitchen.core.errors import KettleError
from pykitchen.db.scripts import run_script
from pykitchen.db.session import Row, Session
from pykitchen.jvm import machine
from pykitchen.jvm.columns import line
from pykitchen.scripting.jvm import stand_ins
from pykitchen.scripting.jvm.wire import Rows
from pykitchen.values.batch import Batch

_QUERIES = frozenset(("SELECT", "WITH", "VALUES", "TABLE", "SHOW", "DESCRIBE", "DESC", "EXPLAIN", "PRAGMA"))


class Login:
    """One JDBC connection. A result is streamed, until another statement needs the session."""

    def __init__(self, session: Session, stack: ExitStack, rows: Rows) -> None:
        self._session = session
        self._stack = stack
        self._rows = rows
        self._commits_itself = True
        self._results: dict[str, _Result] = {}
        """Those with batches that Java has not yet been given."""

    def offer(self) -> str | None:
        """The key under which `DriverConnections` has the driver's own connection, if the user's code gets that."""
        return None

    def answer(self, question: list[Any], body: bytes) -> bytes:
        match question:
            case ["more", result]:
                return self._more(result)
            case ["drop", result]:
                self._results.pop(result).skip_rest()
                return line()
            case ["is query", sql]:
                return line(self._session.syntax.first_word(sql) in _QUERIES)
        for pending in self._results.values():
            pending.read_ahead()
        try:
            answer = self._carry_out(question, body)
        except KettleError:
            if self._commits_itself:
                self._session.leave()
            raise
        if self._commits_itself:
            self._session.commit()
        return answer

    def close(self) -> None:
        with self._stack:
            for result in self._results.values():
                result.close()

    def _carry_out(self, question: list[Any], body: bytes) -> bytes:
        session = self._session
        match question:
            case ["query", result, sql, limit]:
                self._results[result] = _Result(
                    session.query(session.native(sql), self._parameters(body)[0], int(limit))
                )
                if not self._may_stream():
                    self._results[result].read_ahead()
                return self._more(result)
            case ["update", sql]:
                statement = session.native(sql)
                return line(*(session.execute(statement, row) for row in self._parameters(body)))
            case ["script", sql, single]:
                touched = run_script(session, sql, single == "true", self._parameters(body)[0])
                return line(*(touched[word] for word in ("INSERT", "UPDATE", "DELETE", "SELECT")))
            case ["next value", schema, sequence]:
                return line(session.next_values(schema or "", sequence, 1)[0])
            case ["has table", schema, table]:
                return line(session.visible_fields(schema or "", table) is not None)
            case ["truncate", schema, table]:
                session.truncate(session.table(schema or "", table))
            case ["autocommit", is_on]:
                self._commits_itself = is_on == "true"
                if not self._commits_itself:
                    session.begin()
            case ["commit"]:
                session.commit()
            case ["rollback"]:
                session.leave()
        return line()

    def _may_stream(self) -> bool:
        return self._session.autocommit and not self._session.reads_block_writers

    def _parameters(self, body: bytes) -> list[Row]:
        return self._session.as_given(self._rows.read(body))

    def _more(self, result: str) -> bytes:
        batch, is_last = self._results[result].take()
        if is_last:
            del self._results[result]
        return line(is_last) + self._rows.written(batch)


class DriversLogin(Login):
    """The user's code has the driver's connection too, and begins and ends its transactions there."""

    def offer(self) -> str:
        self._session.reusable = False
        return str(stand_ins.named("DriverConnections").offer(self._session.driver.connection))

    def close(self) -> None:
        with suppress(self._session.driver_error), machine.java("Java").calling():  # the user may have closed it
            self._catch_up()
        super().close()

    def _carry_out(self, question: list[Any], body: bytes) -> bytes:
        with self._session.using():
            self._catch_up()
        return super()._carry_out(question, body)

    def _catch_up(self) -> None:
        """So that the session does not commit the user's transaction, and rolls it back at the end."""
        gateway = self._session.driver
        gateway.setAutocommit(gateway.connection.getAutoCommit())

    def _may_stream(self) -> bool:
        return False


class _Result:
    def __init__(self, batches: Generator[Batch, None, None]) -> None:
        self._batches = batches
        self._waiting = deque([next(batches)])

    def take(self) -> tuple[Batch, bool]:
        """The next batch, and whether it is the last."""
        self._waiting.extend(itertools.islice(self._batches, 1))
        return self._waiting.popleft(), not self._waiting

    def read_ahead(self) -> None:
        self._waiting.extend(self._batches)

    def skip_rest(self) -> None:
        """MySQL can break off a result only together with its session."""
        deque(self._batches, maxlen=0)

    def close(self) -> None:
        self._batches.close()
