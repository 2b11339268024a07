"""What steps and job entries have in common."""

import functools
import typing
from contextlib import ExitStack
from typing import Any, Generic, NamedTuple, TypeVar
from weakref import WeakKeyDictionary

from pykitchen.core import environment
from pykitchen.core.log import Log
from pykitchen.core.stop import Stop
from pykitchen.core.variables import Variables
from pykitchen.engine.effects import ANYTHING, Effects
from pykitchen.model.definitions import Part
from pykitchen.model.tags import Info, Tags


class NoSettings(Tags):
    pass


S = TypeVar("S", bound=Tags)


class Component(Generic[S]):
    settings: S
    name: str
    log: Log
    variables: Variables
    stop: Stop
    resources: ExitStack
    """Closed when the step or entry ends. Context managers see the exception if it failed or was stopped."""

    @staticmethod
    def effects(s: S) -> Effects:
        """What it touches with these settings. Nothing is opened or connected to."""
        return ANYTHING


@functools.cache
def settings_class(component: type[Component[Any]]) -> type[Tags]:
    """The `S` in `class Example(Operator[S])`."""
    for cls in component.__mro__:
        for base in vars(cls).get("__orig_bases__", ()):
            for argument in typing.get_args(base):
                if isinstance(argument, type) and issubclass(argument, Tags):
                    return argument
    raise TypeError(f"{component.__name__} does not name its settings class")


class Loaded(NamedTuple):
    settings: Any
    info_steps: set[str]
    """Those that the settings name as `Info`, in lower case."""


class _Watched(Variables):
    """Notes the texts that depend on variables, with what they came to."""

    expansions: dict[str, str]

    def expand(self, text: str) -> str:
        expanded = super().expand(text)
        if expanded is not text or "$" in text or "%%" in text:
            self.expansions[text] = expanded
        return expanded


_latest = environment.owned(lambda: WeakKeyDictionary[Part, tuple[dict[str, str], Loaded]]())


def loaded(component: Any, part: Part, variables: Variables) -> Loaded:
    """The settings of a step or entry. One that runs again reuses them while its variables come to the same."""
    latest = _latest().get(part)
    if latest is None or any(variables.expand(text) != before for text, before in latest[0].items()):
        watched = _Watched(variables)
        watched.expansions = {}
        settings = settings_class(component).load(part.node, watched)
        latest = _latest()[part] = watched.expansions, Loaded(settings, {name.lower() for name in settings.find(Info)})
    return latest[1]
