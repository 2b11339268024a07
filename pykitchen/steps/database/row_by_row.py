"""For steps that ask the database something for each row."""

import time
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import nullcontext, suppress
from typing import Any, TypeVar

from pykitchen.api import Failure, Step
from pykitchen.db.scripts import routine_word, run_script
from pykitchen.db.session import DatabaseError, Row, Session, SessionLost

T = TypeVar("T")
R = TypeVar("R")
Script = tuple[str, Row]

MANY = 100
GROUP_SECONDS = 0.05
"""How long the statements that share a commit may hold their locks."""


def for_each(
    step: Step[Any], session: Session, items: Iterable[T], ask: Callable[[T], R], then: Callable[[], object] = tuple
) -> tuple[dict[int, R], list[Failure]]:
    """The answers by row, and the refusals. Without an error hop, nothing is asked after the first refusal.

    `then` follows each answer, outside the savepoint that lets the step go on after a refusal.
    """
    answers, failures = dict[int, R](), list[Failure]()
    goes_on = step.copy.has_error_hop
    guard = session.attempt if goes_on and not session.autocommit else nullcontext
    for row, item in enumerate(items):
        try:
            with guard():
                answer = ask(item)
        except DatabaseError as error:
            failures.append(Failure(row, str(error)))
            if not goes_on:
                break
        else:
            then()
            answers[row] = answer
    return answers, failures


def run_each(
    step: Step[Any], session: Session, scripts: Sequence[Script], single: bool
) -> tuple[dict[int, Counter[str]], list[Failure]]:
    """As `for_each`, for a script for each row.

    A commit waits for the disk, so many plain writes share one. The tables end up as if each had had its own.
    """
    runs = list[Counter[str]]()
    alone = step.copy.count == 1 and not step.copy.has_error_hop and session.autocommit and session.groups_statements
    if alone and len(scripts) > MANY and all(routine_word(session, sql) for sql, _ in scripts):
        try:
            while len(runs) < len(scripts) and _run_group(session, scripts, single, runs):
                pass
        except DatabaseError as error:
            return dict(enumerate(runs)), [Failure(len(runs), str(error))]
    done = len(runs)
    rest, failures = for_each(step, session, scripts[done:], lambda it: run_script(session, it[0], single, it[1]))
    answers = dict(enumerate(runs)) | {row + done: run for row, run in rest.items()}
    return answers, [failure._replace(row=failure.row + done) for failure in failures]


def _run_group(session: Session, scripts: Sequence[Script], single: bool, runs: list[Counter[str]]) -> bool:
    """Run the next scripts in one transaction and add them to `runs`. False if they have to go one by one instead."""
    start, refusal = len(runs), None
    with session.lock:
        if session.has_work:
            return False
        session.execute("BEGIN")
        deadline = time.monotonic() + GROUP_SECONDS
        try:
            try:
                while len(runs) < len(scripts) and (len(runs) == start or time.monotonic() < deadline):
                    sql, parameters = scripts[len(runs)]
                    runs.append(run_script(session, sql, single, parameters))
            except DatabaseError as error:  # where the earlier ones stand, none is repeated: MyISAM undoes nothing
                if session.errors_end_transaction:
                    raise
                refusal = error
            session.execute("COMMIT")
        except (DatabaseError, SessionLost):
            with suppress(DatabaseError):
                session.execute("ROLLBACK")
            del runs[start:]
            return False
    if refusal:
        raise refusal
    return True
