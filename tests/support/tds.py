"""A stand-in for SQL Server that speaks enough TDS for the real driver to log in and to meet errors."""

import re
import socketserver
import struct
import threading
from contextlib import contextmanager

_BATCH, _LOGIN, _ATTENTION, _PRELOGIN = 0x01, 0x10, 0x06, 0x12
_VERSION = bytes([15, 0, 0, 0])


def _token(kind, content):
    return struct.pack("<BH", kind, len(content)) + content


class _Session(socketserver.StreamRequestHandler):
    """`FAIL 1205` is answered with that error, `HANG UP` with the end of the connection, and all else with success."""

    is_old = False
    """Before TDS 7.2, counts and line numbers are half as wide."""

    def handle(self):
        while header := self.rfile.read(8):
            kind, _, size = struct.unpack_from(">BBH", header)
            request = self.rfile.read(size - 8)
            self.server.requests.append((kind, request))
            answer = self._answer(kind, request)
            if answer is None:
                return
            self.wfile.write(struct.pack(">BBH4x", 0x04, 1, len(answer) + 8) + answer)

    def _answer(self, kind, request):
        if kind == _PRELOGIN:  # where to find the version and the word that there is no TLS, then both
            return struct.pack(">BHHBHHB", 0, 11, 6, 1, 17, 1, 0xFF) + _VERSION + bytes([0, 0, 2])
        if kind == _LOGIN:
            self.is_old = request[7] < 0x72
            return _token(0xAD, b"\1" + request[7:3:-1] + b"\0" + _VERSION) + self._done()
        if kind == _ATTENTION:
            return self._done(0x20)
        sql = request.decode("utf-16le", "replace") if kind == _BATCH else ""
        if failure := re.search(r"FAIL (\d+)", sql):
            return self._error(int(failure[1]), "Näher geht's nicht")
        return None if "HANG UP" in sql else self._done()

    def _done(self, status=0):
        return struct.pack("<BHHI" if self.is_old else "<BHHQ", 0xFD, status, 0, 0)

    def _error(self, number, text):
        said = struct.pack("<IBBH", number, 1, 16, len(text)) + text.encode("utf-16le")
        line = struct.pack("<H" if self.is_old else "<I", 1)
        return _token(0xAA, said + bytes(2) + line) + self._done(0x02)


def offered(requests):
    """The client's version of TDS, such as 7.4, and whether it can do TLS."""
    first = dict(reversed(requests))
    places = {token: offset for token, offset, _ in struct.iter_unpack(">BHH", first[_PRELOGIN][:10])}
    return "{}.{}".format(*divmod(first[_LOGIN][7], 16)), first[_PRELOGIN][places[1]] != 2


@contextmanager
def tds(requests=None):
    """Yields the port. Each packet's kind and content are added to `requests`."""
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), _Session) as server:
        server.daemon_threads = True
        server.requests = [] if requests is None else requests
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server.server_address[1]
        server.shutdown()
