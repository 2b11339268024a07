"""Runs the SQL scripts of steps and entries."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from pykitchen.core.errors import Stopped
from pykitchen.db import pool
from pykitchen.db.errors import DatabaseError
from pykitchen.db.session import Call, Row, Session
from pykitchen.db.sql_text import Syntax
from pykitchen.storage import locate
from pykitchen.values import text
from pykitchen.values.bad_bytes import BadBytes

_CHANGES_LOGINS = re.compile(
    r"\b(?:(?:CREATE|ALTER|DROP|RENAME)\s+(?:DATABASE|USER|ROLE|SYSTEM)|SET\s+(?:GLOBAL|PERSIST|ROLE|PASSWORD)"
    r"|@@global|GRANT|REVOKE)\b|^\s*SET\s+(?:SESSION\s+)?\w+\.\w",
    re.IGNORECASE,
)
"""What a new login would see and a reset one would not, or what an idle session would stand in the way of."""
_ROUTINE = frozenset(("INSERT", "UPDATE", "DELETE"))


def run_script(session: Session, script: str, single: bool = False, parameters: Row = ()) -> Counter[str]:
    """Run each statement, or with `single` the whole text as one. Gives the rows touched by each first word."""
    if word := _routine_word(session, script):
        return Counter({word: _execute(session, _routine(session, script, single), parameters)})
    touched: Counter[str] = Counter()
    statements = [script] if single else session.syntax.statements(script)
    for statement in map(session.native, statements):
        word = session.syntax.first_word(statement)
        if (single or word not in _ROUTINE) and _CHANGES_LOGINS.search(statement):
            session.reusable &= session.connection.is_pooled
            pool.close_idle()
        if word == "SELECT" and not single:
            touched[word] += session.count(statement, parameters)
        elif word:
            touched[word] += _execute(session, statement, parameters)
    return touched


def run_scripts(
    session: Session, scripts: Sequence[Call], single: bool, going_on: bool
) -> Iterator[Counter[str] | DatabaseError]:
    """`run_script` for each, as `Session.each` does it."""
    words = [_routine_word(session, script) for script, _ in scripts]
    if not all(words):
        yield from session.each(scripts, lambda call: run_script(session, call[0], single, call[1]), going_on)
        return
    calls = [(_routine(session, script, single), parameters) for script, parameters in scripts]
    for word, (statement, _), outcome in zip(words, calls, session.execute_each(calls, going_on), strict=True):
        if isinstance(outcome, DatabaseError):
            yield outcome
        else:
            _note(session, statement)
            yield Counter({word: outcome})


def _routine(session: Session, script: str, single: bool) -> str:
    return session.native(script if single else script.rstrip("; \t\r\n"))


def _execute(session: Session, statement: str, parameters: Row) -> int:
    """A text that fails may have kept something if it holds several statements, or calls a procedure."""
    try:
        rows = session.execute(statement, parameters)
    except (DatabaseError, Stopped):
        if session.ledgers and _has_parts(session, statement):
            _note(session, statement)
        raise
    _note(session, statement)
    return rows


def _note(session: Session, statement: str) -> None:
    for ledger in session.ledgers:
        ledger.note_statement(statement)
        if session.keeps_at_once:
            ledger.note_commit()


def _has_parts(session: Session, statement: str) -> bool:
    code = "".join(piece.text for piece in session.syntax.pieces(statement) if piece.kind == "code")
    return ";" in code.rstrip("; \t\r\n") or session.syntax.first_word(statement) in ("CALL", "EXEC", "EXECUTE")


def _routine_word(session: Session, script: str) -> str:
    """`INSERT`, `UPDATE` or `DELETE`, if the script is plainly one such statement."""
    word = session.syntax.first_word(script)
    return word if word in _ROUTINE and ";" not in script.rstrip("; \t\r\n") else ""


def script_in(file: str, syntax: Syntax) -> str:
    """The text of a script file, which is in the default charset, except perhaps for its comments."""
    bad_bytes = BadBytes()
    script = bad_bytes.decoded(locate(file).read_bytes(), text.charset()).removeprefix("\ufeff")
    if bad_bytes.met:
        used = "".join(piece.text for piece in syntax.pieces(script) if piece.kind != "comment")
        if problem := bad_bytes.problem(used):
            raise DatabaseError(f"{file}: {problem}")
    return bad_bytes.as_in_java(script)
