"""Rows of several inputs that meet in one step."""

from dataclasses import replace

from pykitchen.core.errors import BadRows, KettleError
from pykitchen.values.batch import Batch
from pykitchen.values.column import Column, number_format
from pykitchen.values.exact import fail_where
from pykitchen.values.fields import Field, Fields
from pykitchen.values.lazy import reads_text_of
from pykitchen.values.number_columns import format_numbers


def require_alike(one: Fields, other: Fields) -> None:
    """For steps that insist on one layout, safe mode or not."""
    if not _are_alike(one, other):
        raise KettleError(
            f"The inputs must have the same fields, but have ({_described(one)}) and ({_described(other)})"
        )


class Layout:
    """Kettle reads every row by position, with the fields of the first row that arrived."""

    def __init__(self, safe_mode: bool = False, any_layout: bool = False) -> None:
        self._safe_mode = safe_mode
        self._any_layout = any_layout
        self.fields: Fields | None = None

    def fit(self, batch: Batch, origin: str) -> Batch:
        if self.fields is None:
            self.fields = batch.fields
        fields = self.fields
        if batch.fields == fields:
            return batch
        if self._safe_mode and not _are_alike(batch.fields, fields):
            raise self._mismatch(batch, origin)
        if self._any_layout and [field.type for field in batch.fields] != [field.type for field in fields]:
            return batch
        missing = Batch.nulls(fields[len(batch.fields) :], len(batch))
        columns = batch.columns[: len(fields)] + missing.columns
        try:
            return Batch.of(map(as_field, columns, fields), len(batch))
        except BadRows as bad:
            raise self._mismatch(batch, origin, f" {bad}.") from None

    def _mismatch(self, batch: Batch, origin: str, detail: str = "") -> KettleError:
        return KettleError(
            f"The rows from [{origin}] have the fields ({_described(batch.fields)}), but earlier rows had "
            f"({_described(self.fields or Fields())}).{detail} Give all inputs one layout with Select values."
        )


def as_field(column: Column, field: Field) -> Column:
    """The values under another field, converted if its type or its lazy form differs."""
    if reads_text_of(field, column.field):
        return Column(field, column.stored)
    values = Column(field.but(lazy=False), column.values if column.field.type == field.type else column.to(field.type))
    return _written(values, field) if field.lazy else values


def _written(values: Column, lazy: Field) -> Column:
    """The values as the text of a lazy field. None may change on the way."""
    reading = (lazy.source or lazy).but(type=lazy.type)
    if lazy.type.is_numeric:
        texts = format_numbers(values.stored, lazy.type, replace(number_format(reading), max_fraction=340))
    else:
        texts = Column(reading, values.stored).texts()
    written = Column(lazy, texts)
    if lazy.type.is_temporal:
        message = f"The value does not fit the mask [{reading.mask}] of the lazy field"
        fail_where(written.values.ne_missing(values.stored), message, lazy.name)
    return written


def _are_alike(one: Fields, other: Fields) -> bool:
    return _described(one).lower() == _described(other).lower()


def _described(fields: Fields) -> str:
    return ", ".join(f"{field.name} {field.type.value}" for field in fields)
