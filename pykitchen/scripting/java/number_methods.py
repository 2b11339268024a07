"""Boxed numbers, Boolean and Math, for expressions."""

import functools
import math
import operator
import os
import random
import re
import sys
from collections.abc import Callable
from decimal import Decimal

import polars as pl

from pykitchen.scripting.java.library import CONSTANTS, on_columns, on_values, same
from pykitchen.scripting.java.types import BOXES, NUMERIC, as_text, cast, dtype_of
from pykitchen.values.numbers import java_round

_DOUBLE = re.compile(r"[+-]?(NaN|Infinity|(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?)")
_NAMED_AS_IN_POLARS = "floor ceil sqrt cbrt exp log log10 log1p sin cos tan sinh cosh tanh"
_POLARS_NAMES = {"asin": "arcsin", "acos": "arccos", "atan": "arctan", "signum": "sign", "rint": "round"}


def read_decimal(written: str) -> Decimal:
    if not _DOUBLE.fullmatch(written):
        raise ValueError(f"[{written}] is not a number")
    return Decimal(written)


def casting(name: str) -> Callable[[pl.Series], pl.Series]:
    return lambda texts: texts.cast(dtype_of(name), strict=False)


def _read_whole(bits: int, written: str, radix: int = 10) -> int:
    digits = written[1:] if written[:1] in ("+", "-") else written
    is_number = digits.isalnum() and all(int(digit, 36) < radix for digit in digits)
    limit = 2 ** (bits - 1)
    if not is_number or not -limit <= int(written, radix) < limit:
        raise ValueError(f"[{written}] is not a whole number of {bits} bits")
    return int(written, radix)


def _read_double(written: str) -> float:
    without_suffix = re.sub(r"(?<=[\d.])[dDfF]\Z", "", written.strip())
    return float(read_decimal(without_suffix))


def _plain_doubles(texts: pl.Series) -> pl.Series:
    return texts.cast(pl.Float64, strict=False).set(~texts.str.contains(r"^-?[0-9.]+$"), None)


def _sign_of_difference(a: pl.Series, b: pl.Series) -> pl.Series:
    return (a > b).cast(pl.Int32) - (a < b).cast(pl.Int32)


def _extreme(beats: Callable[[pl.Series, pl.Series], pl.Series], a: pl.Series, b: pl.Series) -> pl.Series:
    """NaN wins either way."""
    first_wins = beats(a, b)
    if a.dtype.is_float():
        first_wins = (first_wins | a.is_nan()) & ~b.is_nan()
    return a.zip_with(first_wins, b)


def _angles(ordinates: pl.Series, abscissas: pl.Series) -> pl.Series:
    return pl.select(pl.arctan2(pl.lit(ordinates), pl.lit(abscissas))).to_series()


def _random_doubles(height: int) -> pl.Series:
    return pl.Series([random.random() for _ in range(height)], dtype=pl.Float64)


def _parsers(name: str) -> dict[str, str]:
    """The three methods that read a text as a primitive type, each with the type of its result."""
    box = BOXES[name]
    return {f"static {box}.parse{name.title()}": name, f"static {box}.valueOf": box, f"{box}.new": box}


def _add_box(name: str) -> None:
    box = BOXES[name]
    on_columns(f"{box}.new({name}) -> {box}", same)
    on_columns(f"static {box}.valueOf({name}) -> {box}", same)
    on_columns(f"static {box}.toString({name}) -> String", functools.partial(as_text, name=name))  # type: ignore[arg-type]


def _add_number(name: str) -> None:
    box = BOXES[name]
    for target in set(NUMERIC) - {"char"}:
        on_columns(f"{box}.{target}Value() -> {target}", functools.partial(cast, source=name, target=target))
    on_columns(f"{box}.compareTo({box}) -> int", _sign_of_difference)
    on_columns(f"static {box}.compare({name}, {name}) -> int", _sign_of_difference)


def _add_whole_number(name: str, bits: int) -> None:
    box = BOXES[name]
    read = functools.partial(_read_whole, bits)
    for method, result in _parsers(name).items():
        on_values(f"{method}(String) -> {result}", read, casting(name))
        on_values(f"{method}(String, int) -> {result}", read)
    on_values(f"static {box}.toHexString({name}) -> String", lambda number: f"{number % 2**bits:x}")
    on_values(f"static {box}.toOctalString({name}) -> String", lambda number: f"{number % 2**bits:o}")
    on_values(f"static {box}.toBinaryString({name}) -> String", lambda number: f"{number % 2**bits:b}")
    CONSTANTS[f"{box}.MAX_VALUE"] = (name, 2 ** (bits - 1) - 1)
    CONSTANTS[f"{box}.MIN_VALUE"] = (name, -(2 ** (bits - 1)))


def _add_floating_number(name: str) -> None:
    box = BOXES[name]
    for method, result in _parsers(name).items():
        on_values(f"{method}(String) -> {result}", _read_double, _plain_doubles)
    for method, test in (("isNaN", pl.Series.is_nan), ("isInfinite", pl.Series.is_infinite)):
        on_columns(f"{box}.{method}() -> boolean", test)
        on_columns(f"static {box}.{method}({name}) -> boolean", test)


def _add_boolean() -> None:
    for method, result in _parsers("boolean").items():
        on_columns(f"{method}(String?) -> {result}", lambda texts: texts.str.to_lowercase().eq_missing("true"))
    on_columns("Boolean.booleanValue() -> boolean", same)
    CONSTANTS["Boolean.TRUE"] = ("Boolean", True)
    CONSTANTS["Boolean.FALSE"] = ("Boolean", False)


def _free_memory(height: int) -> pl.Series:
    """In percent. There is no heap, so it is the machine's, as for Get System Info."""
    share = os.sysconf("SC_AVPHYS_PAGES") / os.sysconf("SC_PHYS_PAGES")
    return pl.repeat(round(100 * share), height, dtype=dtype_of("int"), eager=True)


if "SC_AVPHYS_PAGES" in getattr(os, "sysconf_names", ()):
    on_columns("static Const.getPercentageFreeMemory() -> int", _free_memory)


def _add_math() -> None:
    for name in ("int", "long", "float", "double"):
        on_columns(f"static Math.abs({name}) -> {name}", pl.Series.abs)
        on_columns(f"static Math.max({name}, {name}) -> {name}", functools.partial(_extreme, operator.ge))
        on_columns(f"static Math.min({name}, {name}) -> {name}", functools.partial(_extreme, operator.le))
    for method in (*_NAMED_AS_IN_POLARS.split(), *_POLARS_NAMES):
        on_columns(f"static Math.{method}(double) -> double", getattr(pl.Series, _POLARS_NAMES.get(method, method)))
    on_columns("static Math.round(float) -> int", lambda values: cast(java_round(values), "float", "int"))
    on_columns("static Math.round(double) -> long", lambda values: cast(java_round(values), "double", "long"))
    on_columns("static Math.pow(double, double) -> double", operator.pow)
    on_columns("static Math.atan2(double, double) -> double", _angles)
    on_values("static Math.hypot(double, double) -> double", math.hypot)
    on_columns("static Math.toRadians(double) -> double", lambda values: values * (math.pi / 180))
    on_columns("static Math.toDegrees(double) -> double", lambda values: values * (180 / math.pi))
    on_columns("static Math.random() -> double", _random_doubles)
    CONSTANTS["Math.PI"] = ("double", math.pi)
    CONSTANTS["Math.E"] = ("double", math.e)


for _name in BOXES:
    _add_box(_name)
for _name in ("byte", "short", "int", "long", "float", "double"):
    _add_number(_name)
_add_whole_number("int", 32)
_add_whole_number("long", 64)
_add_floating_number("float")
_add_floating_number("double")
CONSTANTS["Double.NaN"] = ("double", math.nan)
CONSTANTS["Double.MAX_VALUE"] = ("double", sys.float_info.max)
_add_boolean()
_add_math()
