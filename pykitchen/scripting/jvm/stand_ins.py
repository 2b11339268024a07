"""The classes in `kettle/`. All are in the package `kettle`, so that Kettle's own jars cannot take their place."""

import functools
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pykitchen.core import environment
from pykitchen.core.stop import Stop
from pykitchen.jvm import compiler, machine

_FOLDER = Path(__file__).with_name("kettle")


@functools.cache
def names() -> tuple[frozenset[str], frozenset[str]]:
    """Of the classes and of their methods. It starts no JVM."""
    sources = compiler.sources_in(_FOLDER)
    methods = (name for source in sources.values() for name in re.findall(r"public [^=(]*?(\w+)\(", source))
    return frozenset(sources), frozenset(methods)


@environment.remembered
def named(name: str) -> Any:
    return machine.java("Java").helpers(_FOLDER)(f"kettle.{name}")


def loader_of(sources: Mapping[str, str], stop: Stop) -> Any:
    """A class loader for the user's classes. No other run shares their static fields."""
    key = tuple(sources.items())
    loaders = _loaders()
    if key not in loaders:
        classes = compiler.compiled(sources, machine.java("Java").class_path(_FOLDER), stop)
        loaders.setdefault(key, named("Run").loaderFor(str(classes)))
    return loaders[key]


@environment.owned
def _loaders() -> dict[object, Any]:
    return {}
