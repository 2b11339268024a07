"""The texts that an input step has read, as values of its fields."""

from collections.abc import Iterable, Sequence

import polars as pl

from pykitchen.api import BadRows, Column, Failure, Field, Trim, Type, tag
from pykitchen.steps.field_format import FieldFormat


class InputField(FieldFormat):
    name: str = tag("name", "The field's name.", inject="FIELD_NAME")
    type: Type = tag("type", "Its type.", inject="FIELD_TYPE")
    mask: str = tag("format", "Its number or date mask.", inject="FIELD_FORMAT")
    currency: str = tag("currency", "Its currency sign.", inject="FIELD_CURRENCY")
    decimal: str = tag("decimal", "Its decimal sign.", inject="FIELD_DECIMAL")
    grouping: str = tag("group", "Its grouping sign.", inject="FIELD_GROUP")
    length: int = tag("length", "Its length.", default=-1, inject="FIELD_LENGTH")
    precision: int = tag("precision", "Its precision.", default=-1, inject="FIELD_PRECISION")
    trim: Trim = tag("trim_type", "Which ends of its text are trimmed.", inject="FIELD_TRIM_TYPE")

    def stored_field(self, encoding: str, lazy: bool) -> Field:
        """The field of a step that offers lazy conversion. Text that is not trimmed has nothing to put off."""
        field = self.field.but(encoding=encoding)
        lazy = lazy and (field.type != Type.STRING or field.trim != Trim.NONE)
        return field.but(source=field.but(type=Type.STRING, length=-1, precision=-1), lazy=lazy)


def parse(fields: Iterable[Field], texts: Iterable[pl.Series]) -> tuple[list[Column], list[Failure]]:
    """The columns, with null for each bad value, and those values' failures in the order of rows and fields."""
    columns, failures = [], list[Failure]()
    for field, cells in zip(fields, texts, strict=True):
        try:
            columns.append(Column(field, cells) if field.lazy else Column.parsed(field, cells))
        except BadRows as bad:
            failures += bad.failures
            columns.append(Column.parsed(field, cells.clone().scatter([each.row for each in bad.failures], None)))
    return columns, sorted(failures, key=lambda failure: failure.row)


def by_row(failures: Sequence[Failure]) -> dict[int, list[Failure]]:
    rows: dict[int, list[Failure]] = {}
    for failure in failures:
        rows.setdefault(failure.row, []).append(failure)
    return rows


def located(failure: Failure, origin: object, line: int) -> str:
    return f"{origin}, line {line}, field [{failure.field}]: {failure.message}"


def repeat_down(column: Column, before: Column | None) -> Column:
    """Nulls filled with the last value above them, which may be the last of the column `before`."""
    above = before.stored.tail(1) if before else column.stored.clear()
    return Column(column.field, pl.concat([above, column.nulled()]).forward_fill().slice(len(above)))
