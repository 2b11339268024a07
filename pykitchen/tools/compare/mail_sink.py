"""A mail server on loopback that delivers nothing, and keeps each mail as a file."""

import itertools
import logging
import secrets
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pykitchen.tools.compare import programs

ENVELOPE = "X-Envelope-To"
"""The header that is added for the real recipients, hidden ones included."""


@dataclass(frozen=True)
class MailSink:
    """It asks for a password, since other users of the machine may reach its port."""

    port: int = field(default_factory=programs.free_port)
    user: str = "compare"
    password: str = field(default_factory=lambda: secrets.token_hex(16), repr=False)

    @contextmanager
    def running(self, folder: Path) -> Iterator[None]:
        from aiosmtpd.controller import Controller
        from aiosmtpd.smtp import AuthResult

        def authenticate(server: object, session: object, envelope: object, mechanism: str, login: Any) -> AuthResult:
            is_ours = secrets.compare_digest(login.password, self.password.encode())
            return AuthResult(success=is_ours, handled=False)

        logging.getLogger("mail.log").disabled = True
        warnings.filterwarnings("ignore", module="aiosmtpd")  # that the password goes without TLS
        controller = Controller(
            _Keeper(folder),
            hostname=programs.LOOPBACK,
            port=self.port,
            ready_timeout=programs.START_SECONDS,
            server_hostname="localhost",
            authenticator=authenticate,
            auth_required=True,
            auth_require_tls=False,
            data_size_limit=0,
        )
        controller.start()
        try:
            yield
        finally:
            controller.stop()


class _Keeper:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._numbers = itertools.count(1)

    async def handle_DATA(self, server: object, session: object, envelope: Any) -> str:
        header = f"{ENVELOPE}: {', '.join(sorted(envelope.rcpt_tos))}\r\n"
        (self._folder / f"{next(self._numbers):09}.eml").write_bytes(header.encode() + envelope.content)
        return "250 OK"
