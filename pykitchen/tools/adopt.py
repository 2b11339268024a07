"""Puts pykitchen behind the start scripts of an old `data-integration` folder, and takes it out again."""

import re
import shlex
import sys
from pathlib import Path
from typing import NamedTuple

from pykitchen.core.errors import KettleError

SET_ASIDE = ".pykitchen-originals"
MARK = "Written by pykitchen adopt"

_SCRIPT = re.compile(r"(kitchen|pan)\.(sh|bat)", re.IGNORECASE)
_COMMENT = re.compile(r"\s*(#|rem\b|::)", re.IGNORECASE)
_PROPERTY = re.compile(r"""-D[\w.]+=(?:\\?"[^"$%]*\\?"(?=["\s]|$)|[^\s"'$%]+(?=["'\s]|$))""")
_OPTIONS_SET_AFRESH = re.compile(r'PENTAHO_DI_JAVA_OPTIONS=(?!"?[$%]\{?PENTAHO)')
_ASSIGNMENT = re.compile(r"""\s*(?:export\s+|set\s+)?"?(KETTLE_\w+)=["']?([^"'$%`]+)["']?\s*""", re.IGNORECASE)


class Defaults(NamedTuple):
    """What the old scripts set. Values that name other shell variables are left out."""

    unless_set: list[str]
    """The -D options that apply when the caller has no PENTAHO_DI_JAVA_OPTIONS."""
    always: list[str]
    environment: dict[str, str]


def adopt(folder: Path) -> list[Path]:
    """Gives the scripts that were replaced. Adopting again only points them at this installation of pykitchen."""
    folder = folder.absolute()
    aside = folder / SET_ASIDE
    scripts = sorted(path for path in folder.iterdir() if _SCRIPT.fullmatch(path.name))
    if not scripts:
        raise KettleError(f"{folder} has no kitchen.sh, pan.sh, Kitchen.bat or Pan.bat")
    aside.mkdir(exist_ok=True)
    for script in scripts:
        original = aside / script.name
        is_ours = _is_ours(script)
        if not is_ours and original.exists():
            raise KettleError(f"{script} was replaced since it was adopted. Remove it or {original}.")
        spoon = [path for path in folder.iterdir() if path.name.lower() == "spoon" + script.suffix.lower()]
        defaults = _defaults([original if is_ours else script, *spoon])
        write = _shell_script if script.suffix.lower() == ".sh" else _batch_file
        draft = aside / "draft"
        draft.write_text(write(script.stem.lower(), folder, defaults), "utf-8", "surrogateescape", newline="")
        draft.chmod(script.stat().st_mode & 0o777)
        if not is_ours:
            script.rename(original)
        draft.replace(script)
    return scripts


def undo(folder: Path) -> list[Path]:
    """Gives the scripts that were put back."""
    aside = folder / SET_ASIDE
    if not aside.is_dir():
        raise KettleError(f"{folder} has not been adopted")
    (aside / "draft").unlink(missing_ok=True)
    scripts = [folder / original.name for original in sorted(aside.iterdir())]
    for script in scripts:
        if script.exists() and not _is_ours(script):
            raise KettleError(f"{script} is not pykitchen's, so it is not overwritten. Move it away first.")
    for script in scripts:
        (aside / script.name).replace(script)
    aside.rmdir()
    return scripts


def _is_ours(script: Path) -> bool:
    return MARK.encode() in script.read_bytes()


def _defaults(scripts: list[Path]) -> Defaults:
    found = Defaults(unless_set=[], always=[], environment={})
    for script in scripts:
        for line in script.read_text("utf-8", "surrogateescape").splitlines():
            if _COMMENT.match(line):
                continue
            properties = [each.replace('\\"', '"') for each in _PROPERTY.findall(line)]
            if _OPTIONS_SET_AFRESH.search(line):
                found.unless_set.extend(properties)
            else:
                found.always.extend(properties)
            if assignment := _ASSIGNMENT.fullmatch(line):
                found.environment[assignment[1]] = assignment[2].strip()
    return found


def _shell_script(program: str, folder: Path, defaults: Defaults) -> str:
    environment = {"PYKITCHEN_INSTALL_DIR": str(folder), **defaults.environment}
    lines = [
        "#!/bin/sh",
        f"# {MARK}. `pykitchen adopt --undo` puts the original back.",
        *(f"export {name}={shlex.quote(value)}" for name, value in environment.items()),
        f'[ -n "$PENTAHO_DI_JAVA_OPTIONS" ] || PENTAHO_DI_JAVA_OPTIONS={shlex.quote(" ".join(defaults.unless_set))}',
        f'export PENTAHO_DI_JAVA_OPTIONS="$PENTAHO_DI_JAVA_OPTIONS "{shlex.quote(" ".join(defaults.always))}',
        f"exec {shlex.quote(sys.executable)} -P -c 'from pykitchen.cli import {program}; {program}()' \"$@\"",
    ]
    return "\n".join(lines) + "\n"


def _batch_file(program: str, folder: Path, defaults: Defaults) -> str:
    lines = [
        "@echo off",
        f"rem {MARK}. `pykitchen adopt --undo` puts the original back.",
        "setlocal",
        'set "PYKITCHEN_INSTALL_DIR=%~dp0"',
        *(f'set "{name}={value}"' for name, value in defaults.environment.items()),
        f'if not defined PENTAHO_DI_JAVA_OPTIONS set "PENTAHO_DI_JAVA_OPTIONS={" ".join(defaults.unless_set)}"',
        f"set PENTAHO_DI_JAVA_OPTIONS=%PENTAHO_DI_JAVA_OPTIONS% {' '.join(defaults.always)}",
        f'"{sys.executable.replace("%", "%%")}" -P -c "from pykitchen.cli import {program}; {program}()" %*',
        "exit /b %errorlevel%",
    ]
    return "\r\n".join(lines) + "\r\n"
