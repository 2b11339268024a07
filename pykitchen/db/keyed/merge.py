"""Insert / update, Update, Delete and Synchronize: each row is looked up, compared, and then written or not."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from typing import NamedTuple

from pykitchen.db.keyed.lookup import Lookup
from pykitchen.db.keyed.statements import Statement, Where
from pykitchen.db.keyed.writes import Writer
from pykitchen.db.session import Row
from pykitchen.db.table import Table, TableColumn


class Action(IntEnum):
    NOTHING = 0
    REJECT = 1
    INSERT = 2
    UPDATE = 3
    DELETE = 4


class Finding(IntEnum):
    MISSING = 0
    SAME = 1
    CHANGED = 2
    NOT_LOOKED = 3


FINDINGS = len(Finding)


class Rule(NamedTuple):
    """The action for each `Finding`."""

    missing: Action = Action.NOTHING
    same: Action = Action.NOTHING
    changed: Action = Action.NOTHING
    without_looking: Action | None = None


@dataclass
class Merge:
    """What a step does to one table."""

    writer: Writer
    table: Table
    where: Where
    inserted: Sequence[tuple[TableColumn, int]]
    updated: Sequence[tuple[TableColumn, int]]
    rules: Sequence[Rule]
    compares_as_fields: bool = False
    batched: bool = False
    """A row whose key has an uncommitted update counts as changed, as Kettle's look-up does not see its batch."""
    waiting: set[Row] = field(default_factory=set)

    def __post_init__(self) -> None:
        statements = {
            Action.INSERT: Statement("INSERT", self.table, self.inserted),
            Action.UPDATE: Statement("UPDATE", self.table, self.updated, self.where),
            Action.DELETE: Statement("DELETE", self.table, (), self.where),
        }
        self.statements: dict[int, Statement] = {
            action: statement for action, statement in statements.items() if any(action in rule for rule in self.rules)
        }
        self.looks = any(rule.without_looking is None for rule in self.rules)
        self.compared = self.updated if self.looks else ()
        self.lookup = Lookup(self.writer.dialect, self.table, [column for column, _ in self.compared], self.where)
        self.actions = [Action.NOTHING if action is None else action for rule in self.rules for action in rule]
        """At `FINDINGS * rule + finding`."""

    @property
    def used(self) -> list[tuple[TableColumn, int]]:
        """Each column that is written or tested, with the position of its value."""
        return [*self.inserted, *self.updated, *self.where.operands]
