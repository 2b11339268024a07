"""The signs, names and week rules of Java 8's locales."""

import functools
import json
from dataclasses import dataclass
from pathlib import Path

from pykitchen.core import system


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
    lone_months: tuple[str, ...]
    """The names outside a date: `Январь` beside `5 января`."""
    short_lone_months: tuple[str, ...]


@functools.cache
def _table(file: str) -> dict[str, str]:
    return dict(json.loads(Path(__file__).with_name(file).read_bytes()))


def row_for(name: str, table: dict[str, str]) -> str:
    """What a table has for a locale, by default the system's; else for its language, else for English."""
    name = name or f"{system.setting('user.language')}_{system.setting('user.country')}"
    return table.get(name) or table.get(name.partition("_")[0]) or table["en"]


def styles(name: str = "") -> list[str]:
    """A locale's masks: four for dates and four for times, from full to short, and then those for numbers."""
    return row_for(name, _table("styles.json")).split("|")


def short_moment_mask() -> str:
    """That of a `SimpleDateFormat` that is given none."""
    masks = styles()
    return f"{masks[3]} {masks[7]}"


@system.remembered
def locale(name: str = "") -> Locale:
    """The locale with a name such as `pt_BR`; without one, the system's."""
    row = row_for(name, _table("locales.json")).split(";")
    names = [tuple(part.split("|")) for part in row[4:10]]
    lone_names = [tuple(part.split("|")) for part in row[12:]] or names
    return Locale(
        decimal=row[0],
        grouping=row[1],
        currency=row[2],
        currency_code=row[3],
        months=names[0],
        short_months=names[1],
        days=names[2],
        short_days=names[3],
        halves=names[4],
        eras=names[5],
        first_weekday=int(row[10]),
        days_in_first_week=int(row[11]),
        lone_months=lone_names[0],
        short_lone_months=lone_names[1],
    )
