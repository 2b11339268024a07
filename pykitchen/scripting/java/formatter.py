"""Java's `String.format`, for text, numbers and Booleans."""

import functools
import itertools
import math
import os
import re
from collections.abc import Sequence
from decimal import Decimal
from typing import NamedTuple

from pykitchen.values.locales import locale
from pykitchen.values.numbers import double_text
from pykitchen.values.rounding import Rounding

_SPECIFIER = re.compile(r"%(?:(\d+)\$)?([-#+ 0,(]*)(\d*)(?:\.(\d+))?(.?)")


class _Specifier(NamedTuple):
    position: int
    flags: str
    width: int
    precision: int | None
    conversion: str

    @property
    def zero_padded_width(self) -> int:
        return self.width if "0" in self.flags else 0

    @property
    def places(self) -> int:
        if self.conversion == "d":
            return 0
        return 6 if self.precision is None else self.precision


class Int32(int):
    """Java's `int`. A negative one has fewer hexadecimal and octal digits than a `long`."""


def formatted(pattern: str, values: Sequence[object], language: str = "") -> str:
    try:
        return "".join(
            part if isinstance(part, str) else _written(part, values[part.position], language)
            for part in format_parts(pattern)
        )
    except IndexError:
        raise ValueError(f"The format [{pattern}] needs more than {len(values)} values") from None


@functools.lru_cache(maxsize=256)
def format_parts(pattern: str) -> list[str | _Specifier]:
    """The literal texts, and how the values between them are written."""
    parts: list[str | _Specifier] = []
    end = 0
    positions = itertools.count()
    for found in _SPECIFIER.finditer(pattern):
        index, flags, width, precision, conversion = found.groups()
        parts.append(pattern[end : found.start()])
        if conversion in ("%", "n"):
            parts.append("%" if conversion == "%" else os.linesep)
        else:
            position = int(index) - 1 if index else next(positions)
            places = int(precision) if precision else None
            parts.append(_Specifier(position, flags, int(width or 0), places, conversion))
        end = found.end()
    return [*parts, pattern[end:]]


def _written(how: _Specifier, value: object, language: str) -> str:
    match how.conversion.lower(), value:
        case "b", _:
            text = "false" if value in (None, "false") or value is False else "true"
        case ("s", _) | ("c", str()) | (_, None):
            text = _as_text(value)[: how.precision]
        case "c", int(code):
            text = chr(code)
        case "x" | "o" as radix, int(whole):
            bits = 32 if isinstance(whole, Int32) else 64
            text = format(whole % 2**bits, radix).rjust(how.zero_padded_width, "0")
        case "f" | "e", float(number) if not math.isfinite(number):
            text = double_text(number)
        case ("d", int()) | ("f" | "e", float() | Decimal()):
            text = _number(how, Decimal(str(value)), language)
        case _:
            raise ValueError(f"The format %{how.conversion} cannot write the value [{_as_text(value)}]")
    if how.conversion.isupper():
        text = text.upper()
    return text.ljust(how.width) if "-" in how.flags else text.rjust(how.width)


def _as_text(value: object) -> str:
    if isinstance(value, float):
        return double_text(value)
    if isinstance(value, bool):
        return "true" if value else "false"
    return "null" if value is None else str(value)


def _number(how: _Specifier, number: Decimal, language: str) -> str:
    """Java rounds a double's shortest digits, with ties away from zero."""
    places = how.places
    size = number.copy_abs()
    exponent = ""
    if how.conversion in "eE":
        power = Rounding.HALF_UP.of(size, places - size.adjusted()).adjusted() if size else 0
        size = size.scaleb(-power)
        exponent = f"e{power:+03}"
    signs = locale(language)
    digits = format(Rounding.HALF_UP.of(size, places), ",f" if "," in how.flags else "f")
    digits = digits.translate({ord(","): signs.grouping, ord("."): signs.decimal}) + exponent
    if not number.is_signed():
        sign = next((flag for flag in "+ " if flag in how.flags), "")
    elif "(" in how.flags:
        sign = "("
        digits += ")"
    else:
        sign = "-"
    return sign + digits.rjust(how.zero_padded_width - len(sign), "0")
