"""What `kettle/Database.java` and its JDBC objects ask of a session."""

import itertools
from collections import deque
from collections.abc import Generator
from contextlib import AbstractContextManager, ExitStack
from typing import Any

from pykitchen.core.errors import KettleError
from pykitchen.db import dialects
from pykitchen.db.scripts import run_script
from pykitchen.db.session import Row, Session
from pykitchen.db.sessions import Sessions
from pykitchen.jvm.columns import line
from pykitchen.model.connection import Connection
from pykitchen.model.definitions import Definition
from pykitchen.scripting.jvm.wire import Rows
from pykitchen.scripting.surroundings import Component, Opener
from pykitchen.values.batch import Batch

_QUERIES = frozenset(("SELECT", "WITH", "VALUES", "TABLE", "SHOW", "DESCRIBE", "DESC", "EXPLAIN", "PRAGMA"))


class Databases:
    def __init__(self, component: Component, definition: Definition, open_session: Opener, rows: Rows) -> None:
        self._variables = component.variables
        self._stop = component.stop
        self._definition = definition
        self._open_session = open_session
        self._rows = rows
        self._numbers = map(str, itertools.count())
        self._logins: dict[str, _Login] = {}
        component.resources.callback(self._close_all)

    def answer(self, question: list[Any], body: bytes) -> bytes:
        match question:
            case ["find", name]:
                return line(*self._described(name))
            case ["quote", name, field]:
                return line(dialects.names(self._connection(name)).quote(field))
            case ["qualify", name, schema, table]:
                return line(dialects.names(self._connection(name)).qualified(schema or "", table))
            case ["connect", name]:
                stack = ExitStack()
                session = stack.enter_context(self._opening(name))
                number = next(self._numbers)
                self._logins[number] = _Login(session, stack, self._rows)
                return line(number)
            case ["disconnect", number]:
                self._logins.pop(number).close()
                return line()
        return self._logins[question[0]].answer(question[1:], body)

    def _opening(self, name: str) -> AbstractContextManager[Session]:
        """As in Kettle, it is outside the transformation's transaction, if the database allows two writers."""
        if dialects.dialect(self._connection(name)).single_writer:
            return self._open_session(name)
        return Sessions(self._definition).open(name, self._variables, self._stop)

    def _connection(self, name: str) -> Connection:
        return dialects.resolved(self._definition.connection(name, self._variables))

    def _described(self, name: str) -> list[object]:
        try:
            found = self._definition.connection(name, self._variables)
        except KettleError:
            return []
        has_booleans = found.flag("SUPPORTS_BOOLEAN_DATA_TYPE")
        return [
            found.name,
            found.type,
            found.host,
            found.port,
            found.database,
            found.user,
            found.password,
            has_booleans,
        ]

    def _close_all(self) -> None:
        while self._logins:
            self._logins.popitem()[1].close()


class _Login:
    """One JDBC connection. A result is streamed, until another statement needs the session."""

    def __init__(self, session: Session, stack: ExitStack, rows: Rows) -> None:
        self._session = session
        self._stack = stack
        self._rows = rows
        self._commits_itself = True
        self._results: dict[str, _Result] = {}
        """Those with batches that Java has not yet been given."""

    def answer(self, question: list[Any], body: bytes) -> bytes:
        match question:
            case ["more", result]:
                return self._more(result)
            case ["drop", result]:
                self._results.pop(result).close()
                return line()
            case ["is query", sql]:
                return line(self._session.syntax.first_word(sql) in _QUERIES)
            case ["driver's connection"]:
                return line(None)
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
                if session.reads_block_writers or not session.autocommit:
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

    def _parameters(self, body: bytes) -> list[Row]:
        return self._session.parameters(self._rows.read(body))

    def _more(self, result: str) -> bytes:
        batch, is_last = self._results[result].take()
        if is_last:
            del self._results[result]
        return line(is_last) + self._rows.written(batch)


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

    def close(self) -> None:
        self._batches.close()
