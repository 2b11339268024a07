"""Output that is meant for a servlet's response. Unless a request waits for it, it goes to standard output."""

import io
import sys
from collections.abc import Callable
from typing import Any

from pykitchen.core import environment


@environment.owned
def receivers() -> list[Callable[[bytes], None]]:
    """The server puts in the one that leads to the waiting request."""
    return []


class Response(io.RawIOBase):
    """Takes whole pieces of UTF-8."""

    def write(self, content: Any) -> int:
        for receiver in receivers() or [_print]:
            receiver(bytes(content))
        return len(content)


def _print(content: bytes) -> None:
    sys.stdout.write(content.decode(errors="replace"))
    sys.stdout.flush()
