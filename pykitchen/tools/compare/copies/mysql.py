"""Copies of MySQL and MariaDB databases, made by mysqldump."""

import os
import re
import signal
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import AbstractContextManager, closing, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import pymysql
from pymysql.cursors import SSCursor

from pykitchen.core.errors import KettleError
from pykitchen.db.mysql import DATABASE
from pykitchen.db.mysql import login as production_login
from pykitchen.db.mysql.login import Tls
from pykitchen.model.connection import Connection
from pykitchen.tools.compare import programs, table_files
from pykitchen.tools.compare.copies.server import MARK, Login, Server

_SYSTEM = ("information_schema", "mysql", "performance_schema", "sys")
_SETTINGS = """
    auto_increment_increment auto_increment_offset character_set_server collation_server default_week_format
    div_precision_increment explicit_defaults_for_timestamp group_concat_max_len lc_time_names lower_case_table_names
    max_sp_recursion_depth sql_mode
    """.split()  # noqa: SIM905
_WITHIN_DATABASES = (
    "alter, alter routine, create, create routine, create temporary tables, create view, delete, drop, execute, index, "
    "insert, lock tables, references, select, show databases, show view, trigger, update"
)
_TLS_MODES = {
    Tls.OFF: {"ssl-mode": "DISABLED", "ssl": "0"},
    Tls.IF_OFFERED: {"ssl-mode": "PREFERRED", "ssl-verify-server-cert": "0"},
    Tls.REQUIRED: {"ssl-mode": "REQUIRED", "ssl": "1", "ssl-verify-server-cert": "0"},
    Tls.TRUSTED_CERTIFICATE: {"ssl-mode": "VERIFY_CA", "ssl": "1", "ssl-verify-server-cert": "1"},
    Tls.TRUSTED_NAME: {"ssl-mode": "VERIFY_IDENTITY", "ssl": "1", "ssl-verify-server-cert": "1"},
}
"""In the words of both makers' programs. Each passes over the other's."""
_WAYS_OUT = """
    select 'foreign table', table_schema, table_name from information_schema.tables
    where engine in ('FEDERATED', 'CONNECT', 'SPIDER', 'S3', 'SPHINX')
    union select 'routine', routine_schema, routine_name from information_schema.routines
    where lower(routine_definition) regexp 'into[[:space:]]+(out|dump)file|sys_(exec|eval)'"""
_COLUMNS = """
    select column_name, column_type, data_type from information_schema.columns
    where table_schema = %s and table_name = %s order by ordinal_position"""
_OF_PRODUCTION = re.compile(rb"DEFINER=`[^`]*`@`[^`]*`|(?:DATA|INDEX) DIRECTORY ?= ?'[^']*'")
_BINARY = re.compile("blob|binary|bit|geom|point|linestring|polygon")


class MySQL(Server):
    title = "MySQL"

    def __init__(self, folder: Path, home: Path, named: Login | None, is_sandboxed: bool) -> None:
        super().__init__(folder, home, named, is_sandboxed)
        self._settings: dict[str, str] = {}
        self._is_mariadb = False

    # Production

    @staticmethod
    def identity(source: Connection) -> object:
        with _production(source) as cursor:
            return _rows(cursor, "select @@hostname, @@port, @@datadir")[0]

    def ways_out(self) -> Iterator[tuple[str, str]]:
        for source in self.sources:
            with _production(source) as cursor:
                found = _rows(cursor, _WAYS_OUT)
            yield from ((kind, name) for kind, database, name in found if database in self.databases)

    def dump(self, words: Collection[str], sample: int | None) -> None:
        with _production(self.sources[0]) as cursor:
            self._settings = dict(_rows(cursor, "show global variables"))
        self._is_mariadb = "mariadb" in self._settings["version"].lower()
        limit = [] if sample is None else [f"--where=true limit {sample}"]
        with (self.folder / "all.sql").open("wb") as whole:
            for source, databases in self._readers(words).items():
                self.databases += databases
                with self._dumped(source, databases, *limit).open("rb") as part:
                    whole.writelines(map(_portable, part))
                if sample is not None:
                    self.sampled += _larger_than(sample, source, databases)

    def _readers(self, words: Collection[str]) -> dict[Connection, list[str]]:
        """The databases that the job uses or that those refer to, by a connection that may read them."""
        visible: dict[str, Connection] = {}
        for source in self.sources:
            with _production(source) as cursor:
                for (name,) in _rows(cursor, "show databases"):
                    if name not in _SYSTEM and (name not in visible or name == source.database):
                        visible[name] = source
        named = {*words, *(source.database.lower() for source in self.sources)}
        wanted = [name for name in visible if name.lower() in named]
        for database in wanted:
            schema = self._dumped(visible[database], [database], "--no-data").read_text("utf-8", "replace")
            qualifiers = set(re.findall(r"(?<![\w$-])([\w$-]+)`?\.", schema))
            wanted += [name for name in visible if name in qualifiers and name not in wanted]
        by_login: dict[str, Connection] = {}
        readers: dict[Connection, list[str]] = {}
        for database in reversed(wanted):
            reader = by_login.setdefault(visible[database].user, visible[database])
            readers.setdefault(reader, []).append(database)
        return readers

    def _dumped(self, source: Connection, databases: list[str], *options: str) -> Path:
        arguments = production_login.arguments(source)
        login = {name: str(arguments[name]) for name in ("host", "port", "user")} | {"password": source.password}
        files = {"ssl-ca": source.option("ssl_ca") or source.option("serverSslCert")}
        files |= {"ssl-cert": source.option("ssl_cert"), "ssl-key": source.option("ssl_key")}
        login |= {name: file for name, file in files.items() if file} | _TLS_MODES[production_login.tls_mode(source)]
        dump = self.folder / "part.sql"
        login_file = self.folder / "production"
        command = [self._program("mariadb-dump", "mysqldump"), _option_file(login_file, login)]
        command += ["--single-transaction", "--routines", "--triggers", "--hex-blob", "--no-tablespaces"]
        command += ["--skip-comments", "--loose-set-gtid-purged=OFF", "--loose-column-statistics=0", *options]
        command += [f"--result-file={dump}", "--databases", "--", *databases]
        try:
            programs.run(f"Copying [{source.name}]", command, self.folder)
        finally:
            login_file.unlink()
        return dump

    # The copies

    def jdbc_url(self, source: Connection) -> str:
        kind = source.type.lower()
        scheme = kind if kind in DATABASE.sqlalchemy_drivers else "mysql"
        return f"jdbc:{scheme}://{self.login.host}:{self.login.port}/{source.database}"

    def jdbc_options(self) -> dict[str, str]:
        return {"useSSL": "false", "allowPublicKeyRetrieval": "true"} if self.is_throwaway else {}

    def read_tables(self, folder: Path) -> None:
        databases = list(self._marks()) if self.is_throwaway else self.databases
        with self._cursor() as cursor:
            cursor.execute("set sql_mode = '', time_zone = '+00:00'")
            for database, table in _tables(cursor, databases):
                columns, types, kinds = zip(*_rows(cursor, _COLUMNS, database, table), strict=True)
                cells = ", ".join(map(_cell, columns, kinds))
                cursor.execute(f"select cast(concat_ws('\\t', {cells}) as binary) from {_quoted(database, table)}")
                heading = table_files.Heading(f"{self.label}{database}.{table}", columns, types)
                with table_files.writing(folder, heading) as file:
                    file.writelines(row + b"\n" for (row,) in cursor)

    def _initialise(self, data: Path) -> None:
        server = self._server()
        if "mariadb" in programs.run("Asking for the server's version", [server, "--version"], self.home).lower():
            command = [self._program("mariadb-install-db", "mysql_install_db"), "--no-defaults", "--skip-test-db"]
        else:
            command = [server, "--no-defaults", "--initialize-insecure"]
        folding = f"--lower-case-table-names={min(int(self._settings['lower_case_table_names']), 1)}"
        programs.run("Making a MySQL server", [*command, *self._folders(data), folding], self.home)
        (self.home / "accounts.sql").write_text("".join(f"{statement};\n" for statement in self._accounts()), "utf-8")

    def _accounts(self) -> Iterator[str]:
        """Outside a sandbox, none may have the server write files or change its settings."""
        yield "drop user if exists root@localhost"
        for user in {self.login.user, *map(self.user_for, self.sources)}:
            account = f"{_quoted(user)}@'{self.login.host}'"
            yield f"create user if not exists {account} identified by '{self.login.password}'"
            yield f"grant {'all' if self.is_confined else _WITHIN_DATABASES} on *.* to {account}"

    def _serving(self, data: Path) -> AbstractContextManager[None]:
        command = [self._server(), "--no-defaults", *self._folders(data), f"--init-file={self.home}/accounts.sql"]
        command += [f"--bind-address={self.login.host}", f"--port={self.login.port}", "--socket=", "--loose-mysqlx=0"]
        command += ["--skip-name-resolve", "--skip-log-bin", "--local-infile=1", "--loose-event-scheduler=OFF"]
        command += ["--innodb-flush-log-at-trx-commit=0", "--max-allowed-packet=1G", "--max-connections=1000"]
        command += [f"--secure-file-priv={'' if self.is_confined else self.home}"]
        command += [f"--{name}={self._settings[name]}" for name in _SETTINGS if name in self._settings]
        isolation = self._settings.get("transaction_isolation") or self._settings["tx_isolation"]
        command += [f"--transaction-isolation={isolation}"]
        zone = self._settings["time_zone"]
        command += [f"--default-time-zone={zone}"] if zone[0] in "+-" else []
        variables = {"TZ": zone} if zone[0] not in "+-" and zone != "SYSTEM" else {}  # it has no table of zones
        return programs.serving(command, self.home, variables, self._is_ready, signal.SIGTERM)

    def _folders(self, data: Path) -> list[str]:
        as_root = ["--user=root"] if os.name == "posix" and os.geteuid() == 0 else []
        return [f"--datadir={data}", f"--tmpdir={self.home}", "--loose-innodb-log-file-size=16M", *as_root]

    def _is_ready(self) -> bool:
        try:
            with self._cursor():
                return True
        except KettleError:
            return False

    def _restore(self) -> None:
        login = {name: str(value) for name, value in vars(self.login).items()}
        options = _option_file(self.home / "client", login | {"get-server-public-key": "1"})
        command = [self._program("mariadb", "mysql"), options, "--binary-mode", "--max-allowed-packet=1G"]
        purpose = f"Restoring the copies of a server of version {self._settings['version']}"
        try:
            with (self.folder / "all.sql").open("rb") as dump:
                programs.run(purpose, command, self.home, stdin=dump.fileno())
        finally:
            with self._cursor() as cursor:
                for database in self._marks().keys() & self.databases if not self.is_throwaway else ():
                    cursor.execute(f"create view {_quoted(database, MARK)} as select 1")

    def _marks(self) -> dict[str, bool]:
        with self._cursor() as cursor:
            marked = _rows(cursor, "select table_schema from information_schema.views where table_name = %s", MARK)
            return {row[0]: row in marked for row in _rows(cursor, "show databases") if row[0] not in _SYSTEM}

    def _drop(self, database: str) -> None:
        with self._cursor() as cursor:
            cursor.execute(f"drop database {_quoted(database)}")

    def _cursor(self) -> AbstractContextManager[Any]:
        connect = partial(pymysql.connect, **vars(self.login), charset="utf8mb4", autocommit=True)
        return _cursor("The server for the copies", connect)

    # Its programs

    def _server(self) -> str:
        return self._program("mariadbd", "mysqld")

    def _program(self, of_mariadb: str, of_mysql: str) -> str:
        names = [of_mariadb, of_mysql] if self._is_mariadb else [of_mysql, of_mariadb]
        return programs.find(names, self._remedy, last=["/usr/sbin", "/usr/libexec"])


def _quoted(*names: str) -> str:
    return ".".join("`" + name.replace("`", "``") + "`" for name in names)


def _cell(column: str, kind: str) -> str:
    """The SQL for a value as `table_files` has it."""
    text = f"convert({_quoted(column)} using utf8mb4)"
    if _BINARY.search(kind):
        text = f"hex({_quoted(column)})"
    elif re.search("char|text|json|enum|set", kind):
        for sign, escaped in (("\\\\", "\\\\"), ("\\t", "t"), ("\\n", "n"), ("\\r", "r")):
            text = f"replace({text}, '{sign}', '\\\\{escaped}')"
    return f"ifnull({text}, '\\\\N')"


def _portable(line: bytes) -> bytes:
    """A line of a dump, without production's accounts and folders."""
    return line if line.startswith((b"INSERT INTO ", b"(")) else _OF_PRODUCTION.sub(b"", line)


def _tables(cursor: Any, databases: list[str]) -> list[tuple[str, str]]:
    asked = """
        select table_schema, table_name from information_schema.tables
        where table_type in ('BASE TABLE', 'SYSTEM VERSIONED')"""
    return [(database, table) for database, table in _rows(cursor, asked) if database in databases]


def _larger_than(rows: int, source: Connection, databases: list[str]) -> list[str]:
    with _production(source) as cursor:
        tables = _tables(cursor, databases)
        return [".".join(each) for each in tables if _rows(cursor, f"select 1 from {_quoted(*each)} limit {rows}, 1")]


def _rows(cursor: Any, sql: str, *parameters: object) -> list[Any]:
    cursor.execute(sql, parameters or None)
    return list(cursor.fetchall())


@contextmanager
def _production(source: Connection) -> Iterator[Any]:
    """Without a database, which the job may be about to make."""
    from pykitchen.db.mysql import driver  # a trial has no need of it, and starts sooner without

    arguments = production_login.arguments(source) | {"database": None}
    needs_tls = production_login.tls_mode(source) != Tls.IF_OFFERED
    with _cursor(f"The connection [{source.name}]", lambda: driver.connect(arguments, needs_tls)) as cursor:
        cursor.execute("start transaction read only")
        yield cursor


@contextmanager
def _cursor(title: str, connect: Callable[[], Any]) -> Iterator[Any]:
    try:
        with closing(connect()) as client:
            yield client.cursor(SSCursor)
    except pymysql.Error as error:
        raise KettleError(f"{title}: {error.args[-1]}") from None


def _option_file(file: Path, login: Mapping[str, str]) -> str:
    """The option with which MySQL's programs log in so, with nothing of it on their command line."""
    lines = ["[client]", "protocol=tcp", "default-character-set=utf8mb4"]
    for name, value in login.items():
        escaped = value.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n")
        lines.append(f'loose-{name}="{escaped}"')
    file.write_text("\n".join(lines) + "\n", "utf-8")
    return f"--defaults-file={file}"
