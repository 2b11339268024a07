"""Messages to and from a Java thread that runs a user's code. `helpers/Channel.java` is the other side.

Python waits only for messages, never inside that code, so a stop gets through even if the code never returns.
"""

import codecs
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from pykitchen.core.errors import KettleError
from pykitchen.core.log import Level, console
from pykitchen.core.stop import Stop
from pykitchen.jvm.machine import Java

_STREAMS = {b"1": Level.Basic, b"2": Level.Error}
"""What Java prints comes behind one of these, so no other message may start so."""


class Channel:
    def __init__(self, java_side: Any, stop: Stop) -> None:
        self._java_side = java_side
        self._stop = stop
        self._printed = codecs.getincrementaldecoder("utf-8")("replace")

    def send(self, message: bytes) -> None:
        self._java_side.put(message)

    def receive(self) -> bytes:
        while (taken := self._java_side.take()) is not None:
            message = bytes(memoryview(taken))
            if message[:1] not in _STREAMS:
                return message
            console(self._printed.decode(message[1:]), _STREAMS[message[:1]])
        self._stop.check()
        raise KettleError("The Java thread has ended unexpectedly")


@contextmanager
def running(java: Java, name: str, make_work: Callable[[Any], Any], stop: Stop) -> Iterator[Channel]:
    """Starts the thread. `make_work` is given Java's side of the channel, and returns a `Runnable`."""
    with java.calling():
        java_side = java.type("pykitchen.Channel")()
        java_side.start(name, make_work(java_side))
    try:
        with stop.calling(java_side.close):
            yield Channel(java_side, stop)
    finally:
        java_side.finish()
