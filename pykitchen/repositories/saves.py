"""Tells when Spoon may be in the middle of a save, which a snapshot alone does not hide.

Spoon deletes the old rows and inserts the new ones. If it saves a connection or a slave server on the way, it commits
and unlocks the tables, so that for a moment the object is missing or incomplete. Its only trace is a line in
`R_REPOSITORY_LOG`, with the time on the clock of Spoon's machine.
"""

from collections.abc import Callable
from datetime import datetime, timedelta
from time import monotonic, sleep, time_ns
from typing import Generic, NamedTuple, TypeVar

from pykitchen.repositories.store import Store
from pykitchen.repositories.tables import Tables
from pykitchen.values.python import to_datetime

T = TypeVar("T")

PAUSE_SECONDS = 0.3
LONGEST_WAIT_SECONDS = 20
USUAL_SAVE = timedelta(seconds=15)
SLOW_SAVE = timedelta(minutes=2)
_CLOCK_ERROR = timedelta(seconds=5)
_ZONE_STEP = timedelta(minutes=30)
_ZONE_SPAN = timedelta(hours=27)
_LOG_LINES = 1000
_LOG = "R_REPOSITORY_LOG"


class _Reading(NamedTuple, Generic[T]):
    found: T
    saves: list[datetime]


def settled(store: Store, kind: str, name: str, read: Callable[[Tables], T], is_whole: Callable[[T], bool]) -> T:
    """What `read` gives once no save of this job or transformation seems to be going on. The `name` `%` fits any."""
    deadline = monotonic() + LONGEST_WAIT_SECONDS
    earlier = None
    while True:
        reading = store.snapshot(lambda tables: _Reading(read(tables), _saves(tables, kind, name)))
        if is_whole(reading.found):
            is_settled = reading == earlier or not _any_within(USUAL_SAVE, reading.saves)
        else:
            is_settled = not _any_within(SLOW_SAVE, reading.saves)
        if is_settled or monotonic() > deadline:
            return reading.found
        earlier = reading
        sleep(PAUSE_SECONDS)


def _saves(tables: Tables, kind: str, name: str) -> list[datetime]:
    """When the latest ones began."""
    key = tables.column("ID_REPOSITORY_LOG")
    latest = f"{key} > (SELECT MAX({key}) FROM {tables.table(_LOG)}) - {_LOG_LINES}"
    where = f"{latest} AND {tables.column('OPERATION_DESC')} LIKE ?"
    rows = tables.rows(_LOG, where, f"save {kind} '{name}'", columns=("LOG_DATE",))
    return [moment for row in rows if (moment := row.moment("LOG_DATE"))]


def _any_within(span: timedelta, moments: list[datetime]) -> bool:
    """Spoon's time zone is not known, so any is tried."""
    now = to_datetime(time_ns())
    ages = [now + _CLOCK_ERROR - moment for moment in moments]
    return any(abs(age) < _ZONE_SPAN and age % _ZONE_STEP < span + _CLOCK_ERROR for age in ages)
