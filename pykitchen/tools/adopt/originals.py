"""A folder's start scripts as they are without adopt. Up to 0.3.0, adopt set them aside and wrote its own."""

import os
import sys
from pathlib import Path

from pykitchen.core.errors import KettleError
from pykitchen.tools.adopt.scripts import Batch, Language, Shell

PROGRAMS = ("kitchen", "pan", "carte")
SET_ASIDE = ".pykitchen-originals"
OWN_LANGUAGE: Language = Batch() if sys.platform == "win32" else Shell()

_EARLIER_MARK = b"Written by pykitchen adopt"


def start_scripts(folder: Path, language: Language) -> dict[str, Path]:
    """By program, with spoon."""
    found = {path.name.lower(): path for path in sorted(folder.iterdir())}
    return {name: found[name + language.suffix] for name in (*PROGRAMS, "spoon") if name + language.suffix in found}


def text_of(script: Path) -> str:
    return script.read_bytes().decode("latin-1")


def original_text(script: Path, language: Language) -> str:
    return language.restored(text_of(set_aside(script.parent).get(script, script)))


def set_aside(folder: Path) -> dict[Path, Path]:
    """The scripts that an earlier adopt has replaced, each with its original."""
    aside = folder / SET_ASIDE
    found = {folder / path.name: path for path in sorted(aside.glob("*")) if path.name != "draft"}
    for script, original in found.items():
        if script.exists() and _EARLIER_MARK not in script.read_bytes():
            raise KettleError(f"{script} was replaced since it was adopted. Remove it or {original}.")
    return found


def put_back(folder: Path) -> None:
    """What an earlier adopt has set aside."""
    aside = folder / SET_ASIDE
    if aside.is_dir():
        for script, original in set_aside(folder).items():
            original.replace(script)
        (aside / "draft").unlink(missing_ok=True)
        aside.rmdir()


def command(folder: Path, program: str) -> list[str]:
    """Runs Kettle's own kitchen or pan, whether the folder is adopted or not."""
    script = start_scripts(folder.absolute(), OWN_LANGUAGE).get(program)
    if script is None:
        raise KettleError(f"{folder} has no {program}{OWN_LANGUAGE.suffix}")
    if script in set_aside(script.parent):
        raise KettleError(f"An earlier pykitchen has replaced {script}. First run: pykitchen adopt {folder}")
    if os.name == "nt":
        return ["cmd", "/d", "/c", "set", "PYKITCHEN_ENGINE=kettle&&", str(script)]
    return ["env", "PYKITCHEN_ENGINE=kettle", *runner_of(script), str(script)]


def runner_of(script: Path) -> list[str]:
    """Unpacking Kettle's zip file may leave its scripts without the right to be executed."""
    return [] if os.access(script, os.X_OK) else ["sh"]
