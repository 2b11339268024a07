"""What the two executors share: a run for each group of rows, and the streams that report on it."""

import time
import uuid
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Any, NamedTuple, TypeVar

from pykitchen.api import Batch, Caller, Column, Field, Result, Routed, Step, Tags, Target, Type, tag
from pykitchen.core.log import Level, Log
from pykitchen.formats.field_format import FieldFormat
from pykitchen.rows.groups import groups
from pykitchen.toolkit.calls.calling_step import Parameters


class Executed(NamedTuple):
    result: Result
    millis: int
    log_text: str


class Report(Tags):
    """The names of the fields of the execution results. A blank one is left out."""

    time: str = tag("execution_time_field", "Milliseconds.")
    ok: str = tag("execution_result_field", "The result.")
    errors: str = tag("execution_errors_field", "The errors.")
    read: str = tag("execution_lines_read_field", "The lines read.")
    written: str = tag("execution_lines_written_field", "The lines written.")
    input: str = tag("execution_lines_input_field", "The lines of input.")
    output: str = tag("execution_lines_output_field", "The lines of output.")
    rejected: str = tag("execution_lines_rejected_field", "The lines rejected.")
    updated: str = tag("execution_lines_updated_field", "The lines updated.")
    deleted: str = tag("execution_lines_deleted_field", "The lines deleted.")
    files: str = tag("execution_files_retrieved_field", "The files retrieved.")
    status: str = tag("execution_exit_status_field", "The exit status.")
    log: str = tag("execution_log_text_field", "The log.")
    channel: str = tag("execution_log_channelid_field", "An id of the run.")

    def batch(self, runs: Sequence[Executed]) -> Batch:
        """A row for each run."""
        results = [run.result for run in runs]
        counts = [result.counts for result in results]
        columns: list[tuple[Field, Iterable[Any]]] = [
            (_integer(self.time, 15), (run.millis for run in runs)),
            (Field(self.ok, Type.BOOLEAN), (each.ok for each in results)),
            (_integer(self.errors), (each.errors for each in results)),
            (_integer(self.read), (each.read for each in counts)),
            (_integer(self.written), (each.written for each in counts)),
            (_integer(self.input), (each.input for each in counts)),
            (_integer(self.output), (each.output for each in counts)),
            (_integer(self.rejected), (each.rejected for each in counts)),
            (_integer(self.updated), (each.updated for each in counts)),
            (_integer(self.deleted), (each.deleted for each in results)),
            (_integer(self.files), (each.files_retrieved for each in results)),
            (_integer(self.status, 3), (each.exit_status for each in results)),
            (Field(self.log), (run.log_text for run in runs)),
            (Field(self.channel, length=50), (str(uuid.uuid4()) for _ in runs)),
        ]
        return Batch.of((Column.of(field, values) for field, values in columns if field.name), len(runs))


def _integer(name: str, length: int = 9) -> Field:
    return Field(name, Type.INTEGER, length, 0)


class ExecutorSettings(Tags):
    size: str = tag("group_size", "The rows of one run; 0 is all.", variables=True)
    field: str = tag("group_field", "Without a size, the field whose change ends a group.", variables=True)
    millis: str = tag("group_time", "Without either, the milliseconds that a group collects rows.", variables=True)
    parameters: Parameters = tag("parameters", "Its variables.")
    report_target: Target = tag("execution_result_target_step", "The step for the execution results.")
    report: Report = tag(".", "Their fields.")
    rows_target: Target = tag("result_rows_target_step", "The step for the result rows.")
    row_fields: tuple[FieldFormat, ...] = tag("result_rows_field", "Their fields.")
    files_target: Target = tag("result_files_target_step", "The step for the result files.")
    file_field: str = tag("result_files_file_name_field", "The field for their names.")


S = TypeVar("S", bound=ExecutorSettings)


class Executor(Step[S]):
    """A run that fails does not fail this step; it only shows in the execution results."""

    def execute(self, rows: Batch, log: Log) -> Result:
        raise NotImplementedError

    def as_caller(self) -> Caller:
        return self.context.as_caller(self.variables, self.settings.parameters.inherit)

    @property
    def file_field(self) -> Field:
        return Field(self.settings.file_field)

    def before(self, rows: Batch) -> Iterator[Routed]:
        """What to send for a group before it runs. For no rows, it announces the fields."""
        yield from ()

    def run(self) -> Iterator[Routed]:
        settings = self.settings
        yield from self.send(settings.report_target, settings.report.batch([]))
        yield from self.send(settings.rows_target, Batch.nulls(each.field for each in settings.row_fields))
        yield from self.send(settings.files_target, Batch.nulls([self.file_field]))
        batches = self.read()
        first = next(batches)
        yield from self.before(first.slice(0, 0))
        for rows in self._groups(chain([first], batches)):
            yield from self.before(rows)
            lines: list[str] = []
            began = time.monotonic()
            result = self.execute(rows, self._also_into(lines) if settings.report.log else self.log)
            self.stop.check()
            millis = int((time.monotonic() - began) * 1000)
            if len(result.rows):
                yield from self.send(settings.rows_target, result.rows)
            if self.copy.leads_to(settings.report_target):
                yield Routed(settings.report_target, settings.report.batch([Executed(result, millis, "".join(lines))]))
            if result.files:
                yield from self.send(settings.files_target, Batch.of([Column.of(self.file_field, result.files)]))

    def send(self, target: str, batch: Batch) -> Iterator[Routed]:
        if self.copy.leads_to(target):
            yield Routed(target, batch)

    def _groups(self, batches: Iterable[Batch]) -> Iterator[Batch]:
        settings = self.settings
        if settings.size.isdecimal():
            return groups(batches, int(settings.size))
        return groups(batches, field=settings.field, millis=int(settings.millis) if settings.millis.isdecimal() else 0)

    def _also_into(self, lines: list[str]) -> Log:
        def keep(text: str, _: Level) -> None:
            lines.append(text)

        return self.log.also_to(keep)
