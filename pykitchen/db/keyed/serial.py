"""For steps whose logic is serial by nature: they go through the rows in Python, but the database's work is in bulk."""

from collections.abc import Callable, Sequence

from pykitchen.core.errors import Failure
from pykitchen.db.cached import cached_property
from pykitchen.db.errors import DatabaseError
from pykitchen.db.keyed.fidelity import stored_as_given
from pykitchen.db.keyed.identity import Families, families
from pykitchen.db.keyed.lookup import Lookup, Matches
from pykitchen.db.keyed.statements import Statement
from pykitchen.db.keyed.values import Values
from pykitchen.db.keyed.writes import Plan, Writer, is_worth_sets
from pykitchen.db.session import Row
from pykitchen.db.table import TableColumn
from pykitchen.values.batch import Batch


class Refused(Exception):
    """A row has failed. The writes of all earlier rows are made, and none of a later one."""

    def __init__(self, failure: Failure) -> None:
        self.failure = failure


class Serial:
    """Rows are looked up ahead, all at once. Writes wait until a look-up could see them, or until `flush`."""

    def __init__(
        self,
        writer: Writer,
        lookup: Lookup,
        batch: Batch,
        statements: Sequence[Statement],
        new_keys: Callable[[int], Sequence[int]] | None,
        key_position: int,
        compared: Sequence[tuple[TableColumn, int]] = (),
        going_on: bool = False,
    ) -> None:
        """The first statement is the INSERT. Its rows get `new_keys`, unless the database numbers them.

        If the step is `going_on` after a refusal, each write is made at once.
        """
        self.values = Values(writer.session, batch)
        self.keys = self.values.numbers[key_position]
        """By row. That of an inserted row is there after `flush` or `key_of`."""
        self._writer = writer
        self._lookup = lookup
        self._statements = statements
        self._new_keys = new_keys
        self._compared = compared
        self._going_on = going_on
        self._sets = is_worth_sets(len(batch))
        self._rows: list[int] = []
        self._waiting: list[Statement] = []
        self._unnumbered: list[int] = []
        self._unflushed: set[int] = set()
        self._written: dict[int, int | None] = {}
        """By family: its inserted row, if that is its only write."""

    @cached_property
    def ahead(self) -> Matches | None:
        """What each row finds before any of them is written. Writes of other families may have been made."""
        return self._lookup.many(self.values.batch) if self._sets else None

    def is_untouched(self, row: int) -> bool:
        return not self._written or self._family[row] not in self._written

    def inserted_twin(self, row: int) -> int | None:
        """The earlier row with the same key, if it was inserted, is stored as it was sent, and is all that changed."""
        other = self._written.get(self._family[row])
        if other is None:
            return None
        return other if self._spelling[other] == self._spelling[row] and self._kept[other] else None

    def look(self, row: int) -> Row | None:
        """Ask the database now."""
        if self._unflushed and self._family[row] in self._unflushed:
            self.flush()
        try:
            with self._writer.session.guarded(self._going_on or bool(self._rows)):
                found = self._lookup.one(self.values, row)
        except DatabaseError as error:
            self.flush()
            raise Refused(Failure(row, str(error))) from None
        return found[0] if found else None

    def write(self, statement: Statement, row: int) -> None:
        family = self._family[row]
        inserts = statement is self._statements[0]
        self._rows.append(row)
        self._waiting.append(statement)
        self._unflushed.add(family)
        if inserts:
            self._unnumbered.append(row)
        if self._going_on or not self._sets:
            self.flush()
        self._written[family] = row if inserts and family not in self._written else None

    def key_of(self, row: int) -> int:
        """That of an inserted row."""
        if row not in self.keys:
            if self._new_keys:
                self._number()
            else:
                self.flush()
        return self.keys[row]

    def flush(self) -> None:
        self._number()
        rows = self._rows
        statements = self._waiting
        self._rows = []
        self._waiting = []
        self._unflushed.clear()
        apart = None
        if is_worth_sets(len(rows)):
            updated = [column for statement in set(statements) - {self._statements[0]} for column in statement.columns]
            catalogue = self._writer.dialect.catalogue(self._lookup.table)
            if catalogue.hides_order(updated, [term.column for term in self._families.terms]):
                apart = self._families.of_row
        plan = Plan(self._writer, self.values, rows, statements, apart, any_insert_order=self._new_keys is not None)
        if failures := self._writer.write(plan, range(len(self.values)), self._going_on):
            raise Refused(failures[0])

    def _number(self) -> None:
        if self._new_keys and self._unnumbered:
            self.keys.update(zip(self._unnumbered, self._new_keys(len(self._unnumbered)), strict=True))
        self._unnumbered = []

    @cached_property
    def _families(self) -> Families:
        lookup = self._lookup
        return families(self._writer.dialect, lookup.table, lookup.where, self._statements, self.values.batch)

    @cached_property
    def _family(self) -> list[int]:
        return self._families.of_row.to_list() if self._sets else [0] * len(self.values)

    @cached_property
    def _spelling(self) -> list[int]:
        return self._families.spelling.to_list()

    @cached_property
    def _kept(self) -> list[bool]:
        catalogue = self._writer.dialect.catalogue(self._lookup.table)
        batch = self.values.batch
        equalities = [term for term in self._lookup.where if term.is_equality]
        if catalogue.triggers or len(self._families.terms) < len(equalities):
            return [False] * len(batch)
        return stored_as_given(self._writer.session, catalogue, self._compared, batch).to_list()
