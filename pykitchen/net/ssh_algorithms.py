"""The SHA-1 algorithms and DSA keys that Kettle speaks and paramiko has dropped.

paramiko has no public way to add one, so this extends its tables, and its major version is pinned.
"""

import hashlib
import io
import warnings
from collections.abc import Collection
from contextlib import suppress
from typing import Any, ClassVar

import paramiko
from cryptography.exceptions import InvalidSignature, UnsupportedAlgorithm
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import dsa, rsa
from cryptography.hazmat.primitives.asymmetric.utils import decode_dss_signature, encode_dss_signature
from paramiko.kex_gex import KexGexSHA256
from paramiko.kex_group14 import KexGroup14SHA256

from pykitchen.core.errors import KettleError

warnings.filterwarnings("ignore", "(SSH )?DSA .*deprecated")

_DSA_NUMBER_BYTES = 20


class _RsaKey(paramiko.RSAKey):
    HASHES: Any = {"ssh-rsa": hashes.SHA1, **paramiko.RSAKey.HASHES}  # type: ignore[misc]


class _DsaKey(paramiko.PKey):
    name = "ssh-dss"

    def __init__(self, msg: Any = None, key: Any = None) -> None:
        self.public_blob = None
        self._private = key
        if key:
            self._public = key.public_key()
        else:
            msg.get_text()
            p, q, g, y = (msg.get_mpint() for _ in range(4))
            self._public = dsa.DSAPublicNumbers(y, dsa.DSAParameterNumbers(p, q, g)).public_key()

    @property
    def _fields(self) -> tuple[bytes]:
        return (self.asbytes(),)

    def get_name(self) -> str:
        return self.name

    def asbytes(self) -> bytes:
        numbers = self._public.public_numbers()
        group = numbers.parameter_numbers
        message = paramiko.Message().add_string(self.name)
        for number in (group.p, group.q, group.g, numbers.y):
            message.add_mpint(number)
        return message.asbytes()

    def sign_ssh_data(self, data: bytes, algorithm: str | None = None) -> paramiko.Message:
        pair = decode_dss_signature(self._private.sign(data, hashes.SHA1()))
        signature = b"".join(number.to_bytes(_DSA_NUMBER_BYTES) for number in pair)
        return paramiko.Message().add_string(self.name).add_string(signature)

    def verify_ssh_sig(self, data: bytes, msg: paramiko.Message) -> bool:
        msg.get_text()
        signature = msg.get_binary()
        halves = signature[:_DSA_NUMBER_BYTES], signature[_DSA_NUMBER_BYTES:]
        try:
            self._public.verify(encode_dss_signature(*map(int.from_bytes, halves)), data, hashes.SHA1())
        except InvalidSignature:
            return False
        return True


class _OldExchange:
    name: ClassVar[str]
    hash_algo: Any = staticmethod(hashlib.sha1)

    def __init__(self, transport: Any) -> None:
        super().__init__(transport)  # type: ignore[call-arg]
        transport.old_exchange = self.name


class _Group14(_OldExchange, KexGroup14SHA256):
    name = "diffie-hellman-group14-sha1"


class _AnyGroup(_OldExchange, KexGexSHA256):
    name = "diffie-hellman-group-exchange-sha1"
    min_bits = 1024


class _Group1(_OldExchange, KexGroup14SHA256):
    """The Second Oakley Group of RFC 2409."""

    name = "diffie-hellman-group1-sha1"
    P = int(
        "FFFFFFFFFFFFFFFFC90FDAA22168C234C4C6628B80DC1CD129024E088A67CC74020BBEA63B139B22514A08798E3404DD"
        "EF9519B3CD3A431B302B0A6DF25F14374FE1356D6D51C245E485B576625E7EC6F44C42E9A637ED6B0BFF5CB6F406B7ED"
        "EE386BFB5A899FA5AE9F24117C4B1FE649286651ECE65381FFFFFFFFFFFFFFFF",
        16,
    )


_OLD_KEYS = {"ssh-rsa": _RsaKey, "ssh-dss": _DsaKey}
_OLD_EXCHANGES = {exchange.name: exchange for exchange in (_Group14, _AnyGroup, _Group1)}
OLD = (*_OLD_KEYS, *_OLD_EXCHANGES)
_Modern: Any = paramiko.Transport


class Transport(_Modern):  # type: ignore[misc]
    """Offers the allowed old algorithms after all others."""

    _key_info = _Modern._key_info | _OLD_KEYS
    _kex_info = _Modern._kex_info | _OLD_EXCHANGES

    def __init__(self, sock: Any, allowed: Collection[str], known_kinds: Collection[str], **options: Any) -> None:
        super().__init__(sock, **options)
        self.old_exchange = ""
        self._signs_with_sha1 = False
        offer = self.get_security_options()
        offer.kex = [*offer.kex, *(name for name in _OLD_EXCHANGES if name in allowed)]
        keys = [*offer.key_types, *(name for name in _OLD_KEYS if name in allowed)]
        offer.key_types = sorted(keys, key=lambda name: _kind(name) not in known_kinds)

    @property
    def preferred_pubkeys(self) -> tuple[str, ...]:
        return ("ssh-rsa",) if self._signs_with_sha1 else (*super().preferred_pubkeys, "ssh-rsa")

    def log_in_with(self, user: str, key: paramiko.PKey) -> None:
        """A server that lists no signatures for logins may be older than those with SHA-2."""
        try:
            self.auth_publickey(user, key)
        except paramiko.AuthenticationException:
            if not isinstance(key, _RsaKey) or "server-sig-algs" in self.server_extensions:
                raise
            self._signs_with_sha1 = True
            self.auth_publickey(user, key)

    @property
    def old_in_use(self) -> list[str]:
        return [name for name in OLD if name in (self.host_key_type, self.old_exchange)]


def private_key(content: bytes, passphrase: str) -> paramiko.PKey:
    for kind in (paramiko.Ed25519Key, paramiko.ECDSAKey):
        with suppress(paramiko.SSHException, ValueError):
            return kind.from_private_key(io.StringIO(content.decode()), passphrase or None)
    is_openssh = b"BEGIN OPENSSH" in content
    load: Any = serialization.load_ssh_private_key if is_openssh else serialization.load_pem_private_key
    for password in (passphrase.encode() or None, None):  # a key that needs no passphrase may be given one
        with suppress(ValueError, TypeError, UnsupportedAlgorithm):
            key = load(content, password)
            if isinstance(key, rsa.RSAPrivateKey):
                return _RsaKey(key=key)
            if isinstance(key, dsa.DSAPrivateKey):
                return _DsaKey(key=key)
    raise KettleError("The private key cannot be read. Check its passphrase; it must be RSA, DSA, ECDSA or Ed25519.")


def _kind(algorithm: str) -> str:
    """Of the key that signs with it."""
    return "ssh-rsa" if algorithm.startswith("rsa-") else algorithm
