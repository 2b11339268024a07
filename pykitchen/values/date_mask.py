"""Java's `SimpleDateFormat`: the exact definition, one value at a time. Values are nanoseconds since 1970 UTC."""

import re
import time
from dataclasses import dataclass
from typing import NamedTuple

from pykitchen.core import system
from pykitchen.core.errors import KettleError
from pykitchen.core.zones import DAY, Zone, offset_of, offset_text, zone, zone_names
from pykitchen.values.calendar import (
    NANOS_PER_MILLI,
    first_week,
    from_days,
    to_days,
    week_of_year,
    weekday,
    year_of_era,
)
from pykitchen.values.date_parts import earliest_short_year, resolve
from pykitchen.values.locales import Locale, locale

_TOKEN = re.compile(r"(?P<letter>[A-Za-z])(?P=letter)*|'(?P<quoted>(?:[^']|'')+)'(?!')|''|[^A-Za-z']+|'")
_LETTERS = "GyYMLwWDdFEuaHkKhmsSzZX"
_NUMBER = re.compile(r"-?\d{1,10}")
_RFC_OFFSET = re.compile(r"(?:GMT([+-])(\d\d?):([0-5]\d)|([+-])(\d\d)([0-5]\d))", re.IGNORECASE)
_ISO_OFFSETS = [re.compile(rf"Z|([+-])([01]\d|2[0-3]){minutes}") for minutes in ("()", r"([0-5]\d)", r":([0-5]\d)")]

_Reading = tuple[int, int]
"""A value, and the position in the text behind it."""


class Token(NamedTuple):
    """A run of one mask letter or, with no letter, literal text."""

    letter: str
    width: int = 0
    text: str = ""

    @property
    def is_number(self) -> bool:
        if self.letter == "M":
            return self.width < 3
        return bool(self.letter) and self.letter not in "GEazZX"


@dataclass(frozen=True)
class DateMask:
    pattern: str
    tokens: tuple[Token, ...]
    locale: Locale
    zone: Zone
    true_fraction: bool
    """`S` is a fraction of a second, as for Timestamps, and not a count of milliseconds."""
    lone_month: bool
    """The month has the name that it has outside a date: under `L`, or as the mask's only part."""

    def format(self, nanos: int) -> str:
        instant = nanos // NANOS_PER_MILLI
        offset = self.zone.offset(instant)
        days, millis = divmod(instant + offset, DAY)
        year, month, day = from_days(days)
        hour = millis // 3_600_000
        numbers = {
            "y": year_of_era(year),
            "M": month,
            "d": day,
            "H": hour,
            "k": hour or 24,
            "K": hour % 12,
            "h": hour % 12 or 12,
            "m": millis // 60_000 % 60,
            "s": millis // 1000 % 60,
            "S": millis % 1000,
        }
        parts = []
        for token in self.tokens:
            letter, width, text = token
            if letter == "S" and self.true_fraction:
                shown = max(width, 3) if numbers["S"] else width
                text = f"{nanos % 10**9:09}"[:shown].ljust(width, "0")
            elif token.is_number:
                number = numbers[letter] if letter in numbers else self._day_number(letter, days)
                if letter in "yY" and width == 2:
                    number %= 100
                text = f"{number:0{width}}"
            elif letter in ("z", "Z", "X"):
                text = self._zone_text(token, instant, offset)
            elif letter:
                positions = {"M": month - 1, "E": weekday(days), "a": hour // 12, "G": 1 if year > 0 else 0}
                text = self.names(token)[positions[letter]]
            parts.append(text)
        return "".join(parts)

    def names(self, token: Token) -> tuple[str, ...]:
        names = self.locale
        long = token.width > 3
        if token.letter == "M" and self.lone_month:
            return names.lone_months if long else names.short_lone_months
        if token.letter == "M":
            return names.months if long else names.short_months
        if token.letter == "E":
            return names.days if long else names.short_days
        return names.halves if token.letter == "a" else names.eras

    def parse(self, text: str, lenient: bool = False) -> int:
        """Read the start of `text`; whatever follows the mask is ignored."""
        found = self._scan(text)
        nanos = None if found is None else resolve(found, self.locale, self.zone, lenient)
        if nanos is None:
            raise ValueError(f"[{text}] is not a date of the mask [{self.pattern}]")
        return nanos

    def meaning(self, token: Token, word: str) -> int | None:
        """The number of the name, or the offset of the zone, that is just this word."""
        read = self._scan_offset(token, word, 0) if token.letter in "zZX" else self._scan_name(token.letter, word, 0)
        return read[0] if read and read[1] == len(word) else None

    def _day_number(self, letter: str, days: int) -> int:
        year, _, day = from_days(days)
        match letter:
            case "Y" | "w":
                week_year, week = week_of_year(days, self.locale)
                return week if letter == "w" else week_year
            case "W":
                return (days - first_week(days - day + 1, self.locale)) // 7 + 1
            case "D":
                return days - to_days(year, 1, 1) + 1
            case "F":
                return (day - 1) // 7 + 1
        return weekday(days) or 7

    def _zone_text(self, token: Token, instant: int, offset: int) -> str:
        if token.letter == "z":
            return self.zone.name(instant, long=token.width > 3)
        if token.letter == "Z":
            return offset_text(offset, "")
        if not offset:
            return "Z"
        if token.width == 1:
            return offset_text(offset, "")[:3]
        return offset_text(offset, ":" if token.width == 3 else "")

    def _scan(self, text: str) -> dict[str, int] | None:
        """The value of each letter, in the order of the text. `Z` holds the offset and `S` nanoseconds."""
        found: dict[str, int] = {}
        position = 0
        for token, following in zip(self.tokens, (*self.tokens[1:], Token("")), strict=True):
            letter, width, literal = token
            if not letter:
                if not text.startswith(literal, position):
                    return None
                position += len(literal)
                continue
            limit = position + width if following.is_number else len(text)
            while text[position : position + 1] in (" ", "\t"):
                position += 1
            if token.is_number:
                digits = _NUMBER.match(text, position, limit)
                if not digits or limit > len(text):
                    return None
                read: _Reading | None = (self._number(token, digits[0]), digits.end())
            elif letter in "zZX":
                letter = "Z"
                read = self._scan_offset(token, text, position)
            else:
                read = self._scan_name(letter, text, position)
            if read is None:
                return None
            found.pop(letter, None)
            found[letter], position = read
        return found

    def _number(self, token: Token, digits: str) -> int:
        if token.letter == "S":
            return int(digits[:9].ljust(9, "0")) if self.true_fraction else int(digits) * NANOS_PER_MILLI
        if token.letter in "yY" and token.width <= 2 and len(digits) == 2 and digits.isdigit():
            earliest = earliest_short_year()
            return earliest + (int(digits) - earliest) % 100
        return int(digits)

    def _scan_name(self, letter: str, text: str, position: int) -> _Reading | None:
        """Full names are tried before short ones, and the longest that fits wins."""
        for width in (4, 3):
            names = list(enumerate(self.names(Token(letter, width)), start=1 if letter == "M" else 0))
            if letter == "M" and self.lone_month:
                names += enumerate(self.locale.months if width > 3 else self.locale.short_months, start=1)
            fitting = []
            for number, name in names:
                end = position + len(name)
                if text[position:end].lower() == name.lower():
                    fitting.append((end, number))
            if fitting:
                end, number = max(fitting)
                return number, end
        return None

    def _scan_offset(self, token: Token, text: str, position: int) -> _Reading | None:
        form = _ISO_OFFSETS[token.width - 1] if token.letter == "X" else _RFC_OFFSET
        found = form.match(text, position)
        if not found:
            return None if token.letter == "X" else self._scan_zone_name(text, position)
        if found[0] == "Z":
            return 0, found.end()
        sign, hours, minutes = [part for part in found.groups() if part is not None]
        return offset_of(sign, hours, minutes), found.end()

    def _scan_zone_name(self, text: str, position: int) -> _Reading | None:
        table = zone_names()
        places = (zone_id for zone_id in table if "/" in zone_id and not zone_id.startswith("SystemV"))
        for zone_id in (self.zone.id, "UTC", "GMT", "America/Chicago", "America/New_York", *places):
            for kind, name in enumerate(table.get(zone_id, ())):
                if text[position : position + len(name)].upper() == name.upper():
                    summer_time = 3_600_000 if kind % 2 else 0
                    return zone(zone_id).standard_offset + summer_time, position + len(name)
        return None


@system.remembered
def date_mask(pattern: str, language: str = "", zone_id: str = "", true_fraction: bool = False) -> DateMask:
    """Compile a mask, by default for the system's locale and zone."""
    tokens = []
    letters = []
    for part in _TOKEN.finditer(pattern):
        letter = part["letter"]
        if part[0] == "'" or (letter and letter not in _LETTERS) or part[0].startswith("XXXX"):
            raise KettleError(f"The date mask [{pattern}] cannot hold {part[0]}: put literal text in single quotes")
        if letter:
            letters.append(letter)
            tokens.append(Token(letter.replace("L", "M"), len(part[0])))
        else:
            literal = part["quoted"] or part[0]
            tokens.append(Token("", text=literal.replace("''", "'")))
    lone_month = letters == ["M"] or "L" in letters
    return DateMask(pattern, tuple(tokens), locale(language), zone(zone_id), true_fraction, lone_month)


def format_instant(pattern: str, millis: int | None = None) -> str:
    """An instant, by default this one, in the system's locale and zone."""
    return date_mask(pattern).format(time.time_ns() if millis is None else millis * NANOS_PER_MILLI)
