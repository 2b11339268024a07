"""All that a step or entry sees of the job or transformation that it runs in. See docs/writing-a-step.md."""

from collections.abc import Iterator
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Any, TypeVar

from pykitchen.core.variables import Variables
from pykitchen.engine.callees import Caller, for_file_names
from pykitchen.engine.copy import Copy
from pykitchen.engine.execution import Execution
from pykitchen.engine.flow import Flow
from pykitchen.engine.namespaces import Scope, within, within_reach_of_scripts
from pykitchen.engine.result import ResultFile
from pykitchen.engine.trail import Trail
from pykitchen.model.definitions import Definition, Transformation
from pykitchen.model.library import SubFile
from pykitchen.storage import File
from pykitchen.values.batch import Batch

if TYPE_CHECKING:
    from pykitchen.db.session import Session

D = TypeVar("D", bound=Definition)
T = TypeVar("T")


class Context:
    """One run of a job or transformation."""

    def __init__(self, execution: Execution[Definition]) -> None:
        self._execution = execution
        self.definition = execution.definition
        self.log = execution.log
        self.stop = execution.stop
        self.variables = execution.variables
        """The file's. Each step and entry has a copy of its own."""
        self.properties = execution.run.variables
        """The whole run's, which stand for Java's system properties."""
        self.started = execution.started
        """In milliseconds since 1970."""
        self.increment = execution.increment
        self.arguments = execution.call.arguments
        self.previous = execution.call.previous
        """The result that its caller has handed it."""
        self.library = execution.run.library
        """Loads other jobs and transformations."""

    @property
    def caller(self) -> "Context | None":
        parent = self._execution.call.parent
        return Context(parent) if parent else None

    def lineage(self) -> Iterator["Context"]:
        """This file's, its caller's, and so on up."""
        return map(Context, self._execution.lineage())

    @property
    def is_cancelled(self) -> bool:
        """Whether its caller has stopped it."""
        return self._execution.call.stop.is_set

    @property
    def trail(self) -> Trail:
        return self._execution.trail

    def parameter(self, name: str) -> str:
        """What it was given, or else its default, whatever the variable of that name is by now."""
        binding = self._execution.namespace.parameters.get(name)
        return binding.value if binding else ""

    def set_variable(self, name: str, value: str | None, scope: Scope) -> bool:
        """Set or unset a variable here and in the callers up to `scope`. False if there are too few calling jobs."""
        spaces, has_enough_jobs = within(scope, (each.namespace for each in self._execution.lineage()))
        if scope == Scope.JVM:
            spaces.append(self.properties)
        for space in spaces:
            space.apply({name: value})
        return has_enough_jobs

    def script_spaces(self) -> list[Variables]:
        """Its own variables and those of the callers that a script's `setVariable` can reach."""
        return list(within_reach_of_scripts(each.namespace for each in self._execution.lineage()))

    def as_caller(self, variables: Variables, passes_all: bool) -> Caller:
        """For the step or entry with these variables to make a `Callee` with."""
        return Caller(variables, self._execution.namespace, self.properties, passes_all)

    @property
    def passed_batch_id(self) -> int | None:
        """What its caller, here or on another machine, passes it."""
        caller = self.caller
        return caller.batch_id_for(self.definition) if caller else self._execution.run.passed_batch_id

    def batch_id_for(self, called: Definition) -> int | None:
        """A job may pass its batch id. If it has been passed one, a transformation gets that instead."""
        if not self.definition.root.flag("pass_batchid"):
            return None
        passed = self.passed_batch_id if isinstance(called, Transformation) else None
        return self.increment.batch_id if passed is None else passed

    @property
    def has_cluster(self) -> bool:
        return self._execution.run.cluster is not None

    def rounds_at_once(self, entry: str) -> int:
        """How many of an entry's rounds may overlap."""
        cluster = self._execution.run.cluster
        return cluster.rounds_at_once(entry) if cluster else 1


class StepContext(Context):
    """One run of a transformation, as one copy of a step sees it."""

    definition: Transformation

    def __init__(self, flow: Flow[Any], copy: Copy) -> None:
        super().__init__(flow)
        self._flow: Flow[Copy] = flow
        self.copy = copy
        self.safe_mode = flow.run.safe_mode

    def shared(self, key: object, initial: T) -> T:
        """State that all steps share under this key, such as a named counter. The first to ask gives its value."""
        value: T = self._flow.shared.setdefault(key, initial)
        return value

    def shared_by_copies(self, initial: T) -> T:
        """Likewise, among the copies of this step."""
        return self.shared(self.copy.part, initial)

    def session(
        self, connection: str, database: str, with_copies: bool, natively: bool
    ) -> "AbstractContextManager[Session]":
        """What `Step.connect` enters."""
        copy = self.copy
        group = copy.part if with_copies and copy.count > 1 else None
        ledger = self._flow.ledgers.get(copy.part.name)
        return self._flow.sessions.open(connection, copy.variables, copy.stop, database, group, natively, ledger)

    def called(self, kind: type[D], reference: type[SubFile] = SubFile) -> D:
        """The job or transformation that this step names, in the tags that `reference` declares."""
        variables = for_file_names(self.copy.variables, self._flow.namespace)
        return self.library.called(kind, reference.load(self.copy.part.node, variables))

    # The result

    def give_result_rows(self, batches: list[Batch]) -> None:
        """What this list holds at the end replaces the rows of the previous result."""
        self._flow.result_rows = batches

    def add_result_file(self, added: ResultFile) -> None:
        self._flow.result_files[added.file.url] = added

    def withdraw_result_file(self, file: File) -> None:
        self._flow.result_files.pop(file.url, None)

    # Other steps

    def copies_of(self, step: str) -> list[Copy]:
        return self._flow.copies_of(step)

    def copy_of(self, step: str, number: int) -> Copy:
        return self._flow.copy_of(step, number)

    def sources_of(self, copy: Copy) -> list[Copy]:
        """The copies whose hops lead to it."""
        producers = [queue.producer for queue in copy.port.inputs]
        return [other for other in self._flow.copies if other.port in producers]

    # Ending early

    def halt(self) -> None:
        """Stop all steps but this one and those behind it."""
        self._flow.halt(self.copy)

    def announce_abort(self) -> None:
        """The rows that have come here tell why the run ends, so files that hold them are kept."""
        self._flow.traffic.aborts.append(self.copy.port)

    def abort_quietly(self) -> None:
        """Stop without an error. What has been written stays."""
        self._flow.abort_quietly()

    def end_sources(self) -> None:
        """The steps without input end as if they had no more rows, and the rest finish their work."""
        self._flow.end_sources()


def behind(context: Context) -> Execution[Any]:
    """For the engine alone."""
    return context._execution
