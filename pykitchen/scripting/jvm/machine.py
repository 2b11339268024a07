"""A JVM that runs a step's class. After a clean run it waits for the next, so a job's loop starts only one."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from pykitchen.core import environment, processes, system
from pykitchen.core.errors import KettleError
from pykitchen.core.stop import Stop
from pykitchen.core.zones import zone
from pykitchen.scripting.jvm import jdk

MOST_IDLE = 4

_taking = threading.Lock()


class Machine:
    def __init__(self, command: list[str], class_path: str) -> None:
        self.key = command, class_path
        self.is_clean = False
        """Whether the run has come to its end, so that the JVM can serve another."""
        self.process = processes.Child(command, variables={"CLASSPATH": class_path}, stdin=processes.PIPE, stderr=None)
        assert self.process.stdin
        assert self.process.stdout
        self._to = self.process.stdin
        self._from = self.process.stdout
        self._greeted = False

    def send(self, message: bytes) -> None:
        with suppress(OSError):  # `receive` says that it has ended
            self._to.write(len(message).to_bytes(4) + message)
            self._to.flush()

    def receive(self) -> bytes:
        """What the JVM prints before its greeting is passed over."""
        if not self._greeted:
            lines = iter(self._from.readline, b"")
            self._greeted = b"pykitchen\n" in lines
        size = int.from_bytes(self._from.read(4))
        message = self._from.read(size)
        if not size or len(message) < size:
            raise KettleError(f"Java ended with the status {self.process.wait()}")
        return message

    def close(self) -> None:
        if self.is_clean:
            self.process.kill()  # what its class has left running stays
        else:
            self.process.end(grace_seconds=0)
        with suppress(OSError):
            self._to.close()
        self._from.close()
        self.process.wait()
        self.process.release()


_idle = environment.spares(Machine.close)
"""No other run gets them, since a class may keep anything in its static fields."""


def _command() -> list[str]:
    properties = {name: system.setting(name) for name in ("file.encoding", "user.language", "user.country")}
    properties |= {"user.timezone": zone().id, "java.locale.providers": "COMPAT,SPI", "java.awt.headless": "true"}
    given = [word for word in system.variable("PENTAHO_DI_JAVA_OPTIONS").split() if word.startswith(("-Xmx", "-Xss"))]
    options = [*(f"-D{name}={value}" for name, value in properties.items()), "-XX:+UseSerialGC", "-Xms32m", *given]
    return [jdk.tool("java"), *options, "kettle.Run"]


def _take(idle: list[Machine], command: list[str], class_path: str) -> Machine:
    with _taking:
        for jvm in idle:
            if jvm.key == (command, class_path) and jvm.process.poll() is None:
                idle.remove(jvm)
                return jvm
    return Machine(command, class_path)


def _keep(idle: list[Machine], jvm: Machine) -> None:
    """The one that has waited longest makes room."""
    with _taking:
        idle.append(jvm)
        surplus = idle.pop(0) if len(idle) > MOST_IDLE else None
    if surplus:
        surplus.close()


@contextmanager
def machine(classes: Path, stop: Stop) -> Iterator[Machine]:
    """A stop kills it."""
    idle = _idle()
    jvm = _take(idle, _command(), jdk.class_path(classes))
    jvm.is_clean = False
    try:
        with stop.calling(lambda: jvm.process.end(grace_seconds=0)):
            yield jvm
    finally:
        if jvm.is_clean and not stop.is_set:
            _keep(idle, jvm)
        else:
            jvm.close()
