"""Start, which may wait for a schedule, and Dummy.

>>> passes(entry("SPECIAL", "Dummy", dummy=True), start={"schedulerType": 1, "intervalSeconds": 0})
True
"""

from collections.abc import Iterator
from datetime import datetime, timedelta
from enum import Enum
from time import time_ns

from pykitchen.api import NOTHING, Entry, Result, Tags, always, tag
from pykitchen.values.python import from_datetime, to_datetime


class Schedule(Enum):
    NONE = "0"
    INTERVAL = "1"
    DAILY = "2"
    WEEKLY = "3"
    MONTHLY = "4"


class Settings(Tags):
    is_start: bool = tag("start", "It is Start, not Dummy.")
    repeat: bool = tag("repeat", "Run the job again and again.")
    schedule: Schedule = tag("schedulerType", "What to wait for before each round: interval, day, week or month.")
    interval_seconds: int = tag("intervalSeconds", "The interval's seconds.")
    interval_minutes: int = tag("intervalMinutes", "The interval's minutes.")
    hour: int = tag("hour", "The hour of the day.")
    minute: int = tag("minutes", "The minute.")
    weekday: int = tag("weekDay", "The day of the week; 0 is Sunday.")
    day: int = tag("DayOfMonth", "The day of the month; a shorter month runs on its last day.", default=1)
    no_effect = ("dummy",)
    outdated = ("interval",)

    def next_run(self, now: datetime) -> datetime:
        return next(moment for moment in self._moments(now) if moment > now)

    def _moments(self, now: datetime) -> Iterator[datetime]:
        day = datetime(now.year, now.month, now.day)
        while True:
            if self._is_due(day):
                yield day + timedelta(hours=self.hour, minutes=self.minute)
            day += timedelta(days=1)

    def _is_due(self, day: datetime) -> bool:
        if self.schedule == Schedule.WEEKLY:
            return day.isoweekday() % 7 == self.weekday % 7
        if self.schedule == Schedule.MONTHLY:
            is_last_of_month = (day + timedelta(days=1)).day == 1
            return day.day == self.day or (is_last_of_month and not 0 < self.day <= day.day)
        return True


class StartOrDummy(Entry[Settings]):
    evaluates = False
    effects = always(NOTHING)

    def run(self, previous: Result) -> Result:
        settings = self.settings
        if not settings.is_start:
            return previous
        if settings.schedule == Schedule.INTERVAL:
            self.stop.sleep(60 * settings.interval_minutes + settings.interval_seconds)
        elif settings.schedule != Schedule.NONE:
            due = from_datetime(settings.next_run(to_datetime(time_ns())))
            while (remaining := (due - time_ns()) / 1e9) > 0:
                self.stop.sleep(min(remaining, 60))  # the clock may be set meanwhile
        return previous.passed()
