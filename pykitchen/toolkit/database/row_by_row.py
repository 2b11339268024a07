"""For steps that ask the database something for each row."""

from collections.abc import Callable, Iterable
from contextlib import nullcontext
from typing import Any, TypeVar

from pykitchen.api import Failure, Step
from pykitchen.db.errors import DatabaseError
from pykitchen.db.session import Session

T = TypeVar("T")
R = TypeVar("R")


def for_each(
    step: Step[Any], session: Session, items: Iterable[T], ask: Callable[[T], R], then: Callable[[], object] = tuple
) -> tuple[dict[int, R], list[Failure]]:
    """The answers by row, and the refusals. Nothing is asked after a refusal that fails the step.

    `then` follows each answer, outside the savepoint that lets the step go on after a refusal.
    """
    answers: dict[int, R] = {}
    failures: list[Failure] = []
    goes_on = step.copy.has_error_hop
    guard = session.attempt if goes_on and not session.autocommit else nullcontext
    for row, item in enumerate(items):
        try:
            with guard():
                answer = ask(item)
        except DatabaseError as error:
            failures.append(Failure(row, str(error)))
            if not step.copy.tolerates(failures):
                break
        else:
            then()
            answers[row] = answer
    return answers, failures
