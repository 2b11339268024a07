"""An upload that breaks off leaves no part under the file's name, whatever the server allows."""

import os
from pathlib import Path

import asyncssh
import pytest
from pyftpdlib.authorizers import DummyAuthorizer
from pyftpdlib.handlers import DTPHandler

from tests.net.test_ftp import folders_that_stay, ftp_server  # noqa: F401
from tests.net.test_ssh import Files, ssh_server
from tests.support.entries import fails, succeeds, tree
from tests.support.servers import PASSWORD, USER

QUOTA = 50_000


def sftp(renames):
    class Limited(Files):
        def write(self, file, offset, data):
            if offset > QUOTA:
                raise asyncssh.SFTPFailure("No space left")
            return super().write(file, offset, data)

        def rename(self, old, new):
            if renames == "never":
                raise asyncssh.SFTPPermissionDenied("Forbidden")
            return super().rename(old, new)

        def posix_rename(self, old, new):
            if renames != "freely":
                raise asyncssh.SFTPOpUnsupported("Unsupported")
            return super().posix_rename(old, new)

    return ssh_server(sftp_factory=Limited)


def ftp(renames):
    class Limited(DTPHandler):
        def recv(self, size):
            if self.receive and self.tot_bytes_received > QUOTA:
                raise OSError(28, "No space left")
            return super().recv(size)

        handle_read_event = DTPHandler.handle_read

    def ftp_rnto(self, path):
        if renames == "not over a file" and os.path.exists(path):
            return self.respond("550 It exists")
        return type(self).__base__.ftp_RNTO(self, path)

    users = DummyAuthorizer()
    os.makedirs("remote", exist_ok=True)
    users.add_user(USER, PASSWORD, os.path.abspath("remote"), perm="elw" if renames == "never" else "elradfmwM")
    return ftp_server(authorizer=users, dtp_handler=Limited, ftp_RNTO=ftp_rnto)


SERVERS = pytest.mark.parametrize(("entry", "serve"), [("SFTPPUT", sftp), ("FTP_PUT", ftp)])


@SERVERS
@pytest.mark.parametrize("before", [{}, {"a": "older"}])
def test_an_upload_that_breaks_off_changes_nothing(entry, serve, before):
    with serve("freely") as server:
        for name, content in before.items():
            Path("remote", name).write_text(content)
        Path("local/a").write_bytes(b"x" * 400_000)
        fails(entry, **server, localDirectory="local", remove=True)
    assert (tree("remote"), list(tree("local"))) == (before, ["a"])


@SERVERS
@pytest.mark.parametrize("renames", ["freely", "not over a file", "never"])
def test_a_file_is_replaced_with_its_permissions(entry, serve, renames):
    with serve(renames) as server:
        Path("remote/a").write_text("older")
        Path("remote/a").chmod(0o640)
        Path("local/a").write_text("newer")
        Path("local/b").write_text("new")
        succeeds(entry, **server, localDirectory="local")
    assert (tree("remote"), Path("remote/a").stat().st_mode & 0o777) == ({"a": "newer", "b": "new"}, 0o640)
