"""Answers what users' Java code asks of the engine. Depth 0 is the step or entry, 1 its file, 2 that file's caller."""

import functools
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from pykitchen.core import environment
from pykitchen.core.errors import KettleError, describe
from pykitchen.core.log import Level
from pykitchen.jvm import channel, machine
from pykitchen.jvm.columns import cells, line
from pykitchen.model import passwords
from pykitchen.scripting.jvm.files import Files
from pykitchen.scripting.jvm.wire import Rows
from pykitchen.scripting.surroundings import Component, Execution, Opener

if TYPE_CHECKING:
    from pykitchen.scripting.jvm.databases import Databases


class Host:
    """Runs the `Runnable` that `make_work` makes for a channel, in a thread that ends with the component.

    `code` is the text of the user's classes or scripts.
    """

    def __init__(
        self,
        make_work: Callable[[Any], Any],
        component: Component,
        execution: Execution,
        open_session: Opener,
        code: str,
    ) -> None:
        self.rows = Rows()
        self._component = component
        self._executions = list(execution.lineage())
        self._parts: list[Component | Execution] = [component, *self._executions]
        self._open_session = open_session
        self._hands_out = "getConnection" in code or "getDatabaseMetaData" in code
        self._files = Files(component)
        thread = channel.running(machine.java("Java"), component.name, make_work, component.stop)
        self._channel = component.resources.enter_context(thread)

    def send(self, message: bytes = b"") -> None:
        """The answer to Java's last question. Its first line says that nothing went wrong."""
        self._channel.send(line(None) + message)

    def receive(self) -> tuple[list[Any], bytes]:
        """The first line and the rest of the next message that is not answered here."""
        while True:
            head, _, body = self._channel.receive().partition(b"\n")
            message: list[Any] = cells(head)
            match message:
                case ["tell", *news]:
                    self._note(news)
                case ["ask", *question]:
                    self._reply(question, body)
                case _:
                    return message, body

    def _note(self, news: list[Any]) -> None:
        match news:
            case ["log", depth, level, text]:
                self._parts[int(depth)].log.write(Level(int(level)), text)
            case ["set", depth, name, value]:
                self._parts[int(depth)].variables.apply({name: value})

    def _reply(self, question: list[Any], body: bytes) -> None:
        """A failure becomes an exception in Java, which the user's code may catch."""
        try:
            self.send(self._answer(question, body))
        except (KettleError, OSError) as error:
            self._channel.send(line(describe(error)))

    def _answer(self, question: list[Any], body: bytes) -> bytes:
        match question:
            case ["database", *rest]:
                return self._databases.answer(rest, body)
            case ["file", *rest]:
                return self._files.answer(rest)
            case ["variable", depth, name]:
                return line(self._parts[int(depth)].variables.get(name))
            case ["expand", depth, text]:
                return line(self._parts[int(depth)].variables.expand(text))
            case ["names", depth]:
                return line(*self._parts[int(depth)].variables)
            case ["name", depth, _]:
                return line(self._executions[int(depth) - 1].definition.name)
            case ["filename", depth, _]:
                return line(self._executions[int(depth) - 1].definition.file.url)
            case ["caller", depth, _]:
                callers = self._executions[int(depth) :]
                return line(callers[0].definition.kind if callers else None)
            case ["environment"]:
                return line(*(text for entry in environment.current().variables.items() for text in entry))
            case ["encrypt", password]:
                return line(passwords.encrypt(password))
            case ["decrypt", hidden]:
                return line(passwords.decrypt(hidden))
        raise AssertionError(question)

    @functools.cached_property
    def _databases(self) -> "Databases":
        from pykitchen.scripting.jvm.databases import Databases

        return Databases(self._component, self._executions, self._open_session, self.rows, self._hands_out)
