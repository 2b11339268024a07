"""Reads whole columns under a date mask. What cannot be proved right here is left to `DateMask`."""

import re
from itertools import pairwise

import polars as pl

from pykitchen.core.zones import DAY, zone
from pykitchen.values.calendar import NANOS_PER_MILLI, POLARS_RANGE, from_days, to_days, to_instants, to_wall
from pykitchen.values.date_columns import to_millis, to_nanos
from pykitchen.values.date_mask import DateMask, Token, date_mask
from pykitchen.values.date_parts import HOUR_FOR_ZERO, STRICT_RANGES, earliest_short_year
from pykitchen.values.exact import each, narrowed, without
from pykitchen.values.fields import Type

_STRPTIME = {"y": "%Y", "M": "%m", "d": "%d", "H": "%H", "m": "%M", "s": "%S", "S": "%3f"}
_SQL_TIMESTAMP = re.compile(r"\d{4}-\d\d?-\d\d? \d+:\d+:\d+(\.\d{1,9})?", re.ASCII)
_OFFSET = r"(?:GMT)?[+-][0-9]{1,4}(?::[0-9]{2})?|[A-Za-z]+"


def parse_dates(texts: pl.Series, kind: Type, mask: DateMask, lenient: bool) -> pl.Series:
    if kind == Type.DATE:
        return _dates(texts, mask, lenient)
    return _timestamps(texts, mask, lenient)


def _dates(texts: pl.Series, mask: DateMask, lenient: bool) -> pl.Series:
    def exact(text: str) -> int:
        return mask.parse(text, lenient) // NANOS_PER_MILLI

    def plain(texts: pl.Series) -> pl.Series | None:
        return _read_plain(texts, mask)

    def by_parts(texts: pl.Series) -> pl.Series | None:
        nanos = _read_by_parts(texts, mask, lenient)
        return None if nanos is None else to_millis(nanos)

    return each(texts, exact, pl.Int64, lambda texts: narrowed(texts, plain, by_parts))


def _timestamps(texts: pl.Series, mask: DateMask, lenient: bool) -> pl.Series:
    order = "".join(token.letter for token in mask.tokens)
    reads_sql = not order.startswith("ydM")

    def exact(text: str) -> int:
        nanos = _sql_timestamp(text, lenient) if reads_sql else None
        return mask.parse(text, lenient) if nanos is None else nanos

    def plain(texts: pl.Series) -> pl.Series | None:
        instants = _read_plain(texts, mask)
        return None if instants is None else to_nanos(instants)

    def masked(texts: pl.Series) -> pl.Series | None:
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
    walls = _walls(texts.str.head(19), "%Y-%m-%d %H:%M:%S")
    nanos = to_nanos(to_instants(walls, zone()))
    if texts.str.len_bytes().max() == 19:
        return nanos
    return nanos + texts.str.slice(20).str.pad_end(9, "0").cast(pl.Int128)


def _read_plain(texts: pl.Series, mask: DateMask) -> pl.Series | None:
    """The instants of texts that fill a mask of plain numbers exactly."""
    letters = "".join(token.letter for token in mask.tokens)
    if "".join(sorted(letters, key="yMdHmsS".find)) not in ("yMd", "yMdHm", "yMdHms", "yMdHmsS"):
        return None
    abutting = any(token.letter and following.letter for token, following in pairwise(mask.tokens))
    two_digits = "[0-5][0-9]" if abutting else "[0-5]?[0-9]"
    shape = ""
    layout = ""
    for letter, width, text in mask.tokens:
        digits = {"y": 4, "S": 3}.get(letter, 2)
        if not letter:
            if any(character.isdigit() for character in text):
                return None
            shape += pl.escape_regex(text)
            layout += text.replace("%", "%%")
        elif (abutting and width != digits) or (letter == "M" and width > 2):
            return None
        else:
            shape += two_digits if digits == 2 else f"[0-9]{{{digits}}}"
            layout += _STRPTIME[letter]
    fitting = without(texts, ~texts.str.contains(f"^{shape}$"))
    return _instants(_walls(fitting, layout), mask)


def _walls(texts: pl.Series, layout: str) -> pl.Series:
    walls = texts.str.to_datetime(layout, time_unit="ms", strict=False, cache=False).to_physical()
    return without(walls, walls < POLARS_RANGE[0])


def _instants(walls: pl.Series, mask: DateMask) -> pl.Series:
    """Null for the times that clocks skip."""
    instants = to_instants(walls, mask.zone)
    if mask.zone.fixed_offset is not None:
        return instants
    return without(instants, to_wall(instants, mask.zone) != walls)


def _read_by_parts(texts: pl.Series, mask: DateMask, lenient: bool) -> pl.Series | None:
    """Nanoseconds, for masks with names, short years, half days and offsets too, and with any text behind them."""
    shape = _shape(mask)
    if shape is None:
        return None
    tokens = [token for token in mask.tokens if token.letter]
    parts = texts.str.extract_groups(shape).struct.unnest()
    found = pl.DataFrame({_key(token): _values(part, token, mask) for token, part in zip(tokens, parts, strict=True)})
    is_complete = pl.all_horizontal(pl.all().is_not_null())
    walls = _resolved(found.select(pl.when(is_complete).then(pl.all()).name.keep()), lenient)
    nanos = to_nanos(walls - found["Z"] if "Z" in found else _instants(walls, mask))
    return nanos + found["S"].cast(pl.Int128) if "S" in found else nanos


def _key(token: Token) -> str:
    return "Z" if token.letter in "zZX" else token.letter


def _shape(mask: DateMask) -> str | None:
    """A pattern with a group for each letter, if it cannot divide a text otherwise than Java does."""
    if not _can_be_resolved([_key(token) for token in mask.tokens if token.letter]):
        return None
    shape = "^"
    for token, following in pairwise((*mask.tokens, Token(""))):
        part = _token_shape(token, following)
        if part is None:
            return None
        shape += part
    return shape + r"(?:\D|$)" if mask.tokens[-1].letter else shape


def _can_be_resolved(keys: list[str]) -> bool:
    """Whether `_resolved` knows these letters, and they name the day and the hour in one way only."""
    letters = set(keys)
    if not keys or len(letters) < len(keys) or letters - set("yMdDEaHkKhmsSZ"):
        return False
    if "E" in letters and "d" not in letters:
        return False
    if "D" in letters and letters & set("Md"):
        return False
    return len(letters & set("HkKh")) <= 1


def _token_shape(token: Token, following: Token) -> str | None:
    """None if it is unclear where the token's text ends."""
    if not token.letter:
        return pl.escape_regex(token.text)
    if token.is_number:
        if following.text[:1].isdigit():
            return None
        if not following.is_number:
            return "[ ]*([0-9]{1,9})"
        return f"([0-9]{{{token.width}}})" if token.width <= 9 else None
    if following.text[:1].isalnum():
        return None
    if _key(token) == "Z":
        return None if following.letter else f"({_OFFSET})"
    if following.letter and not following.is_number:
        return None
    return r"(\p{L}+\.?)"


def _values(part: pl.Series, token: Token, mask: DateMask) -> pl.Series:
    if not token.is_number:
        return each(part, lambda word: mask.meaning(token, word), pl.Int64)
    if token.letter == "S":
        return part.str.pad_end(9, "0").cast(pl.Int64) if mask.true_fraction else part.cast(pl.Int64) * NANOS_PER_MILLI
    numbers = part.cast(pl.Int64)
    if token.letter == "y" and token.width <= 2:
        earliest = earliest_short_year()
        return ((numbers - earliest) % 100 + earliest).zip_with(part.str.len_bytes() == 2, numbers)
    return numbers


def _resolved(found: pl.DataFrame, lenient: bool) -> pl.Series:
    """Wall times, to the second."""
    months = _given(found, "y", 1970) * 12 + _given(found, "M", 1) - 1
    months = pl.when(months.is_between(1583 * 12, 10_000 * 12 - 1)).then(months)
    frame = found.with_columns(months=months, hour=_hour(found))
    frame = frame.with_columns(first=pl.date(pl.col("months") // 12, pl.col("months") % 12 + 1, 1))
    day = _given(found, "D" if "D" in found else "d", 1)
    frame = frame.with_columns(days=pl.col("first").cast(pl.Int64) + day - 1)
    seconds = (pl.col("hour") * 60 + _given(found, "m")) * 60 + _given(found, "s")
    wall = pl.col("days") * DAY + seconds * 1000
    rules = [pl.col(found.columns[0]).is_not_null(), wall <= POLARS_RANGE[1]]
    if not lenient:
        rules += _strict_rules(found)
    return frame.select(pl.when(*rules).then(wall)).to_series()


def _given(found: pl.DataFrame, letter: str, default: int = 0) -> pl.Expr:
    return pl.col(letter) if letter in found else pl.lit(default, pl.Int64)


def _hour(found: pl.DataFrame) -> pl.Expr:
    hour = _given(found, "a") * 12
    for letter in set(found.columns) & set("HkKh"):
        counted = pl.when(pl.col(letter) == HOUR_FOR_ZERO.get(letter, 0)).then(0).otherwise(letter)
        hour = counted + hour if letter in "Kh" else counted
    return hour


def _strict_rules(found: pl.DataFrame) -> list[pl.Expr]:
    """What a strict calendar asks of the letters, and of the columns that `_resolved` has made of them."""
    ranges = STRICT_RANGES | {"M": (1, 12), "S": (0, 10**9 - 1)}
    rules = [pl.col(letter).is_between(*ranges[letter]) for letter in found.columns if letter in ranges]
    first = pl.col("first").dt
    rules.append(_given(found, "d", 1).is_between(1, first.days_in_month()))
    rules.append(_given(found, "D", 1).is_between(1, first.is_leap_year().cast(pl.Int64) + 365))
    if "E" in found:
        rules.append(pl.col("E") == (pl.col("days") + 4) % 7)
    if "a" in found:
        rules.append(pl.col("a") == pl.col("hour") // 12)
    return rules
