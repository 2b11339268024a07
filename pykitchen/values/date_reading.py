"""Reads whole columns under a date mask. What cannot be proved right here is left to `DateMask`."""

import re
import time

import polars as pl

from pykitchen.core.zones import DAY, zone
from pykitchen.values.calendar import NANOS_PER_MILLI, POLARS_RANGE, from_days, to_days, to_instants, to_wall
from pykitchen.values.date_columns import to_millis, to_nanos
from pykitchen.values.date_mask import STRICT_RANGES, DateMask, Token, date_mask
from pykitchen.values.exact import each, narrowed, without
from pykitchen.values.fields import Type

_STRPTIME = {"y": "%Y", "M": "%m", "d": "%d", "H": "%H", "m": "%M", "s": "%S", "S": "%3f"}
_SQL_TIMESTAMP = re.compile(r"\d{4}-\d\d?-\d\d? \d+:\d+:\d+(\.\d{1,9})?", re.ASCII)
_OFFSET = r"(?:GMT)?[+-][0-9]{1,4}(?::[0-9]{2})?|[A-Za-z]+"


def parse_dates(texts: pl.Series, kind: Type, mask: DateMask, lenient: bool) -> pl.Series:
    def millis(texts: pl.Series) -> pl.Series | None:
        def by_parts(texts: pl.Series) -> pl.Series | None:
            nanos = _read_by_parts(texts, mask, lenient)
            return None if nanos is None else to_millis(nanos)

        return narrowed(texts, lambda texts: _read_plain(texts, mask), by_parts)

    if kind == Type.DATE:
        return each(texts, lambda text: mask.parse(text, lenient) // NANOS_PER_MILLI, pl.Int64, millis)

    order = "".join(token.letter for token in mask.tokens)
    reads_sql = not order.startswith("ydM")

    def exact(text: str) -> int:
        nanos = _sql_timestamp(text, lenient) if reads_sql else None
        return mask.parse(text, lenient) if nanos is None else nanos

    def masked(texts: pl.Series) -> pl.Series | None:
        def plain(texts: pl.Series) -> pl.Series | None:
            instants = _read_plain(texts, mask)
            return None if instants is None else to_nanos(instants)

        if reads_sql:
            texts = without(texts, texts.str.contains(f"^{_SQL_TIMESTAMP.pattern}$"))
        return narrowed(texts, plain, lambda texts: _read_by_parts(texts, mask, lenient))

    forms = (_read_sql_timestamps, masked) if reads_sql else (masked,)
    return each(texts, exact, pl.Int128, lambda texts: narrowed(texts, *forms))


def _sql_timestamp(text: str, lenient: bool) -> int | None:
    """SQL's own spelling is read whatever the mask. It may always have 24:00, a leap second or a skipped hour."""
    found = _SQL_TIMESTAMP.fullmatch(text)
    if not found:
        return None
    year, month, day, hour, minute, second = map(int, re.split(r"\D", text)[:6])
    if not (1 <= month <= 12 and 1 <= day <= 31):
        return None
    day_exists = from_days(to_days(year, month, day))[1:] == (month, day)
    time_exists = (hour < 24 and minute < 60 and second <= 60) or (hour, minute, second) == (24, 0, 0)
    if not (lenient or (day_exists and time_exists)):
        raise ValueError(f"[{text}] is not a date: the calendar has no such {'time' if day_exists else 'day'}")
    pattern = "yyyy-MM-dd HH:mm:ss.S" if found[1] else "yyyy-MM-dd HH:mm:ss"
    return date_mask(pattern, "", "", True).parse(text, lenient=True)


def _read_sql_timestamps(texts: pl.Series) -> pl.Series:
    """Texts like `2024-02-29 12:00:00.5`; null for any other, and for years outside 1583 to 9999."""
    shape = r"^[0-9]{4}-[0-9]{2}-[0-9]{2} [0-9]{2}:[0-9]{2}:[0-5][0-9](\.[0-9]{1,9})?$"
    texts = without(texts, ~texts.str.contains(shape))
    nanos = to_nanos(to_instants(_walls(texts.str.head(19), "%Y-%m-%d %H:%M:%S"), zone()))
    if texts.str.len_bytes().max() == 19:
        return nanos
    return nanos + texts.str.slice(20).str.pad_end(9, "0").cast(pl.Int128)


def _read_plain(texts: pl.Series, mask: DateMask) -> pl.Series | None:
    """The instants of texts that fill a mask of plain numbers exactly."""
    letters = "".join(token.letter for token in mask.tokens)
    if "".join(sorted(letters, key="yMdHmsS".find)) not in ("yMd", "yMdHm", "yMdHms", "yMdHmsS"):
        return None
    abutting = any(a.letter and b.letter for a, b in zip(mask.tokens, mask.tokens[1:], strict=False))
    shape = layout = ""
    for letter, width, text in mask.tokens:
        digits = {"y": 4, "S": 3}.get(letter, 2)
        if not letter:
            if any(character.isdigit() for character in text):
                return None
            shape, layout = shape + pl.escape_regex(text), layout + text.replace("%", "%%")
        elif (abutting and width != digits) or (letter == "M" and width > 2):
            return None
        else:
            short = "?" * (digits == 2 and not abutting)
            shape += f"[0-5]{short}[0-9]" if digits == 2 else f"[0-9]{{{digits}}}"
            layout += _STRPTIME[letter]
    return _instants(_walls(without(texts, ~texts.str.contains(f"^{shape}$")), layout), mask)


def _walls(texts: pl.Series, layout: str) -> pl.Series:
    walls = texts.str.to_datetime(layout, time_unit="ms", strict=False, cache=False).to_physical()
    return without(walls, walls < POLARS_RANGE[0])


def _instants(walls: pl.Series, mask: DateMask) -> pl.Series:
    """Null for the times that clocks skip."""
    instants = to_instants(walls, mask.zone)
    return instants if mask.zone.fixed_offset is not None else without(instants, to_wall(instants, mask.zone) != walls)


def _read_by_parts(texts: pl.Series, mask: DateMask, lenient: bool) -> pl.Series | None:
    """Nanoseconds, for masks with names, short years, half days and offsets too, and with any text behind them."""
    shape = _shape(mask)
    if shape is None:
        return None
    tokens = [token for token in mask.tokens if token.letter]
    parts = texts.str.extract_groups(shape).struct.unnest()
    found = pl.DataFrame({_key(token): _values(part, token, mask) for token, part in zip(tokens, parts, strict=True)})
    walls = _resolved(
        found.select(pl.when(pl.all_horizontal(pl.all().is_not_null())).then(pl.all()).name.keep()), lenient
    )
    nanos = to_nanos(walls - found["Z"] if "Z" in found else _instants(walls, mask))
    return nanos + found["S"].cast(pl.Int128) if "S" in found else nanos


def _key(token: Token) -> str:
    return "Z" if token.letter in "zZX" else token.letter


def _shape(mask: DateMask) -> str | None:
    """A pattern with a group for each letter, if it cannot divide a text otherwise than Java does."""
    keys = [_key(token) for token in mask.tokens if token.letter]
    letters = set(keys)
    if not keys or len(letters) < len(keys) or letters - set("yMdDEaHkKhmsSZ") or len(letters & set("HkKh")) > 1:
        return None
    if ("E" in letters and "d" not in letters) or ("D" in letters and letters & set("Md")):
        return None
    shape = "^"
    for token, following in zip(mask.tokens, (*mask.tokens[1:], Token("")), strict=True):
        name_meets_number = _key(token) != "Z" and following.is_number
        if not token.letter:
            shape += pl.escape_regex(token.text)
        elif token.is_number and not following.text[:1].isdigit():
            fixed = following.is_number and token.width <= 9
            if following.is_number and not fixed:
                return None
            shape += f"([0-9]{{{token.width}}})" if fixed else "[ ]*([0-9]{1,9})"
        elif token.is_number or following.text[:1].isalnum() or (following.letter and not name_meets_number):
            return None
        else:
            shape += f"({_OFFSET})" if _key(token) == "Z" else r"(\p{L}+\.?)"
    return shape + r"(?:\D|$)" * bool(mask.tokens[-1].letter)


def _values(part: pl.Series, token: Token, mask: DateMask) -> pl.Series:
    if not token.is_number:
        return each(part, lambda word: mask.meaning(token, word), pl.Int64)
    if token.letter == "S":
        return part.str.pad_end(9, "0").cast(pl.Int64) if mask.true_fraction else part.cast(pl.Int64) * NANOS_PER_MILLI
    numbers = part.cast(pl.Int64)
    if token.letter == "y" and token.width <= 2:
        earliest = time.gmtime().tm_year - 80
        return ((numbers - earliest) % 100 + earliest).zip_with(part.str.len_bytes() == 2, numbers)
    return numbers


def _resolved(found: pl.DataFrame, lenient: bool) -> pl.Series:
    """Wall times, to the second."""

    def given(letter: str, default: int = 0) -> pl.Expr:
        return pl.col(letter) if letter in found else pl.lit(default, pl.Int64)

    hour = given("a") * 12
    for letter in set(found.columns) & set("HkKh"):
        zero = {"h": 12, "k": 24}.get(letter, 0)
        hour = pl.when(pl.col(letter) == zero).then(0).otherwise(letter) + (hour if letter in "Kh" else 0)
    months = given("y", 1970) * 12 + given("M", 1) - 1
    frame = found.with_columns(months=pl.when(months.is_between(1583 * 12, 10_000 * 12 - 1)).then(months), hour=hour)
    first = pl.date(pl.col("months") // 12, pl.col("months") % 12 + 1, 1)
    day = given("D" if "D" in found else "d", 1)
    frame = frame.with_columns(first=first).with_columns(days=pl.col("first").cast(pl.Int64) + day - 1)
    days, hour = pl.col("days"), pl.col("hour")
    wall = days * DAY + ((hour * 60 + given("m")) * 60 + given("s")) * 1000
    rules = [pl.col(found.columns[0]).is_not_null(), wall <= POLARS_RANGE[1]]
    if not lenient:
        ranges = STRICT_RANGES | {"M": (1, 12), "S": (0, 10**9 - 1)}
        rules += [pl.col(letter).is_between(*ranges[letter]) for letter in found.columns if letter in ranges]
        rules += [given("d", 1).is_between(1, pl.col("first").dt.days_in_month())]
        rules += [given("D", 1).is_between(1, pl.col("first").dt.is_leap_year().cast(pl.Int64) + 365)]
        rules += [pl.col(k) == actual for k, actual in (("E", (days + 4) % 7), ("a", hour // 12)) if k in found]
    return frame.select(pl.when(*rules).then(wall)).to_series()
