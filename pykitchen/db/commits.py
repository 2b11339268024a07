"""Bulk writes that commit, and fail, where row-by-row writes would."""

from pykitchen.db.session import DatabaseError, Send, Session
from pykitchen.errors import Failure


class Commits:
    """Commits after every `size` successful writes; with a size of 0, only at the end."""

    def __init__(self, session: Session, size: int) -> None:
        self.session = session
        self.size = 0 if session.shared or not session.has_transactions else max(size, 0)
        self.open = 0
        """Writes since the last commit."""
        session.begin()

    def write(self, rows: range, send: Send, keep_going: bool, divisible: bool = True) -> list[Failure]:
        """Send rows, one write each, and give those that the database refused.

        A refused run is undone and sent again in halves, or up to the row that the server suspects, until the row at
        fault is alone. Unless `keep_going`, nothing after that row is sent. Where a statement cannot be undone (not
        `divisible`), rows go one by one if the step has to go on, and otherwise the whole run is reported.
        """
        failures: list[Failure] = []
        position, most = rows.start, len(rows) if divisible or not keep_going else 1
        suspects_end = position
        while position < rows.stop:
            count = min(most, rows.stop - position, self.size - self.open if self.size else most)
            whole = count == self.size and not self.session.has_work
            try:
                with self.session.transaction() if whole else self.session.attempt():
                    send(range(position, position + count))
            except DatabaseError as error:
                if count > 1:
                    if not divisible:
                        raise
                    most, suspects_end = count // 2, position + count
                    if error.suspect is not None and error.suspect < count:
                        most, suspects_end = max(error.suspect, 1), position + error.suspect + 1
                    continue
                if divisible:  # the next refusal is expected as far away as the earlier ones were, on average
                    most = (position + 1 - rows.start) // (len(failures) + 1)
                failures.append(Failure(position, str(error)))
                if not keep_going:
                    break
                position = suspects_end = position + 1
                continue
            position += count
            self.open += count
            if self.size and self.open >= self.size:
                self.finish()
            if divisible:
                most = min(2 * most, len(rows)) if position >= suspects_end else max((suspects_end - position) // 2, 1)
        return failures

    def finish(self) -> None:
        self.session.commit()
        self.open = 0
