"""The certificates in a Java key store."""

import hashlib
import io
import ssl

from pykitchen.core.errors import KettleError

_JKS = (b"\xfe\xed\xfe\xed\0\0\0\2", b"\xce\xce\xce\xce\0\0\0\2")
"""How a store starts; the second is of the type JCEKS."""
_PKCS12 = b"\x30"
_PRIVATE_KEY = 1


def certificates(content: bytes, password: str, file: object) -> str:
    """As PEM."""
    try:
        if content.startswith(_JKS):
            pem = "".join(map(ssl.DER_cert_to_PEM_cert, _jks(content, password, file)))
        elif content.startswith(_PKCS12):
            pem = _pkcs12(content, password, file)
        else:
            pem = content.decode("ascii", "ignore")
        ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).load_verify_locations(cadata=pem)
    except (ssl.SSLError, ValueError):
        raise KettleError(f"The trust store {file} is no JKS, PKCS12 or PEM file with certificates") from None
    return pem


def _pkcs12(content: bytes, password: str, file: object) -> str:
    from cryptography.hazmat.primitives.serialization import Encoding, pkcs12

    try:
        _, own, others = pkcs12.load_key_and_certificates(content, password.encode() or None)
    except ValueError:
        raise _unreadable(file) from None
    return "".join(each.public_bytes(Encoding.PEM).decode() for each in (own, *others) if each)


def _unreadable(file: object) -> KettleError:
    return KettleError(f"The password of the trust store {file} is wrong, or the file is damaged")


def _jks(content: bytes, password: str, file: object) -> list[bytes]:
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
            sized(4)  # the key
            chain = [certificate() for _ in range(number(4))]
            found += chain[:1]
        else:
            found.append(certificate())
    return found
