"""Finds the tags that a file holds and that no settings class declares. Only `check` asks; a run passes them over."""

import functools
from collections.abc import Iterator
from fnmatch import fnmatchcase
from typing import Any

from pykitchen.model.tags import PATH_LISTS, Declared, Tags, declared
from pykitchen.model.xml import Node


def undeclared(node: Node, *classes: Any) -> list[str]:
    """The paths below `node` that have a value, and that none of these `Tags` classes declares."""
    paths = dict.fromkeys(_paths_with_values(node, ""))
    return [path for path in paths if not any(declares(cls, path) for cls in classes)]


def _paths_with_values(node: Node, prefix: str) -> Iterator[str]:
    for child in node.children:
        if child.children:
            yield from _paths_with_values(child, f"{prefix}{child.tag}/")
        elif child.text.strip():
            yield prefix + child.tag


@functools.cache
def declares(cls: Any, path: str) -> bool:
    """A listed path covers all that lies below it, and may have wildcards."""
    patterns = [pattern.lower() for name in PATH_LISTS for pattern in getattr(cls, name)]
    if any(fnmatchcase(path, pattern) or fnmatchcase(path, f"{pattern}/*") for pattern in patterns):
        return True
    for setting in declared(cls):
        own_paths = setting.tag.path.lower().split("|")
        if any(_reads(setting, own, path) for own in own_paths):
            return True
    return False


def _reads(setting: Declared, own: str, path: str) -> bool:
    if path == own:
        return True
    is_below = path.startswith(f"{own}/")
    kind: Any = setting.kind
    if issubclass(setting.kind, Tags):
        return (is_below or own == ".") and declares(kind, path.removeprefix(f"{own}/"))
    return is_below and setting.kind is Node
