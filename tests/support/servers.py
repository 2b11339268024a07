"""Real servers on loopback."""

import glob
import os
import shutil
import signal
import subprocess
import tempfile
import time
import uuid
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import partial
from pathlib import Path
from unittest import mock

import psycopg2
import pymysql
import pytest

from pykitchen.tools.compare.programs import free_port as free_port

USER, PASSWORD = "etl", "s3cr3t-pw"
INSTALLED = Path(os.environ.get("PYKITCHEN_TEST_SERVERS", "/var/cache/pykitchen"))
"""Where `.ci/install-databases` puts the servers that Debian lacks."""
QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}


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


def installed(name, folder):
    """Copies the server's initialised data into the folder, and gives its program."""
    if not (INSTALLED / name / "template").is_dir():
        pytest.skip(f"{name} is missing: .ci/install-databases {name}")
    subprocess.run(["cp", "-a", INSTALLED / name / "template", Path(folder, "data")], check=True)
    return INSTALLED / name / "server"


@contextmanager
def _unprivileged():
    """Yields a folder, and how to run a program there that refuses to be root."""
    with tempfile.TemporaryDirectory() as folder:
        how = {"cwd": folder}
        if os.geteuid() == 0:
            shutil.chown(folder, "nobody")
            how["user"] = "nobody"
        yield folder, how


@contextmanager
def postgresql(*settings, version=None):
    """Debian's, unless a version is given. Yields the port."""
    with _unprivileged() as (folder, how):
        if version:
            postgres = installed(f"postgresql-{version}", folder)
            Path(folder, "data").chmod(0o700)
        else:
            initdb, postgres = (program(name, "apt-get install postgresql") for name in ("initdb", "postgres"))
            Path(folder, "password").write_text(PASSWORD)
            options = ["-A", "scram-sha-256", "-E", "UTF8", "--no-locale", "--no-sync", "--pwfile=password"]
            subprocess.run([initdb, "-D", "data", "-U", USER, *options], check=True, **QUIET, **how)
        settings = [
            "listen_addresses=127.0.0.1",
            "unix_socket_directories=",
            "timezone=UTC",
            *(settings or ["fsync=off"]),
        ]
        port = free_port()
        command = [postgres, "-D", "data", "-p", str(port), *(f"-c{setting}" for setting in settings)]
        with serving(command, lambda: postgresql_client(port).close(), signal.SIGQUIT, **how):
            yield port


@contextmanager
def pgbouncer(server_port, *settings):
    """Yields the port. By default each transaction goes to the next of the pooler's own logins."""
    pooler = program("pgbouncer", "apt-get install pgbouncer")
    with _unprivileged() as (folder, how):
        port = free_port()
        lines = ["[databases]", f"* = host=127.0.0.1 port={server_port}", "[pgbouncer]", "listen_addr=127.0.0.1"]
        lines += [f"listen_port={port}", "unix_socket_dir=", "auth_type=plain", "auth_file=users"]
        lines += ["pool_mode=transaction", "server_round_robin=1", *settings]
        Path(folder, "pooler.ini").write_text("\n".join(lines) + "\n")
        Path(folder, "users").write_text(f'"{USER}" "{PASSWORD}"\n')
        with serving([pooler, "pooler.ini"], lambda: postgresql_client(port).close(), **how):
            yield port


def _mysql_data(folder):
    """A server that starts removes the temporary tables that it finds, so none may share that folder."""
    return [f"--datadir={folder}/data", f"--tmpdir={folder}", *(["--user=root"] if os.geteuid() == 0 else [])]


@contextmanager
def _serving_mysql(command, folder, settings):
    port = free_port()
    account = f"{USER}@'127.0.0.1'"
    Path(folder, "init.sql").write_text(
        f"create user if not exists {account} identified by '{PASSWORD}';\n"
        f"grant all on *.* to {account} with grant option;\n"
    )
    command = [*command, *_mysql_data(folder), f"--port={port}", "--bind-address=127.0.0.1"]
    command += [f"--socket={folder}/socket", f"--init-file={folder}/init.sql", "--skip-name-resolve"]
    with serving([*command, "--character-set-server=utf8mb4", *settings], lambda: mysql_client(port).close()):
        yield port


@contextmanager
def mariadb(*settings):
    """Yields the port."""
    install, server = (program(name, "apt-get install mariadb-server") for name in ("mariadb-install-db", "mariadbd"))
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run([install, "--no-defaults", *_mysql_data(folder), "--skip-test-db"], check=True, **QUIET)
        settings = settings or ["--innodb-flush-log-at-trx-commit=0"]
        with _serving_mysql([server, "--no-defaults"], folder, settings) as port:
            yield port


@contextmanager
def mysql(*settings, version):
    """MySQL itself, in GTID mode as hosted servers are. 8.4 offers TLS, and 5.7 does not. Yields the port."""
    gtid = ["--log-bin=binlog", "--server-id=1", "--gtid-mode=on", "--enforce-gtid-consistency=on"]
    usual = ["--innodb-flush-log-at-trx-commit=0", "--sync-binlog=0", "--log-bin-trust-function-creators"]
    usual += ["--local-infile=1", "--secure-file-priv="]
    with tempfile.TemporaryDirectory() as folder:
        server = installed(f"mysql-{version}", folder)
        with _serving_mysql([server], folder, [*gtid, *usual, *settings]) as port:
            yield port


BY_NAME = {
    "mariadb": mariadb,
    "mysql-5.7": partial(mysql, version="5.7"),
    "mysql-8.4": partial(mysql, version="8.4"),
    "mysql-8.4-plain": partial(mysql, "--tls-version=", version="8.4"),
    "postgresql": postgresql,
    "postgresql-9.5": partial(postgresql, version="9.5"),
    "postgresql-18": partial(postgresql, version="18"),
}


def numbers(first, last):
    """A table whose column `seq` counts from `first` to `last`, for MySQL, which has nothing that generates rows."""
    digit = " union all ".join(f"select {n} as d" for n in range(10))
    places = range(len(str(last - first)))
    value = " + ".join([str(first), *(f"{10**n} * d{n}.d" for n in places)])
    digits = " cross join ".join(f"({digit}) d{n}" for n in places)
    return f"(select {value} as seq from {digits} order by 1 limit {last - first + 1}) numbers"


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

    def with_options(self, type=None, **options):
        """The connection, with these JDBC options."""
        type = type or self.type
        return self.connection(attributes={f"EXTRA_OPTION_{type}.{k}": v for k, v in options.items()}, type=type)

    def skip_without_checks(self):
        if self.type == "MYSQL" and self.client.get_server_info().startswith("5.7"):
            pytest.skip("MySQL 5.7 passes over CHECK constraints")

    def login_with(self, privileges):
        """A new user, who has only these on the tables that exist. Gives the changes for `connection`."""
        user = f"clerk_{uuid.uuid4().hex[:8]}"
        if self.type == "POSTGRESQL":
            self(
                f"create user {user} password '{PASSWORD}'",
                f"revoke temporary on database {self.name} from public",
                "revoke create on schema public from public",
                f"grant {privileges} on all tables in schema public to {user}",
            )
        else:
            account = f"{user}@'127.0.0.1'"
            self(
                f"create user {account} identified by '{PASSWORD}'", f"grant {privileges} on {self.name}.* to {account}"
            )
        return {"username": user}

    def __call__(self, *statements):
        """Run statements; gives the rows of the last."""
        with closing(self.client.cursor()) as cursor:
            for statement in statements:
                cursor.execute(statement)
            return [tuple(row) for row in cursor.fetchall()] if cursor.description else []


@contextmanager
def new_database(server, port):
    """An empty database on a running server, which is named as in `BY_NAME`."""
    type, client = ("POSTGRESQL", postgresql_client) if server.startswith("postgresql") else ("MYSQL", mysql_client)
    name = f"db_{uuid.uuid4().hex[:12]}"
    with closing(client(port)) as admin:
        admin.cursor().execute(f"create database {name}")
    with closing(client(port, name)) as own:
        yield Database(type, name, own, port)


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
