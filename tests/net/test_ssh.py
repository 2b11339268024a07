import asyncio
import os
import socket
import threading
from contextlib import contextmanager, suppress
from pathlib import Path

import asyncssh
import pytest

from pykitchen.core.errors import KettleError, Stopped
from pykitchen.core.stop import Stop
from pykitchen.net import known_hosts, ssh
from tests.support.entries import fails, giving_rows, lay_out, lines, run_entry, succeeds, tree
from tests.support.kettle import entry, error, grid, rows, run, step, transformation
from tests.support.servers import PASSWORD, USER

USER_KEY = asyncssh.generate_private_key("ecdsa-sha2-nistp256")


class Logins(asyncssh.SSHServer):
    def password_auth_supported(self):
        return True

    public_key_auth_supported = password_auth_supported

    def validate_password(self, user, password):
        return (user, password) == (USER, PASSWORD)

    def validate_public_key(self, user, key):
        return key.public_data == USER_KEY.public_data


class Files(asyncssh.SFTPServer):
    """It hangs up on a file named `drop`, and has no room for one named `full`."""

    def __init__(self, channel):
        super().__init__(channel, os.path.abspath("remote").encode())

    def read(self, file, offset, size):
        self._misbehave(file)
        return super().read(file, offset, size)

    def write(self, file, offset, data):
        self._misbehave(file)
        return super().write(file, offset, data)

    def _misbehave(self, file):
        if file.name.endswith(b"drop"):
            self.connection.abort()
        if file.name.endswith(b"full"):
            raise asyncssh.SFTPFailure("No space left")


def answer(process):
    if process.command == "drop":
        process.channel.get_connection().abort()
        return
    (process.stderr if process.command == "bad" else process.stdout).write(f"ran\r\n{process.command}\n")
    process.exit(0)


@contextmanager
def ssh_server(port=0, **options):
    """Serves the folder `remote` under a new host key, and yields the settings that reach it."""
    lay_out("remote/", "local/")
    loop, keys = asyncio.new_event_loop(), [asyncssh.generate_private_key("ssh-ed25519")]
    how = {"server_factory": Logins, "server_host_keys": keys, "sftp_factory": Files, "process_factory": answer}

    async def listen():
        return await asyncssh.listen("127.0.0.1", port, reuse_address=True, **(how | options))

    server = loop.run_until_complete(listen())
    thread = threading.Thread(target=loop.run_forever, daemon=True)
    thread.start()
    try:
        yield {"servername": "127.0.0.1", "port": server.get_port(), "username": USER, "password": PASSWORD}
    finally:
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        server.close()
        loop.run_until_complete(asyncio.sleep(0.01))
        loop.close()


@pytest.fixture
def server():
    with ssh_server() as settings:
        yield settings


def test_there_and_back(server):
    content = bytes(range(256)) * 20_000
    Path("local/数据").write_bytes(content)
    succeeds("SFTPPUT", **server, localdirectory="local", sftpdirectory="a/b", createRemoteFolder=True, remove=True)
    assert tree("local") == {}
    outcome = succeeds("SFTP", **server, sftpdirectory="a/b", targetdirectory="local", remove=True, compression="zlib")
    assert (Path("local/数据").read_bytes(), tree("remote"), len(outcome.files)) == (content, {}, 1)


def test_rows_name_the_files(server):
    lay_out("local/a", "local/b", "remote/c")
    moving = {"aftersftpput": "move", "destinationfolder": "sent", "createdestinationfolder": True}
    succeeds("SFTPPUT", after=[giving_rows("f", ["local/a"])], **server, copyprevious=True, **moving)
    succeeds("FTP_DELETE", after=[giving_rows("f", ["c"])], **server, copyprevious=True, protocol="SFTP")
    assert [set(tree(folder)) for folder in ("local", "sent", "remote")] == [{"b"}, {"a"}, {"a"}]


def test_a_changed_host_key_is_refused():
    with ssh_server() as server:
        for _ in range(2):
            succeeds("SFTP", **server, targetdirectory="local")
    assert known_hosts.path().read_text().count("127.0.0.1") == 1
    with ssh_server(server["port"]):
        assert f"delete the server's line from {known_hosts.path()}" in fails("SFTP", **server, targetdirectory="local")


def test_logins(server):
    wrong = server | {"password": "wrong-secret", "targetdirectory": "local"}
    errors = fails("SFTP", **wrong)
    assert "refused the login" in errors and "wrong-secret" not in errors
    USER_KEY.write_private_key("key", "pkcs1-pem", "phrase")
    succeeds("SFTP", **wrong, usekeyfilename=True, keyfilename="key", keyfilepass="phrase")
    assert "Check its passphrase" in fails("SFTP", **wrong, usekeyfilename=True, keyfilename="key", keyfilepass="no")


@pytest.mark.parametrize("name", ["drop", "full"])
def test_a_failed_upload_removes_nothing(server, name):
    lay_out(f"local/{name}")
    assert name in fails("SFTPPUT", **server, localdirectory="local", aftersftpput="delete")
    assert set(tree("local")) == {name}


def test_a_dropped_download_leaves_no_file(server):
    lay_out("remote/drop")
    assert "The SSH server" in fails("SFTP", **server, targetdirectory="local", remove=True)
    assert (tree("local"), set(tree("remote"))) == ({}, {"drop"})


def test_a_server_that_hangs_up_at_once(server, rude_port):
    assert "The SSH server" in fails("SFTP", **server | {"port": rude_port}, targetdirectory="local")


def greet_as_http(client):
    request = client.recv(4096)
    client.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
    return request


def greet_as_socks(client):
    """It asks for a password, takes any, and says that it has connected."""
    heard = b""
    for reply in (b"\5\2", b"\1\0", b"\5\0\0\1" + bytes(6)):
        heard += client.recv(4096)
        client.sendall(reply)
    return heard


@pytest.mark.parametrize(
    ("kind", "greet", "expected"),
    [("HTTP", greet_as_http, [b"CONNECT 127.0.0.1:", b"Z2F0ZTpvcGVu"]), ("SOCKS5", greet_as_socks, [b"\4gate\4open"])],
)
def test_through_a_proxy(server, kind, greet, expected):
    def pump(source, target):
        with suppress(OSError), source:
            while data := source.recv(65536):
                target.sendall(data)

    def tunnel():
        client = listener.accept()[0]
        asked.append(greet(client))
        first = client.recv(4096)
        target = socket.create_connection(("127.0.0.1", server["port"]))
        target.sendall(first)
        threading.Thread(target=pump, args=[target, client], daemon=True).start()
        pump(client, target)

    asked = []
    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=tunnel, daemon=True).start()
        proxy = {"proxyType": kind, "proxyHost": "127.0.0.1", "proxyPort": listener.getsockname()[1]}
        succeeds("SFTP", **server, targetdirectory="local", **proxy, proxyUsername="gate", proxyPassword="open")
    assert [part for part in expected if part in asked[0]] == expected


def test_put_step(server):
    lay_out("local/a")
    common = {"remoteDirectoryFieldName": "folder", "createRemoteFolder": True, "sourceFileFieldName": "source"}
    contents = grid("source, folder, name", [("one", "x", "1"), ("two", "y", "2")])
    assert (
        len(rows(contents, step("SFTPPut", **server, **common, inputIsStream=True, remoteFilenameFieldName="name")))
        == 2
    )
    files = grid("source, folder", [("local/a", "x")])
    rows(files, step("SFTPPut", **server, **common, aftersftpput="delete"), batch_sizes=[7])
    assert (tree("remote"), tree("local")) == ({"x/1": "one", "y/2": "two", "x/a": "local/a"}, {})


def test_commands(server):
    common = {**server, "stdOutFieldName": "out", "stdErrFieldName": "failed"}
    assert rows(step("SSH", **common, command="好")) == [("ran\n好", False)]
    each = step("SSH", **common, dynamicCommandField=True, commandfieldname="c")
    assert rows(grid("c", ["ok", "bad"]), each) == [("ok", "ran\nok", False), ("bad", "ran\nbad", True)]
    assert "closed the connection" in error(step("SSH", **common, command="drop"))


def test_a_silent_server_times_out_and_a_wait_ends_on_stop(silent_port):
    with pytest.raises(KettleError, match="The SSH server"):
        ssh.connect(ssh.Login("127.0.0.1", silent_port, USER, PASSWORD, timeout=0.1))
    stop = Stop()
    threading.Timer(0.1, stop.set).start()
    with pytest.raises(Stopped), ssh.session(ssh.Login("127.0.0.1", silent_port, USER, PASSWORD), stop):
        pass


def test_the_steps_wait_for_a_connection_is_its_own(silent_port):
    silent = {"servername": "127.0.0.1", "port": silent_port, "username": USER, "password": PASSWORD}
    assert "The SSH server" in error(step("SSH", **silent, timeOut=1, command="ok", stdOutFieldName="out"))


def test_get_into_a_new_folder(server):
    lay_out("remote/a")
    assert not run_entry("SFTP", **server, targetdirectory="new").ok
    assert not succeeds("SFTP", **server, targetdirectory="new", createtargetfolder=True, isaddresult=False).files
    assert set(tree("new")) == {"a"}


def test_put_the_result_files(server):
    lay_out("local/a", "local/b")
    succeeds(
        "SFTPPUT", after=[entry("ADD_RESULT_FILENAMES", fields=lines(name="local/a"))], **server, copypreviousfiles=True
    )
    assert set(tree("remote")) == {"a"}


@pytest.mark.parametrize("allowed", [False, True])
def test_put_from_an_empty_folder(server, allowed):
    assert run_entry("SFTPPUT", **server, localdirectory="local", successWhenNoFile=allowed).ok == allowed


PLACES = {"sourceFileFieldName": "source", "remoteDirectoryFieldName": "folder"}


@pytest.mark.parametrize(("wanted", "expected"), [(False, []), (True, ["a"])])
def test_sent_files_as_result_files(server, wanted, expected):
    lay_out("local/a")
    by_entry = succeeds("SFTPPUT", **server, localdirectory="local", addFilenameResut=wanted)
    put = step("SFTPPut", **server, **PLACES, addFilenameResut=wanted)
    by_step = run(transformation(grid("source, folder", [("local/a", "/")]), put))
    for outcome in by_entry, by_step:
        assert [Path(name).name for name in outcome.files] == expected


def test_put_step_moves_the_file(server):
    lay_out("local/a")
    moving = {"aftersftpput": "move", "destinationfolderFieldName": "done", "createdestinationfolder": True}
    put = step("SFTPPut", **server, **PLACES, **moving)
    rows(grid("source, folder, done", [("local/a", "/", "sent")]), put, batch_sizes=[7])
    assert [set(tree(folder)) for folder in ("local", "sent", "remote")] == [set(), {"a"}, {"a"}]


def test_delete_with_a_key(server):
    lay_out("remote/a")
    USER_KEY.write_private_key("key", "pkcs1-pem")
    deleting = server | {"password": "", "protocol": "SSH", "wildcard": "a", "keyfilename": "key"}
    succeeds("FTP_DELETE", **deleting, publicpublickey=True)
    assert tree("remote") == {}


@pytest.mark.parametrize("turned_on", [False, True])
def test_delete_by_ssh_uses_a_proxy_only_if_it_is_turned_on(server, rude_port, turned_on):
    proxy = {"useproxy": turned_on, "proxy_host": "127.0.0.1", "proxy_port": rude_port}
    assert run_entry("FTP_DELETE", **server, **proxy, protocol="SSH", wildcard="a").ok != turned_on
