"""Java's operators on compiled expressions."""

import operator
from collections.abc import Callable
from typing import Any

import polars as pl

from pykitchen.core.errors import KettleError
from pykitchen.scripting.java.library import numbered
from pykitchen.scripting.java.types import BOXES, Typed, as_text, cast, dtype_of, present, promoted, unboxed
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
        return cast(present(values, f"A {operand.type}") if name in BOXES else values, operand.type, name)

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
    test, name = condition(test), _common(a.type, b.type)
    branches = converted(a, name), converted(b, name)

    def values(frame: pl.DataFrame) -> pl.Series:
        truth = test.values(frame)
        if truth.all() or not truth.any():
            return branches[not truth.all()].values(frame)
        sides = truth.arg_true(), (~truth).arg_true()
        found = [_on_some(branch, frame, rows) for branch, rows in zip(branches, sides, strict=True)]
        ranks = truth.cum_sum().zip_with(truth, (~truth).cum_sum() + len(sides[0]))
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
    return number if sign == "+" else applied(name, operator.neg if sign == "-" else operator.invert, number)


def binary(sign: str, a: Typed, b: Typed) -> Typed:
    if sign in ("&&", "||"):
        rest, decided = condition(b), constant("boolean", sign == "||")
        return choice(a, decided, rest) if sign == "||" else choice(a, rest, decided)
    if sign == "!=":
        return unary("!", binary("==", a, b))
    if sign == "+" and "String" in (a.type, b.type):
        return applied("String", operator.add, written(a), written(b))
    if sign == "==" and (a.type not in BOXES and b.type not in BOXES):
        return _identity(a, b)
    name = "boolean" if unboxed(a.type) == unboxed(b.type) == "boolean" else promoted(a.type, b.type)
    is_whole = name in ("int", "long")
    if sign in ("<<", ">>", ">>>") and is_whole:
        return _shift(sign, converted(a, promoted(a.type) or ""), converted(b, "long"))
    body: Callable[..., pl.Series] | None
    if name == "boolean":
        body = operator.eq if sign == "==" else _BITWISE.get(sign)
    elif sign in _ORDER:
        body = _ORDER[sign] if is_whole else lambda x, y: _ORDER[sign](x, y) & x.is_not_nan() & y.is_not_nan()
    elif sign in ("/", "%"):
        body = _dividing(
            arithmetic.divide if sign == "/" else arithmetic.remainder, Type.INTEGER if is_whole else Type.NUMBER
        )
    else:
        body = _PLAIN.get(sign) or (_BITWISE.get(sign) if is_whole else None)
    if name is None or body is None:
        raise KettleError(f"{sign} cannot take a {a.type} and a {b.type}")
    return applied("boolean" if sign in _ORDER else name, body, converted(a, name), converted(b, name))


def equals(a: Typed, b: Typed) -> Typed:
    """`equals` holds only within one class: a Long never equals the int 1."""
    alike = BOXES.get(b.type, b.type) == a.type

    def compare(x: pl.Series, y: pl.Series) -> pl.Series:
        return (
            present(x, "The object of equals").eq_missing(y) if alike else present(x, "The object of equals").is_null()
        )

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
    if name := unboxed(a) if unboxed(a) == unboxed(b) else promoted(a, b):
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
        moved = value << count % bits if sign == "<<" else (value % 2**bits if sign == ">>>" else value) >> count % bits
        return int((moved + 2 ** (bits - 1)) % 2**bits - 2 ** (bits - 1))

    return applied(a.type, lambda x, y: each_row([x, y], exact, dtype_of(a.type)), a, b)
