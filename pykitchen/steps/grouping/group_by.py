"""Group by: aggregates each run of adjacent rows that have equal keys."""

from collections.abc import Iterator

import polars as pl

from pykitchen.api import Batch, Column, Effects, Field, Fields, Keeps, Operator, Type, always, tag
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
        self.kind, self.average = kind, average
        self.result = Type.NUMBER if average and kind == Type.INTEGER else kind
        self._last: list[pl.DataFrame] = []

    def over(self, groups: pl.Series, values: pl.Series) -> pl.Series:
        wide = values.cast(pl.Int128) if self.kind == Type.INTEGER else values
        own = pl.DataFrame({"group": groups, "value": wide, "count": values.is_not_null().cast(pl.Int64)})
        rows = pl.concat([*self._last, own])
        rows = rows.with_columns(pl.col("count").cum_sum().over("group"), value=sums.running_totals(rows, self.kind))
        self._last, rows = [rows.tail(1)], rows.tail(len(own))
        if self.average:
            return sums.averages(rows["value"], rows["count"], self.result)
        return sums.narrowed(rows["value"], self.kind)


class GroupBy(Operator[Settings]):
    injection_replaces_lists = True
    ignored_injection_keys = ("TEMP_FILE_PREFIX",)
    effects = always(Effects(keeps=Keeps.BATCH))

    def start(self) -> None:
        self.runs, self.last_rows = Runs(), LastRows()
        self.summaries: list[Summary] = []
        self.closed = 0
        """How many groups have been given."""
        self.open = self.resources.enter_context(Spool(folder=self.settings.folder))
        """With `all_rows`, the rows of the last group so far."""

    def bind(self, fields: Fields) -> None:
        s = self.settings
        self.incoming = fields = fields if self.counts.read else with_stand_ins(fields, s)
        self.keys = [fields.position(name) for name in s.keys]
        self.summaries = [Summary(wanted, fields, self.variables, as_read=True) for wanted in s.wanted]
        self.running = {
            each: Running(each.kind, each.function == Function.RUNNING_AVERAGE)
            for each in self.summaries
            if s.all_rows and each.function in RUNNING
        }
        self.numbers = Running(Type.INTEGER) if s.numbered and s.number_field else None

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
        elif len(closed := self.last_rows.closed(batch.select(self.keys), starts)):
            yield self._summarised(closed)

    def finish(self) -> Iterator[Batch]:
        s = self.settings
        if s.all_rows:
            yield from self._close_rows(self.runs.count)
        elif self.last_rows.open:
            yield self._summarised(self.last_rows.open)
        else:
            yield self._summarised(Batch.nulls((self.incoming[key] for key in self.keys), int(s.always_a_row)))

    def _summarised(self, keys: Batch) -> Batch:
        self.closed += len(keys)
        return keys.cloned().add(*(Column(each.field_with_length, each.take(self.closed)) for each in self.summaries))

    def _with_own_values(self, batch: Batch, groups: pl.Series, subjects: list[pl.Series]) -> Batch:
        """The rows, followed by their running values, their number in the group and the group's number."""
        own = [
            Column(each.field_with_mask.but(type=running.result), running.over(groups, values))
            for (each, running), values in zip(self.running.items(), subjects, strict=True)
        ]
        if self.numbers:
            field = Field(self.settings.number_field, Type.INTEGER, 10, 0)
            own.append(Column(field, self.numbers.over(groups, groups * 0 + 1)))
        return batch.add(*own, Column(Field("", Type.INTEGER), groups))

    def _all_rows(self, rows: Batch, groups: pl.Series) -> Iterator[Batch]:
        complete = int((groups < self.runs.count - 1).sum())
        if self.runs.count - 1 > self.closed:
            self.open.append(rows.slice(0, complete))
            yield from self._close_rows(self.runs.count - 1)
        self.open.append(rows.slice(complete))

    def _close_rows(self, end: int) -> Iterator[Batch]:
        first, self.closed = self.closed, end
        results = Batch.of((Column(each.field_with_mask, each.take(end)) for each in self.summaries), end - first)
        for rows in self.open.drain():
            *columns, groups = rows.columns
            own = iter(columns[len(self.incoming) :])
            shared = results.take((groups.stored - first).cast(pl.UInt32)).columns
            added = [next(own) if each in self.running else c for each, c in zip(self.summaries, shared, strict=True)]
            yield Batch.of([*columns[: len(self.incoming)], *added, *own], len(rows))
