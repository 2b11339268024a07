"""Runs the SQL scripts of Execute SQL and the SQL entry."""

from collections import Counter

from pykitchen.db.session import Row, Session


def run_script(session: Session, script: str, single: bool = False, parameters: Row = ()) -> Counter[str]:
    """Run each statement, or with `single` the whole text as one. Gives the rows touched by each first word."""
    touched: Counter[str] = Counter()
    for statement in [script] if single else session.syntax.statements(script):
        word = session.syntax.first_word(statement)
        if word == "SELECT" and not single:
            touched[word] += sum(map(len, session.query(statement, parameters)))
        elif word:
            touched[word] += session.execute(statement, parameters)
    return touched
