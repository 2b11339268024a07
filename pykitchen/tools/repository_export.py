"""Turns a repository export, one XML file, into a folder of jobs and transformations."""

import re
from pathlib import Path

from pykitchen.core.errors import KettleError
from pykitchen.model import xml
from pykitchen.model.definitions import Job, Transformation
from pykitchen.model.repository import normalized
from pykitchen.storage import LocalFile


def unpack(export: Path, folder: Path) -> list[Path]:
    """Gives the files written. If one of them exists already, none is written."""
    root = xml.parse(export.read_bytes(), export)
    if root.tag != "repository":
        raise KettleError(f"{export} is no repository export: its root element is <{root.tag}>")
    files: dict[Path, xml.Node] = {}
    for kind in (Transformation, Job):
        for node in root.all(f"{kind.kind}s/{kind.kind}"):
            header = kind(LocalFile(export), node).header
            name = re.sub(r"[/\\]", "_", header.get("name")) + kind.suffix
            path = folder / normalized(header.get("directory")).replace(":", "_").lstrip("/") / name
            if path in files:
                raise KettleError(f"{path} is in the export twice; nothing was written")
            if path.exists():
                raise KettleError(f"{path} exists; nothing was written")
            files[path] = node
    for path, node in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(xml.serialized(node))
    return list(files)
