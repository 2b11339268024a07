"""For steps that ask the database something for each row."""

from collections.abc import Callable, Iterable
from typing import Any, TypeVar

from pykitchen.api import Failure, Step
from pykitchen.db.errors import DatabaseError

R = TypeVar("R")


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
