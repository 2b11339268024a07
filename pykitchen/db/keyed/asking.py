"""Asks the database about rows one by one."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from pykitchen.core.errors import Failure
from pykitchen.db.errors import DatabaseError
from pykitchen.db.session import Session

T = TypeVar("T")


def one_by_one(
    session: Session, count: int, ask: Callable[[int], Sequence[T]], going_on: bool
) -> tuple[list[int], list[T], list[Failure]]:
    """The row that each answer is for, the answers, and the refusals. Unless `going_on`, the first of these ends it."""
    asked: list[int] = []
    found: list[T] = []
    failures = []
    for row in range(count):
        try:
            with session.guarded(going_on):
                answers = ask(row)
        except DatabaseError as error:
            failures.append(Failure(row, str(error)))
            if not going_on:
                break
        else:
            asked += [row] * len(answers)
            found += answers
    return asked, found, failures
