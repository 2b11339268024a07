"""A folder on an SFTP server."""

import posixpath
import stat
import uuid
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from typing import IO

import paramiko

from pykitchen.core.errors import KettleError
from pykitchen.core.stop import Stop
from pykitchen.net import calls, ssh
from pykitchen.net.remote import RemoteFolder

_PACKET_BYTES = 32768


class SftpFolder(RemoteFolder):
    def __init__(self, client: paramiko.SFTPClient, server: ssh.Login, stop: Stop) -> None:
        super().__init__()
        self._client = client
        self._server = server
        self._stop = stop

    def names(self) -> list[str]:
        with self._about("listing the folder"):
            return self._client.listdir()

    def is_folder(self, path: str) -> bool:
        with self._about(path):
            try:
                return stat.S_ISDIR(self._client.stat(path).st_mode or 0)
            except FileNotFoundError:
                return False

    def download(self, name: str, target: IO[bytes]) -> None:
        with self._about(name):
            size = self._client.stat(name).st_size or 0
            if (received := self._client.getfo(name, target)) < size:
                raise KettleError(f"{self._server} sent only {received} of the {size} bytes of {name}")

    def upload(self, source: IO[bytes], name: str) -> None:
        with self._about(name), self._client.open(name, "wb", bufsize=0) as file:
            packet = source.read(_PACKET_BYTES)
            while packet:
                following = source.read(_PACKET_BYTES)
                file.set_pipelined(bool(following))  # so the last write waits for every answer, which closing does not
                file.write(packet)
                packet = following

    def delete(self, name: str) -> None:
        with self._about(name):
            self._client.remove(name)

    def rename(self, name: str, path: str) -> None:
        with self._about(name):
            with suppress(OSError):  # OpenSSH's extension, which can replace a file
                return self._client.posix_rename(name, path)
            return self._client.rename(name, path)

    def may_rename(self, name: str) -> bool:
        """Asks to rename what is not there. A server that would, says that it is missing."""
        nothing = posixpath.join(posixpath.dirname(name), f".{uuid.uuid4().hex}")
        with self._about(name):
            try:
                self._client.rename(nothing, f"{nothing}.part")
            except OSError as error:
                return not isinstance(error, PermissionError) and "support" not in str(error).lower()
        return True

    def regular_file(self, name: str) -> str | None:
        with self._about(name), suppress(OSError):
            mode = self._client.lstat(name).st_mode or stat.S_IFREG
            if stat.S_ISLNK(mode):
                name = self._client.normalize(name)
                mode = self._client.lstat(name).st_mode or stat.S_IFREG
            return name if stat.S_ISREG(mode) else None
        return None

    def copy_access(self, model: str, name: str) -> None:
        with self._about(name):
            wanted = self._client.stat(model)
            found = self._client.stat(name)
            if (found.st_uid, found.st_gid) != (wanted.st_uid, wanted.st_gid):
                self._client.chown(name, wanted.st_uid or 0, wanted.st_gid or 0)
            if found.st_mode != wanted.st_mode:
                self._client.chmod(name, stat.S_IMODE(wanted.st_mode or 0))

    def go_home(self) -> None:
        self._client.chdir(None)
        self._entered.clear()

    def _connected_again(self, stop: Stop) -> AbstractContextManager["SftpFolder"]:
        return connected(self._server, stop)

    def _enter(self, path: str) -> None:
        self._client.chdir(path)

    def _make(self, path: str) -> None:
        self._client.mkdir(path)

    def _about(self, path: str) -> AbstractContextManager[None]:
        return calls.explained(f"{self._server}, {path}", self._stop, paramiko.SSHException, paramiko.SFTPError)


@contextmanager
def connected(login: ssh.Login, stop: Stop) -> Iterator[SftpFolder]:
    with ssh.session(login, stop) as client:
        yield SftpFolder(ssh.open_sftp(client, login.timeout), login, stop)
