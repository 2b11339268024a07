"""Output that is meant for a servlet's response. Outside a server, Kettle sends it to standard output."""

import io
import sys
from typing import Any


class Response(io.RawIOBase):
    """Takes whole pieces of UTF-8."""

    def write(self, content: Any) -> int:
        sys.stdout.write(bytes(content).decode())
        sys.stdout.flush()
        return len(content)
