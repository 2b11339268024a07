"""The functions and operators that give null if an argument is null. Those that choose are in `exact`."""

import functools
import math
import operator
import re
import time
import unicodedata
from collections.abc import Callable
from decimal import Decimal
from typing import Any, NamedTuple
from urllib.parse import quote

from pykitchen.core.zones import DAY
from pykitchen.scripting.formula import values
from pykitchen.scripting.formula.values import Days, Moment, Value, compare, flag, moment, number, operand, text, whole
from pykitchen.scripting.java.text_functions import length, substring
from pykitchen.values import java_regex
from pykitchen.values.calendar import NANOS_PER_MILLI, to_days, weekday
from pykitchen.values.date_mask import date_mask
from pykitchen.values.number_mask import number_mask
from pykitchen.values.numbers import EXACT, double_text
from pykitchen.values.text import charset

MAX_REPEATED = 1 << 26
"""The most characters that REPT makes."""
COMPARISONS = {
    "=": operator.eq,
    "<>": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
WEEKDAY_NUMBERS = {1: (1, 2, 3, 4, 5, 6, 7), 2: (7, 1, 2, 3, 4, 5, 6), 3: (6, 0, 1, 2, 3, 4, 5)}
"""From Sunday, for each numbering."""
CLOCK_PARTS = {"HOUR": (3_600_000, 24), "MINUTE": (60_000, 60), "SECOND": (1000, 60)}


class Function(NamedTuple):
    body: Callable[..., Value]
    readers: tuple[Callable[[Value], Any], ...]
    """How each argument is read. The last also reads any further ones."""


def _as_is(value: Value) -> Value:
    return value


def _count(value: Value) -> int:
    if (count := whole(value)) < 0:
        raise ValueError(f"{count} is negative")
    return count


def _position(value: Value) -> int:
    """Counted from 1 in the formula, and from 0 here."""
    if (position := whole(value)) < 1:
        raise ValueError(f"The position {position} is less than 1")
    return position - 1


def _shifting(operation: Callable[[Decimal, Decimal], Decimal]) -> Function:
    def calculate(a: Value, b: Value) -> Decimal:
        result = operation(operand(a), operand(b))
        return Days(result) if isinstance(a, Moment | Days) != isinstance(b, Moment | Days) else result

    return Function(calculate, (_as_is,))


def _of_doubles(function: Callable[..., float]) -> Function:
    def calculate(*numbers: Decimal) -> Decimal:
        try:
            return Decimal(function(*map(float, numbers)))
        except (ValueError, OverflowError):
            raise ValueError(f"There is no result for {' and '.join(map(str, numbers))}") from None

    return Function(calculate, (number,))


_POWER = _of_doubles(math.pow)


def _raised(base: Decimal, exponent: Decimal) -> Decimal:
    """Unlike POWER, the operator keeps only the digits that Java prints of the double."""
    power = number(_POWER.body(base, exponent))
    return Decimal(double_text(float(power)))


def _floor(value: Decimal) -> int:
    return math.floor(values.settled(value))


def _away_to(parity: int, value: Decimal) -> int:
    size = math.ceil(value.copy_abs())
    size += (size - parity) % 2
    return -size if value < 0 else size


def _sum(*numbers: Decimal) -> Decimal:
    return functools.reduce(EXACT.add, numbers)


def _mean(*numbers: Decimal) -> Decimal:
    return values.quotient(_sum(*numbers), Decimal(len(numbers)))


def _variance(*numbers: Decimal) -> Decimal:
    mean = _mean(*numbers)
    squares = (EXACT.power(EXACT.subtract(each, mean), 2) for each in numbers)
    return values.quotient(_sum(*squares), Decimal(len(numbers) - 1))


def _find(part: str, within: str, start: int = 0) -> int:
    before = substring(within, 0, start)
    if (at := within.find(part, len(before))) < 0 or start > length(within):
        raise ValueError(f"[{part}] is not in [{within}]")
    return length(within[:at]) + 1


def _substitute(written: str, old: str, new: str, which: int | None = None) -> str:
    if not old:
        return written
    if which is None:
        return written.replace(old, new)
    pieces = written.split(old)
    if which + 1 >= len(pieces):
        return written
    return old.join(pieces[: which + 1]) + new + old.join(pieces[which + 1 :])


def _replace(written: str, start: int, count: int, new: str) -> str:
    return substring(written, 0, start) + new + substring(written, start + count, None)


def _repeat(written: str, count: int) -> str:
    if len(written) * count > MAX_REPEATED:
        raise ValueError(f"The result would have more than {MAX_REPEATED} characters")
    return written * count


def _masked(value: Value, mask: str | None = None) -> str:
    if mask is None:
        return text(value)
    if isinstance(value, Days) and "y" in mask.lower():
        value = moment(value)
    if isinstance(value, Moment):
        return date_mask(mask).format(value.instant * NANOS_PER_MILLI)
    return number_mask(mask).format(values.settled(number(value))) if values.is_number(value) else mask


def _fixed(value: Decimal, places: int = 3, *_: int) -> str:
    """Kettle ignores the third argument."""
    decimals = "###" if places == 3 else "0" * places
    return number_mask(f"#,##0.{decimals}" if decimals else "#,##0").format(value)


def _months_between(start: Moment, end: Moment) -> int:
    """The last day of a month completes it."""
    first = start.civil
    last = end.civil
    months = 12 * (last.year - first.year) + last.month - first.month
    ends_month = end.days == to_days(last.year, last.month + 1, 0)
    return months - 1 if last.day < first.day and not ends_month else months


def _date_difference(start: Moment, end: Moment, unit: str) -> int:
    if end.days < start.days:
        return -_date_difference(end, start, unit)
    months = _months_between(start, end)
    year, month, day = start.civil
    match unit:
        case "d":
            return end.days - start.days
        case "m":
            return months
        case "y":
            return months // 12
        case "ym":
            return months % 12
        case "md":
            days = end.civil.day - day
            length_of_first_month = to_days(year, month + 1, 1) - to_days(year, month, 1)
            return days + length_of_first_month if days < 0 else days
        case "yd":
            return max(end.days - to_days(year + months // 12, month, day), 0)
    raise ValueError(f"The unit is [{unit}]; it must be d, m, y, md, ym or yd")


def _weekday(date: Moment, numbering: int = 1) -> int:
    if numbering not in WEEKDAY_NUMBERS:
        raise ValueError(f"The numbering is {numbering}; it must be 1, 2 or 3")
    return WEEKDAY_NUMBERS[numbering][weekday(date.days)]


def _now() -> Moment:
    return Moment(time.time_ns() // 10**9 * 1000, f"{values.DAY_MASK} h:mm:ss a z")


def _previous_weekday(*_: int) -> Moment:
    today = _now().days
    return Moment.on(today - {0: 2, 1: 3}.get(weekday(today), 1))


def _clock(millis: int) -> Moment:
    return Moment.at(values.DAY_ZERO * DAY + millis % DAY)._replace(mask="h:mm:ss a")


def _like(written: str, pattern: str) -> bool:
    return any(java_regex.find_all(written, re.sub("[*%]", ".*", pattern)))


def _texts(body: Callable[..., Value], *more: Callable[[Value], Any]) -> Function:
    return Function(body, (text, *more))


def _numbers(body: Callable[..., Value]) -> Function:
    return Function(body, (number,))


def _comparison(holds: Callable[[int, int], bool]) -> Function:
    return Function(lambda a, b: holds(compare(a, b), 0), (_as_is,))


def _clock_part(unit: int, count: int) -> Function:
    return Function(lambda date: date.wall // unit % count, (moment,))


FUNCTIONS: dict[str, Function] = {
    "+": _shifting(EXACT.add),
    "-": _shifting(EXACT.subtract),
    "*": Function(lambda a, b: EXACT.plus(EXACT.multiply(a, b)), (operand,)),
    "/": Function(values.quotient, (operand,)),
    "^": Function(_raised, (operand,)),
    "&": _texts(operator.add),
    **{sign: _comparison(holds) for sign, holds in COMPARISONS.items()},
    # Logic and information
    "TRUE": _texts(lambda: True),
    "FALSE": _texts(lambda: False),
    "NOT": Function(lambda truth: not truth, (flag,)),
    "XOR": Function(lambda *truths: sum(truths) % 2 == 1, (flag,)),
    "EQUALS": _comparison(operator.eq),
    "IN": Function(lambda value, *others: any(compare(value, each) == 0 for each in others), (_as_is,)),
    "ISNUMBER": Function(values.is_number, (_as_is,)),
    "ISLOGICAL": Function(values.is_flag, (_as_is,)),
    "ISEVEN": Function(lambda value: value % 2 == 0, (whole,)),
    "ISODD": Function(lambda value: value % 2 == 1, (whole,)),
    "COUNTBLANK": _texts(lambda _: 0),
    "N": Function(lambda value: 0 if isinstance(value, str) else number(value), (_as_is,)),
    "T": Function(lambda value: value if isinstance(value, str) else "", (_as_is,)),
    # Numbers
    "VALUE": _numbers(_as_is),
    "ABS": _numbers(Decimal.copy_abs),
    "INT": _numbers(_floor),
    "EVEN": _numbers(functools.partial(_away_to, 0)),
    "ODD": _numbers(functools.partial(_away_to, 1)),
    "MOD": _numbers(lambda a, b: EXACT.fma(-_floor(values.quotient(a, b)), b, a)),
    "VAR": _numbers(_variance),
    "PI": _numbers(lambda: Decimal(math.pi)),
    **dict.fromkeys(("SUM", "SUMA"), _numbers(_sum)),
    **dict.fromkeys(("MIN", "MINA"), _numbers(lambda first, *rest: min((first, *rest)))),
    **dict.fromkeys(("MAX", "MAXA"), _numbers(lambda first, *rest: max((first, *rest)))),
    **dict.fromkeys(("AVERAGE", "AVERAGEA"), _numbers(_mean)),
    **{
        name: _of_doubles(getattr(math, name.lower()))
        for name in ["ACOS", "ACOSH", "ASIN", "ATAN", "ATAN2", "COS", "EXP", "LOG10", "SIN", "SQRT"]
    },
    "LN": _of_doubles(lambda value: math.log(value)),
    "POWER": _POWER,
    # Text
    "CONCATENATE": _texts(lambda *parts: "".join(parts)),
    "LEN": _texts(length),
    "UPPER": _texts(str.upper),
    "LOWER": _texts(str.lower),
    "PROPER": _texts(lambda written: re.sub(r"(?<![^\W\d_])[^\W\d_]", lambda first: first[0].upper(), written)),
    "TRIM": _texts(lambda written: re.sub(r"(\s)\s+", r"\1", written.strip(" \t\n\v\f\r"), flags=re.ASCII)),
    "CLEAN": _texts(
        lambda written: "".join(each for each in written if unicodedata.category(each) not in ("Cc", "Cn"))
    ),
    "ASC": _texts(lambda written: re.sub("[\uff01-\uff5e]", lambda wide: chr(ord(wide[0]) - 0xFEE0), written)),
    "LEFT": _texts(lambda written, count=1: substring(written, 0, count), _count),
    "RIGHT": _texts(lambda written, count=1: substring(written, max(length(written) - count, 0), None), _count),
    "MID": _texts(lambda written, start, count: substring(written, start, start + count), _position, _count),
    "REPLACE": _texts(_replace, _position, _count, text),
    "SUBSTITUTE": _texts(_substitute, text, text, _position),
    "REPT": _texts(_repeat, _count),
    "FIND": _texts(_find, text, _position),
    "SEARCH": _texts(lambda part, within, start=0: _find(part.lower(), within.lower(), start), text, _position),
    "STRINGCOUNT": _texts(lambda written, part: written.count(part) if part else 0),
    "EXACT": _texts(operator.eq),
    "CONTAINS": _texts(operator.contains),
    "BEGINSWITH": _texts(lambda written, part: written.startswith(part)),
    "ENDSWITH": _texts(lambda written, part: written.endswith(part)),
    "LIKE": _texts(_like),
    "CHAR": Function(lambda code: bytes([code]).decode("latin-1"), (whole,)),
    "UNICHAR": Function(lambda code: chr(code).encode().decode(), (whole,)),
    **dict.fromkeys(("CODE", "UNICODE"), _texts(lambda written: ord(written[:1]))),
    "URLENCODE": _texts(lambda written, name="ISO-8859-1": quote(written, "!*'()", charset(name))),
    "TEXT": Function(_masked, (_as_is, text)),
    "FIXED": Function(_fixed, (number, whole)),
    # Dates
    "DATE": Function(lambda year, month, day: Moment.on(to_days(year, month, day)), (whole,)),
    "TIME": Function(lambda hours, minutes, seconds: _clock(((hours * 60 + minutes) * 60 + seconds) * 1000), (whole,)),
    "DATEVALUE": Function(lambda date: Moment(date.instant, values.DAY_MASK), (moment,)),
    "DATETIMEVALUE": Function(lambda date: Moment(date.instant), (moment,)),
    "TIMEVALUE": Function(lambda date: _clock(date.wall), (moment,)),
    "PARSEDATE": _texts(
        lambda written, mask, *where: Moment(date_mask(mask, *where).parse(written, True) // NANOS_PER_MILLI)
    ),
    "YEAR": Function(lambda date: date.civil.year, (moment,)),
    "MONTH": Function(lambda date: date.civil.month, (moment,)),
    "DAY": Function(lambda date: date.civil.day, (moment,)),
    **{name: _clock_part(*part) for name, part in CLOCK_PARTS.items()},
    "WEEKDAY": Function(_weekday, (moment, whole)),
    "DAYS": Function(lambda start, end: end.days - start.days, (moment,)),
    "DATEDIF": Function(_date_difference, (moment, moment, text)),
    "MONTHEND": Function(lambda date: Moment.on(to_days(date.civil.year, date.civil.month + 1, 0)), (moment,)),
    "NOW": _texts(_now),
    "TODAY": _texts(lambda: Moment.on(_now().days)),
    "YESTERDAY": _texts(lambda: Moment.on(_now().days - 1)),
    "PREVWEEKDAY": Function(_previous_weekday, (whole,)),
}
