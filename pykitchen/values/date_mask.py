"""Java's `SimpleDateFormat`: the exact definition, one value at a time. Values are nanoseconds since 1970 UTC."""

import re
import time
from dataclasses import dataclass
from typing import NamedTuple

from pykitchen.core import system
from pykitchen.core.errors import KettleError
from pykitchen.core.zones import DAY, Zone, offset_text, zone, zone_names
from pykitchen.values.calendar import NANOS_PER_MILLI, first_week, from_days, to_days, week_of_year, weekday
from pykitchen.values.locales import Locale, locale

_TOKEN = re.compile(r"(?P<letter>[A-Za-z])(?P=letter)*|'(?P<quoted>(?:[^']|'')+)'(?!')|''|[^A-Za-z']+|'")
_LETTERS = "GyYMLwWDdFEuaHkKhmsSzZX"
_NUMBER = re.compile(r"-?\d{1,10}")
_RFC_OFFSET = re.compile(r"(?:GMT([+-])(\d\d?):([0-5]\d)|([+-])(\d\d)([0-5]\d))", re.IGNORECASE)
_ISO_OFFSETS = [re.compile(rf"Z|([+-])([01]\d|2[0-3]){minutes}") for minutes in ("()", r"([0-5]\d)", r":([0-5]\d)")]
STRICT_RANGES = {"H": (0, 23), "k": (1, 24), "K": (0, 11), "h": (1, 12), "m": (0, 59), "s": (0, 59), "u": (1, 7)}


class Token(NamedTuple):
    """A run of one mask letter or, with no letter, literal text."""

    letter: str
    width: int = 0
    text: str = ""

    @property
    def is_number(self) -> bool:
        return self.width < 3 if self.letter == "M" else bool(self.letter) and self.letter not in "GEazZX"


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
        numbers = {"y": year if year > 0 else 1 - year, "M": month, "d": day, "H": hour, "m": millis // 60_000 % 60}
        numbers |= {"s": millis // 1000 % 60, "S": millis % 1000, "k": hour or 24, "K": hour % 12, "h": hour % 12 or 12}
        parts = []
        for token in self.tokens:
            letter, width, text = token
            if letter == "S" and self.true_fraction:
                shown = max(width, 3) if numbers["S"] else width
                text = f"{nanos % 10**9:09}"[:shown].ljust(width, "0")
            elif token.is_number:
                number = numbers[letter] if letter in numbers else self._day_number(letter, days)
                text = f"{number % 100 if letter in 'yY' and width == 2 else number:0{width}}"
            elif letter in ("z", "Z", "X"):
                text = self._zone_text(token, instant, offset)
            elif letter:
                text = self.names(token)[{"M": month - 1, "E": weekday(days), "a": hour // 12, "G": year > 0}[letter]]
            parts.append(text)
        return "".join(parts)

    def names(self, token: Token) -> tuple[str, ...]:
        names, long = self.locale, token.width > 3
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
        nanos = None if found is None else self._resolve(found, lenient)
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
                return week_of_year(days, self.locale)[letter == "w"]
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
        return offset_text(offset, ":" * (token.width == 3))[: 3 if token.width == 1 else None] if offset else "Z"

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
                read = (self._number(token, digits[0]), digits.end()) if digits and limit <= len(text) else None
            elif letter in "zZX":
                letter, read = "Z", self._scan_offset(token, text, position)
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
            earliest = time.gmtime().tm_year - 80
            return earliest + (int(digits) - earliest) % 100
        return int(digits)

    def _scan_name(self, letter: str, text: str, position: int) -> tuple[int, int] | None:
        for width in (4, 3):
            names = list(enumerate(self.names(Token(letter, width)), start=letter == "M"))
            if letter == "M" and self.lone_month:
                names += enumerate(self.locale.months if width > 3 else self.locale.short_months, start=1)
            fits = [
                (len(name), n) for n, name in names if text[position : position + len(name)].lower() == name.lower()
            ]
            if fits:
                length, number = max(fits)
                return number, position + length
        return None

    def _scan_offset(self, token: Token, text: str, position: int) -> tuple[int, int] | None:
        form = _ISO_OFFSETS[token.width - 1] if token.letter == "X" else _RFC_OFFSET
        if found := form.match(text, position):
            sign, hours, minutes = [part for part in found.groups() if part is not None] or ("+", "0", "0")
            return int(sign + "1") * (int(hours) * 60 + int(minutes or 0)) * 60_000, found.end()
        if token.letter != "X":
            table = zone_names()
            places = (zone_id for zone_id in table if "/" in zone_id and not zone_id.startswith("SystemV"))
            for zone_id in (self.zone.id, "UTC", "GMT", "America/Chicago", "America/New_York", *places):
                for kind, name in enumerate(table.get(zone_id, ())):
                    if text[position : position + len(name)].upper() == name.upper():
                        return zone(zone_id).standard_offset + 3_600_000 * (kind % 2), position + len(name)
        return None

    def _resolve(self, found: dict[str, int], lenient: bool) -> int | None:
        """The instant that the letters name, or None if a strict calendar has no such moment."""
        hour = 12 * found.get("a", 0)
        for letter in filter(found.__contains__, "KhkH"):
            late = hour if letter in "Kh" else 0
            hour = late + (0 if found[letter] == {"h": 12, "k": 24}.get(letter) else found[letter])
        millis = ((hour * 60 + found.get("m", 0)) * 60 + found.get("s", 0)) * 1000
        days = self._resolve_day(found)
        wall = days * DAY + millis
        instant = wall - found["Z"] if "Z" in found else self.zone.instant(wall)
        if not lenient:
            if not all(low <= found.get(letter, low) <= high for letter, (low, high) in STRICT_RANGES.items()):
                return None
            year, month, day = from_days(days)
            actual = {"M": month, "d": day, "E": weekday(days), "a": hour // 12}
            actual |= {} if "w" in found else {"y": year if year > 0 else 1 - year}
            if "Y" in found and "w" not in found:
                actual = {}
            skipped = "Z" not in found and instant + self.zone.offset(instant) != wall and found.keys() & "HkKh"
            if skipped or any(found.get(k, n) != n for k, n in actual.items()) or not 0 <= found.get("S", 0) < 10**9:
                return None
        return instant * NANOS_PER_MILLI + found.get("S", 0)

    def _resolve_day(self, found: dict[str, int]) -> int:
        year = found.get("y", found.get("Y", 1970))
        year = 1 - year if found.get("G") == 0 else year
        month = found.get("M", 1)
        wanted = found.get("E", found.get("u", self.locale.first_weekday))
        into_week = (wanted - self.locale.first_weekday) % 7
        decides = [letter for letter in found if letter in "dDwWF"][-1:]
        if "Y" in found or decides == ["w"]:  # a week year makes Java ignore the month and day
            return first_week(to_days(year, 1, 1), self.locale) + 7 * (found.get("w", 1) - 1) + into_week
        first = to_days(year, month, 1)
        match decides:
            case ["D"]:
                return to_days(year, 1, found["D"])
            case ["W"]:
                return first_week(first, self.locale) + 7 * (found["W"] - 1) + into_week
            case ["d"]:
                return to_days(year, month, found["d"])
        if found.keys() & "FEu":
            return first + (wanted - weekday(first)) % 7 + 7 * (found.get("F", 1) - 1)
        return first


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
        literal = (part["quoted"] or part[0]).replace("''", "'")
        tokens.append(Token(letter.replace("L", "M"), len(part[0])) if letter else Token("", text=literal))
    lone_month = letters == ["M"] or "L" in letters
    return DateMask(pattern, tuple(tokens), locale(language), zone(zone_id), true_fraction, lone_month)


def format_instant(pattern: str, millis: int | None = None) -> str:
    """An instant, by default this one, in the system's locale and zone."""
    return date_mask(pattern).format(time.time_ns() if millis is None else millis * NANOS_PER_MILLI)
