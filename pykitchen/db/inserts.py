"""Decides how a batch is inserted: in bulk only where the catalogue proves that equal to a statement for each row."""

import functools
from collections.abc import Callable, Sequence

from pykitchen.db.catalogue import Insertion, name_of
from pykitchen.db.literal_session import LiteralSession
from pykitchen.db.session import Call, Session, insert_one
from pykitchen.db.table import Table, TableColumn
from pykitchen.db.writes import Send, Sweep, Traces, Writes
from pykitchen.values.batch import Batch
from pykitchen.values.column import Column
from pykitchen.values.fields import Type

FEW_ROWS = 100
"""A bulk statement gains too little on so many for the keys that its refusal would use up."""


class Inserts:
    """Into some columns of a table."""

    def __init__(self, session: Session, table: Table, columns: Sequence[TableColumn]) -> None:
        self._session = session
        self._table = table
        self._columns = columns
        self._names = list(map(name_of, columns))
        self.facts: Insertion = session.insertion(table)

    def writes(self, batch: Batch, batched: bool = False) -> Writes:
        """If `batched`, Kettle would hand the rows to its driver as a JDBC batch."""
        batch = self._taken(batch)
        traces = self.traces(batch)
        merges = self.merge(batch)
        own = self._session.insert_writes(
            self._table, self._columns, batch, merges=merges, batched=batched, traces=traces
        )
        if own:
            return own
        if merges and not (traces and self._session.pipelines and len(batch) <= FEW_ROWS):
            together: Send | None = self._session.inserts(self._table, self._columns, batch)
        elif batched:
            together = self._session.rewritten_inserts(self._table, self._columns, batch)
        else:
            together = None
        return self._with_single_statements(batch, together, traces)

    def writes_with_keys(self, batch: Batch, keys: list[int | None]) -> Writes:
        """Sending fills in `keys`, which has a place for each row."""
        batch = self._taken(batch)
        insert = self._session.inserts_with_keys(self._table, self._columns, batch)

        def send(rows: range) -> None:
            keys[rows.start : rows.stop] = insert(rows)

        traces = self.traces(batch)
        in_bulk = self._session.returns_many_keys and self.merge(batch) and not (traces and len(batch) <= FEW_ROWS)
        sweep = self._sweep_with_keys(batch, keys)
        return Writes(self._session.one_by_one(send), send if in_bulk else None, traces, sweep, prefers_sweep=True)

    def merge(self, batch: Batch) -> bool:
        """Whether the session's bulk insert acts as a statement for each row would, as long as none is refused."""
        if self._session.statement_a_row:
            return True
        if not self.facts.merges or self._has_telling_default or set(self._names) & set(self.facts.written):
            return False
        if not all(self._fills(name, batch) for name in self.facts.bends_nulls):
            return False
        return all(_left_to_number(column) in (0, len(batch)) for column in self._numbered(batch))

    def traces(self, batch: Batch) -> Traces:
        if self.facts.runs_code or self._has_telling_default:
            return Traces.ANY
        if set(self.facts.numbered) - set(self._names) or any(map(_left_to_number, self._numbered(batch))):
            return Traces.KEYS
        return Traces.NONE

    def _fills(self, name: str, batch: Batch) -> bool:
        """Whether each row certainly has a value for the column."""
        if name not in self._names:
            return False
        sent = self._session.storable(batch[self._names.index(name)])
        if sent.values.has_nulls():
            return False
        return sent.field.type != Type.NUMBER or sent.values.is_finite().all()

    def _taken(self, batch: Batch) -> Batch:
        if not any(column.field.zone for column in self._columns):
            return batch
        return Batch.of(map(TableColumn.takes, self._columns, batch.columns))

    @property
    def _has_telling_default(self) -> bool:
        return bool(set(self.facts.unwritten) - set(self._names))

    def _numbered(self, batch: Batch) -> list[Column]:
        """The values for columns in which the database puts a key of its own for a null or a zero."""
        names = self.facts.numbered if self._session.numbers_nulls else ()
        return [batch[position] for position, name in enumerate(self._names) if name in names]

    def _with_single_statements(self, batch: Batch, together: Send | None, traces: Traces) -> Writes:
        session = self._session
        if not session.pipelines:
            send = together or session.inserts(self._table, self._columns, batch)
            return Writes(session.one_by_one(send), together, traces)
        call = self._calls(batch)
        if self.facts.reads_clock:
            return Writes(session.one_by_one(lambda rows: session.execute(*call(rows.start))), together, traces)
        sweep = session.sweep(call) if isinstance(session, LiteralSession) else None
        return Writes(session.in_turn(call), together, traces, sweep)

    def _sweep_with_keys(self, batch: Batch, keys: list[int | None]) -> Sweep | None:
        session = self._session
        if not isinstance(session, LiteralSession) or not session.pipelines or self.facts.reads_clock:
            return None
        clause = session.key_clause(self._table)
        return None if clause is None else session.sweep(self._calls(batch, clause), keys)

    def _calls(self, batch: Batch, clause: str = "") -> Callable[[int], Call]:
        """Gives each row's statement."""
        sql = insert_one(self._table, self._columns) + clause
        parameters = functools.cache(lambda: self._session.parameters(batch))
        return lambda row: (sql, parameters()[row])


def _left_to_number(column: Column) -> int:
    """How many of the values are null or may be zero. Among others, such a row reserves keys for all of them."""
    column = column.settled()
    if column.field.type.is_numeric or column.field.type == Type.STRING:
        numbers = column.values.cast(float, strict=False)
        return (numbers.fill_null(0).abs() < 1).arg_true().len()
    return len(column.values)
