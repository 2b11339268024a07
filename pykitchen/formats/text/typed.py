"""The texts that an input step has read, as values of its fields."""

from collections.abc import Callable, Container, Hashable, Iterable, Sequence
from contextlib import suppress
from functools import partial

import polars as pl

from pykitchen.core.errors import BadRows, Failure
from pykitchen.formats.field_format import FieldFormat
from pykitchen.values.bad_bytes import BadBytes
from pykitchen.values.column import Column
from pykitchen.values.fields import Field, Trim, Type
from pykitchen.values.stacking import is_worth_stacks, stacked_by


def injection_keys(prefix: str, **others: str) -> dict[str, str]:
    """Those of a `FieldFormat`, which the text steps spell alike."""
    keys = {name: name.upper() for name in ("name", "type", "currency", "decimal", "length", "precision")}
    keys |= {"mask": "FORMAT", "grouping": "GROUP", "trim": "TRIM_TYPE"} | others
    return {name: prefix + key for name, key in keys.items()}


class InputField(FieldFormat, inject=injection_keys("FIELD_")):
    def stored_field(self, encoding: str, lazy: bool) -> Field:
        """The field of a step that offers lazy conversion. Text that is not trimmed has nothing to put off."""
        field = self.field.but(encoding=encoding)
        lazy = lazy and (field.type != Type.STRING or field.trim != Trim.NONE)
        return field.but(source=field.but(type=Type.STRING, length=-1, precision=-1), lazy=lazy)


def worth_reading(
    fields: Iterable[Field], columns: Iterable[int | None], used: Container[str], bad_bytes: BadBytes
) -> list[int | None]:
    """The fields' columns in the file, with None for each that is not used and cannot hold an error."""

    def matters(field: Field) -> bool:
        takes_any_text = field.lazy or field.type in (Type.STRING, Type.BOOLEAN)
        return field.name in used or bad_bytes.met or not takes_any_text

    return [column if matters(field) else None for field, column in zip(fields, columns, strict=True)]


def parse(fields: Sequence[Field], texts: Sequence[pl.Series]) -> tuple[list[Column], list[Failure]]:
    """The columns, with null for each bad value, and those values' failures in the order of rows and fields."""
    readers = [partial(Column if field.lazy else Column.parsed, field) for field in fields]
    return convert_alike(fields, readers, [field.form for field in fields], texts)


def convert_alike(
    fields: Sequence[Field],
    readers: Sequence[Callable[[pl.Series], Column]],
    kinds: Iterable[Hashable],
    texts: Sequence[pl.Series],
) -> tuple[list[Column], list[Failure]]:
    """Like `convert`, for readers that give these fields. Those of one kind read alike."""
    if is_worth_stacks(texts):
        with suppress(BadRows):
            values = stacked_by(kinds, lambda position, cells: readers[position](cells).stored, texts)
            return list(map(Column, fields, values)), []
    return convert(readers, texts)


def convert(
    readers: Iterable[Callable[[pl.Series], Column]], texts: Iterable[pl.Series]
) -> tuple[list[Column], list[Failure]]:
    """Like `parse`, with a function for each field."""
    columns = []
    failures: list[Failure] = []
    for read, cells in zip(readers, texts, strict=True):
        try:
            columns.append(read(cells))
        except BadRows as bad:
            failures += bad.failures
            good = ~pl.int_range(len(cells), eager=True).is_in([each.row for each in bad.failures])
            column = read(cells.filter(good))
            values = column.stored.clear(len(cells)).scatter(good.arg_true(), column.stored)
            columns.append(Column(column.field, values))
    return columns, sorted(failures, key=lambda failure: failure.row)


def by_row(failures: Sequence[Failure]) -> dict[int, list[Failure]]:
    rows: dict[int, list[Failure]] = {}
    for failure in failures:
        rows.setdefault(failure.row, []).append(failure)
    return rows


def located(failure: Failure, origin: object, line: int) -> str:
    return f"{origin}, line {line}, field [{failure.field}]: {failure.message}"


def type_text(field: Field) -> str:
    """How Kettle names a field in error rows: `Number(8, 2)`."""
    if field.length <= 0 or not (field.type.is_numeric or field.type == Type.STRING):
        return field.type.value
    if field.precision > 0 and field.type in (Type.NUMBER, Type.BIGNUMBER):
        return f"{field.type.value}({field.length}, {field.precision})"
    return f"{field.type.value}({field.length})"


def repeat_down(column: Column, before: Column | None) -> Column:
    """Nulls filled with the last value above them, which may be the last of the column `before`."""
    above = before.stored.tail(1) if before else column.stored.clear()
    return Column(column.field, pl.concat([above, column.nulled()]).forward_fill().slice(len(above)))


class Repeats:
    """Fills the nulls of the fields that are set to repeat, from one batch to the next."""

    def __init__(self, wanted: Iterable[bool]) -> None:
        """wanted: for each field, whether it repeats."""
        self._positions = [position for position, repeats in enumerate(wanted) if repeats]
        self._above: dict[int, Column] = {}

    def filled(self, columns: Iterable[Column]) -> list[Column]:
        filled = list(columns)
        for position in self._positions:
            if len(filled[position]):
                filled[position] = repeat_down(filled[position], self._above.get(position))
                self._above[position] = filled[position]
        return filled
