"""How much the server takes. What is past a limit is refused at once."""

from dataclasses import dataclass

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from pykitchen.core import system
from pykitchen.core.errors import KettleError
from pykitchen.server.replies import Refusal

MOST_FORM_BYTES = 1 << 20
MOST_ARGUMENTS = 1000
MOST_ARCHIVE_MEMBERS = 10_000
UNPACKED_PER_BODY = 8


@dataclass(frozen=True)
class Limits:
    runs: int
    """At once."""
    queued: int
    body_bytes: int

    @classmethod
    def from_settings(cls) -> "Limits":
        return cls(
            runs=_number("PYKITCHEN_SERVER_RUNS", 16),
            queued=_number("PYKITCHEN_SERVER_QUEUE", 10_000),
            body_bytes=_number("PYKITCHEN_SERVER_BODY_MB", 32) << 20,
        )

    @property
    def unpacked_bytes(self) -> int:
        return UNPACKED_PER_BODY * self.body_bytes


def _number(name: str, default: int) -> int:
    text = system.setting(name, str(default)).strip()
    if not text.isdecimal() or int(text) == 0:
        raise KettleError(f"{name} is [{text}]; it must be a whole number from 1 up")
    return int(text)


class BodyLimit:
    """Refuses a body by its announced length before any of it is read, and a chunked one once it has grown too long."""

    def __init__(self, app: ASGIApp, most_bytes: int) -> None:
        self._app = app
        self._most_bytes = most_bytes

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        announced = int(Headers(scope=scope).get("content-length", 0))
        received = 0

        async def limited() -> Message:
            nonlocal received
            self._check(announced)
            message = await receive()
            received += len(message.get("body", b""))
            self._check(received)
            return message

        await self._app(scope, limited, send)

    def _check(self, size: int) -> None:
        if size > self._most_bytes:
            limit = f"{self._most_bytes >> 20} MiB"
            raise Refusal(413, f"The request is larger than {limit}. PYKITCHEN_SERVER_BODY_MB sets the limit.")
