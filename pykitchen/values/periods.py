"""The starts and ends of days, weeks, months, quarters and years, as Get system info names them."""

import re

from pykitchen.core.zones import DAY, zone
from pykitchen.values.calendar import from_days, to_days, weekday
from pykitchen.values.locales import locale

PERIOD = re.compile(
    r"(?P<which>yesterday|today|tomorrow|last|prev|this|next)(?: (?P<unit>week|month|quarter|year))? "
    r"(?P<edge>start|end|open end)(?P<us> us)?"
)
_SHIFTS = {"yesterday": -1, "last": -1, "prev": -1, "tomorrow": 1, "next": 1}
_MONTHS = {"month": 1, "quarter": 3, "year": 12}


def period_edge(name: re.Match[str], now: int) -> int:
    """The first or last millisecond of the period. A week's open end is a day before its end."""
    today = (now + zone().offset(now)) // DAY
    is_end = name["edge"] != "start"
    shift = _SHIFTS.get(name["which"], 0)
    if is_end:  # the millisecond before the next period starts
        shift += 1
    if name["unit"] == "week":
        first = 0 if name["us"] else locale().first_weekday
        day = today - (weekday(today) - first) % 7 + 7 * shift
        if name["edge"] == "open end":
            day -= 1
    elif months := _MONTHS.get(name["unit"]):
        year, month, _ = from_days(today)
        day = to_days(year, month - (month - 1) % months + months * shift, 1)
    else:
        day = today + shift
    start = zone().instant(day * DAY)
    return start - 1 if is_end else start
