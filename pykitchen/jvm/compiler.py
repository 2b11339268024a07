"""Compiles Java, in a child program so that the compiler's memory is given back. Results are kept for later runs."""

import hashlib
import os
import tempfile
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from pykitchen.core import processes, system
from pykitchen.core.errors import KettleError
from pykitchen.core.stop import Stop
from pykitchen.jvm import installation, jars

_OPTIONS = ("-encoding", "UTF-8", "-nowarn", "-proc:none", "-implicit:none", "-sourcepath", "classes", "-d", "classes")


class DoesNotCompile(KettleError):
    pass


def sources_in(folder: Path) -> dict[str, str]:
    return {file.stem: file.read_text("utf-8") for file in sorted(folder.glob("*.java"))}


def compiled(sources: Mapping[str, str], class_path: tuple[Path, ...] = (), stop: Stop | None = None) -> Path:
    """The folder with the classes. `sources` holds the text of each by its simple name."""
    jdk = installation.require("Java")
    key = sources, jars.stamps((jdk.library, *class_path))
    target = _cache() / hashlib.sha256(repr(key).encode()).hexdigest()[:32]
    if target.is_dir():
        return target
    with tempfile.TemporaryDirectory(dir=target.parent) as work:
        classes = Path(work, "classes")
        classes.mkdir()
        for name, source in sources.items():
            Path(work, f"{name}.java").write_text(source, "utf-8")
        path = os.pathsep.join(place.as_posix() for place in (classes, *class_path))
        arguments = [*_OPTIONS, "-classpath", path, *(f"{name}.java" for name in sources)]
        Path(work, "arguments").write_text("\n".join(f'"{each}"' for each in arguments), "utf-8")  # may be very long
        process = processes.Child([*jdk.compiler, "@arguments"], work, stderr=processes.STDOUT)
        with processes.running(process, stop or Stop()):
            report = process.communicate()[0].decode(errors="replace")
        if process.returncode:
            raise DoesNotCompile(f"The class does not compile: {report}")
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
