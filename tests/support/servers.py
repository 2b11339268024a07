"""Real servers on loopback."""

import glob
import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from unittest import mock

import psycopg2
import pymysql
import pytest

USER, PASSWORD = "etl", "s3cr3t-pw"
QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def program(name, install):
    """The path of a program; without it the test is skipped, with the line that installs it."""
    folders = [os.environ["PATH"], "/usr/sbin", *glob.glob("/usr/lib/postgresql/*/bin")]
    return shutil.which(name, path=os.pathsep.join(folders)) or pytest.skip(f"{name} is missing: {install}")


@contextmanager
def serving(command, probe, stop=signal.SIGKILL, **how):
    """Run a server until the block ends. It is ready once `probe` raises nothing."""
    server = subprocess.Popen(command, **(QUIET | how))
    try:
        deadline = time.monotonic() + 180
        while True:
            with suppress(Exception):
                probe()
                break
            assert server.poll() is None and time.monotonic() < deadline, f"{command[0]} did not start"
            time.sleep(0.05)
        yield server
    finally:
        server.send_signal(stop)
        server.wait()


def postgresql_client(port, database="postgres"):
    client = psycopg2.connect(host="127.0.0.1", port=port, user=USER, password=PASSWORD, dbname=database)
    client.autocommit = True
    return client


def mysql_client(port, database=None):
    return pymysql.connect(
        host="127.0.0.1", port=port, user=USER, password=PASSWORD, database=database, autocommit=True
    )


@contextmanager
def postgresql(*settings):
    """Yields the port."""
    initdb, postgres = (program(name, "apt-get install postgresql") for name in ("initdb", "postgres"))
    with tempfile.TemporaryDirectory() as folder:
        how, port = {"cwd": folder}, free_port()
        Path(folder, "password").write_text(PASSWORD)
        if os.geteuid() == 0:
            shutil.chown(folder, "nobody")
            how["user"] = "nobody"
        options = ["-A", "scram-sha-256", "-E", "UTF8", "--no-locale", "--no-sync", "--pwfile=password"]
        subprocess.run([initdb, "-D", "data", "-U", USER, *options], check=True, **QUIET, **how)
        settings = [
            "listen_addresses=127.0.0.1",
            "unix_socket_directories=",
            "timezone=UTC",
            *(settings or ["fsync=off"]),
        ]
        command = [postgres, "-D", "data", "-p", str(port), *(f"-c{setting}" for setting in settings)]
        with serving(command, lambda: postgresql_client(port).close(), signal.SIGQUIT, **how):
            yield port


@contextmanager
def mariadb(*settings):
    """Yields the port."""
    install, server = (program(name, "apt-get install mariadb-server") for name in ("mariadb-install-db", "mariadbd"))
    with tempfile.TemporaryDirectory() as folder:
        port = free_port()
        common = ["--no-defaults", f"--datadir={folder}/data", *(["--user=root"] if os.geteuid() == 0 else [])]
        subprocess.run([install, *common, "--skip-test-db"], check=True, **QUIET)
        grant = f"grant all on *.* to {USER}@'127.0.0.1' identified by '{PASSWORD}' with grant option;\n"
        Path(folder, "init.sql").write_text(grant)
        command = [server, *common, f"--port={port}", "--bind-address=127.0.0.1", f"--socket={folder}/socket"]
        command += [f"--init-file={folder}/init.sql", "--skip-name-resolve", "--character-set-server=utf8mb4"]
        with serving(
            [*command, *(settings or ["--innodb-flush-log-at-trx-commit=0"])], lambda: mysql_client(port).close()
        ):
            yield port


class Database:
    """An empty database. Kettle files know it as the connection `db`."""

    def __init__(self, type, name, client, port=""):
        self.type, self.name, self.client, self.port = type, name, client, port

    def connection(self, name="db", attributes=(), **changes):
        flags = {"SUPPORTS_BOOLEAN_DATA_TYPE": "Y", "SUPPORTS_TIMESTAMP_DATA_TYPE": "Y", **dict(attributes)}
        return {
            "name": name,
            "type": self.type,
            "access": "Native",
            "server": "127.0.0.1",
            "port": self.port,
            "database": self.name,
            "username": USER,
            "password": PASSWORD,
            "attributes": {"attribute": [{"code": code, "attribute": value} for code, value in flags.items()]},
            **changes,
        }

    def __call__(self, *statements):
        """Run statements; gives the rows of the last."""
        with closing(self.client.cursor()) as cursor:
            for statement in statements:
                cursor.execute(statement)
            return [tuple(row) for row in cursor.fetchall()] if cursor.description else []


@contextmanager
def fragile(type):
    """Yields a database on a server of its own, and a function that crashes the server and starts it again."""
    start, settings, client = {
        "POSTGRESQL": (postgresql, ["fsync=off"], postgresql_client),
        "MYSQL": (mariadb, ["--innodb-flush-log-at-trx-commit=2", "--skip-ssl"], mysql_client),
    }[type]
    really_serving, running, starts = serving, ExitStack(), []

    def noting(*arguments, **how):
        starts.append(lambda: running.enter_context(really_serving(*arguments, **how)))
        starts[0]()
        return running

    def restart():
        running.close()
        db.client.close()
        starts[0]()
        db.client = client(port, "shop")

    with ExitStack() as server:
        with mock.patch(f"{__name__}.serving", noting):
            port = server.enter_context(start(*settings))
        with closing(client(port)) as admin:
            admin.cursor().execute("create database shop")
        db = Database(type, "shop", client(port, "shop"), port)
        yield db, restart
        db.client.close()
