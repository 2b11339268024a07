"""Boxed numbers, Math, BigDecimal and DecimalFormat, for expressions."""

import functools
import math
import random
import re
import sys
from collections.abc import Callable
from decimal import Decimal

import polars as pl

from pykitchen.scripting.java.library import CONSTANTS, by_setting, on_columns, on_values, same
from pykitchen.scripting.java.types import BOXES, NUMERIC, as_text, cast, dtype_of
from pykitchen.values import arithmetic
from pykitchen.values.column import Column
from pykitchen.values.exact import fail_where
from pykitchen.values.fields import Field, Type
from pykitchen.values.numbers import EXACT, plain
from pykitchen.values.rounding import Rounding, rounded

_DOUBLE = re.compile(r"[+-]?(NaN|Infinity|(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?)")
_BIG = Type.BIGNUMBER


def _whole(bits: int, written: str, radix: int = 10) -> int:
    digits = written[1:] if written[:1] in ("+", "-") else written
    if (
        not digits.isalnum()
        or any(int(digit, 36) >= radix for digit in digits)
        or not -(2 ** (bits - 1)) <= int(written, radix) < 2 ** (bits - 1)
    ):
        raise ValueError(f"[{written}] is not a whole number of {bits} bits")
    return int(written, radix)


def _decimal(written: str) -> Decimal:
    if not _DOUBLE.fullmatch(written):
        raise ValueError(f"[{written}] is not a number")
    return Decimal(written)


def _double(written: str) -> float:
    return float(_decimal(re.sub(r"(?<=[\d.])[dDfF]\Z", "", written.strip())))


def _casting(name: str) -> Callable[[pl.Series], pl.Series]:
    return lambda texts: texts.cast(dtype_of(name), strict=False)


def _plain_doubles(texts: pl.Series) -> pl.Series:
    return texts.cast(pl.Float64, strict=False).set(~texts.str.contains(r"^-?[0-9.]+$"), None)


def _sign_of_difference(a: pl.Series, b: pl.Series) -> pl.Series:
    return (a > b).cast(pl.Int32) - (a < b).cast(pl.Int32)


def _extreme(holds: str, a: pl.Series, b: pl.Series) -> pl.Series:
    """NaN wins either way."""
    first = getattr(a, holds)(b)
    return a.zip_with((first | a.is_nan()) & ~b.is_nan() if a.dtype.is_float() else first, b)


def _round(values: pl.Series) -> pl.Series:
    floors = values.floor()
    return floors + (values - floors >= 0.5).cast(values.dtype)


def _quotient(a: str, b: str, scale: int | None = None, mode: int = -1) -> str:
    """Without a scale the quotient must end."""
    top, bottom = Decimal(a), Decimal(b)
    if not bottom:
        raise ValueError("Division by zero")
    context = EXACT.copy()
    context.prec, context.rounding = 4 * (len(a) + len(b)) + abs(scale or 0), "ROUND_05UP"
    result = context.divide(top, bottom)
    if scale is None and EXACT.multiply(result, bottom) != top:
        raise ValueError(f"{a} / {b} has no end; give divide a scale and a rounding mode")
    return plain(result if scale is None else Rounding(mode).of(result, scale))


def _exactly_scaled(texts: pl.Series, scales: pl.Series) -> pl.Series:
    result = rounded(texts, _BIG, scales.cast(pl.Int64), Rounding.DOWN)
    fail_where(_compare(texts, result) != 0, "setScale needs a rounding mode here")
    return result


def _signum(texts: pl.Series) -> pl.Series:
    return texts.str.contains("[1-9]").cast(pl.Int32) - 2 * texts.str.starts_with("-").cast(pl.Int32)


def _compare(a: pl.Series, b: pl.Series) -> pl.Series:
    return _signum(arithmetic.subtract(a, b, _BIG))


def _masked(kind: Type) -> Callable[..., pl.Series]:
    write = by_setting(lambda values, mask: Column(Field("", kind, mask=mask), values).texts())
    return lambda masks, values: write(values, masks)


for _name in ("byte", "short", "int", "long", "float", "double"):
    _box = BOXES[_name]
    for _target in set(NUMERIC) - {"char"}:
        on_columns(f"{_box}.{_target}Value() -> {_target}", functools.partial(cast, source=_name, target=_target))
    on_columns(f"{_box}.compareTo({_box}) -> int", _sign_of_difference)
    on_columns(f"static {_box}.compare({_name}, {_name}) -> int", _sign_of_difference)
for _name, _box in BOXES.items():
    on_columns(f"{_box}.new({_name}) -> {_box}", same)
    on_columns(f"static {_box}.valueOf({_name}) -> {_box}", same)
    on_columns(f"static {_box}.toString({_name}) -> String", functools.partial(as_text, name=_name))  # type: ignore[arg-type]

for _name, _bits in (("int", 32), ("long", 64)):
    _box, _parse = BOXES[_name], functools.partial(_whole, _bits)
    for _head, _result in (
        (f"static {_box}.parse{_name.title()}", _name),
        (f"static {_box}.valueOf", _box),
        (f"{_box}.new", _box),
    ):
        on_values(f"{_head}(String) -> {_result}", _parse, _casting(_name))
        on_values(f"{_head}(String, int) -> {_result}", _parse)
    for _form, _letter in (("Hex", "x"), ("Octal", "o"), ("Binary", "b")):
        on_values(
            f"static {_box}.to{_form}String({_name}) -> String",
            lambda n, bits=_bits, letter=_letter: format(n % 2**bits, letter),
        )
    CONSTANTS[f"{_box}.MAX_VALUE"], CONSTANTS[f"{_box}.MIN_VALUE"] = (
        (_name, 2 ** (_bits - 1) - 1),
        (_name, -(2 ** (_bits - 1))),
    )
for _name in ("float", "double"):
    _box = BOXES[_name]
    for _head, _result in (
        (f"static {_box}.parse{_box}", _name),
        (f"static {_box}.valueOf", _box),
        (f"{_box}.new", _box),
    ):
        on_values(f"{_head}(String) -> {_result}", _double, _plain_doubles)
    for _test, _method in (("isNaN", pl.Series.is_nan), ("isInfinite", pl.Series.is_infinite)):
        on_columns(f"{_box}.{_test}() -> boolean", _method)
        on_columns(f"static {_box}.{_test}({_name}) -> boolean", _method)
for _head, _result in (
    ("static Boolean.parseBoolean", "boolean"),
    ("static Boolean.valueOf", "Boolean"),
    ("Boolean.new", "Boolean"),
):
    on_columns(f"{_head}(String?) -> {_result}", lambda texts: texts.str.to_lowercase().eq_missing("true"))
on_columns("Boolean.booleanValue() -> boolean", same)
CONSTANTS.update({"Boolean.TRUE": ("Boolean", True), "Boolean.FALSE": ("Boolean", False)})
CONSTANTS.update({"Double.NaN": ("double", math.nan), "Double.MAX_VALUE": ("double", sys.float_info.max)})

CONSTANTS.update({"Math.PI": ("double", math.pi), "Math.E": ("double", math.e)})
for _name in ("int", "long", "float", "double"):
    on_columns(f"static Math.abs({_name}) -> {_name}", pl.Series.abs)
    on_columns(f"static Math.max({_name}, {_name}) -> {_name}", functools.partial(_extreme, "ge"))
    on_columns(f"static Math.min({_name}, {_name}) -> {_name}", functools.partial(_extreme, "le"))
for _name in [
    "floor",
    "ceil",
    "sqrt",
    "cbrt",
    "exp",
    "log",
    "log10",
    "log1p",
    "sin",
    "cos",
    "tan",
    "sinh",
    "cosh",
    "tanh",
]:
    on_columns(f"static Math.{_name}(double) -> double", getattr(pl.Series, _name))
for _name, _polars in {"asin": "arcsin", "acos": "arccos", "atan": "arctan", "signum": "sign", "rint": "round"}.items():
    on_columns(f"static Math.{_name}(double) -> double", getattr(pl.Series, _polars))
on_columns("static Math.round(float) -> int", lambda values: cast(_round(values), "float", "int"))
on_columns("static Math.round(double) -> long", lambda values: cast(_round(values), "double", "long"))
on_columns("static Math.pow(double, double) -> double", lambda a, b: a**b)
on_columns(
    "static Math.atan2(double, double) -> double", lambda a, b: pl.select(pl.arctan2(pl.lit(a), pl.lit(b))).to_series()
)
on_values("static Math.hypot(double, double) -> double", math.hypot)
on_columns("static Math.toRadians(double) -> double", lambda values: values * (math.pi / 180))
on_columns("static Math.toDegrees(double) -> double", lambda values: values * (180 / math.pi))
on_columns(
    "static Math.random() -> double",
    lambda height: pl.Series([random.random() for _ in range(height)], dtype=pl.Float64),
)

on_values("BigDecimal.new(String) -> BigDecimal", lambda written: plain(_decimal(written)))
on_values("BigDecimal.new(double) -> BigDecimal", lambda value: plain(Decimal(value)))
on_columns("BigDecimal.new(long) -> BigDecimal", _casting("BigDecimal"))
on_columns("static BigDecimal.valueOf(long) -> BigDecimal", _casting("BigDecimal"))
on_columns(
    "static BigDecimal.valueOf(double) -> BigDecimal", lambda values: Column(Field("", Type.NUMBER), values).to(_BIG)
)
on_columns("BigDecimal.add(BigDecimal) -> BigDecimal", functools.partial(arithmetic.add, kind=_BIG))
on_columns("BigDecimal.subtract(BigDecimal) -> BigDecimal", functools.partial(arithmetic.subtract, kind=_BIG))
on_values("BigDecimal.multiply(BigDecimal) -> BigDecimal", lambda a, b: plain(EXACT.multiply(Decimal(a), Decimal(b))))
on_values("BigDecimal.divide(BigDecimal) -> BigDecimal", _quotient)
on_values("BigDecimal.divide(BigDecimal, int, int) -> BigDecimal", _quotient)
on_values(
    "BigDecimal.divide(BigDecimal, int) -> BigDecimal",
    lambda a, b, mode: _quotient(a, b, len(a.partition(".")[2]), mode),
)
on_columns("BigDecimal.setScale(int) -> BigDecimal", _exactly_scaled)
on_columns(
    "BigDecimal.setScale(int, int) -> BigDecimal",
    by_setting(lambda texts, scale, mode: rounded(texts, _BIG, scale, Rounding(mode))),
)
on_columns("BigDecimal.compareTo(BigDecimal) -> int", _compare)
on_columns("BigDecimal.signum() -> int", _signum)
on_columns("BigDecimal.abs() -> BigDecimal", functools.partial(arithmetic.absolute, kind=_BIG))
on_values("BigDecimal.negate() -> BigDecimal", lambda digits: plain(Decimal(digits).copy_negate()))
on_values("BigDecimal.stripTrailingZeros() -> BigDecimal", lambda digits: plain(Decimal(digits).normalize(EXACT)))
on_columns("BigDecimal.toPlainString() -> String", same)
on_columns("BigDecimal.doubleValue() -> double", _casting("double"))
for _name in ("int", "long"):
    on_columns(f"BigDecimal.{_name}Value() -> {_name}", lambda texts: Column(Field("", _BIG), texts).to(Type.INTEGER))
CONSTANTS.update(
    {f"BigDecimal.{name}": ("BigDecimal", digits) for name, digits in (("ZERO", "0"), ("ONE", "1"), ("TEN", "10"))}
)
for _mode in set(Rounding) - {Rounding.HALF_CEILING}:
    CONSTANTS[f"RoundingMode.{_mode.name}"] = CONSTANTS[f"BigDecimal.ROUND_{_mode.name}"] = "int", int(_mode)

on_columns("DecimalFormat.new(String) -> DecimalFormat", same)
for _name, _kind in (("long", Type.INTEGER), ("double", Type.NUMBER), ("BigDecimal", _BIG)):
    on_columns(f"DecimalFormat.format({_name}) -> String", _masked(_kind))
