"""What the Job, Transformation and Shell entries share: arguments, a round for each row, and a log file."""

from dataclasses import replace
from typing import TypeVar

from pykitchen.api import Entry, File, FileKind, KettleError, Result, Tags, locate, tag
from pykitchen.core.errors import describe
from pykitchen.core.log import Level, Sink, file_sink
from pykitchen.model.xml import Node
from pykitchen.values.date_mask import format_instant


class LogFile(Tags):
    wanted: bool = tag("set_logfile", "Write a log file of its own.")
    name: str = tag("logfile", "The file, without its extension.", variables=True)
    extension: str = tag("logext", "Its extension.", variables=True)
    add_date: bool = tag("add_date", "Add `_yyyyMMdd` to the name.")
    add_time: bool = tag("add_time", "Add `_HHmmss` to the name.")
    append: bool = tag("set_append_logfile", "Add to an existing file.")
    make_folder: bool = tag("create_parent_folder", "Create its folder.")
    level: str = tag("loglevel", "The level, for the console too.")

    @property
    def names(self) -> list[str]:
        """For an entry's effects."""
        return [self.name] if self.wanted else []

    def located(self) -> File:
        if not self.name:
            raise KettleError("A log file is asked for, but not named")
        mask = ""
        if self.add_date:
            mask += "_yyyyMMdd"
        if self.add_time:
            mask += "_HHmmss"
        extension = f".{self.extension}" if self.extension else ""
        return locate(self.name + format_instant(mask) + extension)


class RoundSettings(Tags):
    each_row: bool = tag("exec_per_row", "Run once for each result row.")
    row_as_arguments: bool = tag("arg_from_previous", "That row's values are the arguments.")
    log_file: LogFile = tag(".", "A log file of its own.")
    element: Node = tag(".", "`argument0`, `argument1` and so on.")
    read_directly = ("argument[0-9]*",)
    stored_as = {"argument{0}": "argument"}


R = TypeVar("R", bound=RoundSettings)


class Rounds(Entry[R]):
    numbers_result = True
    log_file_sink: Sink | None = None

    def run_rounds(self, previous: Result) -> Result:
        raise NotImplementedError

    def run(self, previous: Result) -> Result:
        """A log file gets the reason for a failure too, and is a result file in any case."""
        log_file = self.settings.log_file
        if not log_file.wanted:
            return self.run_rounds(previous)
        file = log_file.located()
        if log_file.make_folder:
            file.parent.make_folder()
        self.log_file_sink = self.resources.enter_context(file_sink(file.write(log_file.append)))
        self.log = replace(self.log, level=Level.named(log_file.level)).also_to(self.log_file_sink)
        try:
            result = self.run_rounds(previous)
        except (KettleError, OSError) as error:
            self.log.error(f"{describe(error)}\nIn the entry [{self.name}] of {self.context.definition.file}")
            result = previous.failed()
        return result.with_files(self.result_file(file, FileKind.LOG))

    def written_arguments(self) -> tuple[str, ...]:
        """The listed ones, with their variables."""
        arguments: list[str] = []
        while text := self.settings.element.get(f"argument{len(arguments)}"):
            arguments.append(text)
        return tuple(arguments)

    def listed_arguments(self) -> tuple[str, ...]:
        return tuple(map(self.variables.expand, self.written_arguments()))
