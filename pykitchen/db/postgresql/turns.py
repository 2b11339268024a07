"""Many statements in one round trip to PostgreSQL.

An error does not say which of them it is about. So a cursor is moved before each, which no rollback undoes.
"""

from collections.abc import Sequence

from pykitchen.db.errors import DatabaseError
from pykitchen.db.literal_session import LiteralSession, Turn

_BEGIN = "DECLARE pykitchen_turn NO SCROLL CURSOR FOR SELECT generate_series(1, {}); SAVEPOINT pykitchen_turn"
_COUNT = "MOVE pykitchen_turn;"
_KEEP = "RELEASE pykitchen_turn; SAVEPOINT pykitchen_turn;"
_END = "RELEASE pykitchen_turn; CLOSE pykitchen_turn"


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
