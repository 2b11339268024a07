"""Mailboxes to read from: POP3, IMAP and mbox files."""

import poplib
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass, field
from enum import Enum
from functools import cached_property
from typing import Any

from pykitchen.core.errors import KettleError
from pykitchen.core.stop import Stop
from pykitchen.net import calls
from pykitchen.net.received import Received, Search

poplib._MAXLINE = 1 << 26  # type: ignore[attr-defined]  # real mail breaks the standard's limit on lines


class Protocol(Enum):
    POP3 = "POP3"
    IMAP = "IMAP"
    MBOX = "MBOX"


@dataclass(frozen=True)
class Account:
    protocol: Protocol
    host: str
    """For mbox, the file."""
    port: int | None
    ssl: bool
    user: str
    password: str = field(repr=False)
    acting_for: str = ""

    @property
    def address(self) -> tuple[str, int]:
        plain, secure = (110, 995) if self.protocol == Protocol.POP3 else (143, 993)
        usual = secure if self.ssl else plain
        return self.host, self.port or usual

    def __str__(self) -> str:
        return self.host if self.protocol == Protocol.MBOX else "The mail server {}:{}".format(*self.address)


class Mailbox:
    """Deletions take effect only when all has gone well."""

    def folders(self, top: str, subfolders: bool) -> list[str]:
        """Their paths, with `/` between the names."""
        return ["INBOX"]

    def mails(self, folder: str, search: Search, numbers: range, writable: bool = False) -> Iterator[Received]:
        """Those that match, of the mails whose numbers lie in the range."""
        raise NotImplementedError

    def mark_read(self, mail: Received) -> None:
        pass

    def delete(self, mail: Received) -> None:
        raise KettleError("Mails cannot be deleted from an mbox file")

    def require_folder(self, folder: str, create: bool) -> None:
        raise KettleError("Only IMAP has folders to move mails to")

    def move(self, mail: Received, folder: str) -> None:
        raise NotImplementedError

    def commit(self) -> None:
        """Carry out the deletions."""


class _Mbox(Mailbox):
    def __init__(self, account: Account, resources: ExitStack) -> None:
        import mailbox

        try:
            self._box = resources.enter_context(closing(mailbox.mbox(account.host, create=False)))
        except mailbox.NoSuchMailboxError:
            raise KettleError(f"{account} does not exist") from None

    def mails(self, folder: str, search: Search, numbers: range, writable: bool = False) -> Iterator[Received]:
        for number, key in enumerate(self._box.iterkeys(), start=1):
            if number in numbers:
                mail = Received(number, number, self._box.get_bytes(key))
                if search.accepts(mail):
                    yield mail


class _Pop3(Mailbox):
    def __init__(self, account: Account, resources: ExitStack, stop: Stop) -> None:
        def connect() -> poplib.POP3:
            if account.ssl:
                return poplib.POP3_SSL(*account.address, timeout=calls.timeout(), context=calls.tls_context())
            return poplib.POP3(*account.address, calls.timeout())

        client = resources.enter_context(closing(calls.awaited(connect, stop)))
        self._client = client
        resources.enter_context(stop.calling(lambda: calls.hang_up(client.sock)))
        try:
            client.user(account.user)
            client.pass_(account.password)
        except poplib.error_proto as error:
            raise KettleError(f"{account} refused the login of [{account.user}]: {calls.reason(error)}") from None

    def mails(self, folder: str, search: Search, numbers: range, writable: bool = False) -> Iterator[Received]:
        count, _size = self._client.stat()
        wanted = range(numbers.start, min(numbers.stop, count + 1))
        return filter(search.accepts, map(self._fetched, wanted))

    def _fetched(self, number: int) -> Received:
        _reply, lines, _size = self._client.retr(number)
        return Received(number, number, b"\r\n".join([*lines, b""]))

    def delete(self, mail: Received) -> None:
        self._client.dele(mail.key)

    def commit(self) -> None:
        self._client.quit()


class _Imap(Mailbox):
    def __init__(self, account: Account, resources: ExitStack, stop: Stop) -> None:
        from imapclient import IMAPClient, exceptions

        how = {"ssl": account.ssl, "ssl_context": calls.tls_context() if account.ssl else None}
        resources.enter_context(calls.explained(str(account), stop, exceptions.IMAPClientError))
        client: Any = calls.awaited(lambda: IMAPClient(*account.address, timeout=calls.timeout(), **how), stop)
        self._client = client
        self._folder = ""
        """The one that is being read."""
        self._deleted: dict[str, list[int]] = {}
        resources.callback(self._close)
        resources.enter_context(stop.calling(lambda: calls.hang_up(client.socket())))
        client.normalise_times = False
        try:
            if account.acting_for or not (account.user + account.password).isascii():
                client.plain_login(account.user, account.password, account.acting_for or None)
            else:
                client.login(account.user, account.password)
        except exceptions.LoginError:
            raise KettleError(f"{account} refused the login of [{account.user}]. Check the password.") from None
        if client.has_capability("ID"):
            client.id_({"name": "pykitchen"})  # 163.com opens no folder without

    def folders(self, top: str, subfolders: bool) -> list[str]:
        top = self._path(top or "INBOX")
        below = self._client.list_folders(pattern=f"{top}{self._separator}*") if subfolders else []
        openable = sorted(name for flags, _, name in below if b"\\noselect" not in map(bytes.lower, flags))
        return [name.replace(self._separator, "/") for name in (top, *openable)]

    def mails(self, folder: str, search: Search, numbers: range, writable: bool = False) -> Iterator[Received]:
        self._client.select_folder(self._path(folder), readonly=not writable)
        self._folder = folder
        plain = all(term.text.isascii() for term in search.terms)
        position = {key: number for number, key in enumerate(sorted(self._client.search("ALL")), start=1)}
        for key in sorted(self._client.search(search.criteria, None if plain else "UTF-8")):
            if position.get(key, 0) not in numbers:
                continue
            if facts := self._client.fetch([key], ["BODY.PEEK[]", "FLAGS", "INTERNALDATE"]).get(key):
                flags = frozenset(flag.decode().lower().lstrip("\\") for flag in facts[b"FLAGS"])
                yield Received(key, position[key], facts[b"BODY[]"], flags, facts[b"INTERNALDATE"])

    def mark_read(self, mail: Received) -> None:
        self._client.add_flags([mail.key], [b"\\Seen"], silent=True)

    def delete(self, mail: Received) -> None:
        self._deleted.setdefault(self._folder, []).append(mail.key)

    def require_folder(self, folder: str, create: bool) -> None:
        if not self._client.folder_exists(self._path(folder)):
            if not create:
                raise KettleError(f"The mailbox has no folder [{folder}]")
            self._client.create_folder(self._path(folder))

    def move(self, mail: Received, folder: str) -> None:
        self._client.copy([mail.key], self._path(folder))
        self.delete(mail)

    def commit(self) -> None:
        for folder, keys in self._deleted.items():
            self._client.select_folder(self._path(folder))
            for start in range(0, len(keys), 500):
                some = keys[start : start + 500]
                self._client.delete_messages(some, silent=True)
                self._client.expunge(some if self._client.has_capability("UIDPLUS") else None)

    @cached_property
    def _separator(self) -> str:
        listed = self._client.list_folders(pattern="INBOX")
        return listed[0][1].decode() if listed and listed[0][1] else "/"

    def _path(self, folder: str) -> str:
        return folder.replace("/", self._separator)

    def _close(self) -> None:
        with suppress(OSError):
            self._client.shutdown()


@contextmanager
def opened(account: Account, stop: Stop) -> Iterator[Mailbox]:
    with calls.explained(str(account), stop, poplib.error_proto), ExitStack() as resources:
        box: Mailbox
        if account.protocol == Protocol.MBOX:
            box = _Mbox(account, resources)
        elif account.protocol == Protocol.POP3:
            box = _Pop3(account, resources, stop)
        else:
            box = _Imap(account, resources, stop)
        yield box
        box.commit()
