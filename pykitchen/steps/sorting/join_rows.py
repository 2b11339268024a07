"""Join rows: every combination of the inputs' rows that meets a condition.

>>> inputs = grid("size", "SM", "sizes"), grid("colour", ["red"], "colours")
>>> show(*inputs, step("JoinRows", main="sizes"), hops=["sizes > JoinRows", "colours > JoinRows"])
size | colour
S | red
M | red
"""

from collections.abc import Iterable, Iterator

import polars as pl

from pykitchen.api import NOTHING, Batch, Fields, Step, Tags, always, tag
from pykitchen.rows.spool import Spool
from pykitchen.toolkit.condition import Condition
from pykitchen.values.batch import ONE_ROW


class Settings(Tags):
    main: str = tag("main", "The input that is not held, and whose fields come first.", inject="MAIN_STEP")
    condition: Condition = tag("compare/condition", "The condition, if any.", inject="CONDITION", code="id_condition")
    folder: str = tag("directory", "The folder for rows that do not fit in memory.", variables=True, inject="TEMP_DIR")
    no_effect = ("prefix", "cache_size")


class JoinRows(Step[Settings]):
    ignored_injection_keys = ("MAX_CACHE_SIZE", "TEMP_FILE_PREFIX")
    effects = always(NOTHING)

    def run(self) -> Iterator[Batch]:
        settings = self.settings
        steps = list(self.copy.input_steps)
        if settings.main.lower() in steps:
            main = steps.index(settings.main.lower())
            steps[0], steps[main] = steps[main], steps[0]
        condition = settings.condition if settings.condition.left or settings.condition.parts else None
        held = [self._hold(step) for step in steps[1:]]
        rows = self.read(steps[0] if steps else None)
        if not held:
            return self._crossed(rows, [ONE_ROW], condition)
        for inner in held[:-1]:
            rows = self._crossed(rows, inner, None)
        return self._crossed(rows, held[-1], condition)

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
            at_once = len(inner) == 1 or not len(batch)  # else each row must meet all the inner batches in turn
            for left in [batch] if at_once else batch.pieces(1):
                for right in inner:
                    yield from self._product(left, right, condition)

    def _product(self, left: Batch, right: Batch, condition: Condition | None) -> Iterator[Batch]:
        fields = Fields.of([*left.fields, *right.fields])
        width = len(left.fields)
        left = Batch(Fields(fields[:width]), left.frame)
        right = Batch(Fields(fields[width:]), right.frame)
        named = {name.lower() for name in _names(condition)} if condition else set()
        left_tested = left.select(name for name in left.fields.names if name.lower() in named)
        right_tested = right.select(name for name in right.fields.names if name.lower() in named)
        total = len(left) * len(right)
        if not total:
            yield Batch.nulls(fields)
        for start in range(0, total, self.batch_rows):
            numbers = pl.int_range(start, min(start + self.batch_rows, total), eager=True)
            left_rows = (numbers // len(right)).cast(pl.UInt32)
            right_rows = (numbers % len(right)).cast(pl.UInt32)
            if condition:
                holds = condition.holds(left_tested.take(left_rows).add(*right_tested.take(right_rows).columns))
                left_rows = left_rows.filter(holds)
                right_rows = right_rows.filter(holds)
            yield left.take(left_rows).add(*right.take(right_rows).columns)


def _names(condition: Condition) -> list[str]:
    return [condition.left, condition.right, *(name for part in condition.parts for name in _names(part))]
