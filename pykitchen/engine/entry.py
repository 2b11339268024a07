"""The contract that job entries implement."""

from contextlib import AbstractContextManager, ExitStack
from typing import TYPE_CHECKING, ClassVar

from pykitchen.engine.component import Component, S
from pykitchen.engine.context import Context, behind
from pykitchen.engine.namespaces import Memory
from pykitchen.engine.result import FileKind, Result, ResultFile
from pykitchen.storage import File

if TYPE_CHECKING:
    from pykitchen.db.session import Session


class Entry(Component[S]):
    """One run of an entry. If `run` raises, the error is logged and the entry's result is false with one error."""

    sees_errors: ClassVar[bool] = False
    """Whether the previous result keeps its error count; otherwise it is reset to 0."""
    evaluates: ClassVar[bool] = True
    """If not, only its unconditional hops are followed."""
    numbers_result: ClassVar[bool] = False
    """Whether it sets the result's `entry_number`."""
    number = 0
    """How many hops lie between Start and this run of it."""

    def __init__(self, settings: S, name: str, context: Context, memory: Memory, resources: ExitStack) -> None:
        self.settings = settings
        self.name = name
        self.context = context
        self.log = context.log.about(name)
        self.memory = memory
        self.variables = memory.variables
        self.stop = context.stop
        self.resources = resources
        self.so_far: Result | None = None
        """What it hands on in place of the previous result, should it fail from here on."""

    def run(self, previous: Result) -> Result:
        raise NotImplementedError

    def connect(self, connection: str) -> "Session":
        """A session that commits each statement, closed when the entry ends."""
        return self.resources.enter_context(self.session(connection))

    def session(self, connection: str) -> "AbstractContextManager[Session]":
        """Likewise, for the length of a `with` block."""
        from pykitchen.db.sessions import Sessions

        ledger = behind(self.context).ledgers.get(self.name)
        return Sessions(self.context.definition).open(connection, self.variables, self.stop, ledger=ledger)

    def result_file(self, file: File, kind: FileKind = FileKind.GENERAL) -> ResultFile:
        return ResultFile(file, kind, self.context.definition.name, self.name)
