"""What `kettle/KettleVFS.java` asks of files. Bytes travel as hex."""

import itertools
from contextlib import ExitStack
from typing import Any, BinaryIO

from pykitchen.core.errors import KettleError
from pykitchen.jvm.columns import line
from pykitchen.scripting.surroundings import Component
from pykitchen.storage import File, locate


class Files:
    def __init__(self, component: Component) -> None:
        self._numbers = map(str, itertools.count())
        self._open: dict[str, tuple[BinaryIO, ExitStack]] = {}
        component.resources.callback(self._close_all)

    def answer(self, question: list[Any]) -> bytes:
        match question:
            case ["read", handle, size]:
                return line(self._stream(handle).read(int(size)).hex())
            case ["write", handle, data]:
                self._stream(handle).write(bytes.fromhex(data))
                self._stream(handle).flush()
            case ["close", handle]:
                self._close(handle)
            case [action, name, *rest]:
                return line(*self._about(locate(name), [action, *rest]))
        return line()

    def _about(self, file: File, question: list[Any]) -> list[object]:
        match question:
            case ["names"]:
                return [file.url, file, file.name]
            case ["parent"]:
                return [file.parent.url]
            case ["child", name]:
                return [file.child(name).url]
            case ["children"]:
                return [child.url for child in file.children()]
            case ["status"]:
                status = file.status()
                return [status.is_folder, status.size, status.modified] if status else []
            case ["open", mode]:
                return [self._opened(file, mode)]
            case ["make folder"]:
                file.make_folder()
            case ["delete"]:
                file.delete()
            case ["move", target]:
                file.move_to(locate(target))
        return []

    def _opened(self, file: File, mode: str) -> str:
        if mode != "read":
            file.parent.make_folder()
        stack = ExitStack()
        stream = stack.enter_context(file.read() if mode == "read" else file.write(append=mode == "append"))
        handle = next(self._numbers)
        self._open[handle] = stream, stack
        return handle

    def _stream(self, handle: str) -> BinaryIO:
        if handle not in self._open:
            raise KettleError("The stream is closed")
        return self._open[handle][0]

    def _close(self, handle: str) -> None:
        if handle in self._open:
            self._open.pop(handle)[1].close()

    def _close_all(self) -> None:
        for handle in list(self._open):
            self._close(handle)
