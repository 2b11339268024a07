"""Bulk writes that commit, and fail, where a statement for each row would."""

from collections import deque
from collections.abc import Callable, Sequence

from pykitchen.core.errors import Failure
from pykitchen.db.errors import DatabaseError
from pykitchen.db.session import Session
from pykitchen.db.writes import Send, Sweep, Traces, Writes

Tolerance = Callable[[Sequence[Failure]], bool]
"""Whether the step goes on after these refusals."""

FEW_SUSPECTS = 16
"""Among so many rows, a statement for each finds the refused one sooner than halving does."""
CROWD = 8
CROWDED_ROWS = 400
"""Where the latest `CROWD` refusals lie within so many rows, a search for each takes longer than a sweep."""
SWEPT_ROWS = 500


class _Stride:
    """How many rows to send at once: fewer around a refusal, and more again behind it."""

    def __init__(self, rows: range) -> None:
        self.length = len(rows)
        self._rows = rows
        self._suspects_end = rows.start
        self._refusals = 0
        self._latest: deque[int] = deque(maxlen=CROWD)

    def is_crowded(self, row: int) -> bool:
        """Whether refusals have come thick and fast up to this row."""
        return len(self._latest) == CROWD and row - self._latest[0] <= CROWDED_ROWS

    def is_searching(self, run: range) -> bool:
        """Whether the run is so short because a refusal is expected in it."""
        return self.length <= FEW_SUSPECTS and (run.start < self._suspects_end or self._refusals > 0)

    def narrow(self, run: range, suspect: int | None) -> None:
        """One row of the run is at fault."""
        if suspect is None:
            self.length = len(run) if len(run) <= FEW_SUSPECTS else len(run) // 2
            self._suspects_end = run.stop
        else:
            self.length = max(min(suspect, len(run) - 1), 1)
            self._suspects_end = min(run.start + suspect + 1, run.stop)

    def found(self, row: int) -> None:
        """The next refusal is expected as far away as the earlier ones were, on average."""
        self._refusals += 1
        self._latest.append(row)
        self._suspects_end = row + 1
        self.length = (row + 1 - self._rows.start) // self._refusals

    def passed(self, run: range) -> None:
        if run.stop < self._suspects_end:
            self.length = max((self._suspects_end - run.stop) // 2, 1)
        else:
            self.length = min(2 * self.length, len(self._rows))


class Commits:
    """Commits after every `size` successful writes; with a size of 0, only at the end."""

    def __init__(self, session: Session, size: int, batched: bool = False) -> None:
        """If `batched`, a group is one JDBC batch: refused rows count in it, and its other rows are still written."""
        self.session = session
        self.size = 0 if session.shared or not session.has_transactions else max(size, 0)
        self.open = 0
        """Writes since the last commit."""
        self.reached = 0
        """The row behind the last one that `write` has stored or given as refused."""
        self._batched = batched
        self._refused = 0
        """Refusals that count in the open group."""
        session.begin()

    def write(self, rows: range, writes: Writes, tolerates: Tolerance | None = None) -> list[Failure]:
        """Send rows, one write each, and give those that the database refused.

        It ends at the first refusal that is not tolerated. Without a tolerance, the caller then has to fail.

        Rows go together unless finding a refused one among them would show. A run that is refused is undone and sent
        again in halves, or up to the row that the server suspects, and at last in turn. Where many are refused,
        rows are swept.
        """
        failures: list[Failure] = []
        going_on = tolerates is not None
        together = None if going_on and writes.traces else writes.together
        sweep = writes.sweep
        always_sweeps = together is None and writes.prefers_sweep
        stride = _Stride(rows)
        self.reached = rows.start
        while self.reached < rows.stop:
            rest = self._within_group(range(self.reached, rows.stop))
            if sweep and tolerates and (always_sweeps or stride.is_crowded(rest.start)):
                run = _tolerable(rest[:SWEPT_ROWS], failures, tolerates)
                if len(run) > 1:
                    if not self._sweep(sweep, run, stride, failures):
                        sweep = None
                    continue
            run = rest[: stride.length]
            failure = None
            if together is None or stride.is_searching(run):
                failure = writes.in_turn(run, going_on)
            elif error := self._refusal(together, run):
                if not writes.traces:
                    stride.narrow(run, error.suspect)
                    continue
                if writes.traces == Traces.KEYS and error.suspect is None:
                    together = None  # the step fails anyway, and a further gap in the keys is the price of a row number
                    continue
                failure = _blamed(run, error)
            self._note(run, failure)
            if failure is None:
                stride.passed(run)
            else:
                stride.found(failure.row)
                failures.append(failure)
                if tolerates is None or not tolerates(failures):
                    rest_shows = going_on or (writes.traces == Traces.ANY and together is None)
                    if self._batched and rest_shows:
                        failures += self._rest_of_batch(rows.stop, writes)
                    if going_on:
                        self._commit_if_full()
                    break
            self._commit_if_full()
        return failures

    def finish(self) -> None:
        self.session.commit()
        self.open = 0
        self._refused = 0

    def _commit_if_full(self) -> None:
        """A commit that is refused, as for a deferred constraint, is no row's fault."""
        if self.size and self.open + self._refused >= self.size:
            self.finish()

    def _within_group(self, rows: range) -> range:
        return rows[: self.size - self.open - self._refused] if self.size else rows

    def _refusal(self, together: Send, run: range) -> DatabaseError | None:
        """Send the run. If it is refused, it is undone."""
        is_whole_group = len(run) == self.size and not self.session.has_work
        try:
            with self.session.transaction() if is_whole_group else self.session.attempt():
                together(run)
        except DatabaseError as error:
            return error.with_traceback(None)  # the frames would form a cycle, and hold the rows
        return None

    def _sweep(self, sweep: Sweep, run: range, stride: _Stride, failures: list[Failure]) -> bool:
        """Adds to `failures`. False if the server cannot sweep."""
        swept = sweep(run)
        if swept is None:
            return False
        for failure in swept.refused:
            self._note(range(self.reached, swept.rows.stop), failure)
            stride.found(failure.row)
        self._note(range(self.reached, swept.rows.stop), None)
        failures += swept.refused
        self._commit_if_full()
        return True

    def _note(self, run: range, failure: Failure | None) -> None:
        if failure is None:
            self.open += len(run)
            self.reached = run.stop
        else:
            self.open += failure.row - run.start
            if self._batched:
                self._refused += 1
            self.reached = failure.row + 1

    def _rest_of_batch(self, stop: int, writes: Writes) -> list[Failure]:
        failures = []
        while run := self._within_group(range(self.reached, stop)):
            failure = writes.in_turn(run, True)
            self._note(run, failure)
            if failure:
                failures.append(failure)
        return failures


def _tolerable(run: range, failures: list[Failure], tolerates: Tolerance) -> range:
    """The first rows of the run, as far as the step would go on even if all of them were refused."""
    known = len(failures)
    try:
        for row in run:
            failures.append(Failure(row, ""))  # a copy would make the time grow with the square of the rows
            if not tolerates(failures):
                return range(run.start, row)
        return run
    finally:
        del failures[known:]


def _blamed(run: range, error: DatabaseError) -> Failure:
    """For a run that must not be sent again."""
    if error.suspect is not None or len(run) == 1:
        return Failure(run.start + (error.suspect or 0), str(error))
    return Failure(run.start, f"{error} (for this row or one of the next {len(run) - 1})")
