"""Starts the JVM inside this process, once. Signals and the end of the process stay Python's."""

import atexit
import threading
from typing import Any

from pykitchen.core import environment, system
from pykitchen.core.errors import KettleError
from pykitchen.jvm.installation import Jdk

_OPTIONS = (
    "-Xrs",  # no signal handlers
    "-XX:+UseSerialGC",
    "-XX:-UsePerfData",  # its file would be left behind
    "-Xms32m",
    "-Djava.awt.headless=true",
)
_USERS_OPTIONS = ("-Xmx", "-Xss", "--add-opens=", "--add-exports=", "-Djava.library.path=", "-Djava.locale.providers=")
_READ_AT_START = ("file.encoding", "user.dir", "user.home", "java.io.tmpdir")

_starting = threading.Lock()


def jpype_of(jdk: Jdk) -> Any:
    """JPype, with its JVM running. One that the calling program has started is used as it is."""
    import jpype
    import jpype.config

    with _starting:
        if not jpype.isJVMStarted():
            environment.move_process_to(system.install_folder())
            jpype.config.onexit = False  # it would wait for threads that a driver or a class has left running
            try:
                jpype.startJVM(*_options(jdk), jvmpath=str(jdk.library), classpath=[], interrupt=False)
            except (OSError, RuntimeError) as error:
                raise KettleError(f"The Java in {jdk.home} does not start: {error}") from None
            atexit.register(_references(jpype).stop)
            jpype.JClass("java.lang.Thread").detach()  # it comes back as a daemon
    return jpype


def _references(jpype: Any) -> Any:
    """The thread that frees Python objects for Java. It aborts the process if it does so while Python ends."""
    return jpype.JClass("org.jpype.ref.JPypeReferenceQueue").getInstance()


def _options(jdk: Jdk) -> list[str]:
    options = [*_OPTIONS, *(f"-D{name}={system.setting(name)}" for name in _READ_AT_START)]
    if 9 <= jdk.version < 23:
        options.append("-Djava.locale.providers=COMPAT,SPI")  # the formats of Java 8
    if jdk.version >= 22:
        options.append("--enable-native-access=ALL-UNNAMED")
    given = system.variable("PENTAHO_DI_JAVA_OPTIONS").replace('"', "").split()
    return options + [word for word in given if word.startswith(_USERS_OPTIONS)]
