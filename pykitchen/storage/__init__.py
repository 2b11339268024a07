"""Kettle's file names and URLs. Every step and entry reads and writes files through `locate`."""

import os
import re
from pathlib import Path
from urllib.parse import unquote

from pykitchen import system
from pykitchen.errors import KettleError, Unsupported
from pykitchen.storage.file import File
from pykitchen.storage.local import LocalFile

__all__ = ["File", "LocalFile", "locate"]

_SCHEME = re.compile(r"([a-zA-Z][a-zA-Z0-9]+):(?=/|[a-z]+:)")
_DRIVE = re.compile(r"/*([A-Za-z]:(?:/|$).*)")


def locate(name: str, base: Path | None = None) -> File:
    """The file that a name means. A relative name starts from `base`, by default the installation folder."""
    if not name.strip():
        raise KettleError("A file name is empty")
    path = name.replace("\\", "/")
    if scheme := _SCHEME.match(path):
        if scheme[1].lower() != "file":
            raise Unsupported(f"Files at {scheme[1]}: addresses are not supported: {name}")
        path = "/" + unquote(path[scheme.end() :]).lstrip("/")
    if drive := _DRIVE.fullmatch(path):
        if os.name != "nt":
            raise KettleError(f"{name} is a Windows path, which does not exist on this system")
        path = drive[1]
    return LocalFile(Path(os.path.normpath((base or system.install_folder()) / path)))
