"""A folder on an FTP or FTPS server."""

import ftplib
import re
import socket
import ssl
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import IO

from pykitchen.core.errors import KettleError
from pykitchen.core.stop import Stop
from pykitchen.net import calls, ftps
from pykitchen.net.line_ends import with_line_ends
from pykitchen.net.remote import RemoteFolder

_ERRORS = (ftplib.Error, ValueError)
_ACCESS = re.compile(r"(?P<kind>[-l])(?P<mode>[-rwxsStT]{9})\S*\s+\d+\s+(?P<owner>\S+\s+\S+)\s+\d+\s")


@dataclass(frozen=True, kw_only=True)
class Server:
    host: str
    port: int = 21
    user: str = ""
    password: str = field(default="", repr=False)
    tls: bool = False
    """For the commands and the data."""
    tls_at_once: bool = False
    """Implicit FTPS, which does not ask with `AUTH TLS`."""
    active: bool = False
    text_ending: bytes = b""
    """This system's line end, for text mode; empty for binary."""
    encoding: str = "utf-8"
    timeout: float = 0

    def __str__(self) -> str:
        return f"The FTP server {self.host}:{self.port}"


class FtpFolder(RemoteFolder):
    def __init__(self, client: ftplib.FTP, server: Server, stop: Stop) -> None:
        super().__init__()
        self._client = client
        self._server = server
        self._stop = stop

    def names_in(self, path: str) -> list[str]:
        with self._about(path):
            here = self._client.pwd()
            self._client.cwd(path)
            names = self.names()
            self._client.cwd(here)
        return names

    def names(self) -> list[str]:
        with self._about("listing the folder"):
            try:
                with self._transfer("NLST", text=True) as data, data.makefile(encoding=self._server.encoding) as lines:
                    return [line.removesuffix("\n").removeprefix("./") for line in lines]
            except (ftplib.error_perm, ftplib.error_temp) as error:
                if re.search("no files|no such|not found", str(error), re.IGNORECASE):  # some servers' empty folder
                    return []
                raise

    def is_folder(self, path: str) -> bool:
        with self._about(path):
            here = self._client.pwd()
            try:
                self._client.cwd(path)
            except ftplib.error_perm:
                return False
            self._client.cwd(here)
            return True

    def facts(self, path: str) -> tuple[int, int] | None:
        """The size of a file, and its time in milliseconds or else 0. None for a folder, and if nothing is there."""
        with self._about(path):
            self._client.voidcmd("TYPE I")
            try:
                size = self._client.size(path) or 0
            except ftplib.error_perm as error:
                if str(error).startswith("50"):  # it does not know the command, so no file could be told from none
                    raise
                return None
            return size, self._modified(path)

    def _modified(self, path: str) -> int:
        try:
            digits = self._client.sendcmd(f"MDTM {path}")[4:18]
        except ftplib.error_perm:
            return 0
        return int(datetime.strptime(digits, "%Y%m%d%H%M%S").replace(tzinfo=UTC).timestamp()) * 1000

    def answers(self) -> bool:
        """Whether the connection still stands."""
        try:
            self._client.voidcmd("NOOP")
        except ftplib.all_errors:
            return False
        return True

    def delete_folder(self, path: str) -> None:
        with self._about(path):
            self._client.rmd(path)

    def download(self, name: str, target: IO[bytes]) -> None:
        ending = self._server.text_ending
        with self._about(name), self._transfer(f"RETR {name}", bool(ending)) as data, data.makefile("rb") as stream:
            target.writelines(_chunks(stream, ending))

    def upload(self, source: IO[bytes], name: str, append: bool = False) -> None:
        ending = self._server.text_ending and b"\r\n"
        command = "APPE" if append else "STOR"
        with self._about(name), self._transfer(f"{command} {name}", bool(ending)) as data:
            for chunk in _chunks(source, ending):
                data.sendall(chunk)

    def delete(self, name: str) -> None:
        with self._about(name):
            self._client.delete(name)

    def rename(self, name: str, path: str) -> None:
        with self._about(name):
            self._client.rename(name, path)

    def may_rename(self, name: str) -> bool:
        """Sends only the first of the two commands that rename."""
        with self._about(name):
            try:
                self._client.sendcmd(f"RNFR {name}")
            except (ftplib.error_perm, ftplib.error_temp):
                return False
            with suppress(ftplib.Error):  # any other command calls it off; some servers say so with an error
                self._client.sendcmd("NOOP")
        return True

    def regular_file(self, name: str) -> str | None:
        with self._about(name):
            try:
                self._client.voidcmd("TYPE I")
                self._client.size(name)
            except (ftplib.error_perm, ftplib.error_temp) as error:
                is_unknown_command = str(error).startswith("50")
                return name if is_unknown_command and self._listed(name) else None
        return name

    def copy_access(self, model: str, name: str) -> None:
        """As far as the server lists them in the manner of `ls -l`."""
        wanted = _ACCESS.match(self._listed(model))
        found = _ACCESS.match(self._listed(name))
        if not wanted or not found:
            return
        if (wanted["kind"], wanted["owner"].split()) != (found["kind"], found["owner"].split()):
            raise KettleError(f"{self._server} cannot make a file like {model}")
        if wanted["mode"] != found["mode"]:
            bits = "".join("0" if letter in "-ST" else "1" for letter in wanted["mode"])
            mode = int(bits, 2)
            with self._about(name):
                self._client.voidcmd(f"SITE CHMOD {mode:03o} {name}")

    def _listed(self, name: str) -> str:
        with self._about(name):
            try:
                with self._transfer(f"LIST {name}", text=True) as data, data.makefile("rb") as lines:
                    return lines.read().decode(self._server.encoding, "replace")
            except (ftplib.error_perm, ftplib.error_temp):
                return ""

    def _connected_again(self, stop: Stop) -> AbstractContextManager["FtpFolder"]:
        return connected(self._server, stop)

    def _enter(self, path: str) -> None:
        self._client.cwd(path)

    def _make(self, path: str) -> None:
        self._client.mkd(path)

    def _about(self, path: str) -> AbstractContextManager[None]:
        return calls.explained(f"{self._server}, {path}", self._stop, *_ERRORS)

    @contextmanager
    def _transfer(self, command: str, text: bool) -> Iterator[socket.socket]:
        self._client.voidcmd("TYPE A" if text else "TYPE I")
        with self._client.transfercmd(command) as data, self._stop.calling(lambda: calls.hang_up(data)):
            try:
                yield data
            except BaseException:
                calls.hang_up(self._client.sock)  # its next reply would pass for that of another command
                raise
            if isinstance(data, ssl.SSLSocket):
                with suppress(OSError):  # the reply decides
                    data.unwrap()
        self._stop.check()
        self._client.voidresp()


@contextmanager
def connected(server: Server, stop: Stop) -> Iterator[FtpFolder]:
    with calls.explained(str(server), stop, *_ERRORS):
        client = calls.awaited(lambda: _connect(server), stop)
    with closing(client), stop.calling(lambda: calls.hang_up(client.sock)):
        yield FtpFolder(client, server, stop)
        with suppress(*ftplib.all_errors):
            client.quit()


def _connect(server: Server) -> ftplib.FTP:
    seconds = server.timeout or calls.timeout()
    if server.tls:
        client: ftplib.FTP = ftps.connect(server.host, server.port, server.tls_at_once, seconds, server.encoding)
    else:
        client = ftplib.FTP(timeout=seconds, encoding=server.encoding)
    try:
        if not server.tls:
            client.connect(server.host, server.port)
        _log_in(client, server)
        if isinstance(client, ftps.SecureClient):
            client.prot_p()
    except BaseException:
        client.close()
        raise
    client.set_pasv(not server.active)
    return client


def _log_in(client: ftplib.FTP, server: Server) -> None:
    try:
        client.login(server.user, server.password)
    except (ftplib.error_perm, UnicodeError) as error:
        reason = error if isinstance(error, ftplib.Error) else f"it cannot be written in {server.encoding}"
        raise KettleError(f"{server} refused the login of [{server.user}]: {reason}") from None


def _chunks(stream: IO[bytes], ending: bytes) -> Iterator[bytes]:
    return with_line_ends(stream, ending) if ending else iter(lambda: stream.read(1 << 20), b"")
