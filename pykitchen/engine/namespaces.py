"""Where variables live, and how far up a new value reaches. `callees` says what a called file starts with."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from enum import Enum
from itertools import dropwhile, takewhile
from typing import NamedTuple

from pykitchen.core.variables import Variables
from pykitchen.model.definitions import Definition


class Scope(Enum):
    """How far up a variable is set."""

    JVM = "JVM"
    ROOT_JOB = "ROOT_JOB"
    GRANDPARENT = "GP_JOB"
    PARENT = "PARENT_JOB"
    CURRENT = "CURRENT_JOB"


class Binding(NamedTuple):
    """A parameter of one run. Setting the variable of its name does not change it."""

    given: str
    default: str

    @property
    def value(self) -> str:
        return self.given or self.default


@dataclass
class Memory:
    """What an entry keeps from one of its runs to the next."""

    variables: Variables = field(default_factory=Variables)
    """Its own. The job's are written over them before each run."""
    to_reset: Variables = field(default_factory=Variables)
    """The values that Set variables puts back before it runs again."""

    def beyond(self, job: Variables) -> "Memory":
        """The part that the job's variables would not write over."""
        own = {name: self.variables[name] for name in self.variables.keys() - job.keys()}
        return Memory(Variables(own), self.to_reset.copy())


@dataclass(frozen=True)
class Namespace:
    """The variables and parameters of one run of a job or transformation."""

    definition: Definition
    variables: Variables
    parameters: Mapping[str, Binding]
    linked: bool = True
    """Whether a script's `setVariable` gets through to the caller."""
    memories: dict[str, Memory] = field(default_factory=dict)
    """By entry. The runs for each row of one call share them."""
    origin: Variables | None = None
    """What an executor makes each run's variables from. If it is not `linked`, `setVariable` ends there."""

    def activated(self) -> "Namespace":
        """A parameter beats an inherited variable, even with an empty default."""
        for name, binding in self.parameters.items():
            self.variables[name] = binding.value
        return self


def bindings(definition: Definition, given: Mapping[str, str]) -> dict[str, Binding]:
    """A value for a name that the file does not declare is dropped."""
    return {name: Binding(given.get(name, ""), default) for name, default, _ in definition.parameters}


def at_top(definition: Definition, properties: Variables, given: Mapping[str, str]) -> Namespace:
    """For the file that a run starts with."""
    variables = Variables(properties | definition.internal_variables)
    return Namespace(definition, variables, bindings(definition, given)).activated()


def within(scope: Scope, lineage: Iterable[Namespace]) -> tuple[list[Variables], bool]:
    """Where Set variables lands, from its own file upwards, and whether there are as many jobs as the scope needs.

    It climbs through calling transformations, then through jobs. A Job executor is the end of the way.
    """
    namespaces = list(lineage)
    transformations = list(takewhile(_is_transformation, namespaces))
    jobs = list(takewhile(_is_job, dropwhile(_is_transformation, namespaces)))
    wanted = {Scope.CURRENT: 0, Scope.PARENT: 1, Scope.GRANDPARENT: 2}.get(scope)
    if wanted is None:
        wanted = len(jobs)
    elif not transformations:
        wanted += 1  # to an entry, the parent is the caller of its job
    return [each.variables for each in (*transformations, *jobs[:wanted])], wanted <= len(jobs)


def within_reach_of_scripts(lineage: Iterable[Namespace]) -> Iterator[Variables]:
    """The spaces that JavaScript's `setVariable` climbs, from its own transformation upwards."""
    for namespace in lineage:
        yield namespace.variables
        if not namespace.linked:
            if namespace.origin is not None:
                yield namespace.origin
            return


def _is_job(namespace: Namespace) -> bool:
    return namespace.definition.kind == "job"


def _is_transformation(namespace: Namespace) -> bool:
    return not _is_job(namespace)
