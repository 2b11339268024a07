"""What the Job and Transformation entries share: parameters, arguments, rounds and log files."""

from collections.abc import Iterator
from dataclasses import replace
from typing import ClassVar, TypeVar

from pykitchen.api import Batch, Entry, FileKind, KettleError, Result, Tags, locate, tag
from pykitchen.engine.execution import Call
from pykitchen.log import Level, to_file
from pykitchen.model.xml import Node
from pykitchen.values.date_mask import format_instant


class Passed(Tags):
    name: str = tag("name", "The parameter.")
    field: str = tag("stream_name", "The result field that gives its value.")
    value: str = tag("value", "Its value otherwise.", variables=True)


class LogFile(Tags):
    wanted: bool = tag("set_logfile", "Write a log file of its own.")
    name: str = tag("logfile", "The file, without its extension.", variables=True)
    extension: str = tag("logext", "Its extension.", variables=True)
    add_date: bool = tag("add_date", "Add `_yyyyMMdd` to the name.")
    add_time: bool = tag("add_time", "Add `_HHmmss` to the name.")
    append: bool = tag("set_append_logfile", "Add to an existing file.")
    make_folder: bool = tag("create_parent_folder", "Create its folder.")
    level: str = tag("loglevel", "The level, for the console too.")


class CallSettings(Tags):
    parameters: tuple[Passed, ...] = tag("parameters/parameter", "The parameters to give.")
    pass_all: bool = tag("parameters/pass_all_parameters", "Pass the caller's values down.", default=True)
    each_row: bool = tag("exec_per_row", "Run once for each result row.")
    row_as_arguments: bool = tag("arg_from_previous", "That row's values are the arguments.")
    log_file: LogFile = tag(".", "A log file of its own.")
    run_configuration: str = tag("run_configuration", "Named in the log; every run is local.", variables=True)
    element: Node = tag(".", "`argument0`, `argument1` and so on; without any, the job's own arguments.")
    no_effect: ClassVar[tuple[str, ...]] = (
        "params_from_previous",
        "slave_server_name",
        "wait_until_finished",
        "follow_abort_remote",
    )


C = TypeVar("C", bound=CallSettings)


class Caller(Entry[C]):
    def open_log(self, previous: Result) -> Result:
        """Start the entry's own log file, if it has one, and add that to the result files."""
        s = self.settings.log_file
        if not s.wanted:
            return previous
        if not s.name:
            raise KettleError("A log file is asked for, but not named")
        stamp = format_instant("_yyyyMMdd" * s.add_date + "_HHmmss" * s.add_time)
        file = locate(s.name + stamp + (s.extension and f".{s.extension}"))
        if s.make_folder:
            file.parent.make_folder()
        sink = to_file(self.resources.enter_context(file.write(s.append)))
        self.log = replace(self.log, level=Level.named(s.level)).also_to(sink)
        return previous.with_files(self.result_file(file, FileKind.LOG))

    def rounds(self, previous: Result) -> Iterator[Batch | None]:
        """The result row of each round, or None for the only one."""
        if self.settings.run_configuration:
            self.log.basic(f"Using run configuration [{self.settings.run_configuration}]")
        yield from previous.rows.pieces(1) if self.settings.each_row else [None]

    def listed_values(self, row: Batch | None) -> dict[str, str]:
        def value(passed: Passed) -> str:
            if not passed.field.strip():
                return passed.value
            return (row[passed.field].texts().item() or "") if row else ""

        return {passed.name: value(passed) for passed in self.settings.parameters if passed.name}

    def call(self, previous: Result, row: Batch | None, **particulars: object) -> Call:
        s, arguments = self.settings, list[str | None]()
        while text := s.element.get(f"argument{len(arguments)}"):
            arguments.append(self.variables.expand(text))
        given = tuple(arguments) or self.job.call.arguments
        if s.row_as_arguments:
            given = row.text_rows()[0] if row else given
        if row:
            previous = previous.but(rows=row.slice(0, 0) if s.row_as_arguments else row)
        call = Call(self.job.run, self.log, self.stop, self.variables, {}, given, previous, self.job)
        return replace(call, **particulars)  # type: ignore[arg-type]
