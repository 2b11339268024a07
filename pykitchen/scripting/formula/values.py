"""The values of a formula, and how one kind is read as another. Null is None, and never reaches these functions."""

import decimal
import math
import re
from contextlib import suppress
from decimal import Decimal
from typing import Any, NamedTuple

from pykitchen.core.zones import DAY, zone
from pykitchen.values.calendar import NANOS_PER_MILLI, Civil, from_days, to_days
from pykitchen.values.date_mask import date_mask
from pykitchen.values.locales import locale
from pykitchen.values.number_mask import MisplacedGrouping, number_mask
from pykitchen.values.numbers import EXACT, double_text

DAY_ZERO = to_days(1900, 1, 1)
"""As a number, a date counts the days since then."""
DAY_MASK = "EEEE, MMMM d, yyyy"
SETTLED_PLACES = 34
_QUOTIENT_PLACES = 40
_ROOMY = decimal.Context(prec=400, rounding=decimal.ROUND_DOWN)
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d{1,4})?")
_DATE_MASKS = (
    "yyyy-MM-dd HH:mm:ss",
    "yyyy-MM-dd",
    "M/d/yy",
    "MMM d, yyyy",
    "HH:mm:ss",
    "HH:mm",
)


class Moment(NamedTuple):
    instant: int
    mask: str = "EEE MMM dd HH:mm:ss zzz yyyy"
    """How `&` writes it."""
    written: str | None = None
    """The text of a field's date. It takes the place of the mask, and is what a text is compared with."""

    @classmethod
    def at(cls, wall: int) -> "Moment":
        return cls(zone().instant(wall))

    @classmethod
    def on(cls, days: int) -> "Moment":
        return cls(zone().instant(days * DAY), DAY_MASK)

    @property
    def wall(self) -> int:
        return self.instant + zone().offset(self.instant)

    @property
    def days(self) -> int:
        return self.wall // DAY

    @property
    def civil(self) -> Civil:
        return from_days(self.days)


class FieldTimestamp(Moment):
    """To Kettle's formulas a Timestamp field is its text."""

    __slots__ = ()


class Days(Decimal):
    """A date plus or minus a number. It is a number, except in a Date field."""


class FieldFlag(int):
    """A Boolean field, which `&` writes in small letters."""


Value = str | bool | int | float | Decimal | Moment | bytes


def is_number(value: Value) -> bool:
    return isinstance(value, int | float | Decimal) and not is_flag(value)


def is_flag(value: Value) -> bool:
    return isinstance(value, bool | FieldFlag)


def text(value: Value) -> str:
    match value:
        case str():
            return value
        case bool():
            return "TRUE" if value else "FALSE"
        case FieldFlag():
            return "true" if value else "false"
        case float():
            return double_text(value)
        case Moment(written=str(written)):
            return written
        case Moment(instant, mask):
            return date_mask(mask, "en").format(instant * NANOS_PER_MILLI)
    return str(value)


def number(value: Value) -> Decimal:
    if isinstance(value, float):
        if not math.isfinite(value):
            raise ValueError(f"{double_text(value)} is not a number that a formula can use")
        return Decimal(repr(value))
    if isinstance(value, Decimal | int):
        return Decimal(value)
    if isinstance(value, Moment):
        return quotient(Decimal(value.wall - DAY_ZERO * DAY), Decimal(DAY))
    return _written_number(text(value))


def _written_number(written: str) -> Decimal:
    """A text is read with a point, else with the locale's signs, else as a date."""
    signs = locale()
    grouping = re.escape(signs.grouping)
    local = re.sub(rf"(?<=\d){grouping}", "", written).replace(signs.decimal, ".")
    for candidate in (written, local):
        digits = candidate.removesuffix("%")
        if _NUMBER.fullmatch(digits):
            if candidate != written and (whole := re.fullmatch(rf"[-+]?([\d{grouping}]+)%?", written)):
                number_mask("#,##0.###").check_grouping(whole[1], written)
            return Decimal(digits).scaleb(-2) if candidate.endswith("%") else Decimal(digits)
    with suppress(ValueError):
        return number(_written_date(written))
    raise ValueError(f"[{written}] is not a number")


def operand(value: Value) -> Decimal:
    """To an operator, text that is no number is 0."""
    try:
        return number(value)
    except MisplacedGrouping:
        raise
    except ValueError:
        if isinstance(value, str):
            return Decimal(0)
        raise


def whole(value: Value) -> int:
    return int(settled(number(value)))


def flag(value: Value) -> bool:
    if not isinstance(value, str):
        return bool(value)
    if value.lower() not in ("true", "false"):
        raise ValueError(f"[{value}] is neither true nor false")
    return value.lower() == "true"


def moment(value: Value) -> Moment:
    if isinstance(value, Moment):
        return value
    if isinstance(value, str):  # only a function that needs a date reads ISO 8601's T; to an operator it is no number
        value = re.sub(r"(?<=\d)T(?=\d)", " ", value)
    return Moment.at(round(EXACT.multiply(number(value), DAY)) + DAY_ZERO * DAY)


def quotient(a: Decimal, b: Decimal) -> Decimal:
    if not b:
        raise ValueError("Division by zero")
    return _rounded(_ROOMY.divide(a, b), _QUOTIENT_PLACES)


def settled(value: Decimal) -> Decimal:
    """Without the last places of a quotient, so that 1/3*3 is 1."""
    return _rounded(value, SETTLED_PLACES) if int(value.as_tuple().exponent) < -SETTLED_PLACES else value


def _is_text_beside(value: Value, other: Value) -> bool:
    return isinstance(value, str) and (isinstance(other, str) or (isinstance(other, Moment) and bool(other.written)))


def compare(a: Value, b: Value) -> int:
    """As numbers, unless one is a text and the other a text or a date field, or one is a text that is no number."""
    if isinstance(a, Moment) and isinstance(b, Moment):
        return _order(a.instant, b.instant)
    if not _is_text_beside(a, b) and not _is_text_beside(b, a):
        try:
            return _order(settled(number(a)), settled(number(b)))
        except ValueError:
            pass
    return _order(text(a).encode("utf-16-be"), text(b).encode("utf-16-be"))


def _order(left: Any, right: Any) -> int:
    if left == right:
        return 0
    return -1 if left < right else 1


def _rounded(value: Decimal, places: int) -> Decimal:
    """To at most so many places, without zeros at the end."""
    short = value.quantize(Decimal(1).scaleb(-places), decimal.ROUND_HALF_UP, EXACT).normalize(EXACT)
    return Decimal(int(short)) if short == short.to_integral_value() else short


def _written_date(written: str) -> Moment:
    may_be_date = written[-1:].isdigit() and not re.search(r"\d[A-Za-z]\d", written)  # masks ignore what follows them
    if may_be_date:
        for mask in _DATE_MASKS:
            with suppress(ValueError):
                return Moment(date_mask(mask).parse(written) // NANOS_PER_MILLI)
    raise ValueError(f"[{written}] is not a date")
