"""Servers with old algorithms or their own certificates work from first contact on, and are never downgraded."""

import base64
import subprocess
from pathlib import Path

import asyncssh
import pytest
import spnego
import trustme
from aiosmtpd.smtp import AuthResult
from pyftpdlib.handlers import TLS_FTPHandler

from pykitchen.net import known_hosts
from pykitchen.net.mail_logins import digest_answer
from tests.net import test_ssh
from tests.net.test_ftp import folders_that_stay, ftp_server  # noqa: F401
from tests.net.test_ssh import ssh_server
from tests.support.entries import fails, lay_out, succeeds, tree
from tests.support.servers import PASSWORD, USER, free_port
from tests.support.smtp import Mailbox, smtp

RSA = asyncssh.generate_private_key("ssh-rsa")
DSA = asyncssh.generate_private_key("ssh-dss")
MODERN = {"server_host_keys": [RSA]}


def with_key(key, exchange):
    only = [key.algorithm.decode()]
    return {"server_host_keys": [key], "server_host_key_algs": only, "kex_algs": [exchange], "signature_algs": only}


@pytest.mark.parametrize(
    ("key", "exchange"),
    [
        (RSA, "diffie-hellman-group14-sha1"),
        (RSA, "diffie-hellman-group-exchange-sha1"),
        (DSA, "diffie-hellman-group1-sha1"),
    ],
    ids=["rsa", "any group", "dsa"],
)
def test_an_old_ssh_server_and_its_old_keys(key, exchange, monkeypatch):
    monkeypatch.setattr(test_ssh, "USER_KEY", key)
    key.write_private_key("key", "pkcs1-pem", "phrase")
    with ssh_server(**with_key(key, exchange)) as server:
        lay_out("remote/a")
        succeeds("SFTP", **server, targetdirectory="local")
        by_key = {"password": "", "usekeyfilename": True, "keyfilename": "key", "keyfilepass": "phrase"}
        succeeds("SFTP", **server | by_key, targetdirectory="local")
    assert tree("local") == {"a": "remote/a"}
    assert known_hosts.path().read_text().split()[-1] == f"needs={key.algorithm.decode()},{exchange}"


@pytest.mark.parametrize("began_old", [False, True])
def test_an_ssh_server_that_has_shown_better_algorithms_may_not_go_back(began_old):
    old, port = with_key(RSA, "diffie-hellman-group14-sha1"), free_port()
    for options in [old] * began_old + [MODERN]:
        with ssh_server(port, **options) as server:
            succeeds("SFTP", **server, targetdirectory="local")
    with ssh_server(port, **old):
        assert "older algorithms than it did before" in fails("SFTP", **server, targetdirectory="local")


def test_hashed_names_of_known_hosts_are_found():
    with ssh_server() as server:
        succeeds("SFTP", **server, targetdirectory="local")
    subprocess.run(["ssh-keygen", "-q", "-H", "-f", known_hosts.path()], check=True, capture_output=True)
    assert "127.0.0.1" not in known_hosts.path().read_text()
    with ssh_server(server["port"]):
        assert "not the one that it showed earlier" in fails("SFTP", **server, targetdirectory="local")


@pytest.mark.parametrize(("trusted", "complaint"), [(False, "but earlier showed"), (True, "had a trusted certificate")])
def test_an_ftps_server_may_not_change_to_a_certificate_that_nobody_vouches_for(certificate, trusted, complaint):
    trustme.CA().issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path("other.pem")
    if trusted:
        certificate.trust()
    get = {"connection_type": "AUTH_TLS_FTP_CONNECTION", "targetdirectory": "local"}
    with ftp_server(TLS_FTPHandler, certfile=certificate.file, ssl_context=None) as server:
        lay_out("remote/a")
        succeeds("FTPS_GET", **server, **get)
        succeeds("FTPS_GET", **server, **get)
    with ftp_server(TLS_FTPHandler, server["port"], certfile="other.pem", ssl_context=None):
        assert complaint in fails("FTPS_GET", **server, **get)
    assert tree("local") == {"a": "remote/a"}


def test_digest_md5_gives_the_answer_of_the_rfcs_example():
    challenge = 'realm="elwood.innosoft.com",nonce="OA6MG9tEQGm2hh",qop="auth",algorithm=md5-sess,charset=utf-8'
    answer = digest_answer("imap/elwood.innosoft.com", "chris", "secret", challenge, "OA6MHXh6VqTrRk")
    assert b"response=d388dad90d4bbd760a152321f2143af7," in answer


async def auth_ntlm(mailbox, server, arguments):
    context = spnego.server(protocol="ntlm", options=spnego.NegotiateOptions.use_ntlm)
    await server.push("334 ntlm supported")
    challenge = context.step(base64.b64decode(await server._reader.readline()))
    try:
        context.step(await server.challenge_auth(challenge))
    except spnego.exceptions.SpnegoError:
        return AuthResult(success=False, handled=False)
    return AuthResult(success=True)


async def auth_digest(mailbox, server, arguments):
    challenge = 'realm="mail.test",nonce="n1",qop="auth"'
    answer = await server.challenge_auth(challenge)
    own_nonce = answer.split(b'cnonce="')[1].split(b'"')[0].decode()
    if answer != digest_answer("smtp/127.0.0.1", f"CORP\\{USER}", PASSWORD, challenge, own_nonce):
        return AuthResult(success=False, handled=False)
    await server.challenge_auth("rspauth=0")
    return AuthResult(success=True)


@pytest.mark.parametrize(("name", "method"), [("auth_NTLM", auth_ntlm), ("auth_DIGEST__MD5", auth_digest)])
def test_mail_servers_without_a_plain_login(name, method, monkeypatch):
    Path("users").write_text(f"CORP:{USER}:{PASSWORD}\n")
    monkeypatch.setenv("NTLM_USER_FILE", str(Path("users").absolute()))
    monkeypatch.setattr(Mailbox, name, method, raising=False)
    with smtp(auth_exclude_mechanism=["LOGIN", "PLAIN"]) as mailbox:
        login = mailbox.settings(auth_user=f"CORP\\{USER}")
        succeeds("MAIL", **login)
        assert "refused the login" in fails("MAIL", **login | {"auth_password": "wrong-one"})
    assert len(mailbox.messages) == 1
