"""Calculator's arithmetic. The type of A decides: the other operands are converted to it."""

import decimal
import functools
from collections.abc import Callable
from dataclasses import dataclass

import polars as pl

from pykitchen.core import system
from pykitchen.core.errors import KettleError
from pykitchen.scripting.calculator.function import Call, Function, typed
from pykitchen.values import arithmetic
from pykitchen.values.column import Column
from pykitchen.values.exact import fail_where, row_numbers, without
from pykitchen.values.fields import Type
from pykitchen.values.rounding import Rounding, rounded

LONGEST_TEXT = 2**31 - 1


@dataclass(frozen=True)
class Term:
    """An operand that can stand in a formula."""

    values: pl.Series
    call: Call
    kind: Type

    def __add__(self, other: "Term") -> "Term":
        return self._with(arithmetic.add, other)

    def __sub__(self, other: "Term") -> "Term":
        return self._with(arithmetic.subtract, other)

    def __mul__(self, other: "Term | int") -> "Term":
        return self._with(arithmetic.multiply, other)

    def __truediv__(self, other: "Term | int") -> "Term":
        return self._with(functools.partial(arithmetic.divide, context=_division(self.call)), other)

    def __mod__(self, other: "Term") -> "Term":
        return self._with(arithmetic.remainder, other)

    def __abs__(self) -> "Term":
        return Term(arithmetic.absolute(self.values, self.kind), self.call, self.kind)

    def _with(self, operation: Callable[[pl.Series, pl.Series, Type], pl.Series], other: "Term | int") -> "Term":
        if isinstance(other, int):
            values = pl.Series([other]).cast(self.kind.dtype).new_from_index(0, len(self.values))
        else:
            values = other.values
        return Term(operation(self.values, values, self.kind), self.call, self.kind)


def _division(call: Call) -> decimal.Context | None:
    digits = call.variables.get("KETTLE_BIGDECIMAL_DIVISION_PRECISION", "")
    mode = call.variables.get("KETTLE_BIGDECIMAL_DIVISION_ROUNDING_MODE")
    if not digits.isdecimal() or not int(digits):
        return None
    return decimal.Context(int(digits), getattr(decimal, f"ROUND_{mode}", decimal.ROUND_HALF_EVEN))


def _numeric(call: Call) -> Type:
    field = call.a.field
    if not field.type.is_numeric:
        raise KettleError(f"The field [{field.name}] is of the type {field.type.value}. Convert it to a number first.")
    return field.type


def _evaluated(call: Call, count: int, formula: Callable[..., Term], kind: Type | None = None) -> Column:
    kind = kind or _numeric(call)
    terms = [Term(operand.to(kind), call, kind) for operand in call.operands[:count]]
    return typed(kind, formula(*terms).values)


def _formula(count: int, formula: Callable[..., Term], default: Type = Type.NUMBER) -> Function:
    return Function(count, default, lambda call: _evaluated(call, count, formula))


def _sum(count: int) -> Function:
    def compute(call: Call) -> Column:
        kind = call.a.field.type
        operands = call.operands[:count]
        if kind == Type.STRING:
            return typed(kind, functools.reduce(pl.Series.__add__, (each.texts() for each in operands)))
        if kind == Type.BOOLEAN:
            flags = (each.to(kind).cast(pl.Int8) for each in operands)
            return typed(kind, functools.reduce(pl.Series.__add__, flags) > 0)  # unlike `|`, null if any is
        return _evaluated(call, count, lambda *terms: functools.reduce(Term.__add__, terms))

    return Function(count, Type.NUMBER, compute)


def _difference(call: Call) -> Column:
    return _evaluated(call, 2, Term.__sub__, None if call.a.field.type.is_numeric else Type.INTEGER)


def _product(call: Call) -> Column:
    text, number = (call.b, call.a) if call.b.field.type == Type.STRING else (call.a, call.b)
    if text.field.type == Type.STRING and number.field.type.is_numeric:
        return _repeated(text.texts(), number.to(Type.INTEGER))
    return _evaluated(call, 2, Term.__mul__)


def _repeated(texts: pl.Series, counts: pl.Series) -> Column:
    """A negative count gives the text once."""
    counts = counts.clip(1) * (counts != 0).cast(pl.Int64)
    fail_where(counts.cast(pl.Float64) * texts.str.len_bytes() > LONGEST_TEXT, "The repeated text is too long")
    counts = counts.clip(0, texts.str.len_bytes().fill_null(0).sign() * LONGEST_TEXT)
    repeated = pl.select(pl.lit(texts).repeat_by(pl.lit(counts)).list.join("")).to_series()
    return typed(Type.STRING, without(repeated, texts.is_null()))


def _root(call: Call, squares: pl.Series) -> Column:
    kind = _numeric(call)
    roots = squares.sqrt()
    if kind == Type.INTEGER:
        roots = roots.fill_nan(0)
    return typed(kind, typed(Type.NUMBER, roots).to(kind))


def _hypotenuse(call: Call) -> Column:
    return _root(call, _evaluated(call, 2, lambda a, b: a * a + b * b, Type.NUMBER).values)


def _remainder(call: Call) -> Column:
    if not call.wanted.is_numeric:
        raise KettleError("A remainder needs a numeric result field")
    return _evaluated(call, 2, Term.__mod__, call.wanted)


def _rounding(count: int, mode: Rounding | None) -> Function:
    """B, if there is one, gives the places."""

    def compute(call: Call) -> Column:
        kind = _numeric(call)
        places = call.b.to(Type.INTEGER) if count == 2 else 0
        even = system.setting("ROUND_2_MODE").upper() == "ROUND_HALF_EVEN"
        usual = Rounding.HALF_EVEN if even else Rounding.HALF_CEILING
        return typed(kind, rounded(call.a.values, kind, places, usual if mode is None else mode))

    return Function(count, Type.NUMBER if count == 2 else Type.INTEGER, compute)


def _whole(mode: Rounding, of_doubles: Callable[[pl.Series], pl.Series]) -> Function:
    def compute(call: Call) -> Column:
        kind = _numeric(call)
        values = call.a.values
        return typed(kind, of_doubles(values) if kind == Type.NUMBER else rounded(values, kind, 0, mode))

    return Function(1, Type.INTEGER, compute)


def _custom_rounding(count: int) -> Function:
    """The last operand gives the mode."""

    def compute(call: Call) -> Column:
        kind = _numeric(call)
        values = call.a.values
        modes = call.operands[count - 1].to(Type.INTEGER)
        places = call.b.to(Type.INTEGER) if count == 3 else (row_numbers(len(values)) * 0).cast(pl.Int64)
        fail_where(~modes.is_between(-1, 6) & values.is_not_null(), "A rounding mode is a number from -1 to 6")
        result = values.clear(len(values))
        for mode in set(modes.unique()) & set(Rounding):
            of_this_mode = without(values, modes.ne_missing(mode))
            result = result.fill_null(rounded(of_this_mode, kind, places, Rounding(mode)))
        return typed(kind, result)

    return Function(count, Type.NUMBER, compute)


def _first_known(call: Call) -> Column:
    kind = call.a.field.type
    values = call.a.to(kind)
    others = Column(call.b.field, without(call.b.stored, values.is_not_null()))
    return typed(kind, values.zip_with(values.is_not_null(), others.to(kind)))


FUNCTIONS = {
    "COPY_FIELD": Function(1, Type.NONE, lambda call: typed(call.a.field.type, call.a.values)),
    "NVL": Function(2, Type.NONE, _first_known),
    "ADD": _sum(2),
    "ADD3": _sum(3),
    "SUBTRACT": Function(2, Type.NUMBER, _difference),
    "MULTIPLY": Function(2, Type.NUMBER, _product),
    "DIVIDE": _formula(2, lambda a, b: a / b),
    "REMAINDER": Function(2, Type.NUMBER, _remainder),
    "SQUARE": _formula(1, lambda a: a * a),
    "SQUARE_ROOT": Function(1, Type.NUMBER, lambda call: _root(call, call.a.to(Type.NUMBER))),
    "PERCENT_1": _formula(2, lambda a, b: a * 100 / b),
    "PERCENT_2": _formula(2, lambda a, b: a - a * b / 100),
    "PERCENT_3": _formula(2, lambda a, b: a + a * b / 100),
    "COMBINATION_1": _formula(3, lambda a, b, c: a + b * c),
    "COMBINATION_2": Function(2, Type.NUMBER, _hypotenuse),
    "ABS": _formula(1, abs, Type.INTEGER),
    "ROUND_1": _rounding(1, Rounding.HALF_CEILING),
    "ROUND_2": _rounding(2, None),
    "ROUND_STD_1": _rounding(1, Rounding.HALF_UP),
    "ROUND_STD_2": _rounding(2, Rounding.HALF_UP),
    "CEIL": _whole(Rounding.CEILING, pl.Series.ceil),
    "FLOOR": _whole(Rounding.FLOOR, pl.Series.floor),
    "ROUND_CUSTOM_1": _custom_rounding(2),
    "ROUND_CUSTOM_2": _custom_rounding(3),
}
