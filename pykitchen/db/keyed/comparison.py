"""Whether a row's values differ from the stored ones. Kettle compares them itself, exactly."""

import functools
from collections.abc import Callable, Sequence
from decimal import Decimal
from typing import Any

import polars as pl

from pykitchen.core.errors import BadRows, Failure
from pykitchen.db.cached import cached_property
from pykitchen.db.keyed.cells import converted
from pykitchen.db.session import Row, rows_of
from pykitchen.values import text
from pykitchen.values.batch import Batch
from pykitchen.values.column import Column
from pykitchen.values.fields import Field, Type
from pykitchen.values.keys import common_field, equality_key
from pykitchen.values.stacking import stacked_by


class Comparison:
    """Both sides are brought to one type: the column's, or the field's if `as_fields`. Numbers are not rounded."""

    def __init__(self, sent: Batch, stored: Sequence[Field], as_fields: bool = False) -> None:
        self.failures: dict[int, Failure] = {}
        """By row: a value that cannot be converted. It is compared as a null."""
        sides = (sent.fields, stored) if as_fields else (stored, sent.fields)
        self.common = [common_field(left, right) for left, right in zip(*sides, strict=True)]
        self._stored = stored
        self._height = len(sent)
        try:
            self.keys = self._keys(sent)
        except BadRows:
            self.keys = list(map(self._key_of_good_rows, sent.columns, self.common))

    def _keys(self, rows: Batch) -> list[pl.Series]:
        def key(position: int, values: pl.Series) -> pl.Series:
            return _key(Column(rows.fields[position], values), self.common[position])

        kinds = ((field.form, common.form) for field, common in zip(rows.fields, self.common, strict=True))
        return stacked_by(kinds, key, rows.frame.get_columns())

    def _key_of_good_rows(self, column: Column, common: Field) -> pl.Series:
        try:
            return _key(column, common)
        except BadRows as bad:
            self.failures |= {failure.row: failure for failure in bad.failures}
            rest = column.stored.clone().scatter([failure.row for failure in bad.failures], None)
            return _key(Column(column.field, rest), common)

    def differences(self, stored: Batch) -> list[pl.Series]:
        """For each column, the rows in which it differs."""
        kinds = (field.type for field in self.common)
        return stacked_by(kinds, lambda _, sent, found: sent.ne_missing(found), self.keys, self._keys(stored))

    def any(self, differences: Sequence[pl.Series]) -> pl.Series:
        return functools.reduce(pl.Series.__or__, differences, pl.repeat(False, self._height, eager=True))

    @cached_property
    def sent(self) -> list[Row]:
        """Each row in a form that Python compares with that of `stored`."""
        return self._rows(self.keys)

    def all_stored(self, stored: Batch, hits: pl.Series) -> list[Row]:
        """`stored` for each row that has `hits`. Only those that differ from `sent` have to be made."""
        changed = (self.any(self.differences(stored)) & (hits > 0)).arg_true()
        rows = list(self.sent)
        made = self._rows(self._keys(stored.take(changed)))
        for row, values in zip(changed.to_list(), made, strict=False):
            rows[row] = values
        return rows

    def stored(self, row: Row) -> Row:
        return converted(row, self._scalars)

    @cached_property
    def _scalars(self) -> list[Callable[[Any], Any]]:
        return list(map(_scalar_key, self._stored, self.common))

    def _rows(self, keys: list[pl.Series]) -> list[Row]:
        return rows_of(list(map(_python_keys, keys, self.common)), self._height)


def _key(column: Column, common: Field) -> pl.Series:
    values = column.values if column.field.type == common.type else column.to(common.type)
    return equality_key(Column(common, values), signed_zero=False)


def _python_keys(key: pl.Series, common: Field) -> list[Any]:
    if common.type == Type.BIGNUMBER:
        return [None if value is None else Decimal(value) for value in key.to_list()]
    if common.type == Type.NUMBER and key.is_nan().any():
        return [None if value is None else _number(value) for value in key.to_list()]
    return key.to_list()


def _number(value: Any) -> float | str:
    return float(value) if value == value else "NaN"


def _scalar_key(stored: Field, common: Field) -> Callable[[Any], Any]:
    """`_key` for one stored value that is not null."""
    kind = common.type
    if stored.type.is_numeric and kind in (Type.NUMBER, Type.BIGNUMBER):
        return _number if kind == Type.NUMBER else lambda value: Decimal(str(value))
    if {stored.type, kind} == {Type.DATE, Type.TIMESTAMP}:
        return (lambda nanos: nanos // 10**6) if kind == Type.DATE else lambda millis: millis * 10**6
    if stored.type == kind and not common.ignore_case and common.collation is None:
        return (lambda value: value or None) if kind == Type.STRING and text.empty_is_null() else lambda value: value
    return functools.lru_cache(1024)(lambda value: _python_keys(_key(Column.of(stored, [value]), common), common)[0])
