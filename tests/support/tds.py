"""A stand-in for SQL Server that speaks enough TDS for the real driver to log in and to meet errors."""

import re
import socketserver
import struct
import threading
from contextlib import contextmanager

_BATCH, _LOGIN, _ATTENTION, _PRELOGIN = 0x01, 0x10, 0x06, 0x12
_VERSION = bytes([15, 0, 0, 0])


def _done(status=0):
    return struct.pack("<BHHQ", 0xFD, status, 0, 0)


def _token(kind, content):
    return struct.pack("<BH", kind, len(content)) + content


def _error(number, text):
    said = struct.pack("<IBBH", number, 1, 16, len(text)) + text.encode("utf-16le")
    return _token(0xAA, said + bytes(2) + struct.pack("<I", 1)) + _done(0x02)


class _Session(socketserver.StreamRequestHandler):
    """`FAIL 1205` is answered with that error, `HANG UP` with the end of the connection, and all else with success."""

    def handle(self):
        while header := self.rfile.read(8):
            kind, _, size = struct.unpack_from(">BBH", header)
            answer = self._answer(kind, self.rfile.read(size - 8))
            if answer is None:
                return
            self.wfile.write(struct.pack(">BBH4x", 0x04, 1, len(answer) + 8) + answer)

    def _answer(self, kind, request):
        if kind == _PRELOGIN:  # where to find the version and the word that there is no TLS, then both
            return struct.pack(">BHHBHHB", 0, 11, 6, 1, 17, 1, 0xFF) + _VERSION + bytes([0, 0, 2])
        if kind == _LOGIN:
            return _token(0xAD, b"\1" + request[7:3:-1] + b"\0" + _VERSION) + _done()
        if kind == _ATTENTION:
            return _done(0x20)
        sql = request.decode("utf-16le", "replace") if kind == _BATCH else ""
        if failure := re.search(r"FAIL (\d+)", sql):
            return _error(int(failure[1]), "Näher geht's nicht")
        return None if "HANG UP" in sql else _done()


@contextmanager
def tds():
    """Yields the port."""
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), _Session) as server:
        server.daemon_threads = True
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server.server_address[1]
        server.shutdown()
