"""Whether the writes of a step or entry have outlasted it."""

from collections.abc import Callable

MOST_STATEMENTS = 1000


class Ledger:
    """Its sessions keep it."""

    def __init__(self, announce: Callable[[], object]) -> None:
        self._announce: Callable[[], object] | None = announce
        self.has_kept = False
        """By a commit, in autocommit mode, or in a table that cannot roll back."""
        self.statements: list[str] | None = []
        """Those of the user's scripts that have run, unless there were too many."""

    def announce(self) -> None:
        """Before anything is sent that may stay, since a kill leaves no time to say so afterwards."""
        if announce := self._announce:
            announce()
            self._announce = None

    def note_commit(self) -> None:
        self.announce()
        self.has_kept = True

    def note_statement(self, statement: str) -> None:
        statements = self.statements
        if statements is not None:
            statements.append(statement)
            if len(statements) > MOST_STATEMENTS:
                self.statements = None
