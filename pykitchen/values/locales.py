"""The signs, names and week rules of Java 8's locales."""

import functools
import json
from dataclasses import dataclass
from pathlib import Path

from pykitchen import system


@dataclass(frozen=True)
class Locale:
    decimal: str
    grouping: str
    currency: str
    currency_code: str
    months: tuple[str, ...]
    short_months: tuple[str, ...]
    days: tuple[str, ...]
    """From Sunday."""
    short_days: tuple[str, ...]
    halves: tuple[str, ...]
    eras: tuple[str, ...]
    first_weekday: int
    """0 is Sunday."""
    days_in_first_week: int


@functools.cache
def _table() -> dict[str, str]:
    return dict(json.loads(Path(__file__).with_name("locales.json").read_bytes()))


@system.remembered
def locale(name: str = "") -> Locale:
    """The locale with a name such as `pt_BR`; without one, the system's."""
    name = name or f"{system.setting('user.language')}_{system.setting('user.country')}"
    table = _table()
    row = (table.get(name) or table.get(name.partition("_")[0]) or table["en"]).split(";")
    months, short_months, days, short_days, halves, eras = (tuple(names.split("|")) for names in row[4:10])
    decimal, grouping, currency, code = row[:4]
    return Locale(
        decimal, grouping, currency, code, months, short_months, days, short_days, halves, eras, *map(int, row[10:])
    )
