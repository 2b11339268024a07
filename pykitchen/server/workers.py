"""The server's side of the processes that do the runs. Each does one, and spares are started ahead."""

import asyncio
import signal
from collections import deque
from collections.abc import AsyncIterator
from contextlib import suppress
from multiprocessing.connection import Connection

from pykitchen.core import environment, pythons, threads

LEAVING_SECONDS = 5
"""For a process to close what its run has left open."""
SPARES = 2
"""So that one is warm while the next is still starting."""


class Worker:
    def __init__(self) -> None:
        """Blocks until the process exists."""
        own = environment.current()
        started = pythons.start(_main, dict(own.variables), preloaded="pykitchen.server.preloaded")
        self._process, self._pipe = started

    @property
    def is_alive(self) -> bool:
        return self._process.is_alive()

    def send(self, message: object) -> None:
        with suppress(OSError):  # its death shows in `messages`
            self._pipe.send(message)

    async def messages(self) -> AsyncIterator[object]:
        """Until its end of the pipe is closed. The next is read only when asked for, so none pile up here."""
        loop = asyncio.get_running_loop()
        reader = threads.Pool(1)
        try:
            while True:
                yield await loop.run_in_executor(reader, self._pipe.recv)
        except (EOFError, OSError):
            return
        finally:
            reader.shutdown(wait=False)

    def kill(self) -> None:
        self._process.kill()

    def close(self) -> str:
        """Blocks until the process is gone, and tells how it went."""
        self._pipe.close()
        self._process.join(LEAVING_SECONDS)
        self._process.kill()
        self._process.join()
        code = self._process.exitcode or 0
        self._process.close()
        return f"the signal {-code} ({signal.strsignal(-code)})" if code < 0 else f"the exit code {code}"


def _main(pipe: Connection, variables: dict[str, str]) -> None:
    """Imports the engine there, and not in the server."""
    from pykitchen.server.running import main

    main(pipe, variables)


class Spares:
    def __init__(self) -> None:
        self._starter = threads.Pool(1)
        self._coming = deque(self._starter.submit(Worker) for _ in range(SPARES))

    async def ready(self) -> None:
        await asyncio.wrap_future(self._coming[0])

    async def take(self) -> Worker:
        """One that has died while it waited is passed over."""
        for _ in range(SPARES):
            worker = await self._next()
            if worker.is_alive:
                return worker
            await asyncio.to_thread(worker.close)
        return await self._next()

    async def close(self) -> None:
        while self._coming:
            with suppress(OSError, EOFError):
                worker = await asyncio.wrap_future(self._coming.popleft())
                await asyncio.to_thread(worker.close)
        self._starter.shutdown()

    async def _next(self) -> Worker:
        self._coming.append(self._starter.submit(Worker))
        return await asyncio.wrap_future(self._coming.popleft())
