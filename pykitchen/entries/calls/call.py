"""What the Job and Transformation entries share: parameters, and how a round is called."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from typing import Any, ClassVar, TypeVar

from pykitchen.api import Batch, Result, Tags, tag
from pykitchen.engine.execution import Call, Execution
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
    run_configuration: str = tag("run_configuration", "Named in the log.", variables=True)
    server: str = tag("slave_server_name", "It runs on any worker of a cluster, or else here.", variables=True)
    waits: bool = tag("wait_until_finished", "Off, a run meant for a server is true even if it fails.", default=True)
    no_effect: ClassVar[tuple[str, ...]] = ("follow_abort_remote",)


C = TypeVar("C", bound=CallSettings)
Round = Callable[[Result, Batch | None], Result]


class Caller(Rounds[C]):
    def rounds(self, previous: Result) -> Iterator[Batch | None]:
        """The result row of each round, or None for the only one."""
        s = self.settings
        if s.run_configuration:
            self.log.basic(f"Using run configuration [{s.run_configuration}]")
        elif s.server and not self.job.run.cluster:
            self.log.minimal(f"This runs here, and to its end, in place of on the server [{s.server}]")
        for row in previous.rows.pieces(1) if s.each_row else [None]:
            self.stop.check()
            yield row

    def each_round(self, rows: Iterable[Batch | None], first: Result, once: Round, keeps_files: bool = True) -> Result:
        """Run the rounds until one fails. Each is handed the result of the one before, unless they overlap."""
        cluster, result = self.job.run.cluster, first
        if cluster and self.settings.each_row and (width := cluster.rounds_at_once(self.name)) > 1:
            return _overlapped(rows, first, once, keeps_files, width)
        for row in rows:
            if not (result := once(result, row)).ok:
                break
        return result

    def execute(self, execution: Execution[Any]) -> Result:
        s, cluster = self.settings, self.job.run.cluster
        assigned = s.server and s.run_configuration != "Pentaho local"
        if cluster and (assigned or cluster.takes(self.job.definition, self.name)):
            return cluster.execute(execution)
        return execution.execute()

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


def _overlapped(rows: Iterable[Batch | None], first: Result, once: Round, keeps_files: bool, width: int) -> Result:
    """The result of the first round that failed, or else of the last. After a failure no further one begins."""
    rounds, running = list[Future[Result]](), set[Future[Result]]()
    with ThreadPoolExecutor(width) as pool:
        for row in rows:
            done, running = wait(running, None if len(running) == width else 0, FIRST_COMPLETED)
            if not all(each.result().ok for each in done):
                break
            rounds.append(pool.submit(once, first, row))
            running.add(rounds[-1])
    results = [each.result() for each in rounds] or [first]
    result = next((each for each in results if not each.ok), results[-1])
    files = {url: file for each in results for url, file in each.files.items()}
    return result.but(files=files) if keeps_files else result
