"""`PYKITCHEN_PATH_MAP`: where the paths that files name are on this machine."""

import os
import re
from pathlib import Path

from pykitchen.core.errors import KettleError
from pykitchen.storage import context

SETTING = "PYKITCHEN_PATH_MAP"
_WINDOWS_ROOT = re.compile(r"(?:file:)?[/\\]*([a-z]:)|(\\\\[^\\/]+[\\/]+[^\\/]+)", re.IGNORECASE)


def windows_root(name: str) -> str:
    """The drive or share of a Windows path; empty for any other. `//a/b` is an ordinary path outside Windows."""
    found = _WINDOWS_ROOT.match(name)
    if not found:
        return ""
    return found[1] or found[2]


def refuse_unmapped(name: str) -> None:
    if os.name != "nt" and (root := windows_root(name)):
        example = root.replace("\\", "/")
        raise KettleError(
            f"{name} is a Windows path, which does not exist on this system. Say where it is now, in the environment "
            f"or in kettle.properties: {SETTING}={example}=/srv/etl"
        )


def mapped(path: str) -> tuple[str, str] | None:
    """The target of the longest prefix that fits a path with forward slashes, and the rest of the path."""
    if not (text := context.setting(SETTING)):
        return None
    parts = _parts(path)
    folded = [part.casefold() for part in parts]
    fitting = [(prefix, target) for prefix, target in _entries(text) if folded[: len(prefix)] == prefix]
    if not fitting:
        return None
    prefix, target = max(fitting, key=lambda entry: len(entry[0]))
    return target, "/".join(parts[len(prefix) :])


def case_blind(folder: Path, relative: str) -> Path:
    """The path under `folder`, spelled as the files that exist are: Windows took either case for them."""
    for name in filter(None, relative.split("/")):
        if not (folder / name).exists() and folder.is_dir():
            alike = sorted(other for other in os.listdir(folder) if other.casefold() == name.casefold())
            if len(alike) > 1:
                raise KettleError(f"[{name}] could mean any of {', '.join(alike)} in {folder}. Rename all but one.")
            name = alike[0] if alike else name
        folder /= name
    return folder


def _entries(text: str) -> list[tuple[list[str], str]]:
    entries = []
    for entry in filter(str.strip, text.split(";")):
        prefix, _, target = (part.strip().strip('"') for part in entry.partition("="))
        if not (prefix and target) or re.match(r"[A-Za-z]:[^/\\]|\\[^\\]", prefix):
            raise KettleError(
                f"{SETTING} holds [{prefix}]; it must be pairs such as D:/etl=/srv/etl;//nas/share=/mnt/share. "
                "In kettle.properties a single backslash is lost, so write forward slashes."
            )
        entries.append(([part.casefold() for part in _parts(prefix.replace("\\", "/"))], target))
    return entries


def _parts(path: str) -> list[str]:
    """The root (a drive, `/`, `//` or a scheme), then each name."""
    path = re.sub(r"^/+(?=[A-Za-z]:)", "", path)
    parts = []
    if path.startswith("//"):
        parts.append("//")
    elif path.startswith("/"):
        parts.append("/")
    for name in path.split("/"):
        if name == ".." and len(parts) > 1 and parts[-1] != "..":
            parts.pop()
        elif name not in ("", "."):
            parts.append(name)
    return parts
