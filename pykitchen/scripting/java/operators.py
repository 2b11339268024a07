"""Java's operators on compiled expressions."""

import operator
from collections.abc import Callable
from typing import Any

import polars as pl

from pykitchen.core.errors import KettleError
from pykitchen.scripting.java.library import numbered
from pykitchen.scripting.java.types import BOXES, Typed, as_text, cast, dtype_of, present, promoted, unboxed, wrapped
from pykitchen.values import arithmetic
from pykitchen.values.exact import each_row, fail_where
from pykitchen.values.fields import Type

_PLAIN = {"+": operator.add, "-": operator.sub, "*": operator.mul}
_BITWISE = {"&": operator.and_, "|": operator.or_, "^": operator.xor}
_ORDER = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge, "==": operator.eq}


def constant(name: str, value: Any) -> Typed:
    one = pl.Series([value], dtype=dtype_of(name))
    return Typed(name, lambda frame: one.new_from_index(0, frame.height), is_constant=True)


def applied(name: str, body: Callable[..., pl.Series], *operands: Typed) -> Typed:
    return Typed(name, lambda frame: body(*(operand.values(frame) for operand in operands)))


def converted(operand: Typed, name: str) -> Typed:
    """A primitive cannot be null."""
    if operand.type == name:
        return operand

    def convert(values: pl.Series) -> pl.Series:
        if name in BOXES:
            values = present(values, f"A {operand.type}")
        return cast(values, operand.type, name)

    return applied(name, convert, operand)


def written(operand: Typed) -> Typed:
    operand = converted(operand, operand.actual or operand.type)
    if as_text(pl.Series(dtype=dtype_of(operand.type)), operand.type) is None:
        raise KettleError(f"A {operand.type} cannot be used as text")
    return applied("String", lambda values: as_text(values, operand.type), operand)  # type: ignore[arg-type,return-value]


def condition(operand: Typed) -> Typed:
    if unboxed(operand.type) != "boolean":
        raise KettleError(f"A condition must be a boolean, not a {operand.type}")
    return converted(operand, "boolean")


def choice(test: Typed, a: Typed, b: Typed) -> Typed:
    """Each branch sees only its own rows, so it cannot fail on the others."""
    test = condition(test)
    name = _common(a.type, b.type)
    then = converted(a, name)
    otherwise = converted(b, name)

    def values(frame: pl.DataFrame) -> pl.Series:
        truth = test.values(frame)
        if truth.all():
            return then.values(frame)
        if not truth.any():
            return otherwise.values(frame)
        true_rows = truth.arg_true()
        found = [_on_some(then, frame, true_rows), _on_some(otherwise, frame, (~truth).arg_true())]
        ranks = truth.cum_sum().zip_with(truth, (~truth).cum_sum() + len(true_rows))
        return pl.concat(found).gather(ranks - 1)

    classes = {branch.actual for branch in (a, b) if branch.type != "null"}
    return Typed(name, values, actual=classes.pop() if len(classes) == 1 else None)


def unary(sign: str, operand: Typed) -> Typed:
    if sign == "!":
        return applied("boolean", operator.invert, condition(operand))
    name = promoted(operand.type)
    if name is None or (sign == "~" and name not in ("int", "long")):
        raise KettleError(f"{sign} cannot take a {operand.type}")
    number = converted(operand, name)
    if sign == "+":
        return number
    return applied(name, operator.neg if sign == "-" else operator.invert, number)


def binary(sign: str, a: Typed, b: Typed) -> Typed:
    if sign == "&&":
        return choice(a, condition(b), constant("boolean", False))
    if sign == "||":
        return choice(a, constant("boolean", True), condition(b))
    if sign == "!=":
        return unary("!", binary("==", a, b))
    if sign == "+" and "String" in (a.type, b.type):
        return applied("String", operator.add, written(a), written(b))
    if sign == "==" and (a.type not in BOXES and b.type not in BOXES):
        return _identity(a, b)
    name = "boolean" if unboxed(a.type) == unboxed(b.type) == "boolean" else promoted(a.type, b.type)
    if sign in ("<<", ">>", ">>>") and name in ("int", "long"):
        return _shift(sign, converted(a, promoted(a.type) or ""), converted(b, "long"))
    body = _operation(sign, name) if name else None
    if name is None or body is None:
        raise KettleError(f"{sign} cannot take a {a.type} and a {b.type}")
    return applied("boolean" if sign in _ORDER else name, body, converted(a, name), converted(b, name))


def _operation(sign: str, name: str) -> Callable[..., pl.Series] | None:
    """On two columns of this primitive type; None if it has no such operator."""
    if name == "boolean":
        return operator.eq if sign == "==" else _BITWISE.get(sign)
    is_whole = name in ("int", "long")
    if sign in _ORDER:
        if is_whole:
            return _ORDER[sign]
        return lambda left, right: _ORDER[sign](left, right) & left.is_not_nan() & right.is_not_nan()
    if sign in ("/", "%"):
        divide = arithmetic.divide if sign == "/" else arithmetic.remainder
        return _dividing(divide, Type.INTEGER if is_whole else Type.NUMBER)
    if sign in _BITWISE and is_whole:
        return _BITWISE[sign]
    return _PLAIN.get(sign)


def equals(a: Typed, b: Typed) -> Typed:
    """`equals` holds only within one class: a Long never equals the int 1."""
    alike = BOXES.get(b.type, b.type) == a.type

    def compare(objects: pl.Series, others: pl.Series) -> pl.Series:
        objects = present(objects, "The object of equals")
        return objects.eq_missing(others) if alike else objects.is_null()  # that is, false for every row

    return applied("boolean", compare, a, b)


def _identity(a: Typed, b: Typed) -> Typed:
    """`==` on objects. Boxed values are compared; two texts or dates are one object only if both are null."""
    if "null" not in (a.type, b.type) and a.type != b.type:
        raise KettleError(f"== cannot take a {a.type} and a {b.type}")
    if a.type == b.type and (unboxed(a.type) in BOXES or (a.is_constant and b.is_constant) or a is b):
        return applied("boolean", pl.Series.eq_missing, a, b)
    return applied("boolean", lambda x, y: x.is_null() & y.is_null(), a, b)


def _common(a: str, b: str) -> str:
    if a == b:
        return a
    if "null" in (a, b):
        other = b if a == "null" else a
        return BOXES.get(other, other)
    if {a, b} == {"Date", "Timestamp"}:
        return "Date"
    if unboxed(a) == unboxed(b):
        return unboxed(a)
    if name := promoted(a, b):
        return name
    raise KettleError(f"The branches of ?: are a {a} and a {b}")


def _on_some(operand: Typed, frame: pl.DataFrame, rows: pl.Series) -> pl.Series:
    with numbered(rows):
        return operand.values(frame.head(len(rows)) if operand.is_constant or not frame.width else frame[rows])


def _dividing(divide: Callable[[pl.Series, pl.Series, Type], pl.Series], kind: Type) -> Callable[..., pl.Series]:
    def body(a: pl.Series, b: pl.Series) -> pl.Series:
        if kind == Type.INTEGER:
            fail_where(b == 0, "Division by zero")
        return divide(a.cast(kind.dtype), b.cast(kind.dtype), kind).cast(a.dtype, wrap_numerical=True)

    return body


def _shift(sign: str, a: Typed, b: Typed) -> Typed:
    bits = 32 if a.type == "int" else 64

    def exact(value: int, count: int) -> int:
        count %= bits
        if sign == ">>>":
            value %= 2**bits  # as if it had no sign
        return wrapped(value << count if sign == "<<" else value >> count, bits)

    return applied(a.type, lambda x, y: each_row([x, y], exact, dtype_of(a.type)), a, b)
