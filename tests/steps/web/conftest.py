import gzip
import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote

import pytest


class Handler(BaseHTTPRequestHandler):
    """Records each request, and answers as its path says."""

    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def answer(self):
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.requests.append(
            {
                "line": f"{self.command} {self.path}",
                "headers": self.headers,
                "body": self.body,
                "from": self.client_address,
            }
        )
        match self.path.split("/", 2)[1:]:
            case ["status", status]:
                self.reply(int(status), b"")
            case ["to", target]:
                self.reply(302, b"", {"Location": unquote(target), "Set-Cookie": "seen=1; Path=/"})
            case ["latin"]:
                self.reply(
                    200,
                    gzip.compress(b"\xe9"),
                    {"Content-Type": "text/plain; charset=ISO-8859-1", "Content-Encoding": "gzip"},
                )
            case ["short"]:
                self.reply(200, b"abc", {"Content-Length": "10", "Connection": "close"})
            case ["silent"]:
                self.server.waiting.set()
                self.server.ended.wait()
            case _:
                self.reply(200, json.dumps("é", ensure_ascii=False).encode(), {"Content-Type": "application/json"})

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = answer

    def reply(self, status, body, headers=None):
        self.send_response(status)
        for name, value in ({"Content-Length": str(len(body))} | (headers or {})).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@contextmanager
def serving(tls=None):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.waiting, server.ended = [], threading.Event(), threading.Event()
        server.url = f"{'https' if tls else 'http'}://127.0.0.1:{server.server_port}"
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.ended.set()
            server.shutdown()


@pytest.fixture
def serve():
    return serving


@pytest.fixture
def server():
    with serving() as running:
        yield running
