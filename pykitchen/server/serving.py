"""Listens, and serves until a signal or `stopCarte`."""

import asyncio
import re
import signal
import socket
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import uvicorn
from starlette.applications import Starlette

from pykitchen.core.log import Log
from pykitchen.net import hosts
from pykitchen.server.app import application
from pykitchen.server.configuration import Configuration
from pykitchen.server.dispatcher import Dispatcher
from pykitchen.server.limits import Limits
from pykitchen.server.logins import Logins, is_loopback
from pykitchen.watchers.history import store

IDLE_SECONDS = 60
"""Of a connection between requests. Kettle keeps its own open between two polls."""
LAST_ANSWERS_SECONDS = 3


def serve(configuration: Configuration) -> None:
    log = Log("Carte")
    limits = Limits.from_settings()
    logins = Logins.find(configuration, log)
    for tag in configuration.without_effect:
        log.minimal(f"<{tag}> has no effect: there is no Jetty here, and no cluster of Kettle's own")
    with hosts.listening(configuration.host, configuration.port) as listener:
        if not is_loopback(listener.getsockname()[0]):
            logins.drop_stock(log)
            if not configuration.key_store:
                log.minimal("Without <sslConfig>, logins and jobs cross the network unencrypted")
        asyncio.run(_serve(configuration, logins, limits, listener, log))


async def _serve(
    configuration: Configuration, logins: Logins, limits: Limits, listener: socket.socket, log: Log
) -> None:
    port = listener.getsockname()[1]
    dispatcher = Dispatcher(_folder(configuration.host, port), limits, configuration.kept_minutes)
    try:
        app = application(configuration, logins, dispatcher)
        server = _Server(_settings(app, configuration), dispatcher)
        app.state.shut_down = server.shut_down
        await dispatcher.open()
        log.minimal(f"Created listener for webserver @ address : {configuration.host}:{port}")
        await server.serve([listener])
    finally:
        await dispatcher.close()


def _folder(host: str, port: int) -> Path:
    """Only one server can have this address, so it needs no other lock."""
    return store.folder() / f"server-{re.sub(r'[^a-z0-9.-]', '_', host.lower())}-{port}"


def _settings(app: Starlette, configuration: Configuration) -> uvicorn.Config:
    """No request is logged: addresses hold passwords."""
    with ExitStack() as loading:
        tls: dict[str, Any] = {}
        if configuration.key_store:
            path, password = loading.enter_context(configuration.key_store.as_pem_file())
            tls = {"ssl_certfile": path, "ssl_keyfile_password": password}
        settings = uvicorn.Config(
            app,
            http="h11",
            ws="none",
            lifespan="off",
            log_level="warning",
            access_log=False,
            proxy_headers=False,
            server_header=False,
            timeout_keep_alive=IDLE_SECONDS,
            timeout_graceful_shutdown=LAST_ANSWERS_SECONDS,
            **tls,
        )
        settings.load()
    return settings


class _Server(uvicorn.Server):
    def __init__(self, settings: uvicorn.Config, dispatcher: Dispatcher) -> None:
        super().__init__(settings)
        self._dispatcher = dispatcher

    def shut_down(self) -> None:
        self.should_exit = True

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        """The runs end first, so that those who wait for one get their answer."""
        await self._dispatcher.cut_off()
        await super().shutdown(sockets)

    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """uvicorn would raise the signal again before all is closed."""
        for number in (signal.SIGTERM, signal.SIGINT):
            signal.signal(number, lambda *_: self.shut_down())
        yield
