"""JSON as Kettle spells it: without blanks, with `\\/`, and with Java's numbers."""

import math
import re
from decimal import Decimal
from typing import Any

import polars as pl

from pykitchen.values.exact import each, without
from pykitchen.values.numbers import double_text

_SHORT = {"\\": "\\\\", '"': '\\"', "/": "\\/", "\b": "\\b", "\f": "\\f", "\n": "\\n", "\r": "\\r", "\t": "\\t"}
_RARE = "\x00-\x07\x0b\x0e-\x1f\x7f-\x9f\u2000-\u20ff"
_ESCAPED = re.compile(f'[\\\\"/\b\f\n\r\t{_RARE}]')


def quoted(text: str) -> str:
    return '"' + _ESCAPED.sub(_escape, text) + '"'


def _escape(found: re.Match[str]) -> str:
    return _SHORT.get(found[0]) or f"\\u{ord(found[0]):04X}"


def quoted_texts(texts: pl.Series) -> pl.Series:
    def fast(texts: pl.Series) -> pl.Series:
        return '"' + without(texts, texts.str.contains(f"[{_RARE}]")).str.replace_many(_SHORT) + '"'

    return each(texts, quoted, pl.String, fast)


def written(value: Any) -> str:
    kind = type(value)
    if kind is str:
        return quoted(value)
    if kind is dict:
        return "{" + ",".join([f"{quoted(key)}:{written(item)}" for key, item in value.items()]) + "}"
    if kind is list:
        return "[" + ",".join(map(written, value)) + "]"
    if value is None or (kind is float and math.isinf(value)):
        return "null"
    if kind is bool:
        return "true" if value else "false"
    return double_text(value) if kind is float else str(value)


def as_text(value: Any) -> str | None:
    """What a String field gets."""
    return value if value is None or type(value) is str else written(value)


def decimal_text(plain: str) -> str:
    """A BigNumber as Java prints it."""
    return str(Decimal(plain))
