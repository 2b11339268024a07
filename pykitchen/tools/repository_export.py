"""Turns a repository, or its export as one XML file, into a folder of jobs and transformations."""

import posixpath
import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from pykitchen.core.errors import KettleError
from pykitchen.model import xml
from pykitchen.model.definitions import Job, Transformation
from pykitchen.model.repository import SUFFIXES
from pykitchen.repositories import Address, Source
from pykitchen.repositories.exporting import Export
from pykitchen.storage import LocalFile
from pykitchen.storage.address import normal


class Imported(NamedTuple):
    files: list[Path]
    complaint: str = ""


def imported(source: Source, folder: Path) -> Imported:
    """If one of the files exists already, none is written."""
    return _write_out(source, folder) if isinstance(source, Address) else Imported(unpack(source, folder))


def unpack(export: Path, folder: Path) -> list[Path]:
    root = xml.parse(export.read_bytes(), export)
    if root.tag != "repository":
        raise KettleError(f"{export} is no repository export: its root element is <{root.tag}>")
    files = []
    for kind in (Transformation, Job):
        for node in root.all(f"{kind.kind}s/{kind.kind}"):
            header = kind(LocalFile(export), node).header
            files.append((_path(folder, header.get("directory"), header.get("name") + kind.suffix), node))
    _check_free(path for path, _ in files)
    return [_written(path, node) for path, node in files]


def _write_out(address: Address, folder: Path) -> Imported:
    """All in and below a repository's folder, and its connections, so that the result is a file repository too."""
    repository = address.opened()
    listed = [each for suffix in SUFFIXES for each in repository.listing(address.path, suffix, below=True)]
    paths = [_path(folder, each.folder, each.name + each.suffix) for each in listed]
    shared = repository.connections_for(xml.ABSENT)
    connections = {_path(folder, "/", f"{node.get('name')}.kdb"): node for node in shared}
    _check_free([*paths, *connections])
    export = Export(repository)
    files = [_written(path, node) for path, node in connections.items()]
    for suffix in SUFFIXES:
        for path, root in export.roots(address.path, suffix):
            files.append(_written(_path(folder, *posixpath.split(path + suffix)), root))
    return Imported(files, export.complaint)


def _path(top: Path, folder: str, name: str) -> Path:
    return top / normal(folder).replace(":", "_").lstrip("/") / re.sub(r"[/\\]", "_", name)


def _check_free(paths: Iterable[Path]) -> None:
    seen = set()
    for path in paths:
        if path in seen:
            raise KettleError(f"{path} is in the export twice; nothing was written")
        if path.exists():
            raise KettleError(f"{path} exists; nothing was written")
        seen.add(path)


def _written(path: Path, root: xml.Node) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(xml.serialized(root))
    return path
