"""Finds the JDK and the user's jars, and compiles classes with them."""

import hashlib
import os
import shutil
import tempfile
import zipfile
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from pykitchen.core import processes, system
from pykitchen.core.errors import KettleError, NotInstalled
from pykitchen.core.stop import Stop

API = Path(__file__).with_name("kettle")
LIBRARIES = "PYKITCHEN_JAVA_LIB"

_COMPILER_OPTIONS = (
    "-J-XX:TieredStopAtLevel=1",
    "-J-Dfile.encoding=UTF-8",
    "-encoding",
    "UTF-8",
    "-nowarn",
    "-proc:none",
)


def tool(name: str) -> str:
    """`java` or `javac`, both of the first JDK that is found."""
    homes = filter(None, map(system.variable, ("PENTAHO_JAVA_HOME", "JAVA_HOME")))
    folders = [str(Path(home, "bin")) for home in homes]
    for folder in (*folders, None):  # None stands for the PATH
        compiler = shutil.which("javac", path=folder)
        if compiler and (found := shutil.which(name, path=str(Path(compiler).resolve().parent))):
            return found
    raise NotInstalled(
        "User defined Java class needs a JDK, 8 or later: install one, and put javac on the PATH or set JAVA_HOME"
    )


@system.remembered
def jars() -> tuple[Path, ...]:
    given = system.setting(LIBRARIES, os.pathsep.join(("lib", "libext")))
    places = [system.install_folder() / place for place in given.split(os.pathsep) if place]
    found = []
    for place in places:
        found += [place] if place.is_file() else sorted(place.rglob("*.jar"))
    return tuple(found)


@system.remembered
def jar_contents() -> frozenset[str]:
    """The classes in the jars, and their packages."""
    names = set()
    for jar in jars():
        with suppress(OSError, zipfile.BadZipFile), zipfile.ZipFile(jar) as archive:
            for entry in archive.namelist():
                if entry.endswith(".class"):
                    names.add(entry.removesuffix(".class").replace("/", ".").replace("$", "."))
    return frozenset(names | {name.rpartition(".")[0] for name in names})


def class_path(*first: Path) -> str:
    return os.pathsep.join(map(str, (*first, *jars())))


def compiled(sources: Mapping[str, str], stop: Stop) -> Path:
    """The folder with the classes, by name, and the row API. It is kept for later runs."""
    api = sorted(API.glob("*.java"))
    stamps = [(path, path.stat().st_mtime_ns) for path in (Path(tool("javac")), *api, *jars())]
    target = _cache() / hashlib.sha256(repr((sources, stamps)).encode()).hexdigest()[:32]
    if target.is_dir():
        return target
    with tempfile.TemporaryDirectory(dir=target.parent) as work:
        classes = Path(work, "classes")
        classes.mkdir()
        for name, source in sources.items():
            Path(work, f"{name}.java").write_text(source, "utf-8")
        files = [*(f"{name}.java" for name in sources), *map(str, api)]
        command = [tool("javac"), *_COMPILER_OPTIONS, "-d", "classes", *files]
        process = processes.Child(command, work, {"CLASSPATH": class_path(classes)}, stderr=processes.STDOUT)
        with processes.running(process, stop):
            report = process.communicate()[0].decode(errors="replace")
        if process.returncode:
            raise KettleError(f"The class does not compile: {report}")
        with suppress(OSError):  # another run has just made it
            classes.rename(target)
    return target


@system.remembered
def _cache() -> Path:
    home = system.variable("XDG_CACHE_HOME") or system.variable("LOCALAPPDATA") or os.path.expanduser("~/.cache")
    folder = Path(home, "pykitchen", "classes").absolute()
    with suppress(OSError):
        folder.mkdir(0o700, parents=True, exist_ok=True)
    return folder if os.access(folder, os.W_OK) else Path(tempfile.mkdtemp(prefix="pykitchen-classes-"))
