"""What the Job and Transformation entries share: parameters, and how a round is called."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from functools import cached_property, partial
from typing import ClassVar, TypeVar

from pykitchen.api import (
    Arguments,
    Batch,
    Callee,
    Caller,
    Effects,
    Handing,
    Listed,
    Namespace,
    Result,
    Tags,
    at_run_time,
    named,
    run_for_entry,
    send_away,
    tag,
)
from pykitchen.core import threads
from pykitchen.core.log import Level
from pykitchen.core.variables import Variables
from pykitchen.model.definitions import Definition
from pykitchen.model.library import SubFile
from pykitchen.toolkit.calls.rounds import Rounds, RoundSettings
from pykitchen.toolkit.remote.run_configurations import Destination, configured
from pykitchen.values.batch import NO_ROWS

LOCAL = "Pentaho local"
"""The run configuration that is built in."""


class Passed(Tags):
    name: str = tag("name", "The parameter.")
    field: str = tag("stream_name", "The result field that gives its value.")
    value: str = tag("value", "Its value otherwise; it may hold variables.")

    def listed(self, row: Batch | None) -> Listed:
        if not self.field.strip():
            return Listed(self.name, self.value)
        text = row[self.field].texts().item() if row else None
        return Listed(self.name, self.value, text or "")

    @property
    def foreseen(self) -> Listed:
        return Listed(self.name, self.value, at_run_time(self.name) if self.field.strip() else None)


class CallSettings(RoundSettings):
    parameters: tuple[Passed, ...] = tag("parameters/parameter", "The parameters to give.")
    pass_all: bool = tag("parameters/pass_all_parameters", "Pass the caller's values down.", default=True)
    run_configuration: str = tag("run_configuration", "Says whether it runs here or on a server.", variables=True)
    server: str = tag("slave_server_name", "The slave server that runs it.", variables=True)
    waits: bool = tag("wait_until_finished", "Off, a run on a server is true once it has started.", default=True)
    no_effect: ClassVar[tuple[str, ...]] = ("follow_abort_remote",)

    @property
    def names_a_server(self) -> bool:
        return bool(self.server) and self.run_configuration != LOCAL

    @property
    def sends_files(self) -> bool:
        """All that it calls goes to the server with it."""
        return False

    @property
    def takes_rows_back(self) -> bool:
        return False

    def callee(self, definition: Definition, caller: Caller) -> Callee:
        raise NotImplementedError


C = TypeVar("C", bound=CallSettings)
Round = Callable[[Callee, Result, Batch | None], Result]


class CallingEntry(Rounds[C]):
    @staticmethod
    def effects(settings: C) -> Effects:
        listed = [each.foreseen for each in settings.parameters if each.name]
        may_be_remote = settings.run_configuration not in ("", LOCAL)
        return Effects(
            calls=list(settings.find(SubFile)),
            calls_elsewhere=settings.names_a_server,
            sends_to=[settings.server] if settings.names_a_server else named(unknown=may_be_remote),
            hands=Handing(settings.callee, listed, settings.pass_all),
            sets_variables=[each.name for each in settings.parameters],
            writes_files=settings.log_file.names,
        )

    @cached_property
    def definition(self) -> Definition:
        raise NotImplementedError

    @cached_property
    def destination(self) -> Destination:
        """A run configuration that is nowhere to be found leaves it to the entry's own slave server."""
        settings = self.settings
        name = settings.run_configuration
        if name == LOCAL:
            return Destination("")
        if name and (found := configured(name, self.context.definition)):
            return found
        if name and not settings.server:
            self.log.minimal(f"The run configuration [{name}] is not in the metastore or the job. It runs here.")
        return Destination(settings.server, settings.sends_files)

    def rounds(self, previous: Result) -> Iterator[Batch | None]:
        """The result row of each round, or None for the only one."""
        settings = self.settings
        if settings.run_configuration:
            self.log.basic(f"Using run configuration [{settings.run_configuration}]")
        for row in previous.rows.pieces(1) if settings.each_row else [None]:
            self.stop.check()
            yield row

    def each_round(self, rows: Iterable[Batch | None], first: Result, once: Round, keeps_files: bool = True) -> Result:
        """Run the rounds until one fails. Each is handed the result of the one before, unless they overlap."""
        if self.settings.each_row and (width := self.context.rounds_at_once(self.name)) > 1:
            rounds = (partial(once, self._callee_in(self.variables.copy()), first, row) for row in rows)
            return _overlapped(rounds, first, keeps_files, width)
        callee = self._callee_in(self.variables)
        result = first
        for row in rows:
            result = once(callee, result, row)
            if not result.ok:
                break
        return result

    def _callee_in(self, variables: Variables) -> Callee:
        return self.settings.callee(self.definition, self.context.as_caller(variables, self.settings.pass_all))

    def judged(self, result: Result) -> Result:
        """A cluster's worker is always waited for. Kettle would not have learnt that outcome, so it does not count."""
        is_left_alone = self.context.has_cluster and self.destination.server and not self.settings.waits
        if result.ok or (is_left_alone and not self.stop.is_set):
            return result.passed()
        return result.failed(max(result.errors, 1))

    def handed(self, previous: Result, row: Batch | None) -> Result:
        """The result that the round for this row starts with."""
        if not row:
            return previous
        return previous.but(rows=NO_ROWS if self.settings.row_as_arguments else row)

    def call(self, callee: Callee, handed: Result, row: Batch | None, arguments: Arguments) -> Result:
        settings = self.settings
        if row and settings.row_as_arguments:
            arguments = row.text_rows()[0]
        namespace = callee.namespace([each.listed(row) for each in settings.parameters if each.name])
        on_a_server = bool(self.destination.server)
        if on_a_server and not self.context.has_cluster:
            return self._on_server(namespace, handed, arguments)
        return run_for_entry(self, namespace, handed, arguments, on_a_server)

    def _on_server(self, namespace: Namespace, handed: Result, arguments: Arguments) -> Result:
        """The entry's own log file also gets the server's log."""
        from pykitchen.toolkit.remote.sending import send

        send_away(self, namespace)
        result, log = send(self, self.destination, namespace, handed, arguments)
        if self.log_file_sink and log:
            self.log_file_sink(log, Level.Basic)
        return result

    def usual_arguments(self) -> Arguments:
        """The listed ones, or else the job's."""
        inherited = (each and self.variables.expand(each) for each in self.context.arguments)
        return self.listed_arguments() or tuple(inherited)


def _overlapped(starts: Iterable[Callable[[], Result]], first: Result, keeps_files: bool, width: int) -> Result:
    """The result of the first round that failed, or else of the last. After a failure no further one begins."""
    rounds: list[Future[Result]] = []
    running: set[Future[Result]] = set()
    with threads.Pool(width) as pool:
        for start in starts:
            timeout = None if len(running) == width else 0
            done, running = wait(running, timeout, FIRST_COMPLETED)
            if not all(each.result().ok for each in done):
                break
            rounds.append(pool.submit(start))
            running.add(rounds[-1])
    results = [each.result() for each in rounds] or [first]
    result = next((each for each in results if not each.ok), results[-1])
    files = {url: file for each in results for url, file in each.files.items()}
    return result.but(files=files) if keeps_files else result
