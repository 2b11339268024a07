"""The start of a row whose enclosure is still open. If it is never closed, that is all the rest of the file."""

import tempfile
from typing import Self

from pykitchen.core import system

IN_MEMORY_BYTES = 4 << 20


class OpenRow:
    """Whole lines, in UTF-8. Many wait in a nameless file."""

    def __init__(self) -> None:
        folder = system.setting("java.io.tmpdir") or None
        self._content = tempfile.SpooledTemporaryFile(IN_MEMORY_BYTES, dir=folder)  # noqa: SIM115
        self.size = 0
        self.line_feeds = 0
        self.start = b""
        """Enough to show in a message."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._content.close()

    @property
    def is_long(self) -> bool:
        return self.size > IN_MEMORY_BYTES

    def add(self, lines: bytes) -> None:
        self.start = self.start or lines[:80]
        self.size += self._content.write(lines)
        self.line_feeds += lines.count(b"\n")

    def taken(self) -> bytes:
        """All that it holds, which leaves it empty."""
        self._content.seek(0)
        content = self._content.read()
        self._content.seek(0)
        self._content.truncate()
        self.size = 0
        self.line_feeds = 0
        self.start = b""
        return content
