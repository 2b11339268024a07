"""What a step or entry touches, as it declares from its settings. See docs/writing-a-step.md."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from enum import Enum
from typing import Any, NamedTuple

from pykitchen.core.variables import Variables
from pykitchen.engine.callees import Callee, Caller, Listed
from pykitchen.engine.namespaces import Scope
from pykitchen.model.definitions import Definition
from pykitchen.model.library import SubFile

UNKNOWN = "<known only at run time>"
"""Stands for a name, or for SQL, that comes from rows or from a file."""

AT_RUN_TIME = ", set at run time}"
"""How the value of `at_run_time` ends."""

EMPTIES_TABLE = "only one copy may empty the table"
"""A reason to stay off the workers."""


class TableName(NamedTuple):
    connection: str
    schema: str
    name: str

    def __str__(self) -> str:
        return f"{self.schema}.{self.name}" if self.schema else self.name


class SqlText(NamedTuple):
    """SQL that the user wrote."""

    connection: str
    text: str
    expand: bool = False
    """Its variables are replaced before it runs."""

    @property
    def may_write(self) -> bool:
        from pykitchen.db import sql_reach

        return self.text == UNKNOWN or sql_reach.may_write(self.text)


class Handing(NamedTuple):
    """How the file that is called gets its variables. A value that comes from a field is `at_run_time`."""

    callee: Callable[[Definition, Caller], Callee]
    listed: Sequence[Listed]
    passes_all: bool


class Assigned(NamedTuple):
    name: str
    value: str
    scope: Scope


class Keeps(Enum):
    """What a step carries from one row to the next."""

    STATE = "state"
    NOTHING = "nothing"
    BATCH = "rows, which a Single threader makes it give up with each batch"


class Effects(NamedTuple):
    """A file's name also covers what lies below it, and the names made by adding a date, a number or an extension."""

    reads_tables: Sequence[TableName] = ()
    writes_tables: Sequence[TableName] = ()
    requires: Mapping[TableName, Sequence[str]] = {}
    """For `check --connect`: the tables that it fails without, each with the columns that it names."""
    queries: Sequence[SqlText] = ()
    """SQL that is run for its rows. It is taken to write only if its words say so."""
    statements: Sequence[SqlText] = ()
    """SQL that is run for what it changes."""
    connects_to: Sequence[str] = ()
    """The connections that it only logs in with."""
    reads_files: Sequence[str] = ()
    writes_files: Sequence[str] = ()
    """Made, changed, moved or deleted. Temporary files do not count."""
    appends_to: Sequence[str] = ()
    """The files among those, or collections elsewhere, that keep what they held and get more."""
    programs: Sequence[str] = ()
    asks: Sequence[str] = ()
    """The hosts or URLs that it only reads from."""
    sends_to: Sequence[str] = ()
    """Those that it sends a message to, or changes something on."""
    calls: Sequence[SubFile] = ()
    calls_elsewhere: bool = False
    """A slave server runs what it calls, and may support what is refused here."""
    hands: Handing | None = None
    """Without it, the file that is called is taken to see all variables."""
    sets_variables: Sequence[str] = ()
    assigns: Callable[[Variables], Iterable[Assigned]] | None = None
    """Tells the values that it will give them, from the variables that it finds. It may read a local file."""
    anything: bool = False
    """It may do more than is listed."""

    only_tests: bool = False
    """An entry whose false result is an answer, not a failure."""
    aborts: bool = False
    """An entry that only reports a failure that came before it."""
    varies: bool = False
    """The same input may give another result, so it is never run again when a job is resumed."""
    idempotent: bool = False
    """To run it twice on the same rows leaves its `writes_tables` as once does: it empties them, or goes by key."""
    keeps: Keeps = Keeps.STATE
    stays_because: str = ""
    """Why the step cannot be placed on a worker."""
    watches_others: bool = False
    """No step of its transformation can be placed on a worker."""
    default_charset: bool = False
    """It reads or writes text in the system's encoding, for lack of a setting."""
    difference: str = ""
    """The difference from Kettle that a working job is likeliest to meet."""
    logins: Sequence[tuple[Any, Callable[[Any], object]]] = ()
    """For `check --connect`: servers other than databases, each with a function that only logs in to it."""

    @property
    def may_write(self) -> bool:
        """Whether anything outside the run may change."""
        if self.anything or self.calls or self.programs or self.sends_to:
            return True
        if self.writes_tables or self.writes_files or self.statements:
            return True
        return any(query.may_write for query in self.queries)

    @property
    def connections(self) -> set[str]:
        of_tables = {table.connection for table in (*self.reads_tables, *self.writes_tables)}
        return of_tables | {sql.connection for sql in (*self.queries, *self.statements)} | set(self.connects_to)

    @property
    def may_repeat(self) -> bool:
        return not (self.varies or self.asks or self.may_write)

    def with_sql_expanded(self, variables: Variables) -> "Effects":
        def expanded(sql: SqlText) -> SqlText:
            return SqlText(sql.connection, variables.expand(sql.text)) if sql.expand else sql

        if not (self.queries or self.statements):
            return self
        queries = [expanded(sql) for sql in self.queries]
        return self._replace(queries=queries, statements=[expanded(sql) for sql in self.statements])


NOTHING = Effects()
ROW_BY_ROW = Effects(keeps=Keeps.NOTHING)
"""Touches nothing, and carries nothing from one row to the next."""
ANYTHING = Effects(anything=True)
UNDECLARED = Effects(anything=True, stays_because="what it touches is not known")


def always(effects: Effects) -> Any:
    """The `effects` of a class whose settings make no difference to them."""
    return staticmethod(lambda settings: effects)


def at_run_time(variable: str) -> str:
    """Stands for its value before the run. It reads as a variable that is not set."""
    return "${" + variable + AT_RUN_TIME


def named(*names: str, unknown: bool = False) -> list[str]:
    """The names that are filled in, or `UNKNOWN` in their place."""
    return [UNKNOWN] if unknown else [name for name in names if name]
