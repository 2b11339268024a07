"""What `kettle/DatabaseMeta.java` asks about connections, and the logins that users' code makes with them."""

import itertools
from collections.abc import Sequence
from contextlib import ExitStack
from typing import Any

from pykitchen.core.errors import KettleError
from pykitchen.db import bridge, detours, dialects, pool
from pykitchen.db.bridge import route
from pykitchen.db.override import overridden
from pykitchen.jvm.columns import line
from pykitchen.model.connection import Connection
from pykitchen.scripting.jvm.login import DriversLogin, Login
from pykitchen.scripting.jvm.wire import Rows
from pykitchen.scripting.surroundings import Component, Execution, Opener


def url_and_driver(connection: Connection) -> tuple[str, str]:
    """What JDBC would be given for the connection."""
    routed = _by_jdbc(overridden(connection) or connection)
    if not routed:
        raise KettleError(f"No JDBC driver is known for the connection [{connection.name}]")
    found = route.Route.of(routed)
    return found.url, next(iter(found.drivers), "")


def _by_jdbc(connection: Connection) -> Connection | None:
    return connection if connection.type == bridge.TYPE else detours.bridged(connection)


class Databases:
    """With `hands_out`, the code asks for JDBC's objects, so the user's driver serves it if that is there."""

    def __init__(
        self, component: Component, executions: Sequence[Execution], open_session: Opener, rows: Rows, hands_out: bool
    ) -> None:
        self._variables = component.variables
        self._stop = component.stop
        self._executions = executions
        self._open_session = open_session
        self._rows = rows
        self._hands_out = hands_out
        self._found: list[Connection] = []
        self._numbers = map(str, itertools.count())
        self._logins: dict[str, Login] = {}
        component.resources.callback(self._close_all)

    def answer(self, question: list[Any], body: bytes) -> bytes:
        match question:
            case ["find", depth, name]:
                return line(*self._described(int(depth), name))
            case ["driver", found]:
                return line(*url_and_driver(self._found[int(found)]))
            case ["quote", found, field]:
                return line(dialects.names(self._found[int(found)]).quote(field))
            case ["qualify", found, schema, table]:
                return line(dialects.names(self._found[int(found)]).qualified(schema or "", table))
            case ["connect", found]:
                number = next(self._numbers)
                self._logins[number] = self._login(self._found[int(found)])
                return line(number, self._logins[number].offer())
            case ["disconnect", number]:
                self._logins.pop(number).close()
                return line()
        return self._logins[question[0]].answer(question[1:], body)

    def _described(self, depth: int, name: str) -> list[object]:
        try:
            found = self._executions[depth - 1].definition.connection(name, self._variables)
        except KettleError:
            return []
        if found not in self._found:
            self._found.append(found)
        settings = found.name, found.type, found.host, found.port, found.database, found.user, found.password
        return [*settings, found.flag("SUPPORTS_BOOLEAN_DATA_TYPE"), self._found.index(found)]

    def _login(self, written: Connection) -> Login:
        """As in Kettle, it is outside the transformation's transaction, if the database allows two writers."""
        connection = dialects.resolved(written)
        stack = ExitStack()
        if self._hands_out and connection.type != bridge.TYPE:
            connection = detours.at_hand(overridden(written) or written) or connection
        is_handed_out = self._hands_out and connection.type == bridge.TYPE
        if dialects.dialect(connection).single_writer and not is_handed_out:
            return Login(stack.enter_context(self._open_session(written.name)), stack, self._rows)
        session = pool.take(connection, self._stop)
        stack.callback(pool.give_back, session)
        return (DriversLogin if is_handed_out else Login)(session, stack, self._rows)

    def _close_all(self) -> None:
        while self._logins:
            self._logins.popitem()[1].close()
