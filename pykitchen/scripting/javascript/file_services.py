"""What scripts ask of files, processes and the network. Bytes travel as hex."""

import codecs
import itertools
import os
import time
from contextlib import ExitStack
from typing import Any

from pykitchen.core import environment, system
from pykitchen.scripting.java import text_functions
from pykitchen.scripting.surroundings import Component
from pykitchen.storage import locate
from pykitchen.values import text


class FileServices:
    def __init__(self, component: Component) -> None:
        self._stop = component.stop
        self._numbers = itertools.count()
        self._open: dict[int, tuple[Any, ExitStack]] = {}
        component.resources.callback(self._close_all)

    def status(self, name: str) -> dict[str, Any] | None:
        status = locate(name).status()
        return status._asdict() if status else None

    def names(self, name: str) -> dict[str, str]:
        file = locate(name)
        return {"name": file.name, "parent": str(file.parent), "parent_url": file.parent.url}

    def children(self, name: str) -> list[str]:
        return [child.name for child in locate(name).children()]

    def real_path(self, name: str) -> str:
        return os.path.realpath(str(locate(name)))

    def is_link(self, name: str) -> bool:
        return os.path.islink(str(locate(name)))

    def permits(self, name: str, writing: bool) -> bool:
        return os.access(str(locate(name)), os.W_OK if writing else os.R_OK)

    def set_modified(self, name: str, millis: int) -> None:
        os.utime(str(locate(name)), (time.time(), millis / 1000))

    def make_folder(self, name: str) -> None:
        locate(name).make_folder()

    def delete(self, name: str) -> None:
        locate(name).delete()

    def copy(self, source: str, target: str) -> None:
        locate(source).copy_to(locate(target))

    def move(self, source: str, target: str) -> None:
        locate(source).move_to(locate(target))

    def read_all(self, name: str) -> str:
        return locate(name).read_bytes().hex()

    def read_text(self, name: str, encoding: str) -> str:
        return text_functions.decoded(locate(name).read_bytes(), encoding)

    def append_text(self, name: str, added: str) -> None:
        """Kettle writes the low byte of each character. That is Latin-1 where it fits, and damage elsewhere."""
        fits = max(added, default="") <= "\xff"
        with locate(name).write(append=True) as stream:
            stream.write(text_functions.encoded(added, "ISO-8859-1" if fits else ""))

    def open(self, name: str, mode: str) -> int:
        file = locate(name)
        opening = file.read() if mode == "read" else file.write(append=mode == "append")
        stack = ExitStack()
        return self._held(stack.enter_context(opening), stack)

    def decoder(self, encoding: str) -> int:
        make_decoder = codecs.getincrementaldecoder(text.charset(encoding))
        return self._held(make_decoder(text.bad_character_rule()), ExitStack())

    def read(self, handle: int, size: int) -> str:
        return bytes(self._stream(handle).read(size)).hex()

    def write(self, handle: int, data: str) -> None:
        self._stream(handle).write(bytes.fromhex(data))
        self._stream(handle).flush()

    def decode_more(self, handle: int, data: str) -> str:
        return str(self._stream(handle).decode(bytes.fromhex(data)))

    def close(self, handle: int) -> None:
        if handle in self._open:
            _, stack = self._open.pop(handle)
            stack.close()

    def execute(self, command: str) -> str:
        """No shell reads the command. The lines of its output are joined without anything between them."""
        from pykitchen.core import processes
        from pykitchen.net.calls import awaited

        with processes.started(command.split() or [""], self._stop) as process:
            output, _ = awaited(process.communicate, self._stop)
        return b"".join(output.splitlines()).decode(text.charset(), "replace")

    def send_mail(self, host: str, sender: str, to: str, subject: str, content: str) -> None:
        from pykitchen.net import mail

        letter = mail.Letter(sender=sender, to=to.replace(",", " "), subject=subject, text=content)
        mail.send(letter, mail.Server(host), self._stop)

    def http(
        self, method: str, url: str, headers: list[tuple[str, str]], body: str | None, waits: list[int]
    ) -> dict[str, Any]:
        """`waits` are the milliseconds for connecting and for reading."""
        from pykitchen.net.http import Client

        with (
            Client(self._stop, connect_seconds=waits[0] / 1000, read_seconds=waits[1] / 1000) as client,
            client.open(method, url, headers, None if body is None else bytes.fromhex(body)) as reply,
        ):
            about = {"status": reply.status, "reason": reply.reason, "server": reply.server}
            return about | {"headers": list(reply.headers.items()), "body": reply.content().hex()}

    def host_name(self, address: str | None = None) -> str:
        import socket

        from pykitchen.net import hosts

        return socket.gethostname() if address is None else hosts.name_of(address, self._stop)

    def host_address(self, name: str) -> str:
        from pykitchen.net import hosts

        return hosts.address_of(name, self._stop)

    def environment(self, name: str) -> str | None:
        return environment.current().variables.get(name)

    def kettle_folder(self) -> str:
        return str(system.kettle_folder())

    def nano_time(self) -> int:
        return time.monotonic_ns()

    def sleep(self, millis: float) -> None:
        self._stop.sleep(millis / 1000)

    def _close_all(self) -> None:
        for handle in list(self._open):
            self.close(handle)

    def _held(self, stream: Any, stack: ExitStack) -> int:
        handle = next(self._numbers)
        self._open[handle] = stream, stack
        return handle

    def _stream(self, handle: int) -> Any:
        if handle not in self._open:
            raise OSError(0, "The stream is closed")
        return self._open[handle][0]
