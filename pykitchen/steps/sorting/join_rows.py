"""Join rows: every combination of the inputs' rows that meets a condition."""

from collections.abc import Iterable, Iterator

import polars as pl

from pykitchen.api import NOTHING, Batch, Fields, Step, Tags, always, tag
from pykitchen.rows.spool import Spool
from pykitchen.toolkit.condition import Condition


class Settings(Tags):
    main: str = tag("main", "The input that is not held, and whose fields come first.", inject="MAIN_STEP")
    condition: Condition = tag("compare/condition", "The condition, if any.", inject="CONDITION")
    folder: str = tag("directory", "The folder for rows that do not fit in memory.", variables=True, inject="TEMP_DIR")
    no_effect = ("prefix", "cache_size")


class JoinRows(Step[Settings]):
    ignored_injection_keys = ("MAX_CACHE_SIZE", "TEMP_FILE_PREFIX")
    effects = always(NOTHING)

    def run(self) -> Iterator[Batch]:
        s, steps = self.settings, list(self.copy.input_steps)
        if s.main.lower() in steps:
            main = steps.index(s.main.lower())
            steps[0], steps[main] = steps[main], steps[0]
        condition = s.condition if s.condition.left or s.condition.parts else None
        held = [self._hold(step) for step in steps[1:]]
        rows = self.read(steps[0] if steps else None)
        for inner in held or [[Batch.of([], 1)]]:
            rows = self._crossed(rows, inner, condition if not held or inner is held[-1] else None)
        return rows

    def _hold(self, step: str) -> Spool | list[Batch]:
        spool = self.resources.enter_context(Spool(folder=self.settings.folder))
        for batch in self.read(step):
            spool.append(batch)
        if spool.held >= spool.budget:
            return spool
        rows = Batch.concat(list(spool.drain()))
        return [Batch(rows.fields, rows.frame.rechunk())]

    def _crossed(
        self, outer: Iterable[Batch], inner: Spool | list[Batch], condition: Condition | None
    ) -> Iterator[Batch]:
        for batch in outer:
            for left in [batch] if len(inner) == 1 or not len(batch) else batch.pieces(1):
                for right in inner:
                    yield from self._product(left, right, condition)

    def _product(self, left: Batch, right: Batch, condition: Condition | None) -> Iterator[Batch]:
        fields, total = Fields.of([*left.fields, *right.fields]), len(left) * len(right)
        left, right = (
            Batch(Fields(fields[: len(left.fields)]), left.frame),
            Batch(Fields(fields[len(left.fields) :]), right.frame),
        )
        named = {name.lower() for name in _names(condition)} if condition else set()
        tested = [side.select(name for name in side.fields.names if name.lower() in named) for side in (left, right)]
        if not total:
            yield Batch.nulls(fields)
        for start in range(0, total, self.batch_rows):
            numbers = pl.int_range(start, min(start + self.batch_rows, total), eager=True)
            rows = [(numbers // len(right)).cast(pl.UInt32), (numbers % len(right)).cast(pl.UInt32)]
            if condition:
                holds = condition.holds(tested[0].take(rows[0]).add(*tested[1].take(rows[1]).columns))
                rows = [each.filter(holds) for each in rows]
            yield left.take(rows[0]).add(*right.take(rows[1]).columns)


def _names(condition: Condition) -> list[str]:
    return [condition.left, condition.right, *(name for part in condition.parts for name in _names(part))]
