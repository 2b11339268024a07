"""What steps and job entries have in common."""

import functools
import typing
from contextlib import ExitStack
from typing import Any, Generic, TypeVar

from pykitchen.core.log import Log
from pykitchen.core.stop import Stop
from pykitchen.core.variables import Variables
from pykitchen.engine.effects import ANYTHING, Effects
from pykitchen.model.tags import Tags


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


def declares(cls: type[Component[Any]]) -> bool:
    """A plug-in does not inherit the declaration of another distribution's class, since it may do more."""
    owner = next(base for base in cls.__mro__ if "effects" in vars(base))
    return owner is not Component and owner.__module__.partition(".")[0] == cls.__module__.partition(".")[0]
