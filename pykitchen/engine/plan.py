"""What lies between loading a file and running it: its graph, and each part's class, settings and effects.

A file has one plan for each run, which the checks before the run and all its calls share. Settings depend on variables,
so they are loaded when they are first asked for, and again only if one of their variables has changed.
"""

import graphlib
from contextlib import suppress
from functools import cached_property
from typing import Any, overload
from weakref import WeakKeyDictionary

from pykitchen.core import environment
from pykitchen.core.errors import KettleError, Unsupported
from pykitchen.core.variables import Variables, unresolved
from pykitchen.engine import registry
from pykitchen.engine.component import declares, settings_class
from pykitchen.engine.effects import UNDECLARED, Effects
from pykitchen.engine.uses import Uses
from pykitchen.model.codes import UNREAD
from pykitchen.model.definitions import Definition, Job, Part, Transformation
from pykitchen.model.tags import Info


class _Watched(Variables):
    """Notes what settings take from the variables."""

    def __init__(self, variables: Variables) -> None:
        super().__init__(variables)
        self.expansions: dict[str, str] = {}
        self.looked_up: dict[str, str | None] = {}

    def expand(self, text: str) -> str:
        expanded = super().expand(text)
        if expanded is not text or "$" in text or "%%" in text:
            self.expansions[text] = expanded
        return expanded

    def get(self, name: str, default: Any = None) -> Any:
        self.looked_up[name] = super().get(name)
        return super().get(name, default)


def _refuse_unread(component: Any, part: Part) -> None:
    """Nothing has shown that a plug-in's settings get their attributes, so one that is left over may be a setting's."""
    unread = dict.fromkeys(node.tag for node in part.node.first(UNREAD).children)
    if unread and component.__module__.partition(".")[0] != "pykitchen":
        raise Unsupported(f"The plug-in declares no tag for the repository's attributes {', '.join(unread)}")


class Loaded:
    """The settings of a step or entry, for certain values of its variables."""

    def __init__(self, component: Any, part: Part, variables: Variables, provisional: bool) -> None:
        _refuse_unread(component, part)
        watched = _Watched(variables)
        self.settings: Any = settings_class(component).load(part.node, watched, provisional)
        self._component = component
        self._expansions = watched.expansions
        self._looked_up = watched.looked_up

    @cached_property
    def info_steps(self) -> set[str]:
        """Those that the settings name as `Info`, in lower case."""
        return {name.lower() for name in self.settings.find(Info)}

    @cached_property
    def effects(self) -> Effects:
        effects: Effects = self._component.effects(self.settings) if declares(self._component) else UNDECLARED
        return effects

    @cached_property
    def uses(self) -> Uses | None:
        """A step does not inherit this declaration, since it may read more than its base class."""
        uses: Uses | None = self._component.uses(self.settings) if "uses" in vars(self._component) else None
        return uses

    @property
    def waits_for_variables(self) -> bool:
        return any(map(unresolved, self._expansions.values()))

    def holds_for(self, variables: Variables) -> bool:
        if not self._looked_up and not self._expansions:
            return True
        if any(variables.get(name) != before for name, before in self._looked_up.items()):
            return False
        return all(variables.expand(text) == before for text, before in self._expansions.items())


class Planned:
    """A step or an entry."""

    def __init__(self, part: Part, group: str) -> None:
        self._part = part
        self._group = group
        self._latest: Loaded | None = None

    @cached_property
    def component(self) -> Any:
        """Its class. Raises `Unsupported` for an unknown type."""
        return registry.find(self._group, self._part.type)

    def load(self, variables: Variables, provisional: bool = False) -> Loaded:
        """If `provisional`, a value that waits for a variable takes its default."""
        latest = self._latest
        if latest and latest.holds_for(variables):
            return latest
        loaded = Loaded(self.component, self._part, variables, provisional)
        if not (provisional and loaded.waits_for_variables):
            self._latest = loaded
        return loaded

    def effects(self, variables: Variables) -> Effects:
        """What it would touch if it ran now, with its SQL as it would be sent."""
        try:
            return self.load(variables).effects.with_sql_expanded(variables)
        except KettleError:  # which it reports when it runs
            return UNDECLARED

    @cached_property
    def as_written(self) -> Effects:
        """Without any variables, for the facts that do not depend on them."""
        try:
            return self.load(Variables(), provisional=True).effects
        except KettleError:
            return UNDECLARED


class Plan:
    """It holds no reference to its definition, and so goes when that does."""

    def __init__(self, parts: list[Part], group: str) -> None:
        self._parts = {part: Planned(part, group) for part in parts}

    def __getitem__(self, part: Part) -> Planned:
        return self._parts[part]

    @cached_property
    def live(self) -> dict[Part, bool]:
        """The steps or entries that can run, each with whether only a failure hop leads to it."""
        raise NotImplementedError

    @cached_property
    def refusals(self) -> list[str]:
        """What is unsupported in the graph."""
        return []


class TransformationPlan(Plan):
    def __init__(self, definition: Transformation) -> None:
        super().__init__(list(definition.all_steps.values()), registry.STEPS)
        self.sources: dict[Part, list[Part]] = {step: [] for step in definition.steps}
        """For each step that runs, those whose hops lead to it."""
        for source, target in definition.hops:
            self.sources[target].append(source)

    @cached_property
    def live(self) -> dict[Part, bool]:
        return dict.fromkeys(self.sources, False)

    @cached_property
    def connecting(self) -> list[Part]:
        """The steps that will log in if they name a connection."""
        found = []
        for step in self.sources:
            with suppress(KettleError):  # an unknown type is reported when it starts
                if not self[step].component.seldom_connects:
                    found.append(step)
        return found

    @cached_property
    def refusals(self) -> list[str]:
        try:
            graphlib.TopologicalSorter(self.sources).prepare()
        except graphlib.CycleError as cycle:
            return [f"The hops form a loop: {' -> '.join(step.name for step in cycle.args[1])}"]
        return []


class JobPlan(Plan):
    def __init__(self, definition: Job) -> None:
        super().__init__(list(definition.entries.values()), registry.ENTRIES)
        self._start = definition.start
        self._hops = definition.hops

    @cached_property
    def live(self) -> dict[Part, bool]:
        if self._start is None:
            return {}
        usual = self.reachable(self._start, failures=False)
        return {entry: entry not in usual for entry in self.reachable(self._start, failures=True)}

    def reachable(self, start: Part, failures: bool) -> list[Part]:
        """The entries that hops lead to. The false hop of an entry that only tests something is no failure hop."""
        found = [start]
        for entry in found:
            for hop in self._hops[entry]:
                if hop.target not in found and (failures or hop.when is not False or self[entry].as_written.only_tests):
                    found.append(hop.target)
        return found


_plans = environment.owned(lambda: WeakKeyDictionary[Definition, Plan]())


@overload
def plan_of(definition: Job) -> JobPlan: ...
@overload
def plan_of(definition: Transformation) -> TransformationPlan: ...
@overload
def plan_of(definition: Definition) -> Plan: ...
def plan_of(definition: Definition) -> Plan:
    plans = _plans()
    if plan := plans.get(definition):
        return plan
    if isinstance(definition, Job):
        return plans.setdefault(definition, JobPlan(definition))
    assert isinstance(definition, Transformation)
    return plans.setdefault(definition, TransformationPlan(definition))


def as_written(definition: Definition, part: Part) -> Effects:
    """For a step that has to judge the steps of the file that it calls."""
    return plan_of(definition)[part].as_written
