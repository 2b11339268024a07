"""Group by: aggregates each run of adjacent rows that have equal keys.

>>> total = {"field": {"aggregate": "total", "subject": "sold", "type": "SUM"}}
>>> sales = grid("shop, sold:Integer", [("A", 1), ("A", 2), ("B", 4)])
>>> show(sales, step("GroupBy", group=fields("shop"), fields=total))
shop | total
A | 3
B | 4
"""

from collections.abc import Iterator

import polars as pl

from pykitchen.api import Batch, Column, Effects, Field, Fields, Keeps, Operator, Type, Uses, always, tag
from pykitchen.rows import sums
from pykitchen.rows.matching import LastRows, Runs, keys_of
from pykitchen.rows.spool import Spool
from pykitchen.toolkit.summaries import RUNNING, Function, GroupSettings, Summary, with_stand_ins


class Settings(GroupSettings):
    all_rows: bool = tag("all_rows", "Give every row, with the aggregates of its group.", inject="PASS_ALL_ROWS")
    numbered: bool = tag("add_linenr", "Then also number the rows of each group.", inject="GROUP_LINE_NUMBER_ENABLED")
    number_field: str = tag("linenr_fieldname", "The field for that number.", inject="GROUP_LINE_NUMBER_FIELDNAME")
    folder: str = tag(
        "directory", "The folder for rows that do not fit in memory.", variables=True, inject="TEMP_DIRECTORY"
    )
    no_effect = ("prefix", "ignore_aggregate", "field_ignore")


class Running:
    """The sum or the average of each group's values up to each row."""

    def __init__(self, kind: Type, average: bool = False) -> None:
        self.kind = kind
        self.average = average
        self.result = Type.NUMBER if average and kind == Type.INTEGER else kind
        self._last: list[pl.DataFrame] = []

    def over(self, groups: pl.Series, values: pl.Series) -> pl.Series:
        wide = values.cast(pl.Int128) if self.kind == Type.INTEGER else values
        own = pl.DataFrame({"group": groups, "value": wide, "count": values.is_not_null().cast(pl.Int64)})
        rows = pl.concat([*self._last, own])
        rows = rows.with_columns(pl.col("count").cum_sum().over("group"), value=sums.running_totals(rows, self.kind))
        self._last = [rows.tail(1)]
        rows = rows.tail(len(own))
        if self.average:
            return sums.averages(rows["value"], rows["count"], self.result)
        return sums.narrowed(rows["value"], self.kind)


class GroupBy(Operator[Settings]):
    injection_replaces_lists = True
    ignored_injection_keys = ("TEMP_FILE_PREFIX",)
    effects = always(Effects(keeps=Keeps.BATCH))
    incoming: Fields
    keys: list[int]
    running: dict[Summary, Running]
    numbers: Running | None
    """Numbers the rows of each group, as a running sum of ones."""

    @staticmethod
    def uses(settings: Settings) -> Uses:
        return Uses(settings.fields, passes_on=settings.all_rows)

    def start(self) -> None:
        self.runs = Runs()
        self.last_rows = LastRows()
        self.summaries: list[Summary] = []
        self.closed = 0
        """How many groups have been given."""
        self.open = self.resources.enter_context(Spool(folder=self.settings.folder))
        """With `all_rows`, the rows of the last group so far."""

    def bind(self, fields: Fields) -> None:
        settings = self.settings
        if not self.counts.read:
            fields = with_stand_ins(fields, settings)
        self.incoming = fields
        self.keys = [fields.position(name) for name in settings.keys]
        self.summaries = [Summary(wanted, fields, self.variables, as_read=True) for wanted in settings.wanted]
        self.running = {
            each: Running(each.kind, average=each.function == Function.RUNNING_AVERAGE)
            for each in self.summaries
            if settings.all_rows and each.function in RUNNING
        }
        self.numbers = Running(Type.INTEGER) if settings.numbered and settings.number_field else None

    def process(self, batch: Batch) -> Iterator[Batch]:
        batch = batch if len(batch) else Batch.nulls(self.incoming)
        keys = keys_of((batch[key] for key in self.keys), len(batch))
        prepared = [summary.rows(batch) for summary in self.summaries]
        subjects = [batch[each.subject.name].to(each.kind) for each in self.running]
        starts = self.runs.starts(keys)
        groups = self.runs.numbers(starts)
        for summary, rows in zip(self.summaries, prepared, strict=True):
            summary.aggregate.add(groups, rows)
        if self.settings.all_rows:
            yield from self._all_rows(self._with_own_values(batch, groups, subjects), groups)
            return
        closed = self.last_rows.closed(batch.select(self.keys), starts)
        if len(closed):
            yield self._summarised(closed)

    def finish(self) -> Iterator[Batch]:
        settings = self.settings
        if settings.all_rows:
            yield from self._close_rows(self.runs.count)
        elif self.last_rows.open:
            yield self._summarised(self.last_rows.open)
        else:
            key_fields = [self.incoming[key] for key in self.keys]
            yield self._summarised(Batch.nulls(key_fields, 1 if settings.always_a_row else 0))

    def _summarised(self, keys: Batch) -> Batch:
        self.closed += len(keys)
        return keys.cloned().add(*(Column(each.field_with_length, each.take(self.closed)) for each in self.summaries))

    def _with_own_values(self, batch: Batch, groups: pl.Series, subjects: list[pl.Series]) -> Batch:
        """The rows, followed by their running values, their number in the group and the group's number."""
        own = []
        for (summary, running), values in zip(self.running.items(), subjects, strict=True):
            own.append(Column(summary.field_with_mask.but(type=running.result), running.over(groups, values)))
        if self.numbers:
            field = Field(self.settings.number_field, Type.INTEGER, 10, 0)
            own.append(Column(field, self.numbers.over(groups, pl.ones(len(groups), pl.Int64, eager=True))))
        return batch.add(*own, Column(Field("", Type.INTEGER), groups))

    def _all_rows(self, rows: Batch, groups: pl.Series) -> Iterator[Batch]:
        complete = int((groups < self.runs.count - 1).sum())
        if self.runs.count - 1 > self.closed:
            self.open.append(rows.slice(0, complete))
            yield from self._close_rows(self.runs.count - 1)
        self.open.append(rows.slice(complete))

    def _close_rows(self, end: int) -> Iterator[Batch]:
        first = self.closed
        self.closed = end
        results = Batch.of((Column(each.field_with_mask, each.take(end)) for each in self.summaries), end - first)
        for rows in self.open.drain():
            *columns, groups = rows.columns
            own = iter(columns[len(self.incoming) :])
            shared = results.take((groups.stored - first).cast(pl.UInt32)).columns
            added = []
            for summary, of_group in zip(self.summaries, shared, strict=True):
                added.append(next(own) if summary in self.running else of_group)
            yield Batch.of([*columns[: len(self.incoming)], *added, *own], len(rows))
