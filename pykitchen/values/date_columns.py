"""Writes whole columns under a date mask. What the vectorised forms cannot prove right is left to `DateMask`."""

import functools
from collections.abc import Callable, Iterator
from dataclasses import replace

import polars as pl

from pykitchen.core.zones import DAY, zone
from pykitchen.values.calendar import NANOS_PER_MILLI, POLARS_RANGE, to_wall
from pykitchen.values.date_mask import DateMask, Token
from pykitchen.values.exact import each, over, repeated, without
from pykitchen.values.fields import Type
from pykitchen.values.locales import Locale
from pykitchen.values.text import joined_pieces

_WALL = pl.col("wall").dt
_NUMBERS: dict[str, Callable[[], pl.Expr]] = {
    "y": _WALL.year,
    "M": _WALL.month,
    "d": _WALL.day,
    "D": _WALL.ordinal_day,
    "F": lambda: (_WALL.day() - 1) // 7 + 1,
    "u": _WALL.weekday,
    "H": _WALL.hour,
    "k": lambda: (_WALL.hour() + 23) % 24 + 1,
    "K": lambda: _WALL.hour() % 12,
    "h": lambda: (_WALL.hour() + 11) % 12 + 1,
    "m": _WALL.minute,
    "s": _WALL.second,
    "S": _WALL.millisecond,
}
_WEEK_LETTERS = "YwW"
_NAMES: dict[str, Callable[[], pl.Expr]] = {
    "M": lambda: _WALL.month() - 1,
    "E": lambda: _WALL.weekday() % 7,
    "a": lambda: _WALL.hour() // 12,
}
_GRAINS = dict.fromkeys("GyYMwWDdFEu", DAY) | dict.fromkeys("aHkKhm", 60_000) | {"s": 1000, "S": 1}
"""For each letter, the milliseconds for which its text stays the same."""
_CYCLES = {60_000: 1440, 1000: 60, 1: 1000}
"""After how many such spans the texts repeat."""
_DAYS = range(POLARS_RANGE[0] // DAY, POLARS_RANGE[1] // DAY)
_MOST_DAYS = 40_000
_LAST_BROKEN_YEAR = 1583
"""Its first days may belong to a week of 1582, which lacks ten days."""


def to_nanos(millis: pl.Series) -> pl.Series:
    return over(millis, lambda value: value.cast(pl.Int128) * NANOS_PER_MILLI)


def to_millis(nanos: pl.Series) -> pl.Series:
    return over(nanos, lambda value: (value // NANOS_PER_MILLI).cast(pl.Int64))


def nanos_of_second(values: pl.Series, kind: Type) -> pl.Series:
    if kind == Type.DATE:
        return values % 1000 * NANOS_PER_MILLI
    return over(values, lambda value: (value % 10**9).cast(pl.Int64))


def date_numbers(instants: pl.Series, mask: DateMask) -> pl.Series:
    """The Integers that a mask of one letter stands for."""
    return format_dates(instants, Type.DATE, mask).cast(pl.Int64)


def format_dates(values: pl.Series, kind: Type, mask: DateMask) -> pl.Series:
    def fast(values: pl.Series) -> pl.Series:
        instants = values if kind == Type.DATE else to_millis(values)
        instants = without(instants, ~instants.is_between(POLARS_RANGE[0] + DAY, POLARS_RANGE[1] - DAY))
        walls = to_wall(instants, mask.zone)
        pieces = []
        for piece in _pieces(mask):
            letter = next((token.letter for token in piece.tokens if token.letter), "d")
            width = piece.tokens[0].width
            if letter in "zZX":
                pieces.append(_zone_texts(instants, walls, piece))
            elif letter == "S" and mask.true_fraction and width > 3:
                pieces.append(without(_fractions(values, kind, width), walls.is_null()))
            else:
                pieces.append(_tabulated(walls, _GRAINS[letter], piece))
        return joined_pieces(pieces)

    scale = NANOS_PER_MILLI if kind == Type.DATE else 1
    return each(values, lambda value: mask.format(value * scale), pl.String, fast if mask.tokens else None, queries=3)


def _pieces(mask: DateMask) -> Iterator[DateMask]:
    """The mask, cut where its letters change their grain. A fraction is a piece of its own."""
    tokens: list[Token] = []
    grain: int | None = None  # of the piece, once it has a letter
    for token in mask.tokens:
        own_grain = _GRAINS.get(token.letter, 0) if token.letter else grain
        borders_fraction = grain == 1 or own_grain == 1
        if tokens and (borders_fraction or grain not in (None, own_grain)):
            yield replace(mask, tokens=tuple(tokens))
            tokens = []
            grain = None
        tokens.append(token)
        if token.letter:
            grain = own_grain
    yield replace(mask, tokens=tuple(tokens))


def _fractions(values: pl.Series, kind: Type, width: int) -> pl.Series:
    digits = nanos_of_second(values, kind).cast(pl.String).str.zfill(9)
    return digits.str.head(width).str.pad_end(width, "0")


def _tabulated(walls: pl.Series, grain: int, piece: DateMask) -> pl.Series:
    """Each day, minute or second is written once, and then looked up."""
    spans = walls // grain
    if grain in _CYCLES:
        return _table(piece, grain, 0, _CYCLES[grain]).gather(spans % _CYCLES[grain])
    first = spans.min()
    last = spans.max()
    if isinstance(first, int) and isinstance(last, int) and last - first < min(4 * len(spans), _MOST_DAYS):
        block = 128 if last - first < 2048 else 2048  # with whole blocks of days, later batches can use the table too
        first = max(first - first % block, _DAYS.start)
        last = min(last | (block - 1), _DAYS.stop)
        return _table(piece, DAY, first, last + 1).gather(spans - first)
    return _written(spans * DAY, piece)


@functools.lru_cache(maxsize=128)
def _table(piece: DateMask, grain: int, start: int, stop: int) -> pl.Series:
    return _written(pl.int_range(start, stop, eager=True) * grain, piece)


def _written(walls: pl.Series, piece: DateMask) -> pl.Series:
    letters = {token.letter for token in piece.tokens if token.letter}
    if not letters <= {*_NUMBERS, *_NAMES, *_WEEK_LETTERS}:
        return each(walls, _remembering(piece), pl.String)
    is_known = pl.col("wall").is_not_null()
    if letters & set(_WEEK_LETTERS):
        is_known = _WALL.year() > _LAST_BROKEN_YEAR
    text = pl.when(is_known).then(pl.concat_str(_token(token, piece) for token in piece.tokens))
    return walls.cast(pl.Datetime("ms")).to_frame("wall").select(text).to_series()


@functools.lru_cache(maxsize=8)
def _remembering(piece: DateMask) -> Callable[[int], str]:
    """Writes a wall time. Later batches mostly have the days of earlier ones."""
    in_utc = replace(piece, zone=zone("UTC"))
    return functools.lru_cache(maxsize=1 << 15)(lambda wall: in_utc.format(wall * NANOS_PER_MILLI))


def _token(token: Token, mask: DateMask) -> pl.Expr:
    letter, width, text = token
    if not letter:
        return pl.lit(text)
    if not token.is_number:
        return pl.lit(pl.Series(mask.names(token))).gather(_NAMES[letter]())
    number = _week_number(letter, mask.locale) if letter in _WEEK_LETTERS else _NUMBERS[letter]()
    if letter in "yY" and width == 2:
        number %= 100
    digits = number.cast(pl.String)
    if letter == "S" and mask.true_fraction:
        return pl.when(number == 0).then(digits.str.zfill(width)).otherwise(digits.str.zfill(3))
    return digits.str.zfill(width)


def _week_number(letter: str, rules: Locale) -> pl.Expr:
    """A week belongs to the year or month that has its deciding day, as Thursday decides for ISO 8601."""
    into_week = (_WALL.weekday().cast(pl.Int32) - rules.first_weekday) % 7
    to_deciding_day = 7 - rules.days_in_first_week - into_week
    if letter == "W":
        return (_WALL.day() + to_deciding_day - 1) // 7 + 1
    deciding_day = (pl.col("wall") + pl.duration(days=to_deciding_day)).dt
    return deciding_day.year() if letter == "Y" else (deciding_day.ordinal_day() - 1) // 7 + 1


def _zone_texts(instants: pl.Series, walls: pl.Series, piece: DateMask) -> pl.Series:
    """One instant speaks for all that have its offset and, where names are written, its day."""
    if piece.zone.fixed_offset is not None:
        return without(repeated(piece.format(0), len(walls)), walls.is_null())
    named = any(token.letter == "z" for token in piece.tokens)
    alike = {"offset": walls - instants}
    if named:
        alike["day"] = walls // DAY
    frame = pl.DataFrame({"instant": instants, **alike})
    speakers = frame.select(pl.col("instant").first().over(*alike)).to_series()
    return each(speakers, lambda instant: piece.format(instant * NANOS_PER_MILLI), pl.String)
