"""Sends a stream's writes in bulk, so that they act, fail and are committed as they would one by one."""

import itertools
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import polars as pl

from pykitchen.core import system
from pykitchen.core.errors import Failure
from pykitchen.db.cached import cached_property
from pykitchen.db.commits import Commits
from pykitchen.db.errors import DatabaseError
from pykitchen.db.inserts import Inserts
from pykitchen.db.keyed.dialect import dialect_of
from pykitchen.db.keyed.statements import Call, Statement
from pykitchen.db.keyed.values import Values
from pykitchen.db.literal_session import LiteralSession
from pykitchen.db.session import Row, Session, generated
from pykitchen.db.writes import InTurn, Send, Swept, Traces, Writes

FEW = 16
"""Up to this many rows, single statements are done before set-based ones are ready."""
WINDOW = 25_000
"""The most rows that are looked up and written together."""

_Group = tuple[Sequence[int], Send | None]
"""Places, and what sends them together if anything does. It must not refer to its plan: the cycle would hold rows."""


def is_worth_sets(rows: int) -> bool:
    return rows > FEW and not system.switch("PYKITCHEN_ROW_BY_ROW")


class Writer:
    """A session that commits after every `size` writes, or after each if that is 0."""

    def __init__(self, session: Session, size: int) -> None:
        self.session = session
        self.dialect = dialect_of(session)
        self.commits = Commits(session, max(size, 1))
        self._stride = WINDOW
        """How many writes are likely to go by without a refusal."""

    def one(self, statement: Statement, values: Values, row: int, going_on: bool) -> Failure | None:
        """Write one row. The failure, if it is refused."""
        in_turn = self.one_by_one(lambda _: self.execute(statement, values, row))
        failures = self.commits.write(range(row, row + 1), Writes(in_turn), (lambda _: False) if going_on else None)
        return failures[0] if failures else None

    def write(
        self, plan: "Plan", rows: range, going_on: bool, is_harmless: Callable[[int], bool] = lambda _: False
    ) -> list[Failure]:
        """Make the planned writes of these rows, and give those that are refused.

        A refusal may overturn what was decided about later rows. So it ends the call, unless its row `is_harmless`.
        """

        def tolerates(refused: Sequence[Failure]) -> bool:
            return is_harmless(plan.rows[refused[-1].row])

        failures = []
        places = range(bisect_left(plan.rows, rows.start), bisect_left(plan.rows, rows.stop))
        while run := places[: self._stride]:
            refused = self.commits.write(run, plan.writes(), tolerates if going_on else None)
            failures += [failure._replace(row=plan.rows[failure.row]) for failure in refused]
            if refused and not tolerates(refused):
                self._stride = refused[-1].row + 1 - run.start
                break
            self._stride = min(self._stride + len(run), WINDOW)
            places = places[len(run) :]
        return failures

    def execute(self, statement: Statement, values: Values, row: int) -> None:
        parameters = values.parameters(statement.positions, row)
        if statement.generates is not None:
            values.numbers[statement.generates][row] = self.dialect.insert_numbered(statement, parameters)
        else:
            self.dialect.execute(statement.sql, parameters)

    def one_by_one(self, send: Send) -> InTurn:
        """Where each write has its own commit, a commit that is refused is the fault of that row too."""
        session = self.session
        if self.commits.size != 1:
            return session.one_by_one(send)

        def in_turn(rows: range, going_on: bool) -> Failure | None:
            for row in rows:
                try:
                    with session.guarded(going_on) if session.has_work else session.transaction():
                        send(range(row, row + 1))
                    session.commit()
                except DatabaseError as error:
                    return Failure(row, str(error))
            return None

        return in_turn


class Plan:
    """Writes in stream order: each a row of `values`, and a statement."""

    def __init__(
        self,
        writer: Writer,
        values: Values,
        rows: Sequence[int],
        statements: Sequence[Statement],
        families: pl.Series | None = None,
        any_insert_order: bool = False,
    ) -> None:
        """With `families`, one for each row of `values`, only the order within a family has to be kept."""
        self.values = values
        self.rows = rows
        self.statements = statements
        self._writer = writer
        self._dialect = writer.dialect
        self._families = families
        self._any_insert_order = any_insert_order

    def writes(self) -> Writes:
        """By their places in the plan."""
        if not is_worth_sets(len(self.rows)) or self._writer.commits.size == 1:
            return Writes(self._writer.one_by_one(self._execute))
        together = None if self._traces == Traces.ANY else self._together
        return Writes(self._in_turn, together, self._traces, self._sweep)

    @cached_property
    def _traces(self) -> Traces:
        """What would remain of these writes if they were undone."""
        session = self._dialect.session
        table = self.statements[0].table
        catalogue = self._dialect.catalogue(table)
        runs_code = catalogue.triggers if session.pipelines else not catalogue.isolated
        if runs_code or not catalogue.transactional or not session.has_transactions:
            return Traces.ANY
        for statement in set(self.statements):
            if statement.verb == "INSERT":
                rows = [row for row, other in zip(self.rows, self.statements, strict=True) if other is statement]
                return Inserts(session, table, statement.columns).traces(self.values.columns(statement.positions, rows))
        return Traces.NONE

    def _in_turn(self, places: range, going_on: bool) -> Failure | None:
        session = self._dialect.session
        if self._needs_round_trips:
            return session.one_by_one(self._execute)(places, going_on)
        return session.in_turn(self._call)(places, going_on)

    def _sweep(self, places: range) -> Swept | None:
        session = self._dialect.session
        if not isinstance(session, LiteralSession) or not session.pipelines or self._needs_round_trips:
            return None
        return session.sweep(self._call)(places)

    @cached_property
    def _needs_round_trips(self) -> bool:
        """For the key that the database gives a row, or for a time of its own."""
        gets_keys = any(statement.generates is not None for statement in set(self.statements))
        return gets_keys or self._dialect.session.insertion(self.statements[0].table).reads_clock

    def _execute(self, one: range) -> None:
        self._writer.execute(self.statements[one.start], self.values, self.rows[one.start])

    def _call(self, place: int) -> tuple[str, Row]:
        statement = self.statements[place]
        return statement.sql, self.values.parameters(statement.positions, self.rows[place])

    def _together(self, places: range) -> None:
        if len(places) <= FEW:
            self._singly(places)
            return
        for members, send in self._groups:
            some = range(bisect_left(members, places.start), bisect_left(members, places.stop))
            if some and send:
                try:
                    send(some)
                except DatabaseError as error:
                    if error.suspect is not None:  # it counts the writes of its group
                        error.suspect = members[some[: error.suspect + 1][-1]] - places.start
                    raise
            elif some:
                self._singly(members[some.start : some.stop])

    @cached_property
    def _groups(self) -> list[_Group]:
        """The places of the writes that go out together, in the order of sending."""
        waves = self._waves()
        return list(self._runs(range(len(self.rows))) if waves is None else self._regrouped(waves))

    def _waves(self) -> pl.DataFrame | None:
        """A write's wave counts the earlier writes in its family. Inserts stay in order: keys may be generated."""
        if self._families is None:
            return None
        numbers = {statement: n for n, statement in enumerate(dict.fromkeys(self.statements))}
        kinds = pl.Series(list(map(numbers.__getitem__, self.statements)), dtype=pl.UInt32)
        frame = pl.DataFrame({"family": self._families.gather(list(self.rows)), "kind": kinds}).with_row_index("place")
        wave = pl.col("place").rank("ordinal").over("family") - 1 if frame["family"].is_duplicated().any() else 0
        frame = frame.with_columns(wave=wave)
        inserts = [n for statement, n in numbers.items() if statement.verb == "INSERT"]
        late = (frame["kind"].is_in(inserts) & (frame["wave"] > 0)).any()
        return None if late and (self._traces or not self._any_insert_order) else frame

    def _regrouped(self, frame: pl.DataFrame) -> Iterator[_Group]:
        thin = (pl.len().over("wave") <= 4 * FEW) & (pl.col("wave") > 0)
        for _, group in frame.filter(~thin).sort("wave", "kind", "place").group_by("wave", "kind", maintain_order=True):
            yield from self._set_based(group["place"].to_list())
        yield from self._runs(frame.filter(thin)["place"].to_list())

    def _set_based(self, places: list[int]) -> Iterator[_Group]:
        statement = self.statements[places[0]]
        if statement.verb == "INSERT":
            yield places, self._inserts(places)
            return
        for where, some in statement.where.without_null_safety(self.values.batch, self._dialect.session):
            members = places
            if len(some) < len(self.values):
                wanted = set(some.to_list())
                members = [place for place in places if self.rows[place] in wanted]
            positions = [position for _, position in (*statement.sets, *where.operands)]
            batch = self.values.columns(positions, [self.rows[place] for place in members])
            send = self._dialect.set_based(replace(statement, where=where), batch) if members and positions else None
            yield members, send

    def _runs(self, places: Sequence[int]) -> Iterator[_Group]:
        """In stream order. Only inserts that follow each other share a statement."""
        singles: list[int] = []
        for statement, group in itertools.groupby(places, self.statements.__getitem__):
            run = list(group)
            if len(run) > 4 * FEW and statement.verb == "INSERT":
                yield singles, None
                yield run, self._inserts(run)
                singles = []
            else:
                singles += run
        yield singles, None

    def _inserts(self, places: list[int]) -> Send | None:
        statement = self.statements[places[0]]
        rows = [self.rows[place] for place in places]
        batch = self.values.columns(statement.positions, rows)
        if not Inserts(self._dialect.session, statement.table, statement.columns).merge(batch):
            return None
        if statement.generates is None:
            return self._dialect.session.inserts(statement.table, statement.columns, batch)
        insert = self._dialect.session.inserts_with_keys(statement.table, statement.columns, batch)
        keys = self.values.numbers[statement.generates]

        def send(some: range) -> None:
            made = generated(statement.table, insert(some), len(some))
            keys.update(zip(rows[some.start : some.stop], made, strict=True))

        return send

    def _singly(self, places: Sequence[int]) -> None:
        calls: list[Call] = []
        for place in places:
            statement = self.statements[place]
            row = self.rows[place]
            if statement.generates is not None:
                self._dialect.in_order(calls)
                self._writer.execute(statement, self.values, row)
                calls = []
            else:
                calls.append(Call(statement, self.values.parameters(statement.positions, row)))
        self._dialect.in_order(calls)
