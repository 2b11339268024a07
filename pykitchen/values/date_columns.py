"""Date masks on whole columns. What the vectorised forms cannot prove right is left to `DateMask`."""

import re
from collections.abc import Callable

import polars as pl

from pykitchen.values.calendar import NANOS_PER_MILLI, POLARS_RANGE, as_datetimes, to_instants, to_wall
from pykitchen.values.date_mask import DateMask, Token, date_mask
from pykitchen.values.exact import each, over
from pykitchen.values.fields import Type

_WALL = pl.col("wall").dt
_NUMBERS: dict[str, Callable[[], pl.Expr]] = {
    "y": _WALL.year,
    "M": _WALL.month,
    "d": _WALL.day,
    "D": _WALL.ordinal_day,
    "u": _WALL.weekday,
    "H": _WALL.hour,
    "k": lambda: (_WALL.hour() + 23) % 24 + 1,
    "K": lambda: _WALL.hour() % 12,
    "h": lambda: (_WALL.hour() + 11) % 12 + 1,
    "m": _WALL.minute,
    "s": _WALL.second,
    "S": _WALL.millisecond,
}
_NAMES: dict[str, Callable[[], pl.Expr]] = {
    "M": lambda: _WALL.month() - 1,
    "E": lambda: _WALL.weekday() % 7,
    "a": lambda: _WALL.hour() // 12,
}
_STRPTIME = {"y": "%Y", "M": "%m", "d": "%d", "H": "%H", "m": "%M", "s": "%S", "S": "%3f"}
_SQL_TIMESTAMP = re.compile(r"\d{4}-\d\d?-\d\d? \d+:\d+:\d+(\.\d{1,9})?", re.ASCII)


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
    def fast(values: pl.Series) -> pl.Series | None:
        parts = [_written(token, mask) for token in mask.tokens]
        if any(part is None for part in parts):
            return None
        instants = values if kind == Type.DATE else to_millis(values)
        walls = to_wall(instants, mask.zone)
        columns = {"wall": as_datetimes(walls)}
        if "Z" in mask.pattern or "X" in mask.pattern:
            columns["offset"] = walls - instants
        if "S" in mask.pattern and mask.true_fraction:
            columns["nanos"] = nanos_of_second(values, kind)
        text = pl.when(pl.col("wall").is_not_null()).then(pl.concat_str([part for part in parts if part is not None]))
        return pl.DataFrame(columns).select(text).to_series()

    scale = NANOS_PER_MILLI if kind == Type.DATE else 1
    return each(values, lambda value: mask.format(value * scale), pl.String, fast)


def _written(token: Token, mask: DateMask) -> pl.Expr | None:
    letter, width, text = token
    if not letter:
        return pl.lit(text)
    if letter == "S" and mask.true_fraction:
        return pl.col("nanos").cast(pl.String).str.zfill(9).str.head(max(width, 3)).str.pad_end(width, "0")
    if letter in "ZX":
        minutes = pl.col("offset").abs() // 60_000
        sign = pl.when(pl.col("offset") < 0).then(pl.lit("-")).otherwise(pl.lit("+"))
        rest = [] if token == ("X", 1, "") else [pl.lit(":" * (token == ("X", 3, ""))), _padded(minutes % 60, 2)]
        offset = pl.concat_str(sign, _padded(minutes // 60, 2), *rest)
        return offset if letter == "Z" else pl.when(pl.col("offset") == 0).then(pl.lit("Z")).otherwise(offset)
    if not token.is_number:
        return pl.lit(pl.Series(mask.names(token))).gather(_NAMES[letter]()) if letter in _NAMES else None
    if letter not in _NUMBERS:
        return None
    return _padded(_NUMBERS[letter]() % 100 if token == ("y", 2, "") else _NUMBERS[letter](), width)


def _padded(number: pl.Expr, width: int) -> pl.Expr:
    return number.cast(pl.String).str.zfill(width)


def parse_dates(texts: pl.Series, kind: Type, mask: DateMask, lenient: bool) -> pl.Series:
    if kind == Type.DATE:
        return each(
            texts, lambda text: mask.parse(text, lenient) // NANOS_PER_MILLI, pl.Int64, lambda t: _read(t, mask)
        )

    def exact(text: str) -> int:
        """SQL's own spelling is read whatever the mask."""
        if found := _SQL_TIMESTAMP.fullmatch(text):
            pattern = "yyyy-MM-dd HH:mm:ss.S" if found[1] else "yyyy-MM-dd HH:mm:ss"
            sql_mask = date_mask(pattern, "", "", True)
            if 1 <= int(text.split("-")[1]) <= 12 and 1 <= int(text.split("-")[2].split()[0]) <= 31:
                return sql_mask.parse(text, lenient=True)
        return mask.parse(text, lenient)

    def fast(texts: pl.Series) -> pl.Series | None:
        nanos = read_sql_timestamps(texts, date_mask("", "", "", True))
        if nanos.null_count() == texts.null_count():
            return nanos
        millis = _read(
            over(texts, lambda text: pl.when(~text.str.contains(f"^{_SQL_TIMESTAMP.pattern}$")).then(text)), mask
        )
        return nanos if millis is None else nanos.fill_null(to_nanos(millis))

    return each(texts, exact, pl.Int128, fast)


def read_sql_timestamps(texts: pl.Series, mask: DateMask) -> pl.Series:
    """Texts like `2024-02-29 12:00:00.5` in the mask's zone; null for any other, and for years outside 1583 to 9999."""
    shape = r"^[0-9]{4}-[0-9]{2}-[0-9]{2} [0-9]{2}:[0-9]{2}:[0-5][0-9](\.[0-9]{1,9})?$"
    texts = over(texts, lambda text: pl.when(text.str.contains(shape)).then(text))
    nanos = to_nanos(to_instants(_walls(texts.str.head(19), "%Y-%m-%d %H:%M:%S"), mask.zone))
    if texts.str.len_bytes().max() == 19:
        return nanos
    return nanos + texts.str.slice(20).str.pad_end(9, "0").cast(pl.Int128)


def _read(texts: pl.Series, mask: DateMask) -> pl.Series | None:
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
    walls = _walls(over(texts, lambda text: pl.when(text.str.contains(f"^{shape}$")).then(text)), layout)
    instants = to_instants(walls, mask.zone)
    if mask.zone.fixed_offset is not None:
        return instants
    return instants.set((to_wall(instants, mask.zone) != walls).fill_null(False), None)


def _walls(texts: pl.Series, layout: str) -> pl.Series:
    walls = texts.str.to_datetime(layout, time_unit="ms", strict=False, cache=False).to_physical()
    return over(walls, lambda wall: pl.when(wall >= POLARS_RANGE[0]).then(wall))
