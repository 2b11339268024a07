"""Time zones as Java's `TimeZone` has them. Instants and offsets are milliseconds."""

import calendar
import functools
import json
import os
import re
import time
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from pathlib import Path
from typing import NamedTuple
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from pykitchen.core import system
from pykitchen.core.errors import KettleError

DAY = 86_400_000
SPAN = 364 * DAY
"""Changes of offset are looked up for this much time at once."""

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_FIRST_RULE = -2_208_988_800_000  # 1900: before it Java uses today's standard time
_LAST_RULE = 253_370_764_800_000  # 9999
_CYCLE = 146_097 * DAY  # 400 years, after which the calendar repeats
_CUSTOM = re.compile(r"(?:GMT|UTC)?([+-])(\d\d?):?(\d\d)?")
_SHORT_IDS = {
    "AET": "Australia/Sydney",
    "BET": "America/Sao_Paulo",
    "CST": "America/Chicago",
    "CTT": "Asia/Shanghai",
    "ECT": "Europe/Paris",
    "IST": "Asia/Kolkata",
    "JST": "Asia/Tokyo",
    "PST": "America/Los_Angeles",
}


class Change(NamedTuple):
    """From `instant` on, clocks are `offset` ahead of UTC."""

    instant: int
    offset: int

    @property
    def wall(self) -> int:
        """The first wall-clock time read with this offset: a repeated hour is the later one, a skipped one rolls on."""
        return self.instant + self.offset


@dataclass(frozen=True)
class Zone:
    id: str
    rules: tzinfo

    @functools.cached_property
    def fixed_offset(self) -> int | None:
        offset = self.rules.utcoffset(None)
        return None if offset is None else offset // timedelta(milliseconds=1)

    @functools.cached_property
    def standard_offset(self) -> int:
        year = datetime.now(UTC).year
        return min(self.offset(int(datetime(year, month, 1, tzinfo=UTC).timestamp()) * 1000) for month in (1, 7))

    def offset(self, instant: int) -> int:
        if self.fixed_offset is not None:
            return self.fixed_offset
        if instant < _FIRST_RULE:
            return self.standard_offset
        return (self._moment(instant).utcoffset() or timedelta()) // timedelta(milliseconds=1)

    def instant(self, wall: int) -> int:
        """The instant at which clocks show `wall`."""
        if self.fixed_offset is not None:
            return wall - self.fixed_offset
        latest_first = reversed(_changes(self, wall // SPAN))
        return wall - next(change.offset for change in latest_first if change.wall <= wall)

    def clock(self, instant: int) -> tuple[int, int, int, int, int, int]:
        """The year, month, day, hour, minute and second that clocks show."""
        return time.gmtime((instant + self.offset(instant)) // 1000)[:6]

    def instant_of_clock(self, clock: tuple[int, int, int, int, int, int]) -> int:
        """A month or day that is out of range, such as 0, rolls over."""
        year, month, *rest = clock
        more_years, month_from_0 = divmod(month - 1, 12)
        return self.instant(calendar.timegm((year + more_years, month_from_0 + 1, *rest)) * 1000)

    def changes(self, span: int) -> tuple[Change, ...]:
        """The offsets that hold in the given `SPAN` since 1970, and for a week on either side."""
        return _changes(self, span)

    def is_summer(self, instant: int) -> bool:
        return instant >= _FIRST_RULE and (self._moment(instant).dst() or timedelta()) > timedelta()

    def name(self, instant: int, long: bool = False) -> str:
        """The English name, such as `CEST`."""
        if names := zone_names().get(self.id):
            standard, summer = names[2:] if long else names[:2]
            return summer if self.is_summer(instant) else standard
        return "GMT" + offset_text(self.offset(instant), ":")

    def _moment(self, instant: int) -> datetime:
        if instant > _LAST_RULE:
            instant = _LAST_RULE - (_LAST_RULE - instant) % _CYCLE
        return (_EPOCH + timedelta(milliseconds=instant)).astimezone(self.rules)


@functools.lru_cache(maxsize=4096)
def _changes(zone: Zone, span: int) -> tuple[Change, ...]:
    week = 7 * DAY
    found = [Change(span * SPAN - week, zone.offset(span * SPAN - week))]
    for after in range(span * SPAN, (span + 1) * SPAN + 2 * week, week):
        if zone.offset(after) != found[-1].offset:
            before = after - week
            while after - before > 1:
                middle = (before + after) // 2
                if zone.offset(middle) == found[-1].offset:
                    before = middle
                else:
                    after = middle
            found.append(Change(after, zone.offset(after)))
    return tuple(found)


def offset_of(sign: str, hours: str, minutes: str | None) -> int:
    offset = (int(hours) * 60 + int(minutes or 0)) * 60_000
    return -offset if sign == "-" else offset


def offset_text(offset: int, separator: str) -> str:
    hours, minutes = divmod(abs(offset) // 60_000, 60)
    return f"{'-' if offset < 0 else '+'}{hours:02}{separator}{minutes:02}"


@functools.cache
def zone_names() -> dict[str, list[str]]:
    """For each zone id: the short standard and summer names, then the long ones."""
    groups = json.loads(Path(__file__).with_name("zone_names.json").read_bytes())
    return {zone_id: names.split("|") for names, ids in groups.items() for zone_id in ids.split()}


@system.remembered
def zone(name: str = "") -> Zone:
    """The zone with this Java id; without one, `-Duser.timezone` or the system's."""
    name = name or system.setting("user.timezone") or _system_zone()
    if name in ("UTC", "Etc/UTC"):
        return Zone("UTC", UTC)
    if custom := _CUSTOM.fullmatch(name):
        offset = offset_of(*custom.groups())
        return Zone("GMT" + offset_text(offset, ":"), timezone(timedelta(milliseconds=offset)))
    try:
        return Zone(name, ZoneInfo(_SHORT_IDS.get(name, name)))
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise KettleError(f"Unknown time zone [{name}]: use a name such as Asia/Shanghai, or GMT+08:00") from None


def _system_zone() -> str:
    given = system.variable("TZ").removeprefix(":")
    if posix := re.fullmatch(r"[A-Za-z]{3,}([+-]?)(\d\d?(?::\d\d)?)", given):  # CST-8 is east of Greenwich
        return f"GMT{'+' if posix[1] == '-' else '-'}{posix[2]}"
    if given and not given.startswith("/"):
        return given
    path = given if "/zoneinfo/" in given else os.path.realpath("/etc/localtime")
    _, linked, name = path.partition("/zoneinfo/")
    if linked:
        return name
    import tzlocal

    return tzlocal.get_localzone_name() or "UTC"
