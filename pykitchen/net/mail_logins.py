"""The ways to log in to a mail server, in the order in which JavaMail tries them."""

import hashlib
import re
import secrets
from collections.abc import Callable, Generator

Dialogue = Generator[bytes, bytes, None]
"""Yields the answer to the first challenge, and to each that it is then sent."""


def _login(host: str, user: str, password: str, challenge: bytes) -> Dialogue:
    yield user.encode()
    yield password.encode()


def _plain(host: str, user: str, password: str, challenge: bytes) -> Dialogue:
    yield f"\0{user}\0{password}".encode()


def _digest(host: str, user: str, password: str, challenge: bytes) -> Dialogue:
    yield digest_answer(f"smtp/{host}", user, password, challenge.decode(errors="replace"), secrets.token_hex(16))
    yield b""


def _ntlm(host: str, user: str, password: str, challenge: bytes) -> Dialogue:
    import spnego

    context = spnego.client(user, password, host, "smtp", protocol="ntlm", options=spnego.NegotiateOptions.use_ntlm)
    challenge = yield context.step() or b""
    yield context.step(challenge) or b""


METHODS: dict[str, Callable[[str, str, str, bytes], Dialogue]] = {
    "LOGIN": _login,
    "PLAIN": _plain,
    "DIGEST-MD5": _digest,
    "NTLM": _ntlm,
}


def digest_answer(service: str, user: str, password: str, challenge: str, own_nonce: str) -> bytes:
    """RFC 2831."""
    given = dict(reversed(re.findall(r'(\w+)="((?:[^"\\]|\\.)*)"', challenge)))
    realm = given.get("realm", "")
    nonce = given.get("nonce", "")
    secret = hashlib.md5(b":".join(map(_narrowest, (user, realm, password)))).digest()
    login = _hex(secret + f":{nonce}:{own_nonce}".encode())
    request = _hex(f"AUTHENTICATE:{service}".encode())
    response = _hex(f"{login}:{nonce}:00000001:{own_nonce}:auth:{request}".encode())
    name = re.sub(r'["\\]', r"\\\g<0>", user)
    return (
        f'charset=utf-8,username="{name}",realm="{realm}",nonce="{nonce}",nc=00000001,cnonce="{own_nonce}",'
        f'digest-uri="{service}",response={response},qop=auth'
    ).encode()


def _narrowest(text: str) -> bytes:
    try:
        return text.encode("iso-8859-1")
    except UnicodeEncodeError:
        return text.encode()


def _hex(content: bytes) -> str:
    return hashlib.md5(content).hexdigest()
