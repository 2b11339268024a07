"""Maps Kettle's type ids to classes, and imports a module only when a file uses it.

Each package under `pykitchen.steps` and `pykitchen.entries` lists its types as `TYPES = {"TypeId": "module.Class"}`.
Other distributions add theirs as entry points of the groups `pykitchen.steps` and `pykitchen.entries`.
"""

import functools
import importlib
from pathlib import Path
from typing import Any

from pykitchen.core.errors import Unsupported

STEPS = "pykitchen.steps"
ENTRIES = "pykitchen.entries"


@functools.cache
def built_in(group: str) -> dict[str, str]:
    """The dotted path of each type's class."""
    folder = Path(importlib.import_module(group).__path__[0])
    packages = [f"{group}.{marker.parent.name}" for marker in sorted(folder.glob("*/__init__.py"))]
    return {
        type_id: f"{package}.{path}"
        for package in packages
        for type_id, path in importlib.import_module(package).TYPES.items()
    }


@functools.cache
def find(group: str, type_id: str) -> Any:
    path = next((path for known, path in built_in(group).items() if known.lower() == type_id.lower()), None)
    if path:
        module, _, name = path.rpartition(".")
        return getattr(importlib.import_module(module), name)
    from importlib.metadata import entry_points

    for plugin in entry_points(group=group, name=type_id):
        return plugin.load()
    from pykitchen.engine import left_out

    noun = "step" if group == STEPS else "job entry"
    raise Unsupported(f"The {noun} type [{type_id}] is not supported: {left_out.reason(type_id)}")
