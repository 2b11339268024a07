"""What the catalogue says about the effects of writing to a table."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple

from pykitchen.db.table import TableColumn
from pykitchen.values.fields import Type


class Kind(Enum):
    """How a column stores and compares its values."""

    OTHER = auto()
    EXACT_TEXT = auto()
    TEXT = auto()
    """Under a collation that may take several spellings as one."""
    LOOSE_TEXT = auto()
    """Like TEXT, but it may be read back in another of them: padded, or as an enumeration has it."""
    UUID = auto()
    DECIMAL = auto()
    """Integers too."""
    DOUBLE = auto()
    DAY = auto()
    MOMENT = auto()
    MILLISECONDS = auto()
    BOOLEAN = auto()
    BINARY = auto()


class Storage(NamedTuple):
    kind: Kind
    size: int | None = None
    """The most characters, or the digits behind the point, if there is a limit."""
    cast: str = ""
    """The SQL for its type, or for the collation of a text that is not in the session's character set."""
    generated: bool = False
    """A null or a zero is replaced by a value of the database's choice."""
    zone: str = ""
    """That of its wall-clock times, if it is not the process's."""


@dataclass(frozen=True)
class Catalogue:
    """The defaults assume the worst. Columns are named in lower case."""

    storage: Mapping[str, Storage] = field(default_factory=dict)
    isolated: bool = False
    """A write changes no other row of the table."""
    triggers: bool = True
    rewritten: Collection[str] = ()
    """The columns in which a trigger or the server may store another value than it was sent."""
    self_reference: bool = False
    unique: Collection[Collection[str]] = ()
    """The columns of each unique index. One that is not just over columns has the name `*` among them."""
    transactional: bool = True
    """A rollback undoes its writes."""
    left_null: Collection[str] = ()
    """The columns that certainly stay null if an INSERT does not name them."""

    def storage_of(self, column: TableColumn) -> Storage:
        return self.storage.get(name_of(column)) or _guessed(column)

    def hides_order(self, written: Collection[TableColumn], identity: Collection[TableColumn]) -> bool:
        """Whether writes of these columns, to rows that differ in `identity`, have the same effect in any order."""
        if self.triggers or self.self_reference or not self.isolated:
            return False
        names = set(map(name_of, written))
        if not names:
            return True
        apart = set(map(name_of, identity))
        at_stake = [index for index in map(set, self.unique) if "*" in index or names & index]
        return all(apart and apart <= index for index in at_stake)


@dataclass(frozen=True)
class Insertion:
    """What an INSERT does besides adding its rows. The defaults assume the worst. Columns are named in lower case."""

    merges: bool = False
    """One statement for many rows acts as one for each, unless `unwritten` or `written` says otherwise."""
    runs_code: bool = True
    """A trigger or a function may do what a rollback does not undo, or the table itself cannot undo."""
    numbered: Mapping[str, str] = field(default_factory=dict)
    """The columns that the database numbers, each with a name for the counter."""
    unwritten: Collection[str] = ()
    """The columns whose defaults run code, or could otherwise tell one statement from many."""
    written: Collection[str] = ()
    """The columns for which a bulk load takes a value that an INSERT refuses."""
    reads_clock: bool = False
    """It asks for the time of the statement, which all statements of one round trip would share."""
    bends_nulls: Collection[str] = ()
    """The columns that refuse a null in a statement for one row, but take a zero or a blank for it among many."""


INERT = Insertion(merges=True, runs_code=False)


def name_of(column: TableColumn) -> str:
    return column.field.name.lower()


def named_in(code: str, columns: Collection[str]) -> set[str]:
    """The columns that a trigger's code may speak of."""
    return {name for name in columns if re.search(rf"(?<!\w){re.escape(name)}(?!\w)", code, re.IGNORECASE)}


def _guessed(column: TableColumn) -> Storage:
    length = column.field.length if column.field.length > 0 else None
    match column.field.type:
        case Type.STRING:
            return Storage(Kind.LOOSE_TEXT, length)
        case Type.INTEGER | Type.BIGNUMBER | Type.NUMBER:
            return Storage(Kind.DECIMAL, 0)
        case Type.DATE | Type.TIMESTAMP:
            return Storage(Kind.DAY)
    return Storage(Kind.OTHER)
