"""A proxy on loopback that makes a server on loopback seem further away.

python -m benchmarks.delay PORT SERVER_PORT MILLISECONDS
"""

import contextlib
import queue
import socket
import sys
import threading
import time

from tests.support import servers


@contextlib.contextmanager
def delayed(server_port, milliseconds):
    """Yields the proxy's port. It has a process of its own, so that it takes no turns from what is timed."""
    port = servers.free_port()
    command = [sys.executable, "-m", "benchmarks.delay", *map(str, (port, server_port, milliseconds))]
    with servers.serving(command, lambda: socket.create_connection(("127.0.0.1", port)).close()):
        yield port


def receive(source, pending, seconds):
    with contextlib.suppress(OSError):
        while data := source.recv(1 << 20):
            pending.put((time.monotonic() + seconds, data))
    pending.put(None)


def deliver(pending, target):
    with contextlib.suppress(OSError):
        for due, data in iter(pending.get, None):
            time.sleep(max(due - time.monotonic(), 0))
            target.sendall(data)
        target.shutdown(socket.SHUT_WR)


def serve(port, server_port, milliseconds):
    """Requests bear the whole delay of a round trip. What follows them is not held up, as on a real link."""
    with socket.create_server(("127.0.0.1", port)) as listener:
        while True:
            client, server = listener.accept()[0], socket.create_connection(("127.0.0.1", server_port))
            for source, target, seconds in (client, server, milliseconds / 1000), (server, client, 0):
                target.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                pending = queue.SimpleQueue()
                threading.Thread(target=receive, args=(source, pending, seconds), daemon=True).start()
                threading.Thread(target=deliver, args=(pending, target), daemon=True).start()


if __name__ == "__main__":
    serve(*map(int, sys.argv[1:]))
