"""Passive check results for Nagios, in version 3 of NSCA's protocol."""

import socket
import struct
import zlib
from enum import Enum
from itertools import cycle
from typing import NamedTuple

from pykitchen.core.stop import Stop
from pykitchen.net import calls

_GREETING = struct.Struct("!128sI")
_PACKET = struct.Struct("!hxxIIh63sx127sx511sxxx")
_VERSION = 3


class Encryption(Enum):
    NONE = "none"
    TRIPLE_DES = "tripledes"
    XOR = "xor"


class Server(NamedTuple):
    host: str
    port: int
    encryption: Encryption
    password: bytes
    connect_seconds: float
    answer_seconds: float

    def __str__(self) -> str:
        return f"The NSCA server {self.host}:{self.port}"


class Check(NamedTuple):
    host: str
    service: str
    status: int
    output: str

    def packet(self, timestamp: int) -> bytes:
        """Texts that are too long are cut."""
        texts = self.host.encode(), self.service.encode(), self.output.encode()
        checksum = zlib.crc32(_PACKET.pack(_VERSION, 0, timestamp, self.status, *texts))
        return _PACKET.pack(_VERSION, checksum, timestamp, self.status, *texts)


def send(server: Server, check: Check, stop: Stop) -> None:
    """The protocol has no answer, so a wrong password shows only in the server's log."""
    with calls.explained(str(server), stop):
        calls.awaited(lambda: _send(server, check), stop)


def _send(server: Server, check: Check) -> None:
    with socket.create_connection((server.host, server.port), server.connect_seconds) as connection:
        connection.settimeout(server.answer_seconds)
        with connection.makefile("rb") as stream:
            greeting = stream.read(_GREETING.size)
        if len(greeting) < _GREETING.size:
            raise EOFError
        vector, timestamp = _GREETING.unpack(greeting)
        connection.sendall(_encrypted(check.packet(timestamp), server, vector))


def _encrypted(packet: bytes, server: Server, vector: bytes) -> bytes:
    match server.encryption:
        case Encryption.XOR:
            return _xor(_xor(packet, vector), server.password or b"\0")
        case Encryption.TRIPLE_DES:
            return _triple_des(packet, server.password[:24].ljust(24, b"\0"), vector[:8])
    return packet


def _xor(content: bytes, key: bytes) -> bytes:
    return bytes(byte ^ mask for byte, mask in zip(content, cycle(key)))


def _triple_des(content: bytes, key: bytes, vector: bytes) -> bytes:
    """With cipher feedback of one byte."""
    from cryptography.hazmat.decrepit.ciphers.algorithms import TripleDES
    from cryptography.hazmat.primitives.ciphers import Cipher, modes

    cipher = Cipher(TripleDES(key), modes.ECB()).encryptor()
    feedback = bytearray(vector)
    for byte in content:
        feedback.append(byte ^ cipher.update(bytes(feedback[-8:]))[0])
    return bytes(feedback[8:])
