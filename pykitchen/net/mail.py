"""Writes and sends mail, for the Mail entry and the Mail step."""

import base64
import mimetypes
import re
import smtplib
import socket
from collections.abc import Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field
from datetime import datetime
from email import encoders, utils
from email.header import Header
from email.mime.base import MIMEBase
from email.mime.multipart import MIMEMultipart
from email.mime.text import MIMEText
from email.policy import compat32
from enum import Enum
from typing import NamedTuple

from pykitchen.core.errors import KettleError
from pykitchen.core.stop import Stop
from pykitchen.core.zones import zone
from pykitchen.net import calls, mail_logins

_GO_ON = 334

_MAILBOX = r"[!#-'*+\-./-9=?A-Z^-~]+(?:@[^\s<>()@,;:\\\"]+)?"
_ADDRESS = re.compile(rf"({_MAILBOX})|([^<>,;]*)<({_MAILBOX})>")


class Security(Enum):
    NONE = "none"
    STARTTLS = "STARTTLS"
    SSL = "SSL"


@dataclass(frozen=True)
class Server:
    host: str
    port: int | None = None
    security: Security = Security.NONE
    user: str | None = None
    """None for no login."""
    password: str = field(default="", repr=False)

    @property
    def address(self) -> tuple[str, int]:
        usual = smtplib.SMTP_SSL_PORT if self.security == Security.SSL else smtplib.SMTP_PORT
        return self.host.strip(), self.port or usual

    def __str__(self) -> str:
        return "The mail server {}:{}".format(*self.address)


class Attachment(NamedTuple):
    name: str
    content: bytes
    content_id: str = ""
    """Set for an image that the text shows."""


class Address(NamedTuple):
    name: str
    mailbox: str

    @classmethod
    def parse(cls, text: str) -> "Address":
        found = _ADDRESS.fullmatch(text.strip())
        if not found:
            raise KettleError(f"[{text}] is not a mail address. Separate several addresses by spaces.")
        local, at, domain = (found[1] or found[3]).partition("@")
        try:
            return cls((found[2] or "").strip('" '), local + at + domain.encode("idna").decode())
        except UnicodeError:
            raise KettleError(f"[{text}] is not a mail address: its domain is malformed") from None

    def __str__(self) -> str:
        return utils.formataddr((_one_line(self.name), self.mailbox), "utf-8")


@dataclass(frozen=True, kw_only=True)
class Letter:
    """Several addresses are separated by spaces."""

    sender: str
    sender_name: str = ""
    to: str
    cc: str = ""
    bcc: str = ""
    reply_to: str = ""
    subject: str = ""
    text: str = ""
    html: bool = False
    headers: Mapping[str, str] = field(default_factory=dict)
    attachments: Sequence[Attachment] = ()

    def envelope(self) -> tuple[Address, list[str]]:
        """The sender, and the mailboxes of all recipients."""
        if not self.sender.strip() or not self.to.strip():
            raise KettleError(f"The mail has no {'destination' if self.sender.strip() else 'sender'} address")
        sender = Address.parse(self.sender)
        recipients = [Address.parse(each).mailbox for each in f"{self.to} {self.cc} {self.bcc}".split()]
        return Address(self.sender_name or sender.name, sender.mailbox), recipients

    def as_bytes(self) -> bytes:
        only_images = bool(self.attachments) and all(each.content_id for each in self.attachments)
        message = MIMEMultipart("related" if only_images else "mixed")
        sender, _ = self.envelope()
        message["From"] = str(sender)
        for name, addresses in {"To": self.to, "Cc": self.cc, "Reply-To": self.reply_to}.items():
            if addresses.strip():
                message[name] = ", ".join(str(Address.parse(each)) for each in addresses.split())
        for name, value in {"Subject": self.subject, **self.headers}.items():
            if value:
                message[name] = _header_text(value, name)
        message["Date"] = utils.format_datetime(datetime.now(zone().rules))
        message["Message-ID"] = utils.make_msgid(domain=sender.mailbox.rpartition("@")[2])
        message.attach(MIMEText(self.text, "html" if self.html else "plain", "utf-8"))
        for attachment in self.attachments:
            message.attach(_part(attachment))
        return message.as_bytes(policy=compat32.clone(linesep="\r\n"))


def send(letter: Letter, server: Server, stop: Stop) -> None:
    """Send to all recipients, or to none if the server refuses one."""
    sender, recipients = letter.envelope()
    content = letter.as_bytes()
    with (
        calls.explained(str(server), stop),
        closing(calls.awaited(lambda: _connect(server), stop)) as client,
        stop.calling(lambda: calls.hang_up(client.sock)),
    ):
        _expect(client.mail(sender.mailbox), server, f"the sender {sender.mailbox}")
        for recipient in recipients:
            _expect(client.rcpt(recipient), server, f"the recipient {recipient}, so nothing was sent")
        _expect(client.data(content), server, "the mail")
        with suppress(OSError):  # it is delivered; some servers just hang up
            client.quit()


def check_login(server: Server) -> None:
    """Connect and log in, but send nothing."""
    with calls.explained(str(server), Stop()), closing(_connect(server)) as client, suppress(OSError):
        client.quit()


def _connect(server: Server) -> smtplib.SMTP:
    if not server.host.strip():
        raise KettleError("No mail server is named")
    name = socket.gethostname().encode("idna").decode()
    seconds = calls.timeout()
    if server.security == Security.SSL:
        client: smtplib.SMTP = smtplib.SMTP_SSL(*server.address, name, timeout=seconds, context=calls.tls_context())
    else:
        client = smtplib.SMTP(*server.address, name, seconds)
    try:
        client.ehlo_or_helo_if_needed()
        if server.security == Security.STARTTLS:
            if not client.has_extn("starttls"):
                raise KettleError(f"{server} does not offer TLS. To send in plain, turn secure authentication off.")
            client.starttls(context=calls.tls_context())
            client.ehlo()
        if server.user is not None and client.has_extn("auth"):
            _log_in(client, server, server.user)
    except BaseException:
        client.close()
        raise
    return client


def _log_in(client: smtplib.SMTP, server: Server, user: str) -> None:
    """Try one method only: some servers hang up after a refusal, and that would hide its reason."""
    offered = client.esmtp_features["auth"].upper().split()
    method = next((name for name in mail_logins.METHODS if name in offered), None)
    if method is None:
        raise KettleError(f"{server} offers no login by {', '.join(mail_logins.METHODS)}, only by {', '.join(offered)}")
    reply = client.docmd("AUTH", method)
    challenge = _challenge(reply) if method == "DIGEST-MD5" else b""
    dialogue = mail_logins.METHODS[method](server.host.strip(), user, server.password, challenge)
    answer = next(dialogue)
    with suppress(StopIteration):
        while reply[0] == _GO_ON:
            reply = client.docmd(base64.b64encode(answer).decode())
            if reply[0] == _GO_ON:
                answer = dialogue.send(_challenge(reply))
    _expect(reply, server, f"the login of [{user}]")


def _challenge(reply: tuple[int, bytes]) -> bytes:
    """Some servers prompt in plain words."""
    try:
        return base64.b64decode(reply[1])
    except ValueError:
        return reply[1]


def _expect(reply: tuple[int, bytes], server: Server, what: str) -> None:
    if reply[0] // 100 != 2:
        raise KettleError(f"{server} refused {what}: {reply[0]} {reply[1].decode(errors='replace')}")


def _one_line(text: str) -> str:
    return " ".join(text.splitlines())


def _header_text(text: str, name: str) -> str:
    """Text that a reader shows as it is, even if it looks like another header or an encoded word."""
    text = _one_line(text)
    plain = text.isascii() and text.isprintable() and "=?" not in text and len(text) < 900
    return text if plain else Header(text, "utf-8", header_name=name).encode()


def _part(attachment: Attachment) -> MIMEBase:
    name = _one_line(attachment.name)
    kind, packing = mimetypes.guess_type(name)
    if not kind or packing or kind.startswith(("message/", "multipart/")):
        kind = "application/octet-stream"
    part = MIMEBase(*kind.split("/", 1))
    part.set_payload(attachment.content)
    encoders.encode_base64(part)
    if attachment.content_id:
        part["Content-ID"] = f"<{_one_line(attachment.content_id)}>"
    else:
        part.add_header("Content-Disposition", "attachment", filename=name)
        older_form = name if name.isascii() else f"=?utf-8?b?{base64.b64encode(name.encode()).decode()}?="
        part.set_param("name", older_form)  # for readers that lack RFC 2231
    return part
