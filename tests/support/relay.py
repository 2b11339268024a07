"""Stands between a run and one of the tests' servers, to hold the run at an exact point."""

import re
import socket
import threading
from contextlib import ExitStack, suppress

from pykitchen.net.calls import hang_up


class Relay(ExitStack):
    """Passes all on until a request matches `pattern`, and then holds up that connection until `release`.

    The request is held back, or with `answer` it is passed on, and so many bytes of what the server says to it.
    """

    def __init__(self, port, pattern, answer=None):
        super().__init__()
        self.target, self.pattern, self.answer = int(port), re.compile(pattern.encode(), re.IGNORECASE), answer
        self.reached, self.released, self.sockets = threading.Event(), threading.Event(), []
        listener = self._kept(socket.create_server(("127.0.0.1", 0)))
        self.port = listener.getsockname()[1]
        self.callback(self.release)
        _in_a_thread(self._accept, listener)

    def release(self):
        self.released.set()

    def cut(self):
        """As when the network goes."""
        for each in self.sockets:
            hang_up(each)

    def _kept(self, connection):
        self.sockets.append(self.enter_context(connection))
        self.callback(hang_up, connection)  # closing alone leaves it open while a thread waits on it
        return connection

    def _accept(self, listener):
        while True:
            client, _ = listener.accept()
            try:
                server = socket.create_connection(("127.0.0.1", self.target))
            except OSError:
                client.close()
                continue
            allowance = []
            for each in (client, server):
                self._kept(each).setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            _in_a_thread(self._requests, client, server, allowance, ending=server)
            _in_a_thread(self._answers, server, client, allowance, ending=client)

    def _hold(self):
        self.reached.set()
        self.released.wait()

    def _requests(self, client, server, allowance):
        while content := client.recv(1 << 16):
            if not self.reached.is_set() and self.pattern.search(content):
                self._hold() if self.answer is None else allowance.append(self.answer)
            server.sendall(content)
        if allowance:  # nor does the server learn that the client has gone
            self.released.wait()

    def _answers(self, server, client, allowance):
        while content := server.recv(1 << 16):
            if allowance and len(content) > allowance[0]:
                client.sendall(content[: allowance[0]])
                content = content[allowance[0] :]
                self._hold()
                allowance.clear()
            elif allowance:
                allowance[0] -= len(content)
            client.sendall(content)


def _in_a_thread(work, *arguments, ending=None):
    def run():
        with suppress(OSError):
            work(*arguments)
        hang_up(ending)

    threading.Thread(target=run, daemon=True).start()
