"""Sessions whose values the driver binds, as Python objects."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import closing
from typing import Any

from pykitchen.db.objects import from_objects
from pykitchen.db.session import Cells, Row, Session, fetched
from pykitchen.db.sql_text import filled
from pykitchen.values.column import Column
from pykitchen.values.fields import Field
from pykitchen.values.python import python_values


class BoundSession(Session):
    @abstractmethod
    def _fields(self, description: Sequence[Any], rows: Sequence[Row]) -> list[Field]:
        """For a cursor's description and its first rows."""

    def _marked(self, sql: str, count: int) -> str:
        """The statement with the driver's markers for its `?`."""
        return filled(self.syntax, sql, tuple(f":{number}" for number in range(1, count + 1)))

    def _bindable(self, column: Column) -> list[Any]:
        return python_values(column, column.field.zone)

    def _column(self, field: Field, cells: Sequence[Any]) -> Column:
        return from_objects(field, cells)

    def _cursor(self) -> Any:
        """One for reading."""
        return self.driver.cursor()

    def _typed(self, description: Sequence[Any], parts: Iterator[Sequence[Row]]) -> Iterator[Cells]:
        fields = None
        for rows in parts:
            fields = fields or self._fields(description, rows)
            yield Cells(fields, rows)

    def _cells(self, sql: str, parameters: Row, limit: int) -> Iterator[Cells]:
        with closing(self._cursor()) as cursor:
            self._send(cursor, sql, parameters)
            if not (description := cursor.description):
                yield Cells((), ())
                return
            yield from self._typed(description, fetched(cursor, limit))
