"""Finds the user's jars, and tells what they hold without a JVM."""

import os
import zipfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from pykitchen.core import system
from pykitchen.core.errors import NotInstalled

SETTING = "PYKITCHEN_JAVA_LIB"


def places() -> list[Path]:
    """Jars, and folders of jars."""
    given = system.setting(SETTING, os.pathsep.join(("lib", "libext")))
    return [system.install_folder() / place for place in given.split(os.pathsep) if place]


def lacking(subject: str, names: Sequence[str]) -> NotInstalled:
    """The error for classes or packages that no jar holds."""
    return NotInstalled(
        f"{subject} uses Java that is in no jar: {', '.join(names)}. {remedy()}", f"the jar with {names[0]}"
    )


def remedy() -> str:
    """The sentence that ends a message about a missing jar."""
    return f"Put the jar in {system.install_folder() / 'lib'}, or name it in {SETTING}"


@system.remembered
def found() -> tuple[Path, ...]:
    jars = []
    for place in places():
        jars += [place] if place.is_file() else sorted(place.rglob("*.jar"))
    return tuple(jar for jar in jars if jar.is_file())


def stamps(files: tuple[Path, ...]) -> tuple[tuple[str, int, int], ...]:
    """Differs when one of them has changed."""
    states = {file: file.stat() for file in files}
    return tuple((str(file), state.st_mtime_ns, state.st_size) for file, state in states.items())


@system.remembered
def classes() -> frozenset[str]:
    """Their full names, with a dot before that of a nested class."""
    return frozenset(name for jar in found() for name in classes_in(jar))


@system.remembered
def packages() -> frozenset[str]:
    """Those that hold a class, and classes that hold another."""
    return frozenset(name.rpartition(".")[0] for name in classes())


def classes_in(jar: Path) -> list[str]:
    """None, if it is damaged: Java passes over such a jar too."""
    with suppress(OSError, zipfile.BadZipFile), zipfile.ZipFile(jar) as archive:
        entries = [entry for entry in archive.namelist() if entry.endswith(".class")]
        return [entry.removesuffix(".class").replace("/", ".").replace("$", ".") for entry in entries]
    return []
