"""What steps and job entries have in common."""

import functools
import typing
from contextlib import ExitStack
from typing import Any, Generic, TypeVar

from pykitchen.log import Log
from pykitchen.model.tags import Tags
from pykitchen.stop import Stop
from pykitchen.variables import Variables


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


@functools.cache
def settings_class(component: type[Component[Any]]) -> type[Tags]:
    """The `S` in `class Example(Operator[S])`."""
    for cls in component.__mro__:
        for base in vars(cls).get("__orig_bases__", ()):
            for argument in typing.get_args(base):
                if isinstance(argument, type) and issubclass(argument, Tags):
                    return argument
    raise TypeError(f"{component.__name__} does not name its settings class")
