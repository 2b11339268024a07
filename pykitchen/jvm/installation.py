"""Finds the JDK, without loading it."""

import importlib.util
import os
import re
import shutil
import sys
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from pykitchen.core import processes, system
from pykitchen.core.errors import MissingExtra, NotInstalled
from pykitchen.core.stop import Stop

OLDEST = 8
_LIBRARIES = (
    "lib/server/libjvm.so",
    "lib/server/libjvm.dylib",
    "bin/server/jvm.dll",
    "jre/lib/*/server/libjvm.so",
    "jre/lib/server/libjvm.dylib",
    "jre/bin/server/jvm.dll",
)
_IN_JDK = re.compile(
    r"java\.|javax\.(?!mail|servlet|xml\.bind|jms|ws)|org\.(?:w3c\.dom|xml\.sax|ietf)|(?:com\.)?sun\.|jdk\."
)


@dataclass(frozen=True)
class Jdk:
    home: Path
    version: int
    library: Path
    """The JVM, as a library that a process can load."""
    compiler: tuple[str, ...]
    """The command."""


class _Unfit(Exception):
    """Why a folder's Java cannot be used."""


def require(feature: str) -> Jdk:
    """The JDK, or an error that says what to install for the feature."""
    if importlib.util.find_spec("jpype") is None:
        raise MissingExtra(feature, "java")
    jdk, passed_over = _search()
    if jdk is None:
        remedy = "install one, and put its java on the PATH or set JAVA_HOME"
        raise NotInstalled(". ".join([f"{feature} needs a JDK: {remedy}", *passed_over]), need="a JDK")
    return jdk


def is_of_jdk(name: str) -> bool:
    """Whether a class or package of this full name would be the JDK's."""
    return bool(_IN_JDK.match(name))


@system.remembered
def _search() -> tuple[Jdk | None, list[str]]:
    """The first that serves, or else why none does."""
    passed_over: list[str] = []
    for home in _homes():
        try:
            return _examined(home), []
        except _Unfit as reason:
            passed_over.append(f"{home} {reason}")
    return None, list(dict.fromkeys(passed_over))


def _homes() -> Iterator[Path]:
    for name in ("PENTAHO_JAVA_HOME", "JAVA_HOME"):
        if given := system.variable(name).strip('"'):
            yield _outermost(Path(given).resolve())
    path = system.variable("PATH") or None
    for name in ("java", "javac"):
        if program := shutil.which(name, path=path):
            yield _outermost(Path(program).resolve().parent.parent)
    if (launcher := shutil.which("java", path=path)) and (home := _home_behind(launcher)):
        yield _outermost(home)


def _home_behind(launcher: str) -> Path | None:
    """On macOS, with Oracle's installer and under version managers, the `java` on the PATH only starts the real one."""
    command = [launcher, "-XshowSettings:properties", "-version"]
    with suppress(OSError), processes.running(processes.Child(command, stderr=processes.STDOUT), Stop()) as child:
        if found := re.search(rb"java\.home = (.*\S)", child.communicate()[0]):
            return Path(os.fsdecode(found[1]))
    return None


def _library(home: Path) -> Path | None:
    return next((found for pattern in _LIBRARIES for found in home.glob(pattern)), None)


def _outermost(home: Path) -> Path:
    """JDK 8 holds a JRE, whose `java` is often the one on the PATH."""
    return home.parent if home.name == "jre" and (home.parent / "bin").is_dir() else home


def _examined(home: Path) -> Jdk:
    library = _library(home)
    if library is None:
        raise _Unfit("holds no JVM")
    release = home / "release"
    described = release.read_text("utf-8", "replace") if release.is_file() else ""
    stated = re.search(r'JAVA_VERSION="(?:1\.)?(\d+)', described)
    version = int(stated[1]) if stated else OLDEST  # some builds of Java 8 have no such file
    if version < OLDEST:
        raise _Unfit(f"is Java {version}, but {OLDEST} or later is needed")
    if version < 11 and not _bridges_java_8():
        raise _Unfit(
            f'is Java {version}, which needs an older JPype: run `{sys.executable} -m pip install "jpype1<1.6"`'
        )
    return Jdk(home, version, library, _compiler(home, described))


def _bridges_java_8() -> bool:
    import importlib.metadata

    return importlib.metadata.version("jpype1").startswith("1.5.")


def _compiler(home: Path, release: str) -> tuple[str, ...]:
    """The JREs of Linux distributions hold the compiler, though they have no `javac`."""
    programs = str(home / "bin")
    if javac := shutil.which("javac", path=programs):
        return javac, "-J-XX:TieredStopAtLevel=1", "-J-Dfile.encoding=UTF-8"
    java = shutil.which("java", path=programs)
    if java and "jdk.compiler" in release:
        return java, "-XX:TieredStopAtLevel=1", "-Dfile.encoding=UTF-8", "-m", "jdk.compiler/com.sun.tools.javac.Main"
    raise _Unfit("is a JRE without a compiler")
