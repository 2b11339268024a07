"""A mail that was received, and how mails are searched for."""

import email
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime
from email.errors import HeaderParseError
from email.header import decode_header
from email.message import Message
from email.utils import getaddresses, parsedate_to_datetime
from functools import cached_property
from typing import NamedTuple

from pykitchen.core.errors import KettleError
from pykitchen.values.text import bad_character_rule, charset, explain


@dataclass(frozen=True)
class Received:
    key: int
    """What its mailbox knows it by."""
    number: int
    content: bytes
    flags: frozenset[str] = frozenset()
    """Such as `seen`."""
    arrived: datetime | None = None

    @cached_property
    def message(self) -> Message:
        return email.message_from_bytes(self.content)

    def header(self, name: str) -> str | None:
        value = self.message[name]
        return None if value is None else _words(value)

    def raw_headers(self, name: str) -> list[str]:
        return [value if isinstance(value, str) else _words(value) for value in self.message.get_all(name, [])]

    def addresses(self, *headers: str) -> list[str]:
        found = getaddresses([value for header in headers for value in self.raw_headers(header)])
        return [f"{_words(name)} <{mailbox}>" if name else mailbox for name, mailbox in found if mailbox]

    @property
    def sent(self) -> datetime | None:
        with suppress(ValueError):
            return parsedate_to_datetime(self.header("Date") or "")
        return None

    @cached_property
    def body_part(self) -> Message | None:
        """The first text, but of alternatives the plain one."""
        return _first_text(self.message)

    @property
    def body(self) -> str | None:
        part = self.body_part
        return None if part is None else _decoded(_payload(part), part.get_content_charset())

    def attachments(self) -> Iterator[tuple[str, bytes]]:
        pending = [self.message]
        for part in pending:
            if part.get_content_maintype() == "multipart":
                pending += _parts(part)
            elif name := _file_name(part):
                yield name, _payload(part)


class Term(NamedTuple):
    where: str
    """`FROM`, `TO`, `SUBJECT` or `BODY`."""
    text: str
    """It may stand there in any case."""
    absent: bool

    def holds_for(self, mail: Received) -> bool:
        searched = mail.body if self.where == "BODY" else mail.header(self.where)
        is_present = self.text.lower() in (searched or "").lower()
        return is_present != self.absent


@dataclass(frozen=True)
class Search:
    terms: tuple[Term, ...] = ()
    flag: str = "ALL"
    """As IMAP names it."""
    on: date | None = None
    before: date | None = None
    after: date | None = None

    def accepts(self, mail: Received) -> bool:
        """For mailboxes that cannot search."""
        return all(term.holds_for(mail) for term in self.terms)

    @property
    def criteria(self) -> list[object]:
        found: list[object] = [self.flag]
        for term in self.terms:
            if term.absent:
                found.append("NOT")
            found += [term.where, " ".join(term.text.splitlines())]
        if self.on:
            found += ["ON", self.on]
        if self.before:
            found += ["BEFORE", self.before]
        if self.after:
            found += ["SINCE", self.after, "NOT", "ON", self.after]
        return found


def _parts(part: Message) -> list[Message]:
    return [each for each in part.get_payload() if isinstance(each, Message)] if part.is_multipart() else []


def _payload(part: Message) -> bytes:
    content = part.get_payload(decode=True)
    return content if isinstance(content, bytes) else b"".join(each.as_bytes() for each in _parts(part))


def _first_text(part: Message) -> Message | None:
    if part.get_content_maintype() == "text":
        return part
    parts = _parts(part) if part.get_content_maintype() == "multipart" else []
    if part.get_content_subtype() == "alternative":
        parts.sort(key=lambda each: each.get_content_type() != "text/plain")
    for each in parts:
        text = _first_text(each)
        if text is not None:
            return text
    return None


def _file_name(part: Message) -> str:
    headers = Message()
    for name in ("Content-Disposition", "Content-Type"):
        if (value := part[name]) is not None:
            headers[name] = value if isinstance(value, str) else _words(value)
    return _words(headers.get_filename() or "")


def _words(value: str) -> str:
    """A header's text, unfolded and decoded."""
    if isinstance(value, str):
        value = "".join(value.splitlines())
        if not value.isascii():
            return value
    try:
        words = decode_header(value)
    except HeaderParseError:
        return value
    text = "".join(word if isinstance(word, str) else _decoded(word, encoding) for word, encoding in words)
    return "".join(text.splitlines())


def _decoded(content: bytes, name: str | None) -> str:
    """Mail that says GB2312 is written in its superset, as all mail programs assume."""
    known = {None: "utf-8", "unknown-8bit": "utf-8", "us-ascii": "utf-8", "gb2312": "gb18030", "gbk": "gb18030"}
    encoding = known.get(name) or charset(name or "")
    try:
        return content.decode(encoding, bad_character_rule())
    except UnicodeDecodeError as error:
        raise KettleError(explain(error, encoding)) from None
