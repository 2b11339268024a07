"""Start, which may wait for a schedule, and Dummy."""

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
            last_of_month = (day + timedelta(days=1)).day == 1
            due = {
                Schedule.WEEKLY: day.isoweekday() % 7 == self.weekday % 7,
                Schedule.MONTHLY: day.day == self.day or (last_of_month and not 0 < self.day <= day.day),
            }
            if due.get(self.schedule, True):
                yield day + timedelta(hours=self.hour, minutes=self.minute)
            day += timedelta(days=1)


class StartOrDummy(Entry[Settings]):
    evaluates = False
    effects = always(NOTHING)

    def run(self, previous: Result) -> Result:
        s = self.settings
        if not s.is_start:
            return previous
        if s.schedule == Schedule.INTERVAL:
            self.stop.sleep(60 * s.interval_minutes + s.interval_seconds)
        elif s.schedule != Schedule.NONE:
            due = from_datetime(s.next_run(to_datetime(time_ns())))
            while (remaining := (due - time_ns()) / 1e9) > 0:
                self.stop.sleep(min(remaining, 60))  # the clock may be set meanwhile
        return previous.passed()
