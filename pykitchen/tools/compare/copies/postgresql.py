"""Copies of PostgreSQL databases, made by pg_dump."""

import glob
import os
import re
import shutil
import signal
from collections.abc import Collection, Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote

import psycopg2

from pykitchen.core.errors import KettleError
from pykitchen.db.postgresql import login as production_login
from pykitchen.model.connection import Connection
from pykitchen.tools.compare import programs, table_files
from pykitchen.tools.compare.copies.server import MARK, Login, Server

_OWNER = "pykitchen_owner"
_HOME_DATABASE = "template1"
"""Production's may be called postgres, so that one cannot be used to drop and make the others."""
_UNPRIVILEGED = "nobody"

_TABLES = """
    select format('%%I.%%I', n.nspname, c.relname),
           array_agg(a.attname::text order by a.attnum),
           array_agg(format_type(a.atttypid, a.atttypmod) order by a.attnum)
    from pg_class c join pg_namespace n on n.oid = c.relnamespace join pg_attribute a on a.attrelid = c.oid
    where c.relkind::text = any(%s) and (c.relkind <> 'm' or c.relispopulated) and a.attnum > 0 and not a.attisdropped
      and n.nspname !~ '^pg_|^information_schema$' and coalesce(row_to_json(a)->>'attgenerated', '') = any(%s)
    group by 1"""
_WAYS_OUT = """
    select 'foreign table', relname::text from pg_class where relkind = 'f'
    union select 'extension', extname::text from pg_extension where extname ~ '^(dblink|http|pg_net|pg_curl|aws_.*)$'
    union select 'function', p.proname::text
    from pg_proc p join pg_language l on l.oid = p.prolang join pg_namespace n on n.oid = p.pronamespace
    where l.lanispl and (not l.lanpltrusted or p.prosrc ~* '\\mcopy\\M[^;]*\\m(to|program)\\M')
      and n.nspname not in ('pg_catalog', 'information_schema')"""
_SETTINGS = """
    select name, current_setting(name) from pg_settings where name in (
        'search_path', 'IntervalStyle', 'default_transaction_isolation', 'default_text_search_config',
        'standard_conforming_strings', 'transform_null_equals', 'bytea_output')"""
_FOREIGN_KEY = re.compile(rb"^( +ADD CONSTRAINT .* FOREIGN KEY .*?)(?: NOT VALID)?;$", re.MULTILINE)


class _Traits(NamedTuple):
    """Of one of production's databases."""

    encoding: str
    collation: str
    character_classes: str
    icu_locale: str | None


class PostgreSQL(Server):
    title = "PostgreSQL"

    def __init__(self, folder: Path, home: Path, named: Login | None, is_sandboxed: bool) -> None:
        super().__init__(folder, home, named, is_sandboxed)
        self._version = ""
        self._roles: list[str] = []
        self._traits: dict[str, _Traits] = {}
        self._settings: dict[tuple[str, str], list[tuple[str, str]]] = {}
        """By database and user."""

    # Production

    @staticmethod
    def identity(source: Connection) -> object:
        with _production(source) as cursor:
            return _rows(cursor, "select extract(epoch from pg_postmaster_start_time()), current_setting('port')")[0]

    def ways_out(self) -> Iterator[tuple[str, str]]:
        for source in self._by_database().values():
            with _production(source) as cursor:
                yield from _rows(cursor, _WAYS_OUT)

    def dump(self, words: Collection[str], sample: int | None) -> None:
        for source in self.sources:
            with _production(source) as cursor:
                self._note_traits(cursor, source)
        for database, source in self._by_database().items():
            self.databases.append(database)
            self._dump(source, self._dump_of(database), sample)

    def _by_database(self) -> dict[str, Connection]:
        return {_database_of(source): source for source in reversed(self.sources)}

    def _note_traits(self, cursor: Any, source: Connection) -> None:
        self._version = str(cursor.connection.server_version // 10_000)
        self._roles = [name for (name,) in _rows(cursor, "select rolname from pg_roles where rolname !~ '^pg_'")]
        asked = "select pg_encoding_to_char(encoding), row_to_json(d) from pg_database d where datname = %s"
        encoding, row = _rows(cursor, asked, _database_of(source))[0]
        icu_locale = row.get("daticulocale") or row.get("datlocale") if row.get("datlocprovider") == "i" else None
        self._traits[_database_of(source)] = _Traits(encoding, row["datcollate"], row["datctype"], icu_locale)
        if not source.option("currentSchema") or (_database_of(source), self.user_for(source)) not in self._settings:
            self._settings[_database_of(source), self.user_for(source)] = _rows(cursor, _SETTINGS)

    def _dump_of(self, database: str) -> Path:
        return self.folder / f"{self.databases.index(database)}.sql"

    def _dump(self, source: Connection, dump: Path, sample: int | None) -> None:
        if sample is None:
            self._pg_dump(source, dump)
            return
        keys = dump.with_suffix(".keys")
        with _production(source) as cursor:
            tables = _rows(cursor, _TABLES, ["r"], [""])
            large = [each for each in tables if _rows(cursor, f"select from only {each[0]} offset {sample} limit 1")]
            left_out = [f"--exclude-table-data={table}" for table, _, _ in large]
            self._pg_dump(source, dump, "--section=pre-data", "--section=data", *left_out)
            self._pg_dump(source, keys, "--section=post-data")
            cursor.execute("set datestyle = iso; set intervalstyle = postgres; set extra_float_digits = 3")
            with dump.open("ab") as file:
                for table, columns, _ in large:
                    listed = ", ".join(map(_quoted, columns))
                    file.write(f"set client_encoding = utf8;\ncopy {table} ({listed}) from stdin;\n".encode())
                    cursor.copy_expert(f"copy (select {listed} from only {table} limit {sample}) to stdout", file)
                    file.write(b"\\.\n")
                    self.sampled.append(f"{_database_of(source)}.{table}")
                file.write(_FOREIGN_KEY.sub(rb"\1 NOT VALID;", keys.read_bytes()))  # rows may lack their parents

    def _pg_dump(self, source: Connection, dump: Path, *options: str) -> None:
        without = ["owner", "privileges", "tablespaces", "comments", "publications", "subscriptions", "security-labels"]
        command = [self._program("pg_dump"), "--no-password", *(f"--no-{each}" for each in without), *options]
        variables = _service(self.folder / "production", production_login.arguments(source))
        programs.run(f"Copying [{source.name}]", [*command, f"--file={dump}"], self.folder, variables)

    # The copies

    def jdbc_url(self, source: Connection) -> str:
        return f"jdbc:postgresql://{self.login.host}:{self.login.port}/{quote(_database_of(source))}"

    def read_tables(self, folder: Path) -> None:
        for database in self._marks() if self.is_throwaway else self.databases:
            with self._cursor(database) as cursor:
                cursor.execute("set timezone = 'UTC'; set extra_float_digits = 3; set row_security = off")
                for table, columns, types in _rows(cursor, _TABLES, ["r", "m"], ["", "s", "v"]):
                    heading = table_files.Heading(f"{self.label}{database}.{table}", columns, types)
                    with table_files.writing(folder, heading) as file:
                        cursor.copy_expert(f"copy (select * from only {table}) to stdout", file)

    def _initialise(self, data: Path) -> None:
        password = self.home / "password"
        password.write_text(self.login.password)
        self._hand_over(self.home)
        options = ["--auth=md5", "--encoding=UTF8", "--no-locale", "--no-sync", f"--pwfile={password}"]
        command = [*self._unprivileged(), self._program("initdb"), f"--username={self.login.user}", *options, str(data)]
        programs.run("Making a PostgreSQL server", command, self.home)

    def _serving(self, data: Path) -> AbstractContextManager[None]:
        settings = [f"listen_addresses={self.login.host}", f"port={self.login.port}", "unix_socket_directories="]
        settings += ["fsync=off", "full_page_writes=off", "autovacuum=off", "max_connections=300"]
        command = [*self._unprivileged(), self._program("postgres"), f"-D{data}", *(f"-c{each}" for each in settings)]
        return programs.serving(command, self.home, {}, self._is_ready, signal.SIGINT)

    def _is_ready(self) -> bool:
        try:
            with self._cursor(_HOME_DATABASE):
                return True
        except KettleError:
            return False

    def _restore(self) -> None:
        with self._cursor(_HOME_DATABASE) as cursor:
            if self.is_throwaway:
                self._make_roles(cursor)
            for database in self.databases:
                self._make_database(cursor, database)
                self._load(database)
            for (database, user), settings in self._settings.items():
                for name, value in settings:
                    cursor.execute("select set_config(%s, %s, false)", (name, value))
                    role = f"{_quoted(user)} in database {_quoted(database)}"
                    cursor.execute(f"alter role {role} set {name} from current; reset all")
            if self.is_throwaway and not self.is_confined:
                cursor.execute(f"alter role {_OWNER} nosuperuser")

    def _make_roles(self, cursor: Any) -> None:
        """Outside a sandbox the job's users must not have the server write files, or run programs."""
        cursor.execute("drop database postgres")
        cursor.execute(f"create role {_OWNER} superuser")
        users = {self.user_for(source) for source in self.sources} - {self.login.user}
        for role in {*self._roles, *users} - {self.login.user, _OWNER}:
            cursor.execute(f"create role {_quoted(role)} in role {_OWNER}")
        rights = "superuser" if self.is_confined else "createdb bypassrls"
        for user in users:
            cursor.execute(f"alter role {_quoted(user)} login {rights} password '{self.login.password}'")

    def _make_database(self, cursor: Any, database: str) -> None:
        """The collation decides the order of rows, so a locale that is missing here is replaced by ICU's."""
        traits = self._traits[database]
        owner = f"owner {_OWNER}" if self.is_throwaway else ""
        making = f"create database {_quoted(database).replace('%', '%%')} {owner} template template0 encoding %s"
        icu_locale = traits.icu_locale
        if not icu_locale:
            try:
                locales = traits.encoding, traits.collation, traits.character_classes
                cursor.execute(f"{making} lc_collate %s lc_ctype %s", locales)
            except psycopg2.errors.WrongObjectType:
                icu_locale = traits.collation.partition(".")[0] + "@colAlternate=shifted"
        if icu_locale:
            cursor.execute(f"{making} locale 'C' locale_provider icu icu_locale %s", (traits.encoding, icu_locale))
        cursor.execute(f"comment on database {_quoted(database)} is '{MARK}'")

    def _load(self, database: str) -> None:
        role = {"options": f"-c role={_OWNER}"} if self.is_throwaway else {}
        variables = _service(self.home / "service", self._arguments(database) | role)
        command = [self._program("psql"), "--no-psqlrc", "--no-password", "--quiet", "--set=ON_ERROR_STOP=1"]
        command += [f"--output={os.devnull}", f"--file={self._dump_of(database)}", "--command=analyze"]
        programs.run(f"Restoring the copy of [{database}]", command, self.home, variables)

    def _marks(self) -> dict[str, bool]:
        asked = "select datname, shobj_description(oid, 'pg_database') from pg_database where not datistemplate"
        with self._cursor(_HOME_DATABASE) as cursor:
            return {name: comment == MARK for name, comment in _rows(cursor, asked)}

    def _drop(self, database: str) -> None:
        with self._cursor(_HOME_DATABASE) as cursor:
            cursor.execute(f"drop database {_quoted(database)}")

    def _arguments(self, database: str) -> dict[str, Any]:
        login = self.login
        return {"host": login.host, "port": login.port, "user": login.user, "password": login.password} | {
            "dbname": database,
            "client_encoding": "UTF8",
        }

    def _cursor(self, database: str) -> AbstractContextManager[Any]:
        return _cursor("The server for the copies", self._arguments(database), read_only=False)

    # Its programs

    def _program(self, name: str) -> str:
        """Of production's version, if that is installed."""
        layouts = ("/usr/lib/postgresql/{}/bin", "/usr/pgsql-{}/bin")
        others = sorted((folder for layout in layouts for folder in glob.glob(layout.format("[1-9]?"))), reverse=True)
        return programs.find([name], self._remedy, [layout.format(self._version) for layout in layouts], others)

    def _unprivileged(self) -> list[str]:
        """The server refuses to run as root. A sandbox has no other user, but root can go unrecognised there."""
        if not _is_root():
            return []
        if self.is_confined:
            return ["unshare", "--user"]
        return ["setpriv", f"--reuid={_UNPRIVILEGED}", "--regid=65534", "--clear-groups"]

    def _hand_over(self, folder: Path) -> None:
        if _is_root() and not self.is_confined:
            self.home.parent.parent.chmod(0o711)
            for path in (folder, *folder.rglob("*")):
                shutil.chown(path, _UNPRIVILEGED)

    def _copy(self, data: Path, target: Path) -> None:
        super()._copy(data, target)
        self._hand_over(target)


def _is_root() -> bool:
    return os.name == "posix" and os.geteuid() == 0


def _database_of(source: Connection) -> str:
    return source.database or source.user


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def _rows(cursor: Any, sql: str, *parameters: object) -> list[Any]:
    cursor.execute(sql, parameters or None)
    return list(cursor.fetchall())


def _production(source: Connection) -> AbstractContextManager[Any]:
    return _cursor(f"The connection [{source.name}]", production_login.arguments(source), read_only=True)


@contextmanager
def _cursor(title: str, arguments: dict[str, Any], read_only: bool) -> Iterator[Any]:
    try:
        with closing(psycopg2.connect(**arguments)) as client:
            client.set_session(readonly=read_only or None, autocommit=not read_only)
            yield client.cursor()
    except psycopg2.Error as error:
        raise KettleError(f"{title}: {str(error).strip()}") from None


def _service(file: Path, arguments: dict[str, Any]) -> dict[str, str]:
    """The environment in which PostgreSQL's programs log in so, with nothing of it on their command line."""
    lines = [f"{name}={value}\n" for name, value in arguments.items() if name not in ("password", "service")]
    file.write_text("".join(["[compare]\n", *lines]), "utf-8")
    return {"PGSERVICEFILE": str(file), "PGSERVICE": "compare", "PGPASSWORD": arguments["password"]}
