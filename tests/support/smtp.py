"""A mail server on loopback that keeps what it is sent."""

import email
import email.policy
from contextlib import contextmanager

from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult

from tests.support.servers import PASSWORD, USER, free_port


class Mailbox:
    """`messages` are parsed; `recipients` holds each one's envelope. Addresses that start with `nobody` are refused."""

    def __init__(self, port, password):
        self.port, self.password, self.drops = port, password, False
        self.messages, self.recipients = [], []

    @property
    def texts(self):
        return [message.get_body(("html", "plain")).get_content().rstrip() for message in self.messages]

    def settings(self, **changes):
        """Those of a Mail entry that logs in here."""
        login = {"use_auth": True, "auth_user": USER, "auth_password": self.password}
        letter = {"replyto": "etl@example.com", "destination": "ops@example.com", "only_comment": True}
        return {"server": "127.0.0.1", "port": self.port, **login, **letter, **changes}

    def authenticate(self, server, session, envelope, mechanism, login):
        return AuthResult(success=login == (USER.encode(), self.password.encode()), handled=False)

    async def handle_RCPT(self, server, session, envelope, address, options):
        if address.startswith("nobody"):
            return "550 No such user"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        if self.drops:
            server.transport.abort()
        else:
            self.messages.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
            self.recipients.append(envelope.rcpt_tos)
        return "250 OK"


@contextmanager
def smtp(*, login=True, password=PASSWORD, starttls=None, ssl=None, **options):
    """Yields a `Mailbox`. `starttls` and `ssl` take a server's `SSLContext`."""
    mailbox = Mailbox(free_port(), password)
    controller = Controller(
        mailbox,
        hostname="127.0.0.1",
        port=mailbox.port,
        ready_timeout=60,
        ssl_context=ssl,
        server_hostname="mail.test",
        tls_context=starttls,
        require_starttls=bool(starttls),
        authenticator=mailbox.authenticate,
        auth_required=login,
        auth_require_tls=bool(starttls),
        **options,
    )
    controller.start()
    try:
        yield mailbox
    finally:
        controller.stop()
