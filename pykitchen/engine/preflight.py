"""Finds what cannot be honoured, before anything runs. It loads the settings into the plan that the run then uses."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

from pykitchen.core.errors import KettleError, Unsupported
from pykitchen.core.variables import Variables
from pykitchen.engine.namespaces import at_top
from pykitchen.engine.partitioning import Partitioning
from pykitchen.engine.plan import Loaded, plan_of
from pykitchen.model.definitions import Definition, Job, Part, Transformation
from pykitchen.model.library import Library, SubFile
from pykitchen.model.tags import ConnectionName


@dataclass(frozen=True)
class Refusal:
    definition: Definition
    part: Part | None
    error: Unsupported
    only_after_failure: bool = False

    def __str__(self) -> str:
        kind = "entry" if isinstance(self.definition, Job) else "step"
        place = f", {kind} [{self.part.name}]" if self.part else ""
        return f"{self.definition.file}{place}: {self.error}"


class _Reached(NamedTuple):
    definition: Definition
    variables: Variables
    after_failure: bool
    """Only a failure hop leads to it."""


def refusals(definition: Definition, variables: Variables, library: Library) -> list[Refusal]:
    """All that is unsupported in a file, and in the files that it is known to call."""
    found: list[Refusal] = []
    seen: set[tuple[Definition, bool]] = set()
    pending = [_Reached(definition, variables, after_failure=False)]
    for file in pending:
        if seen & {(file.definition, False), (file.definition, file.after_failure)}:
            continue
        seen.add((file.definition, file.after_failure))
        for error in file_refusals(file.definition, file.variables):
            found.append(Refusal(file.definition, None, error, file.after_failure))
        for part, behind_failure_hop in plan_of(file.definition).live.items():
            after_failure = file.after_failure or behind_failure_hop
            errors, callees = _examined(file, part, library)
            found += [Refusal(file.definition, part, error, after_failure) for error in errors]
            for called in callees:
                inherited = at_top(called, file.variables, file.variables).variables
                pending.append(_Reached(called, inherited, after_failure))
    return found


def _examined(file: _Reached, part: Part, library: Library) -> tuple[list[Unsupported], list[Definition]]:
    """What is unsupported in a step or entry, and the files that it calls."""
    try:
        settings = checked(file.definition, part, file.variables).settings
    except Unsupported as error:
        return [error], []
    except KettleError:  # other faults fail the step or entry when it is reached, as in Kettle
        return [], []
    errors: list[Unsupported] = []
    callees: list[Definition] = []
    for reference in settings.find(SubFile):
        with suppress(KettleError):
            called = library.called(reference.kind, reference)
            callees.append(called)
            errors += settings.against(called)
    return errors, callees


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
    if definition.may_have_log_tables(variables):
        from pykitchen.db import dialects
        from pykitchen.model.log_tables import connections

        with suppress(KettleError):  # other faults fail the run when it begins
            for name in dict.fromkeys(connections(definition, variables)):
                try:
                    dialects.check(definition.connection(name, variables))
                except Unsupported as error:
                    yield error
