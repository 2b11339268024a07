"""Line ends, changed as FTP's text mode changes them."""

from collections.abc import Iterator
from typing import IO


def with_line_ends(stream: IO[bytes], ending: bytes, size: int = 1 << 20) -> Iterator[bytes]:
    """The content in chunks, with each LF or CRLF replaced."""
    held = b""
    while chunk := stream.read(size):
        text = held + chunk
        held = b"\r" if text.endswith(b"\r") else b""
        yield text.removesuffix(held).replace(b"\r\n", b"\n").replace(b"\n", ending)
    yield held
