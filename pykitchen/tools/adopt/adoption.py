"""Works out the changes to a folder, makes them, and undoes them."""

import difflib
import os
import shlex
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from pykitchen.core.errors import KettleError
from pykitchen.core.redaction import without_passwords
from pykitchen.tools.adopt import HOME, ONLY_COMPARED, originals
from pykitchen.tools.adopt.java_command import MAIN_CLASSES
from pykitchen.tools.adopt.originals import OWN_LANGUAGE, PROGRAMS
from pykitchen.tools.adopt.scripts import Batch, Language, Shell

_STAND_IN = """#!/bin/sh
# Written by pykitchen. It gets the command with which a start script would have started Java.
python={python}
case " $* " in
{ours})
    [ -x "$python" ] && PYKITCHEN_LC_CTYPE=${{LC_CTYPE-}} exec "$python" -E -P \\
        -c 'from pykitchen.cli import main; main()' adopted "${{0%/*/*}}" "$@"
    echo "$python is gone, so Kettle runs this. Adopt again, or undo it." >&2
    [ "${{PYKITCHEN_ENGINE-}}" != pykitchen ] || exit 1
esac
exec "$@"
"""


class Change(NamedTuple):
    script: Path
    before: str
    after: str


class Adoption:
    """Of the scripts that this system runs. It raises if any of them cannot be adopted, before anything is changed."""

    def __init__(self, folder: Path, language: Language = OWN_LANGUAGE) -> None:
        self.folder = folder.absolute()
        self._language = language
        self._scripts = originals.start_scripts(self.folder, language)
        self._texts = {name: originals.original_text(path, language) for name, path in self._scripts.items()}
        self.programs = [self._scripts[name] for name in PROGRAMS if name in self._scripts]
        if not self.programs:
            raise KettleError(f"{folder} has no kitchen{language.suffix} or pan{language.suffix}")
        self._edited: dict[str, str] = {}
        for name in PROGRAMS:
            if name in self._scripts:
                self._edit(name)

    @property
    def changes(self) -> list[Change]:
        return [Change(self._scripts[name], self._texts[name], text) for name, text in self._edited.items()]

    def make(self, only_compared: bool) -> None:
        """The stand-in comes first, and each script is replaced in one step, so a job may start at any moment."""
        home = self.folder / HOME
        home.mkdir(exist_ok=True)
        home.chmod(0o755)
        if only_compared:
            (home / ONLY_COMPARED).touch()
        else:
            (home / ONLY_COMPARED).unlink(missing_ok=True)
        if isinstance(self._language, Batch):
            _write_launcher(home)
        else:
            _replace(home / "java", os.fsencode(_stand_in_script()))
        originals.put_back(self.folder)
        for change in self.changes:
            _replace(change.script, change.after.encode("latin-1"))

    def _edit(self, program: str) -> None:
        language = self._language
        text = self._texts[program]
        through_spoon = "spoon" in self._texts and language.calls_spoon(text)
        if language.starts_java(text) or not through_spoon:
            self._put_stand_in(program)
        if through_spoon:
            self._put_stand_in("spoon")
        if isinstance(language, Batch):  # Spoon.bat by itself, which opens a window, is left to start Java
            self._edited[program] = language.with_head(language.with_stand_in(text))

    def _put_stand_in(self, name: str) -> None:
        language = self._language
        script = self._scripts[name]
        text = self._texts[name]
        if script.resolve().parent != self.folder.resolve():
            raise KettleError(f"{script} is a link to {script.resolve()}. Adopt the folder that holds that.")
        if language.starts_java(text):
            edited = language.with_stand_in(text)
            self._edited[name] = language.with_head(edited) if isinstance(language, Shell) else edited
        elif isinstance(language, Shell) and language.is_inert(text):
            self._edited[name] = language.stood_in_for(text)
        else:
            raise KettleError(
                f"{script} has no command that plainly starts Java with the script's arguments, so what it sets up "
                "cannot be kept. Nothing was changed. If it starts the script of another folder, adopt that folder."
            )


def _stand_in_script() -> str:
    """Python turns the C locale of cron into a UTF-8 one, so it is told what to give back to Java."""
    words = [*(f"*' {name} '*" for name in MAIN_CLASSES), "*' PYKITCHEN_JAVA=passed '*"]
    return _STAND_IN.format(python=shlex.quote(sys.executable), ours=" | ".join(words))


def _write_launcher(home: Path) -> None:
    """A `pykitchen.exe` as pip would make it. It holds the path of this Python, in UTF-8."""
    from distlib.scripts import ScriptMaker  # type: ignore[import-not-found, unused-ignore]

    maker = ScriptMaker(None, str(home))
    maker.clobber = True
    maker.variants = {""}
    maker.make("pykitchen = pykitchen.cli:main", {"interpreter_args": ["-E"]})


def adopt(folder: Path, only_compared: bool, dry_run: bool) -> list[str]:
    """Gives the lines that tell what was done."""
    adoption = Adoption(folder)
    if dry_run:
        added = f"{adoption.folder / HOME} would hold the stand-in, which starts {sys.executable}"
        return [*_as_patch(adoption.changes), added, "Nothing was changed."]
    adoption.make(only_compared)
    return [f"{script} {_from_now_on(script, only_compared)}" for script in adoption.programs]


def _from_now_on(script: Path, only_compared: bool) -> str:
    if script.stem.lower() != "carte":
        rest = "what has not passed compare" if only_compared else "what pykitchen cannot run"
        return f"now runs pykitchen, and Kettle for {rest}"
    if only_compared:
        return "still starts Kettle's server"
    return "now starts pykitchen's server, which hands no job to Kettle. PYKITCHEN_ENGINE=kettle starts the old one."


def undo(folder: Path, dry_run: bool) -> list[str]:
    """Of the scripts of any system. Gives the lines that tell what was done."""
    changes = [change for language in (Shell(), Batch()) for change in _undoing(folder, language)]
    if not (changes or (folder / HOME).is_dir() or (folder / originals.SET_ASIDE).is_dir()):
        raise KettleError(f"{folder} has not been adopted")
    if dry_run:
        return [*_as_patch(changes), "Nothing was changed."]
    originals.put_back(folder)
    for change in changes:
        _replace(change.script, change.after.encode("latin-1"))
    if (folder / HOME).is_dir():
        shutil.rmtree(folder / HOME)
    return [f"{change.script} is restored" for change in changes]


def _undoing(folder: Path, language: Language) -> Iterator[Change]:
    for script in originals.start_scripts(folder, language).values():
        change = Change(script, originals.text_of(script), originals.original_text(script, language))
        if change.before != change.after:
            yield change


def _as_patch(changes: list[Change]) -> Iterator[str]:
    for script, *texts in changes:
        before, after = (str(text).encode("latin-1").decode(errors="replace").splitlines() for text in texts)
        yield from map(
            without_passwords, difflib.unified_diff(before, after, str(script), str(script), n=0, lineterm="")
        )


def _replace(path: Path, content: bytes) -> None:
    """By a new file with the old one's owner, rights and times. A running shell reads on in the old one."""
    path = path.resolve()
    exists = path.exists()
    if exists and path.read_bytes() == content:
        return
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=HOME) as work:
        draft = Path(work, path.name)
        draft.write_bytes(content)
        if exists:
            _copy_owner(path, draft)
            shutil.copystat(path, draft)
        else:
            draft.chmod(0o755)
        draft.replace(path)


def _copy_owner(source: Path, target: Path) -> None:
    """Only root can give a file away. Another user at least keeps its group."""
    if sys.platform != "win32":
        status = source.stat()
        with suppress(PermissionError):
            os.chown(target, -1, status.st_gid)
            os.chown(target, status.st_uid, -1)
