"""The JVM as one run sees it: with the run's jars, zone, locale and system properties.

java = machine.java("The connection [sales]")
pump = java.helpers(Path(__file__).with_name("java"))("jdbc.Pump")
with java.calling():
    pump.read(...)
"""

import functools
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from pykitchen.core import environment, system
from pykitchen.core.errors import KettleError
from pykitchen.core.zones import zone
from pykitchen.jvm import compiler, installation, jars, process

_HELPERS = Path(__file__).with_name("helpers")

_loaders: dict[object, Any] = {}
"""Runs with the same jars share them, as in one Carte: a native library can be loaded by one loader only."""
_making = threading.RLock()


class JavaError(KettleError):
    """An exception of Java's."""

    def __init__(self, thrown: Any) -> None:
        super().__init__(str(thrown.toString()))
        self.thrown = thrown


class Java:
    def __init__(self, jdk: installation.Jdk) -> None:
        self.jpype = process.jpype_of(jdk)
        self._types: dict[tuple[str, int], Any] = {}
        self._base = _compiled_helpers(_HELPERS)
        base = self._shared_loader((self._base,), self.jpype.JClass("java.lang.ClassLoader").getSystemClassLoader())
        self.loader = self._shared_loader(jars.found(), base)
        """Has the user's jars, the JDK, and the classes in `helpers/`."""
        properties = [text for entry in system.properties().items() if entry[0] for text in entry]
        with self._reporting():
            self._run = self.jpype.JClass("pykitchen.RunSettings", base)(self.loader, zone().id, properties)
        environment.at_end(self._run.close)

    @contextmanager
    def calling(self) -> Iterator[None]:
        """Call Java inside the block. The thread gets the run's settings, and an exception becomes a `JavaError`."""
        self._run.enter()
        with self._reporting():
            yield

    def type(self, name: str, loader: Any = None) -> Any:
        """A class of the JDK, of the user's jars or of `helpers/`."""
        key = name, id(loader or self.loader)  # shared loaders live as long as the process
        if key not in self._types:
            with self.calling():
                found = self.jpype.JClass("java.lang.Class").forName(name, True, loader or self.loader)
                self._types[key] = self.jpype.JClass(found)
        return self._types[key]

    def helpers(self, folder: Path) -> Callable[[str], Any]:
        """Gives, by name, the classes of our own Java files in the folder. They can use those in `helpers/`."""
        loader = self._shared_loader((_compiled_helpers(folder, self._base),), self.loader)
        return functools.partial(self.type, loader=loader)

    def class_path(self, folder: Path) -> tuple[Path, ...]:
        """For compiling against the classes of such a folder, and the user's jars."""
        return _compiled_helpers(folder, self._base), self._base, *jars.found()

    def _shared_loader(self, places: tuple[Path, ...], parent: Any) -> Any:
        key = jars.stamps(places), parent
        with _making:
            if key not in _loaders:
                file = self.jpype.JClass("java.io.File")
                addresses = [file(str(place)).toURI().toURL() for place in places]
                array = self.jpype.JClass("java.net.URL")[:](addresses)
                _loaders[key] = self.jpype.JClass("java.net.URLClassLoader")(array, parent)
            return _loaders[key]

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            yield
        except self.jpype.JException as thrown:
            raise JavaError(thrown) from None


@system.remembered
def _compiled_helpers(folder: Path, *class_path: Path) -> Path:
    with _making:
        return compiler.compiled(compiler.sources_in(folder), class_path)


_of_run = system.remembered(Java)


def java(feature: str) -> Java:
    """Starts the JVM if need be. `feature` is the subject of the message that says what is not installed."""
    jdk = installation.require(feature)
    with _making:
        return _of_run(jdk)
