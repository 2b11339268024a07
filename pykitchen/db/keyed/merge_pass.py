"""Takes rows through a merge.

All rows are first decided from one look-up. A decision that an earlier row's write may have overtaken is *stale*:
that row is looked up again when its turn comes. Row-by-row execution is the case in which all are stale.
"""

import heapq
from bisect import bisect_right
from contextlib import suppress

import polars as pl

from pykitchen.core.errors import BadRows, Failure
from pykitchen.db.cached import cached_property
from pykitchen.db.catalogue import name_of
from pykitchen.db.errors import DatabaseError
from pykitchen.db.keyed.comparison import Comparison
from pykitchen.db.keyed.fidelity import stored_as_given
from pykitchen.db.keyed.identity import Families, exact_rows, families
from pykitchen.db.keyed.merge import FINDINGS, Action, Finding, Merge
from pykitchen.db.keyed.ranges import range_families
from pykitchen.db.keyed.refusals import Refusals
from pykitchen.db.keyed.statements import EQUAL, Statement
from pykitchen.db.keyed.values import Values
from pykitchen.db.keyed.writes import Plan, is_worth_sets
from pykitchen.db.session import Row
from pykitchen.values.batch import Batch


class Pass:
    """Takes some rows through a merge. `rules` holds the number of each row's rule."""

    def __init__(self, merge: Merge, batch: Batch, rules: pl.Series, refusals: Refusals) -> None:
        for column, position in merge.used:
            if column.field.zone:
                batch = batch.replace(position, column.takes(batch[position]))
        self.merge = merge
        self.batch = batch
        self.writer = merge.writer
        self.values = Values(merge.writer.session, batch)
        self.failures: list[Failure] = []
        self.findings: list[int] = [Finding.NOT_LOOKED] * len(batch)
        self.actions: list[int] = [Action.NOTHING] * len(batch)
        """What has been done with each row, once the pass is over."""
        self._rules = rules
        self._refusals = refusals
        self._keys_are_valid = False
        self._finds_all = False

    def run(self) -> int:
        """Gives the number of rows that were reached."""
        planned = self._plan() if is_worth_sets(len(self.batch)) else None
        if planned:
            return self._follow(*planned)
        for row in range(len(self.batch)):
            if not self.one(row):
                return row + 1
        return len(self.batch)

    def _follow(self, stale: list[int], plan: Plan) -> int:
        """Make the planned writes, and take each stale row through when its turn comes."""
        position = 0
        while position < len(self.batch) and not self._refusals.too_many:
            while stale and stale[0] < position:
                heapq.heappop(stale)
            stop = stale[0] if stale else len(self.batch)
            failure = self._write(plan, range(position, stop))
            reached = failure.row if failure else stop
            self._note_waiting(position, reached)
            if failure:
                self._fail(failure)
                for row in self._later_relatives(failure.row):
                    heapq.heappush(stale, row)
            elif stop < len(self.batch):
                self.one(stop)
            position = min(reached + 1, len(self.batch))
        if self._refusals.unlimited and Action.REJECT in self.actions:
            self._add_missing()
        return position

    def _write(self, plan: Plan, rows: range) -> Failure | None:
        """Gives the refusal that has ended the writes, if one has."""
        for failure in self.writer.write(plan, rows, self._refusals.goes_on, self._is_harmless):
            if not self._is_harmless(failure.row):
                return failure
            self._fail(failure)
        return None

    def _is_harmless(self, row: int) -> bool:
        """Whether the later rows are written as planned if this one is refused."""
        if not self._refusals.unlimited or self.merge.batched:
            return False
        return not self.merge.looks or self._is_last_of_family[row]

    @cached_property
    def _is_last_of_family(self) -> list[bool]:
        return self._families.of_row.is_last_distinct().to_list()

    def _add_missing(self) -> None:
        """Add the failures of the rows that the plan has rejected."""
        failed = {failure.row for failure in self.failures}
        missing = [row for row, action in enumerate(self.actions) if action == Action.REJECT and row not in failed]
        self.failures = sorted([*self.failures, *map(self._not_found, missing)], key=lambda failure: failure.row)

    def one(self, row: int) -> bool:
        """Take one row through. False if the pass has to end."""
        merge = self.merge
        rule = self._rule_numbers[row]
        self.findings[row] = Finding.NOT_LOOKED
        failure = self._look(row) if merge.rules[rule].without_looking is None else None
        action = merge.actions[FINDINGS * rule + self.findings[row]]
        self.actions[row] = action
        if not failure and action == Action.REJECT:
            failure = self._not_found(row)
        elif not failure and action != Action.NOTHING:
            failure = self.writer.one(merge.statements[action], self.values, row, self._refusals.goes_on)
        if failure:
            self._fail(failure)
        self._note_waiting(row, row + 1)
        return not self._refusals.too_many

    def _look(self, row: int) -> Failure | None:
        merge = self.merge
        comparison = self._comparison
        try:
            with self.writer.session.guarded(self._refusals.goes_on and not self._keys_are_valid):
                found = merge.lookup.one(self.values, row)
        except DatabaseError as error:
            return Failure(row, str(error))
        self.findings[row] = Finding.SAME if found else Finding.MISSING
        if not found or not merge.compared:
            return None
        try:
            differs = comparison.stored(found[0]) != comparison.sent[row]
            if differs or (merge.waiting and self._keys[row] in merge.waiting):
                self.findings[row] = Finding.CHANGED
        except BadRows as bad:
            return bad.failures[0]._replace(row=row)
        return comparison.failures.get(row)

    def _fail(self, failure: Failure) -> None:
        self.failures.append(failure)
        self._refusals.note(failure)
        self.actions[failure.row] = Action.REJECT

    def _not_found(self, row: int) -> Failure:
        names = ", ".join(self.batch.fields[position].name for position in self.merge.where.positions)
        key = ", ".join(f"[{value}]" for value in self._key_texts[row])
        return Failure(row, f"Entry to update with following key could not be found: {key}", names or None)

    def _note_waiting(self, start: int, stop: int) -> None:
        if self.merge.batched:
            keys = [self._keys[row] for row in range(start, stop) if self.actions[row] == Action.UPDATE]
            if self.writer.commits.open <= len(keys):
                self.merge.waiting.clear()
            self.merge.waiting.update(keys[max(len(keys) - self.writer.commits.open, 0) :])

    def _later_relatives(self, row: int) -> list[int]:
        """The rows whose decisions rest on this one's write, unless an earlier failure has named them."""
        if not self.merge.looks:
            return []
        members = self._members.pop(self._families.of_row[row], [])
        return members[bisect_right(members, row) :]

    @cached_property
    def _members(self) -> dict[int, list[int]]:
        members: dict[int, list[int]] = {}
        for row, family in enumerate(self._families.of_row.to_list()):
            members.setdefault(family, []).append(row)
        return members

    @cached_property
    def _rule_numbers(self) -> list[int]:
        return self._rules.to_list()

    @cached_property
    def _keys(self) -> list[Row]:
        return exact_rows(self.batch, self.merge.where.positions)

    @cached_property
    def _key_texts(self) -> list[tuple[str | None, ...]]:
        return self.batch.select(self.merge.where.positions).text_rows()

    @cached_property
    def _comparison(self) -> Comparison:
        sent = self.batch.select(position for _, position in self.merge.compared)
        return Comparison(sent, self.merge.lookup.fields, self.merge.compares_as_fields)

    @cached_property
    def _families(self) -> Families:
        merge = self.merge
        given = self.writer.dialect, merge.table, merge.where, merge.statements.values(), self.batch
        by_keys = families(*given)
        if len(by_keys.terms) < len(merge.where) and (by_updates := self._families_without_inserts()):
            return by_updates
        if merge.looks and not by_keys.terms:
            return range_families(*given) or by_keys
        return by_keys

    def _families_without_inserts(self) -> Families | None:
        """An INSERT that leaves out a key does not count if no row needs it, or if nothing can find what it adds."""
        merge = self.merge
        is_upsert = (
            len(merge.rules) == 1 and Action.INSERT in merge.statements and Action.DELETE not in merge.statements
        )
        if not is_upsert or not (self._finds_all or self._inserts_null_key):
            return None
        updates = [statement for action, statement in merge.statements.items() if action != Action.INSERT]
        found = families(self.writer.dialect, merge.table, merge.where, updates, self.batch)
        return found if len(found.terms) == len(merge.where) else None

    @cached_property
    def _inserts_null_key(self) -> bool:
        merge = self.merge
        tested = {name_of(term.column) for term in merge.where if term.test == EQUAL}
        left_out = tested - {name_of(column) for column, _ in merge.inserted}
        catalogue = self.writer.dialect.catalogue(merge.table)
        return (
            Action.INSERT in merge.statements and not catalogue.triggers and bool(left_out & set(catalogue.left_null))
        )

    # Deciding all rows at once

    def _plan(self) -> tuple[list[int], Plan] | None:
        """The stale rows, and the writes of the others."""
        frame = pl.DataFrame({"rule": self._rules, "finding": int(Finding.NOT_LOOKED), "stale": False}).with_row_index()
        if self.merge.looks:
            with suppress(BadRows):
                frame = self._decided(frame)
            if not self._keys_are_valid:
                return None
        frame = frame.with_columns(action=self._action)
        if not self._refusals.unlimited:  # each failure has to be met in its turn
            frame = frame.with_columns(stale=pl.col("stale") | (pl.col("action") == Action.REJECT))
        self.findings = frame["finding"].to_list()
        self.actions = frame["action"].to_list()
        writes = frame.filter(~pl.col("stale") & (pl.col("action") > Action.REJECT))
        statements = list(map(self.merge.statements.__getitem__, writes["action"].to_list()))
        plan = Plan(self.writer, self.values, writes["index"].to_list(), statements, self._independent(set(statements)))
        return frame["stale"].arg_true().to_list(), plan

    @property
    def _action(self) -> pl.Expr:
        return pl.lit(pl.Series(self.merge.actions, dtype=pl.Int8)).gather(
            FINDINGS * pl.col("rule") + pl.col("finding")
        )

    def _decided(self, frame: pl.DataFrame) -> pl.DataFrame:
        merge = self.merge
        comparison = self._comparison
        looking = [n for n, rule in enumerate(merge.rules) if rule.without_looking is None]
        if (matches := merge.lookup.many(self.batch)) is None:
            return frame
        self._finds_all = len(looking) == len(merge.rules) and bool((matches.hits > 0).all())
        changed = comparison.any(comparison.differences(matches.rows))
        looks = pl.col("rule").is_in(looking)
        finding = pl.when(~looks).then(int(Finding.NOT_LOOKED)).when(matches.hits > 0).then(_found(changed))
        odd = list(comparison.failures)
        if merge.waiting:
            odd += [row for row, key in enumerate(self._keys) if key in merge.waiting]
        frame = frame.with_columns(
            finding=finding.otherwise(int(Finding.MISSING)),
            stale=pl.col("index").is_in(odd),
            family=self._families.of_row,
        )
        self._keys_are_valid = True
        if not frame["family"].is_duplicated().any():
            return frame
        frame = frame.with_columns(writes=(self._action > Action.REJECT) | pl.col("stale"))
        frame = frame.with_columns(overtaken=(pl.col("index") > _first_in_family("writes")).fill_null(False))
        if frame["overtaken"].any() and self._is_predictable():
            return self._predicted(frame)
        return frame.with_columns(stale=looks & (pl.col("stale") | pl.col("overtaken")))

    def _is_predictable(self) -> bool:
        """Whether a row that is written is what the next row with its key will find."""
        merge = self.merge
        if self._inserts_null_key and not self._finds_all:
            return False
        plain = len(merge.rules) == 1 and not merge.batched and len(self._families.terms) == len(merge.where)
        return plain and not self.writer.dialect.catalogue(merge.table).triggers

    def _predicted(self, frame: pl.DataFrame) -> pl.DataFrame:
        """Decide each overtaken row from the one before it, if that has the same key and is stored as it was sent."""
        previous = frame.select(pl.col("index").shift().over("family").fill_null(pl.col("index"))).to_series()
        spelling = self._families.spelling
        catalogue = self.writer.dialect.catalogue(self.merge.table)
        kept = stored_as_given(self.writer.session, catalogue, self.merge.compared, self.batch)
        certain = (spelling == spelling.gather(previous)) & kept.gather(previous)
        changed = self._comparison.any([key.ne_missing(key.gather(previous)) for key in self._comparison.keys])
        frame = frame.with_columns(
            finding=pl.when("overtaken").then(_found(changed)).otherwise("finding"),
            doubtful=pl.col("stale") | (pl.col("overtaken") & ~certain),
        )
        return frame.with_columns(stale=(pl.col("index") >= _first_in_family("doubtful")).fill_null(False))

    def _independent(self, statements: set[Statement]) -> pl.Series | None:
        """The families, if the order between them cannot be seen."""
        verbs = {statement.verb for statement in statements}
        catalogue = self.writer.dialect.catalogue(self.merge.table)
        if verbs <= {"DELETE"} or verbs == {"INSERT"}:
            return pl.int_range(len(self.batch), eager=True) if catalogue.hides_order((), ()) else None
        competing = [statement for statement in statements if statement.verb == "UPDATE" or "DELETE" in verbs]
        written = [column for statement in competing for column in statement.columns]
        apart = [term.column for term in self._families.terms if term.is_equality]
        # Without `=`, a database may join by comparing all pairs, where single statements use an index.
        return self._families.of_row if apart and catalogue.hides_order(written, apart) else None


def _found(changed: pl.Series) -> pl.Expr:
    return pl.when(changed).then(int(Finding.CHANGED)).otherwise(int(Finding.SAME))


def _first_in_family(flag: str) -> pl.Expr:
    return pl.when(flag).then("index").min().over("family")
