"""Picks the method of the library that fits a call's arguments, as Java picks among overloads."""

import functools
from decimal import Decimal

import polars as pl

from pykitchen.core.errors import KettleError
from pykitchen.scripting.java.formatter import Int32, formatted
from pykitchen.scripting.java.library import METHODS, Method
from pykitchen.scripting.java.operators import applied, converted, written
from pykitchen.scripting.java.types import BOXES, NUMERIC, Typed, dtype_of, present, unboxed
from pykitchen.values.exact import each_row

_FORMATTED: dict[str, type] = {"int": Int32, "long": int, "float": float, "double": float, "BigDecimal": Decimal}
_TO_OTHER_CLASS = 10
"""Further than any widening of a number."""
_TO_OBJECT = 20


def call(owner: str, name: str, target: Typed | None, arguments: list[Typed]) -> Typed:
    method = _nearest_method(owner, name, target is not None, arguments)
    operands = [] if method.is_static or not target else [target]
    for argument, parameter in zip(arguments, method.parameters, strict=True):
        operand = written(argument) if parameter == "Object" else converted(argument, parameter.rstrip("?"))
        may_be_null = parameter.endswith("?")
        operands.append(operand if may_be_null else required(operand, f"An argument of {name}"))
    if not operands:
        return Typed(method.result, lambda frame: method.body(frame.height))
    return applied(method.result, lambda *columns: method.body(*columns).cast(dtype_of(method.result)), *operands)


def format_call(pattern: Typed, *arguments: Typed) -> Typed:
    """`String.format`. The values travel as text, and those that are numbers are read back."""
    readers = [_FORMATTED.get(unboxed(argument.type), str) for argument in arguments]

    def exact(mask: str, *texts: str) -> str:
        values = [None if text == "null" else read(text) for read, text in zip(readers, texts, strict=True)]
        return formatted(mask, values)

    operands = [required(pattern, "The format"), *map(written, arguments)]
    return applied("String", lambda *columns: each_row(columns, exact, pl.String), *operands)


def required(operand: Typed, what: str) -> Typed:
    """The operand, failing the rows in which it is null."""
    return applied(operand.type, functools.partial(present, what=what), operand)._replace(actual=operand.actual)


def fits(given: str, wanted: str) -> bool:
    """Whether Java converts the one type to the other without a cast."""
    return _distance(given, wanted) is not None


def _distance(given: str, parameter: str) -> int | None:
    """How far an argument must be converted; None if it cannot be."""
    if parameter == "Object":
        return _TO_OBJECT
    if parameter == given or (given == "null" and parameter not in BOXES):
        return 0
    if parameter == BOXES.get(given) or (given, parameter) in (("Timestamp", "Date"), ("StringBuilder", "String")):
        return _TO_OTHER_CLASS
    plain = unboxed(given)
    if plain in NUMERIC and parameter in NUMERIC and parameter != "char":
        widening = NUMERIC.index(parameter) - NUMERIC.index(plain)
        return widening if widening >= 0 else None
    return _TO_OTHER_CLASS if plain == parameter else None


def _total_distance(arguments: list[Typed], method: Method) -> int | None:
    if len(method.parameters) != len(arguments):
        return None
    total = 0
    for argument, parameter in zip(arguments, method.parameters, strict=True):
        distance = _distance(argument.type, parameter.rstrip("?"))
        if distance is None:
            return None
        total += distance
    return total


def _nearest_method(owner: str, name: str, has_target: bool, arguments: list[Typed]) -> Method:
    distances: dict[Method, int] = {}
    for method in METHODS.get(owner, {}).get(name, ()):
        distance = _total_distance(arguments, method)
        if distance is not None and (method.is_static or has_target):
            distances[method] = distance
    if not distances:
        types = ", ".join(argument.type for argument in arguments)
        raise KettleError(f"The method {owner}.{name}({types}) is not available")
    return min(distances, key=lambda method: distances[method])
