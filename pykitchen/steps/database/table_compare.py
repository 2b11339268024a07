"""Table compare: counts the differences between the two tables that each row names, and sends each to the error hop.

>>> _ = db("create table old (id int, town text)", "insert into old values (1, 'Oslo'), (2, 'Rome')")
>>> _ = db("create table new (id int, town text)", "insert into new values (1, 'Bern'), (2, 'Rome')")
>>> tables = {"reference_table_field": "old", "compare_table_field": "new", "key_fields_field": "keys"}
>>> compare = step("TableCompare", reference_connection="db", compare_connection="db", **tables, nr_errors_field="n")
>>> show(grid("old, new, keys", [("old", "new", "id")]), compare, connections=[db.connection()])
old | new | keys | n
old | new | id | 1
"""

from collections.abc import Iterator, Sequence
from itertools import zip_longest

from pykitchen.api import (
    UNKNOWN,
    Batch,
    Column,
    ConnectionName,
    Effects,
    Failure,
    Field,
    Operator,
    Output,
    Rejected,
    TableName,
    Tags,
    Type,
    tag,
)
from pykitchen.db.session import Session
from pykitchen.toolkit.database.table_differences import Comparison, Difference, Side, Tally


class Settings(Tags):
    reference: ConnectionName = tag(
        "reference_connection", "The database of the reference table.", required=True, code="reference_connection_id"
    )
    reference_schema: str = tag("reference_schema_field", "The field with its schema.")
    reference_table: str = tag("reference_table_field", "The field with its name.", required=True)
    compare: ConnectionName = tag(
        "compare_connection", "The database of the other table.", required=True, code="compare_connection_id"
    )
    compare_schema: str = tag("compare_schema_field", "The field with its schema.")
    compare_table: str = tag("compare_table_field", "The field with its name.", required=True)
    keys: str = tag("key_fields_field", "The field that lists the key columns, with commas.", required=True)
    excluded: str = tag("exclude_fields_field", "The field that lists the columns to leave out.")
    errors: str = tag("nr_errors_field", "Field to add for the number of rows that differ.")
    reference_rows: str = tag("nr_records_reference_field", "For the rows of the reference table.")
    compare_rows: str = tag("nr_records_compare_field", "For the rows of the other.")
    left: str = tag("nr_errors_left_join_field", "For the rows that only the reference table has.")
    inner: str = tag("nr_errors_inner_join_field", "For the rows whose values differ.")
    right: str = tag("nr_errors_right_join_field", "For the rows that only the other has.")
    key_text: str = tag("key_description_field", "The incoming field that tells an error row's key.")
    reference_value: str = tag("value_reference_field", "The one that tells its value in the reference table.")
    compare_value: str = tag("value_compare_field", "The one that tells its value in the other.")


class TableCompare(Operator[Settings]):
    error_code = "TAC006"
    sessions: tuple[Session, Session]

    @staticmethod
    def effects(settings: Settings) -> Effects:
        return Effects(reads_tables=[TableName(name, "", UNKNOWN) for name in (settings.reference, settings.compare)])

    def start(self) -> None:
        self.sessions = self.connect(self.settings.reference), self.connect(self.settings.compare)

    def process(self, batch: Batch) -> Iterator[Output]:
        yield self._counted(batch.slice(0, 0), [])
        for row in batch.pieces(1):
            yield from self._compare(row)

    def _compare(self, row: Batch) -> Iterator[Output]:
        settings = self.settings
        reference = Side(self.sessions[0], _text(row, settings.reference_schema), _text(row, settings.reference_table))
        other = Side(self.sessions[1], _text(row, settings.compare_schema), _text(row, settings.compare_table))
        keys = _listed(_text(row, settings.keys))
        excluded = _listed(_text(row, settings.excluded))
        comparison = Comparison(reference, other, keys, excluded)
        if obstacles := list(comparison.obstacles()):
            yield from self._rejected(row, obstacles)
            yield self._counted(self._described(row, obstacles[-1:]), [len(obstacles)])
            return
        tally = Tally()
        for window in comparison.windows():
            self.stop.check()
            window.count_into(tally)
            if self.copy.has_error_hop:
                yield from self._rejected(row, list(window.differences(reference, other)))
        self.counts.input += min(tally.reference_rows, 1) + min(tally.compare_rows, 1)  # as Kettle counts
        counts = [tally.errors, tally.reference_rows, tally.compare_rows, tally.missing, tally.changed, tally.extra]
        yield self._counted(self._described(row, [Difference("", "")]), counts)

    def _rejected(self, row: Batch, differences: Sequence[Difference]) -> Iterator[Rejected]:
        failures = [Failure(place, each.message, each.column, each.code) for place, each in enumerate(differences)]
        if failures:
            yield Rejected(self._described(row, differences), failures)

    def _described(self, row: Batch, differences: Sequence[Difference]) -> Batch:
        """The incoming row once for each difference, which it tells of in three of its own fields."""
        settings = self.settings
        rows = row.take([0] * len(differences))
        told = [
            (settings.key_text, [each.key for each in differences]),
            (settings.reference_value, [each.reference_value for each in differences]),
            (settings.compare_value, [each.compare_value for each in differences]),
        ]
        for name, texts in told:
            if name:
                rows = rows.replace(name, Column.parsed(rows[name].field.but(lazy=False), texts))
        return rows

    def _counted(self, row: Batch, counts: Sequence[int]) -> Batch:
        """Counts that are not given are null."""
        settings = self.settings
        names = [settings.errors, settings.reference_rows, settings.compare_rows]
        names += [settings.left, settings.inner, settings.right]
        columns = []
        for name, count in zip_longest(names, counts):
            if name:
                columns.append(Column.of(Field(name, Type.INTEGER, 9, 0), [count] * len(row)))
        return row.add(*columns)


def _text(row: Batch, field: str) -> str:
    return (row[field].texts().item() or "") if field else ""


def _listed(text: str) -> list[str]:
    return [name.strip() for name in text.split(",") if name.strip()]
