"""What cannot be honoured in one file, step or entry. `call_tree` asks it of all that a run would reach."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from pykitchen.core.errors import KettleError, Unsupported
from pykitchen.core.variables import Variables
from pykitchen.engine.partitioning import Partitioning
from pykitchen.engine.plan import Loaded, plan_of
from pykitchen.model.definitions import Definition, Job, Part, Transformation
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
