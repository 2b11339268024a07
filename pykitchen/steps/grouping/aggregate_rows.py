"""Aggregate rows: one row that sums up all the others.

>>> total = {"name": "n", "rename": "total", "type": "SUM"}
>>> least = {"name": "n", "rename": "least", "type": "MIN"}
>>> show(grid("n:Integer", [3, 1, 2]), step("AggregateRows", fields={"field": [total, least]}))
total | least
6.0 | 1
"""

from collections.abc import Iterator
from enum import Enum

import polars as pl

from pykitchen.api import NOTHING, Batch, Column, Effects, Field, Fields, Operator, Tags, Type, tag
from pykitchen.values.keys import order_key

_TRANSLATIONS = {
    "FIRST_NULL": (
        "FIRST INCLUDING NULL",
        "PREMIERE VALEUR (INCLUS NULLE)",
        "PRIMERO INCLUYENDO NULO",
        "PRIMERO INCLUYENDO NULOS",
        "PRIMO INCLUSO NULL",
        "包括空在内的第一个",
        "最初の値(NULLを含む)",
    ),
    "LAST_NULL": (
        "DERNIERE VALEUR (INCLUS NULLE)",
        "LAST INCLUDING NULL",
        "ULTIMO INCLUSO NULL",
        "ULTIMO INCLUYENDO NULO",
        "ULTIMO INCLUYENDO NULOS",
        "包括空的最后一个",
        "最後の値(NULLを含む)",
    ),
    "SUM": ("SOMA", "SOMMA", "SOMME", "SUMA", "合計", "求和"),
    "AVERAGE": ("MEDIA", "MOYENNE", "MÉDIA", "平均", "平均数"),
    "COUNT": ("COMPTE", "CONTA", "CONTAGEM", "CUENTA", "カウント", "个数"),
    "MIN": ("最小", "最小値"),
    "MAX": ("最大", "最高値"),
    "FIRST": ("PREMIER", "PRIMEIRO", "PRIMERO", "PRIMO", "最初の値", "第一个"),
    "LAST": ("DERNIER", "ULTIMO", "ÚLTIMO", "最后一个", "最後の値"),
}


class Function(Enum):
    """Kettle saves the label that Spoon shows."""

    NONE = "NONE(=first value)"
    SUM = "SUM"
    AVERAGE = "AVERAGE"
    COUNT = "COUNT"
    MIN = "MIN"
    MAX = "MAX"
    FIRST = "FIRST"
    LAST = "LAST"
    FIRST_NULL = "FIRST INCLUDING NULL"
    LAST_NULL = "LAST INCLUDING NULL"

    @classmethod
    def _missing_(cls, value: object) -> "Function | None":
        label = str(value).upper()
        if "=" in label or label == "NONE":
            return cls.NONE
        return next((cls[name] for name, labels in _TRANSLATIONS.items() if label in labels), None)

    @property
    def gives_number(self) -> bool:
        return self in (Function.SUM, Function.AVERAGE, Function.COUNT)


class Aggregate(Tags):
    subject: str = tag("name", "The incoming field.")
    name: str = tag("rename", "The field for the result.")
    function: Function = tag("type", "What is worked out.")


class Settings(Tags):
    aggregates: tuple[Aggregate, ...] = tag("fields/field", "The fields of the result.")


class _Running:
    """An aggregate of the rows so far."""

    def __init__(self, aggregate: Aggregate, subject: Field) -> None:
        self.subject = aggregate.subject
        self._function = aggregate.function
        self._field = subject.but(name=aggregate.name, lazy=False)
        if self._function.gives_number:
            self._field = self._field.but(type=Type.NUMBER, length=-1, precision=-1)
        self._count = 0
        self._kept = pl.Series(dtype=self._field.dtype)

    def add(self, column: Column) -> None:
        values = column.nulled().drop_nulls()
        self._count += len(values)
        if self._function == Function.LAST_NULL:
            values = column.values
        elif self._function == Function.COUNT:
            return
        elif self._function.gives_number:
            values = Column(column.field.but(lazy=False), values).to(Type.NUMBER)
        if len(values):
            self._kept = self._folded(pl.concat([self._kept, values]))

    def _folded(self, values: pl.Series) -> pl.Series:
        match self._function:
            case Function.SUM | Function.AVERAGE:
                return values.cum_sum().tail(1)  # which adds in the order of the rows
            case Function.MIN | Function.MAX:
                order = order_key(Column(self._field, values)).arg_sort(descending=self._function == Function.MAX)
                return values.gather(order.head(1))
            case Function.LAST | Function.LAST_NULL:
                return values.tail(1)
        return values.head(1)

    def result(self) -> Column:
        if self._function == Function.COUNT:
            return Column.of(self._field, [float(self._count)])
        if not len(self._kept):
            return Column.of(self._field, [None])
        if self._function == Function.AVERAGE:
            return Column.of(self._field, [self._kept.item() / self._count])
        return Column(self._field, self._kept)


class AggregateRows(Operator[Settings]):
    running: tuple[_Running, ...] = ()

    @staticmethod
    def effects(settings: Settings) -> Effects:
        if any(each.function in (Function.MIN, Function.MAX) for each in settings.aggregates):
            return Effects(difference="MIN gives the least value and MAX the greatest; Kettle swaps the two")
        return NOTHING

    def bind(self, fields: Fields) -> None:
        self.running = tuple(_Running(each, fields[fields.position(each.subject)]) for each in self.settings.aggregates)

    def process(self, batch: Batch) -> tuple[()]:
        for each in self.running:
            each.add(batch[each.subject])
        return ()

    def finish(self) -> Iterator[Batch]:
        yield Batch.of(each.result() for each in self.running)
