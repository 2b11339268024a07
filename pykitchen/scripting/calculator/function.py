"""What a function of Calculator is."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import polars as pl

from pykitchen.core.variables import Variables
from pykitchen.values.column import Column
from pykitchen.values.fields import Field, Type


@dataclass(frozen=True)
class Call:
    operands: list[Column]
    """The fields A, B and C, as far as they are named."""
    wanted: Type
    variables: Variables
    files_must_exist: bool

    @property
    def a(self) -> Column:
        return self.operands[0]

    @property
    def b(self) -> Column:
        return self.operands[1]


class Function(NamedTuple):
    operands: int
    """How many it needs."""
    default: Type
    """The type of a result field that names none."""
    compute: Callable[[Call], Column]


def typed(kind: Type, values: pl.Series) -> Column:
    return Column(Field("", kind), values)


def giving(kind: Type, operands: int, compute: Callable[[Call], pl.Series]) -> Function:
    """A function whose result is always of one type."""
    return Function(operands, kind, lambda call: typed(kind, compute(call)))
