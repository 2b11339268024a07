"""Finds what cannot be honoured, before anything runs. It loads the settings into the plan that the run then uses."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from pykitchen.core.errors import KettleError, Unsupported
from pykitchen.core.variables import Variables
from pykitchen.engine.execution import may_have_log_tables
from pykitchen.engine.namespaces import at_top
from pykitchen.engine.partitioning import Partitioning
from pykitchen.engine.plan import Loaded, plan_of
from pykitchen.model.definitions import Definition, Job, Part, Transformation
from pykitchen.model.library import Library, SubFile, SubJob
from pykitchen.model.tags import ConnectionName


@dataclass(frozen=True)
class Refusal:
    definition: Definition
    part: Part | None
    error: Unsupported
    only_after_failure: bool = False

    def __str__(self) -> str:
        kind = "entry" if isinstance(self.definition, Job) else "step"
        return f"{self.definition.file}{f', {kind} [{self.part.name}]' if self.part else ''}: {self.error}"


def refusals(definition: Definition, variables: Variables, library: Library) -> list[Refusal]:
    """All that is unsupported in a file, and in the files that it is known to call."""
    found: list[Refusal] = []
    seen: set[tuple[Definition, bool]] = set()
    pending = [(definition, variables, False)]
    while pending:
        definition, variables, after_failure = pending.pop(0)
        if seen & {(definition, False), (definition, after_failure)}:
            continue
        seen.add((definition, after_failure))
        own = file_refusals(definition, variables)
        found += [Refusal(definition, None, error, after_failure) for error in own]
        for part, late in plan_of(definition).live.items():
            try:
                settings = checked(definition, part, variables).settings
            except Unsupported as error:
                found.append(Refusal(definition, part, error, after_failure or late))
                continue
            except KettleError:  # other faults fail the step or entry when it is reached, as in Kettle
                continue
            for reference in settings.find(SubFile):
                with suppress(KettleError):
                    called = library.called(Job if isinstance(reference, SubJob) else Transformation, reference)
                    inherited = at_top(called, variables, variables).variables
                    pending.append((called, inherited, after_failure or late))
                    found += [
                        Refusal(definition, part, each, after_failure or late) for each in settings.against(called)
                    ]
    return found


def checked(definition: Definition, part: Part, variables: Variables) -> Loaded:
    """The settings of a step or entry, as far as they are known before the run."""
    if isinstance(definition, Transformation):
        Partitioning.of(part, definition, variables)
        if part.node.all("remotesteps/input/remotestep") or part.node.all("remotesteps/output/remotestep"):
            raise Unsupported("Hops to other servers (<remotesteps>) are not supported")
    loaded = plan_of(definition)[part].load(variables, provisional=True)
    for name in filter(None, loaded.settings.find(ConnectionName)):
        from pykitchen.db import dialects

        dialects.check(definition.connection(name, variables))
    return loaded


def file_refusals(definition: Definition, variables: Variables) -> Iterator[Unsupported]:
    """What is unsupported in the file's own settings."""
    yield from map(Unsupported, plan_of(definition).refusals)
    yield from _log_refusals(definition, variables)


def _log_refusals(definition: Definition, variables: Variables) -> Iterator[Unsupported]:
    """What is unsupported in the connections of the file's log tables and date range."""
    if may_have_log_tables(definition, variables):
        from pykitchen.db import dialects
        from pykitchen.engine.log_tables.tables import connections

        with suppress(KettleError):  # other faults fail the run when it begins
            for name in dict.fromkeys(connections(definition, variables)):
                try:
                    dialects.check(definition.connection(name, variables))
                except Unsupported as error:
                    yield error
