"""For steps that ask the database something for each row."""

from collections.abc import Callable, Iterable
from typing import Any, TypeVar

from pykitchen.api import Failure, Step
from pykitchen.db.errors import DatabaseError
from pykitchen.db.session import Session

T = TypeVar("T")
R = TypeVar("R")


def for_each(
    step: Step[Any], session: Session, items: Iterable[T], ask: Callable[[T], R], then: Callable[[], object] = tuple
) -> tuple[dict[int, R], list[Failure]]:
    """`gathered`, for a question that is asked of each item."""
    return gathered(step, session.each(items, ask, step.copy.has_error_hop), then)


def gathered(
    step: Step[Any], outcomes: Iterable[R | DatabaseError], then: Callable[[], object] = tuple
) -> tuple[dict[int, R], list[Failure]]:
    """The answers by row, and the refusals. Nothing is asked after a refusal that fails the step.

    `then` follows each answer, outside the savepoint that lets the step go on after a refusal.
    """
    answers: dict[int, R] = {}
    failures: list[Failure] = []
    for row, outcome in enumerate(outcomes):
        if isinstance(outcome, DatabaseError):
            failures.append(Failure(row, str(outcome)))
            if not step.copy.tolerates(failures):
                break
        else:
            then()
            answers[row] = outcome
    return answers, failures
