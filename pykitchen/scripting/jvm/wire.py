"""Messages to and from users' code. `kettle/Wire.java` and `Cells.java` are the other side.

A message is lines as `jvm.columns` writes them. The first says what it is. Rows follow it as a line for each field,
then one for each row.
"""

from collections.abc import Iterable, Sequence

from pykitchen.jvm import columns
from pykitchen.values.batch import Batch
from pykitchen.values.column import writing_mask
from pykitchen.values.fields import Field, Type


class Rows:
    """Numbers the fields that it sends, so that those that come back keep all their metadata."""

    def __init__(self) -> None:
        self._known: dict[Field, int] = {}

    def layout(self, fields: Sequence[Field]) -> bytes:
        return columns.line(len(fields)) + b"".join(map(self._described, fields))

    def written(self, batch: Batch) -> bytes:
        batch = batch.settled()
        return self.layout(batch.fields) + columns.packed(batch)

    def read(self, body: bytes, more: Iterable[Field] = ()) -> Batch:
        """Each row is followed by cells for the fields in `more`."""
        head, _, rest = body.partition(b"\n")
        *layout, rows = rest.split(b"\n", int(columns.cells(head)[0] or 0))
        fields = [self._field(columns.cells(each)) for each in layout]
        return columns.unpacked(rows, [*fields, *more])

    def _described(self, field: Field) -> bytes:
        number = self._known.setdefault(field, len(self._known))
        shape = field.name, field.type.value, field.length, field.precision, field.mask or None
        sql_type = field.sql_type.value if field.sql_type else None
        return columns.line(number, *shape, writing_mask(field), field.decimal, field.grouping, sql_type)

    def _field(self, about: Sequence[str | None]) -> Field:
        number, name, kind, length, precision, mask = about
        field = list(self._known)[int(number)] if number else Field("", Type(kind))
        return field.but(
            name=name or "", length=int(length or -1), precision=int(precision or -1), mask=mask or field.mask
        )
