"""A folder on an SFTP server."""

import stat
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import IO

import paramiko

from pykitchen.errors import KettleError
from pykitchen.net import calls, ssh
from pykitchen.net.remote import RemoteFolder
from pykitchen.stop import Stop

_PACKET_BYTES = 32768


class SftpFolder(RemoteFolder):
    def __init__(self, client: paramiko.SFTPClient, server: str, stop: Stop) -> None:
        self._client, self._server, self._stop = client, server, stop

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

    def go_home(self) -> None:
        self._client.chdir(None)

    def _enter(self, path: str) -> None:
        self._client.chdir(path)

    def _make(self, path: str) -> None:
        self._client.mkdir(path)

    def _about(self, path: str) -> AbstractContextManager[None]:
        return calls.explained(f"{self._server}, {path}", self._stop, paramiko.SSHException, paramiko.SFTPError)


@contextmanager
def connected(login: ssh.Login, stop: Stop) -> Iterator[SftpFolder]:
    with ssh.session(login, stop) as client:
        yield SftpFolder(ssh.open_sftp(client, login.timeout), str(login), stop)
