"""Throw-away databases and folders for the benchmarks that run the sync example."""

import contextlib
import os
import sqlite3
import tempfile
import uuid
from pathlib import Path
from unittest import mock

from tests.support import servers

SERVERS = {"postgresql": servers.postgresql, "mariadb": servers.mariadb, "sqlite": contextlib.nullcontext}
_CLIENTS = {"postgresql": ("POSTGRESQL", servers.postgresql_client), "mariadb": ("MYSQL", servers.mysql_client)}


@contextlib.contextmanager
def workplace(kind, port):
    """An empty database, in an empty working folder with a Kettle home of its own."""
    with (
        tempfile.TemporaryDirectory() as folder,
        contextlib.chdir(folder),
        mock.patch.dict(os.environ, KETTLE_HOME=f"{folder}/home"),
    ):
        if kind == "sqlite":
            type, name = "SQLITE", str(Path(folder, "db.sqlite"))
            client = sqlite3.connect(name, isolation_level=None)
        else:
            (type, connect), name = _CLIENTS[kind], f"db_{uuid.uuid4().hex[:12]}"
            with contextlib.closing(connect(port)) as admin:
                admin.cursor().execute(f"create database {name}")
            client = connect(port, name)
        with contextlib.closing(client):
            yield servers.Database(type, name, client, port or "")
