"""Makes one instant of the parts that a date mask has read, as Java's calendar does.

`found` holds the value of each letter, in the order of the text. `Z` is the offset and `S` counts nanoseconds.
"""

import time

from pykitchen.core.zones import DAY, Zone
from pykitchen.values.calendar import NANOS_PER_MILLI, first_week, from_days, to_days, weekday, year_of_era
from pykitchen.values.locales import Locale

STRICT_RANGES = {"H": (0, 23), "k": (1, 24), "K": (0, 11), "h": (1, 12), "m": (0, 59), "s": (0, 59), "u": (1, 7)}
HOUR_FOR_ZERO = {"h": 12, "k": 24}
"""What the letters that count hours from 1 write for hour 0."""


def earliest_short_year() -> int:
    """A year of two digits lies in the century that starts with this one."""
    return time.gmtime().tm_year - 80


def resolve(found: dict[str, int], locale: Locale, zone: Zone, lenient: bool) -> int | None:
    """The nanoseconds since 1970 that the letters name, or None if a strict calendar has no such moment."""
    hour = _hour(found)
    days = _day(found, locale)
    wall = days * DAY + ((hour * 60 + found.get("m", 0)) * 60 + found.get("s", 0)) * 1000
    instant = wall - found["Z"] if "Z" in found else zone.instant(wall)
    if not lenient:
        clocks_skip_it = "Z" not in found and instant + zone.offset(instant) != wall and found.keys() & "HkKh"
        if clocks_skip_it or not _in_range(found) or not _agrees(found, days, hour):
            return None
    return instant * NANOS_PER_MILLI + found.get("S", 0)


def _hour(found: dict[str, int]) -> int:
    hour = 12 * found.get("a", 0)
    for letter in "KhkH":
        if letter in found:
            counted = 0 if found[letter] == HOUR_FOR_ZERO.get(letter) else found[letter]
            hour = hour + counted if letter in "Kh" else counted
    return hour


def _day(found: dict[str, int], locale: Locale) -> int:
    year = found.get("y", found.get("Y", 1970))
    if found.get("G") == 0:
        year = 1 - year
    month = found.get("M", 1)
    wanted_weekday = found.get("E", found.get("u", locale.first_weekday))
    into_week = (wanted_weekday - locale.first_weekday) % 7
    day_letters = [letter for letter in found if letter in "dDwWF"]
    deciding = day_letters[-1] if day_letters else ""
    if "Y" in found or deciding == "w":  # a week year makes Java ignore the month and day
        return first_week(to_days(year, 1, 1), locale) + 7 * (found.get("w", 1) - 1) + into_week
    if deciding == "d":
        return to_days(year, month, found["d"])
    if deciding == "D":
        return to_days(year, 1, found["D"])
    first = to_days(year, month, 1)
    if deciding == "W":
        return first_week(first, locale) + 7 * (found["W"] - 1) + into_week
    if found.keys() & "FEu":
        return first + (wanted_weekday - weekday(first)) % 7 + 7 * (found.get("F", 1) - 1)
    return first


def _in_range(found: dict[str, int]) -> bool:
    for letter, (low, high) in STRICT_RANGES.items():
        if not low <= found.get(letter, low) <= high:
            return False
    return 0 <= found.get("S", 0) < 10**9


def _agrees(found: dict[str, int], days: int, hour: int) -> bool:
    """Whether the day and hour would be written as they were read, so that nothing has rolled over."""
    if "Y" in found and "w" not in found:
        return True
    year, month, day = from_days(days)
    actual = {"M": month, "d": day, "E": weekday(days), "a": hour // 12}
    if "w" not in found:
        actual["y"] = year_of_era(year)
    return all(found.get(letter, value) == value for letter, value in actual.items())
