"""The certificates and keys in a Java key store."""

import hashlib
import io
import ssl
from typing import TYPE_CHECKING, NamedTuple

from pykitchen.core.errors import KettleError

if TYPE_CHECKING:
    from cryptography.hazmat.primitives.asymmetric.types import PrivateKeyTypes
    from cryptography.x509 import Certificate

_JKS = (b"\xfe\xed\xfe\xed\0\0\0\2", b"\xce\xce\xce\xce\0\0\0\2")
"""How a store starts; the second is of the type JCEKS."""
_PKCS12 = b"\x30"
_PRIVATE_KEY = 1
_SUN_PROTECTION = bytes.fromhex("060a2b060104012a02110101")
"""The object identifier of the way in which JKS hides a key."""


class _Entry(NamedTuple):
    chain: list[bytes]
    hidden_key: bytes = b""


def certificates(content: bytes, password: str, file: object) -> str:
    """As PEM."""
    try:
        if content.startswith(_JKS):
            firsts = [each.chain[0] for each in _jks(content, password, file) if each.chain]
            pem = "".join(map(ssl.DER_cert_to_PEM_cert, firsts))
        elif content.startswith(_PKCS12):
            pem = _pkcs12(content, password, file)
        else:
            pem = content.decode("ascii", "ignore")
        ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).load_verify_locations(cadata=pem)
    except (ssl.SSLError, ValueError):
        raise KettleError(f"The trust store {file} is no JKS, PKCS12 or PEM file with certificates") from None
    return pem


def identity(
    content: bytes, password: str, key_password: str, file: object
) -> tuple["PrivateKeyTypes", list["Certificate"]]:
    """The first private key, and its chain of certificates."""
    from cryptography import x509
    from cryptography.hazmat.primitives import serialization
    from cryptography.hazmat.primitives.serialization import pkcs12

    try:
        if content.startswith(_JKS):
            entry = next(each for each in _jks(content, password, file) if each.hidden_key)
            key = serialization.load_der_private_key(_revealed(entry.hidden_key, key_password), None)
            return key, [x509.load_der_x509_certificate(each) for each in entry.chain]
        if content.startswith(_PKCS12):
            found, own, others = pkcs12.load_key_and_certificates(content, password.encode() or None)
            if found is None or own is None:
                raise ValueError
            return found, [own, *others]
        needed = key_password.encode() if b"ENCRYPTED" in content else None
        return serialization.load_pem_private_key(content, needed), x509.load_pem_x509_certificates(content)
    except (ValueError, TypeError, StopIteration, KettleError):
        raise KettleError(
            f"The key store {file} is no JKS, PKCS12 or PEM file with a key and its certificate, or a password is wrong"
        ) from None


def _revealed(hidden: bytes, password: str) -> bytes:
    """The key lies between a salt and a check sum, under a chain of SHA-1 digests of the password."""
    string = hidden[hidden.index(_SUN_PROTECTION) + len(_SUN_PROTECTION) :].removeprefix(b"\x05\0")
    length_bytes = string[1] & 0x7F if string[1] & 0x80 else 0
    content = string[2 + length_bytes :]
    secret = password.encode("utf-16-be")
    digest = content[:20]
    mask = b""
    while len(mask) < len(content):
        digest = hashlib.sha1(secret + digest).digest()
        mask += digest
    key = bytes(byte ^ cover for byte, cover in zip(content[20:-20], mask, strict=False))
    if hashlib.sha1(secret + key).digest() != content[-20:]:
        raise ValueError
    return key


def _pkcs12(content: bytes, password: str, file: object) -> str:
    from cryptography.hazmat.primitives.serialization import Encoding, pkcs12

    try:
        _, own, others = pkcs12.load_key_and_certificates(content, password.encode() or None)
    except ValueError:
        raise _unreadable(file) from None
    return "".join(each.public_bytes(Encoding.PEM).decode() for each in (own, *others) if each)


def _unreadable(file: object) -> KettleError:
    return KettleError(f"The password of the trust store {file} is wrong, or the file is damaged")


def _jks(content: bytes, password: str, file: object) -> list[_Entry]:
    body = content[:-20]
    seal = content[-20:]
    if password and hashlib.sha1(password.encode("utf-16-be") + b"Mighty Aphrodite" + body).digest() != seal:
        raise _unreadable(file)
    stream = io.BytesIO(body[len(_JKS[0]) :])

    def number(size: int) -> int:
        data = stream.read(size)
        if len(data) < size:
            raise ValueError
        return int.from_bytes(data)

    def sized(size: int) -> bytes:
        return stream.read(number(size))

    def certificate() -> bytes:
        sized(2)  # its type
        return sized(4)

    found = []
    for _ in range(number(4)):
        kind = number(4)
        sized(2)  # the alias
        number(8)  # the time
        if kind == _PRIVATE_KEY:
            key = sized(4)
            found.append(_Entry([certificate() for _ in range(number(4))], key))
        else:
            found.append(_Entry([certificate()]))
    return found
