"""What the Job and Transformation entries share: parameters, and how a round is called."""

from collections.abc import Iterator, Mapping
from typing import ClassVar, TypeVar

from pykitchen.api import Batch, Result, Tags, tag
from pykitchen.engine.execution import Call
from pykitchen.entries.calls.rounds import Rounds, RoundSettings
from pykitchen.values.batch import NO_ROWS
from pykitchen.variables import Variables


class Passed(Tags):
    name: str = tag("name", "The parameter.")
    field: str = tag("stream_name", "The result field that gives its value.")
    value: str = tag("value", "Its value otherwise.", variables=True)


class CallSettings(RoundSettings):
    parameters: tuple[Passed, ...] = tag("parameters/parameter", "The parameters to give.")
    pass_all: bool = tag("parameters/pass_all_parameters", "Pass the caller's values down.", default=True)
    run_configuration: str = tag("run_configuration", "Named in the log; every run is local.", variables=True)
    server: str = tag("slave_server_name", "Named in the log; every run is local.", variables=True)
    waits: bool = tag("wait_until_finished", "Off, a run meant for a server is true even if it fails.", default=True)
    no_effect: ClassVar[tuple[str, ...]] = ("params_from_previous", "follow_abort_remote")


C = TypeVar("C", bound=CallSettings)


class Caller(Rounds[C]):
    def rounds(self, previous: Result) -> Iterator[Batch | None]:
        """The result row of each round, or None for the only one."""
        s = self.settings
        if s.run_configuration:
            self.log.basic(f"Using run configuration [{s.run_configuration}]")
        elif s.server:
            self.log.minimal(f"This runs here, and to its end, in place of on the server [{s.server}]")
        for row in previous.rows.pieces(1) if s.each_row else [None]:
            self.stop.check()
            yield row

    def judged(self, result: Result) -> Result:
        """Kettle does not learn the outcome of a remote run that it does not wait for."""
        s = self.settings
        if result.ok or (s.server and not s.run_configuration and not s.waits and not self.stop.is_set):
            return result.passed()
        return result.failed(max(result.errors, 1))

    def listed_values(self, row: Batch | None) -> dict[str, str]:
        def value(passed: Passed) -> str:
            if not passed.field.strip():
                return passed.value
            return (row[passed.field].texts().item() or "") if row else ""

        return {passed.name: value(passed) for passed in self.settings.parameters if passed.name}

    def call(self, previous: Result, row: Batch | None, variables: Variables, parameters: Mapping[str, str]) -> Call:
        arguments = self.listed_arguments() or self.job.call.arguments
        if self.settings.row_as_arguments:
            arguments = row.text_rows()[0] if row else ()
        if row:
            previous = previous.but(rows=NO_ROWS if self.settings.row_as_arguments else row)
        return Call(self.job.run, self.log, self.stop, variables, parameters, arguments, previous, self.job)
