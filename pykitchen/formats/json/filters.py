"""The operators of JSONPath filters."""

import operator
from collections.abc import Callable
from decimal import Decimal, InvalidOperation
from typing import Any

from pykitchen.formats.json.writing import as_text

MISSING = object()
Operand = Callable[[Any, Any], Any]
"""Is given an item and its whole document."""
Test = Callable[[Any, Any], bool]

_NUMBERS = (int, float, Decimal)


def _equal(a: Any, b: Any) -> bool:
    """A number equals the text that spells it."""
    if type(a) is str and type(b) in _NUMBERS:
        return a == as_text(b)
    if type(a) in _NUMBERS and type(b) in (*_NUMBERS, str):
        try:
            return Decimal(str(a)) == Decimal(str(b))
        except InvalidOperation:
            return False
    return type(a) is type(b) and a is not MISSING and bool(a == b)


def _identical(a: Any, b: Any) -> bool:
    return (type(a) is str) == (type(b) is str) and _equal(a, b)


def _ordered(compare: Callable[[Any, Any], bool]) -> Test:
    def holds(a: Any, b: Any) -> bool:
        comparable = type(a) is type(b) is str or (type(a) in _NUMBERS and type(b) in _NUMBERS)
        return comparable and compare(a, b)

    return holds


def _among(a: Any, b: Any) -> bool:
    return type(b) is list and any(_equal(a, item) for item in b)


def _of_lists(rule: Test) -> Test:
    return lambda a, b: type(a) is type(b) is list and rule(a, b)


def _fits(a: Any, b: Any) -> bool:
    """The pattern may stand on either side."""
    if hasattr(a, "fullmatch"):
        return _matches_whole(a, b)
    return hasattr(b, "fullmatch") and _matches_whole(b, a)


def _matches_whole(pattern: Any, value: Any) -> bool:
    text = as_text(value) if type(value) in (str, bool, *_NUMBERS) else ""
    return bool(pattern.fullmatch(text))


OPERATORS: dict[str, Test] = {
    "==": _equal,
    "!=": lambda a, b: not _equal(a, b),
    "===": _identical,
    "!==": lambda a, b: not _identical(a, b),
    "<": _ordered(operator.lt),
    "<=": _ordered(operator.le),
    ">": _ordered(operator.gt),
    ">=": _ordered(operator.ge),
    "=~": _fits,
    "in": _among,
    "nin": lambda a, b: not _among(a, b),
    "contains": lambda a, b: b in a if type(a) is type(b) is str else _among(b, a),
    "all": _of_lists(lambda a, b: all(_among(item, a) for item in b)),
    "subsetof": _of_lists(lambda a, b: all(_among(item, b) for item in a)),
    "anyof": _of_lists(lambda a, b: any(_among(item, b) for item in a)),
    "noneof": _of_lists(lambda a, b: not any(_among(item, b) for item in a)),
    "size": lambda a, b: type(a) in (str, list) and len(a) == b,
    "empty": lambda a, b: type(a) in (str, list, dict) and (not a) == b,
}
