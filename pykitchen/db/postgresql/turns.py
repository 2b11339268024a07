"""Many statements in one round trip to PostgreSQL.

An error does not say which of them it is about. So a cursor is moved before each, which no rollback undoes.
To go on behind refusals, a block of PL/pgSQL runs the statements and notes what it catches.
"""

import json
from collections.abc import Sequence

from pykitchen.db.errors import DatabaseError
from pykitchen.db.literal_session import Answer, LiteralSession, Turn

_BEGIN = "DECLARE pykitchen_turn NO SCROLL CURSOR FOR SELECT generate_series(1, {}); SAVEPOINT pykitchen_turn"
_COUNT = "MOVE pykitchen_turn;"
_KEEP = "RELEASE pykitchen_turn; SAVEPOINT pykitchen_turn;"
_END = "RELEASE pykitchen_turn; CLOSE pykitchen_turn"
_SWEEP = """
DECLARE
  statements text[] := ARRAY[{statements}];
  answers json[] := ARRAY[]::json[];
  made bigint;
  message text; detail text; hint text;
BEGIN
  IF current_setting('statement_timeout') <> '0' THEN
    PERFORM set_config('pykitchen.answers', 'null', true);
    RETURN;
  END IF;
  FOR place IN 1 .. cardinality(statements) LOOP
    BEGIN
      EXECUTE statements[place]{into};
      answers[place] := to_json(made);
    EXCEPTION WHEN OTHERS OR assert_failure THEN
      IF SQLSTATE ~ '^({lost})' THEN RAISE; END IF;
      GET STACKED DIAGNOSTICS message = MESSAGE_TEXT, detail = PG_EXCEPTION_DETAIL, hint = PG_EXCEPTION_HINT;
      answers[place] := json_build_array(message, detail, hint);
    END;
  END LOOP;
  PERFORM set_config('pykitchen.answers', array_to_json(answers)::text, true);
END"""
"""It runs nothing under a time limit, which is meant for each statement and would count for all together."""

LOST = ("08", "25", "40", "53", "55P03", "57", "58", "XX")
"""How the codes of the errors begin for which no row is to blame."""


def run(session: LiteralSession, statements: Sequence[str], going_on: bool) -> Turn | None:
    """In a transaction. Unless `going_on`, a refusal undoes the statements before it too, which saves savepoints."""
    between = f";{_KEEP if going_on else ''}{_COUNT}"
    with session.lock:
        session.execute_text(_BEGIN.format(len(statements)))
        try:
            session.execute_text(f"{_COUNT}{between.join(statements)};{_END}")
        except DatabaseError as error:
            begun = len(statements) - session.execute_text("ROLLBACK TO pykitchen_turn; MOVE ALL pykitchen_turn")
            session.execute_text(_END)
            return Turn(begun - 1, str(error)) if begun else None  # such as for a character that the server lacks
    return Turn(len(statements))


def answers(session: LiteralSession, statements: Sequence[str], with_keys: bool) -> list[Answer] | None:
    """In a transaction. None if the block has run nothing, as for a user who may not use PL/pgSQL."""
    listed = ",".join(map(_quoted, statements))
    block = _SWEEP.format(statements=listed, into=" INTO made" if with_keys else "", lost="|".join(LOST))
    try:
        with session.attempt(), session.using(), session.driver.cursor() as cursor:
            cursor.execute(f"DO {_quoted(block)}; SELECT current_setting('pykitchen.answers')")
            told = json.loads(cursor.fetchone()[0])
    except DatabaseError:
        return None
    if told is None:
        return None
    return [session.reported(sentences(each)) if isinstance(each, list) else each for each in told]


def sentences(parts: Sequence[str | None]) -> str:
    """An error's message, detail and hint as one text."""
    return ". ".join(part.rstrip(".") for part in parts if part)


def _quoted(text: str) -> str:
    escaped = text.replace("\\", "\\\\").replace("'", "''")
    return f"E'{escaped}'"
