"""Declarations of effects: every built-in has one, they are true, and the tools go by them."""

import sqlite3
from pathlib import Path

import pytest

from pykitchen.api import NOTHING, UNKNOWN, NoSettings, Operator, always
from pykitchen.core import processes
from pykitchen.core.errors import KettleError
from pykitchen.db import sql_reach
from pykitchen.engine import registry
from pykitchen.engine.component import declares
from pykitchen.engine.execution import Run
from pykitchen.engine.plan import plan_of
from pykitchen.steps.flow.dummy import Dummy
from pykitchen.storage import LocalFile
from pykitchen.tools.check import load, tree_of
from pykitchen.tools.preview import preview
from tests.support.kettle import fields, grid, job, run, step, transformation

ROWS = grid("id:Integer, name", [["1", "in.csv"]])
KEY = {"name": "id", "field": "id", "condition": "="}
VALUE = {"name": "name", "rename": "name", "update": "Y"}
PAIR = {"field": {"source_filefolder": "in.csv", "destination_filefolder": "folder"}}
STEPS = [
    step("SortRows", fields={"field": {"name": "id", "ascending": "Y"}}),
    step("TextFileOutput", file={"name": "out", "extention": "txt"}),
    step("TextFileOutput", "by field", fileNameInField="Y", fileNameField="name", file={"extention": "txt"}),
    step("XMLOutput", file={"name": "out", "extention": "xml"}, xml_main_element="a", xml_repeat_element="b"),
    step("CubeOutput", file={"name": "out.cube"}),
    step("TableOutput", connection="db", table="t", truncate="Y"),
    step("InsertUpdate", connection="db", lookup={"table": "t", "key": KEY, "value": VALUE}),
    step("Delete", connection="db", lookup={"table": "t", "key": KEY}),
    step("DBLookup", connection="db", lookup={"table": "t", "key": KEY, "value": {"name": "name", "rename": "n"}}),
    step("DBJoin", connection="db", sql="select name from t"),
    step("ExecSQL", connection="db", sql="delete from t"),
]
SOURCES = [
    step("CsvInput", filename="in.csv", separator=",", fields=fields("a:String")),
    step("TextFileInput", file={"name": "in.csv", "type": "CSV"}, separator=",", fields=fields("a:String")),
    step("TableInput", connection="db", sql="select * from t"),
]
ENTRIES = [
    step("WRITE_TO_FILE", filename="out.txt", content="a"),
    step("CREATE_FOLDER", foldername="made"),
    step("DELETE_FILE", filename="in.csv"),
    step("COPY_FILES", fields=PAIR),
    step("MOVE_FILES", fields=PAIR),
    step("FILE_COMPARE", filename1="in.csv", filename2="in.csv"),
    step("SHELL", insertScript="Y", script="exit 0"),
    step("SQL", connection="db", sql="update t set name = 'b'"),
    step("TRUNCATE_TABLES", connection="db", fields={"field": {"name": "t"}}),
]
FLOWS = [
    *((transformation, [ROWS, each]) for each in STEPS),
    *((transformation, [each]) for each in SOURCES),
    *((job, [each]) for each in ENTRIES),
]


@pytest.mark.parametrize("group", [registry.STEPS, registry.ENTRIES])
def test_every_built_in_declares(group):
    assert [name for name in registry.built_in(group) if not declares(registry.find(group, name))] == []


def watch_doors(monkeypatch):
    """The set that gains each kind of effect, with the name of what is touched."""
    touched = set()

    def watch(cls, method, kind):
        original = getattr(cls, method)

        def watched(self, *arguments, **options):
            touched.add((kind, str(self) if cls is LocalFile else ""))
            return original(self, *arguments, **options)

        monkeypatch.setattr(cls, method, watched)

    def authorize(action, table, *_):
        if action == sqlite3.SQLITE_READ and table == "t":
            touched.add(("reads table", table))
        if action in (sqlite3.SQLITE_INSERT, sqlite3.SQLITE_UPDATE, sqlite3.SQLITE_DELETE) and table == "t":
            touched.add(("writes table", table))
        return sqlite3.SQLITE_OK

    def connect(*arguments, original=sqlite3.connect, **options):
        connection = original(*arguments, **options)
        connection.set_authorizer(authorize)
        return connection

    watch(LocalFile, "read", "reads file")
    for method in ("write", "draft", "shared_draft", "delete", "rename"):
        watch(LocalFile, method, "writes file")
    watch(processes.Child, "__init__", "runs")
    monkeypatch.setattr(sqlite3, "connect", connect)
    return touched


def allows(effects, kind, name):
    if kind == "runs":
        return bool(effects.programs)
    if kind.endswith("file"):
        stems = [*effects.writes_files, *(effects.reads_files if kind == "reads file" else ())]
        return any(stem == UNKNOWN or name.startswith(str(Path(stem).absolute())) for stem in stems)
    read = {table.name for table in effects.reads_tables}
    written = {table.name for table in effects.writes_tables}
    for sql in (*effects.queries, *effects.statements):
        read |= sql_reach.tables(sql.text)[0]
        written |= sql_reach.tables(sql.text)[1]
    return name in (written if kind == "writes table" else read | written)


@pytest.mark.parametrize(("write", "parts"), FLOWS, ids=[parts[-1]["name"] for _, parts in FLOWS])
def test_nothing_undeclared_is_touched(write, parts, sqlite, monkeypatch):
    sqlite("create table t (id integer, name text)")
    sqlite("insert into t values (1, 'a')")
    Path("in.csv").write_text("a\n")
    Path("folder").mkdir()
    path = write(*parts, connections=[sqlite.connection()])
    definition, variables = load(path)
    plan = plan_of(definition)
    effects = plan[list(plan.live)[-1]].effects(variables)
    before = set(Path.cwd().rglob("*"))
    touched = watch_doors(monkeypatch)
    outcome = run(path)
    assert outcome.ok, outcome.errors
    touched |= {("writes file", str(file)) for file in before ^ set(Path.cwd().rglob("*"))}
    own = (str(path), str(Path("db.sqlite").absolute()))
    touched = {(kind, name) for kind, name in touched if not name.startswith(own)}
    assert not effects.anything
    assert [each for each in touched if not allows(effects, *each)] == []
    assert bool(touched) == (parts[-1]["type"] != "SortRows")


class Silent(Operator[NoSettings]):
    def process(self, batch):
        return batch


class Heir(Dummy):
    pass


class Declaring(Silent):
    effects = always(NOTHING)


@pytest.mark.parametrize("plugin", [Silent, Heir, Declaring])
def test_a_plugin_runs_but_is_previewed_only_if_it_declares(plugin, monkeypatch):
    find = registry.find
    monkeypatch.setattr(registry, "find", lambda group, name: plugin if name == "Plugin" else find(group, name))
    path = transformation(ROWS, step("Plugin"))
    assert run(path).ok
    if plugin is Declaring:
        assert len(preview(load(path)[0], "Plugin", 5, {})) == 1
    else:
        with pytest.raises(KettleError, match="may write something: Plugin"):
            preview(load(path)[0], "Plugin", 5, {})


def test_a_preview_sees_sql_that_a_parameter_brings(sqlite):
    query = step("TableInput", connection="db", sql="${SQL}", variables_active="Y")
    definition, _ = load(transformation(query, connections=[sqlite.connection()], parameters={"SQL": ""}))
    assert len(preview(definition, "TableInput", 5, {"SQL": "select 'delete' as word"})) == 1
    with pytest.raises(KettleError, match="may write something"):
        preview(definition, "TableInput", 5, {"SQL": "delete from t returning id"})


ON_CLUSTER = {"name": "/in/a.csv", "source_configuration_name": "my lake"}
TO_CLUSTER = {"source_filefolder": "EMPTY_SOURCE_URL-0-${DIR}", "destination_filefolder": "/to"}
AVRO_FIELDS = {"field": {"path": "a", "name": "a", "type": "String"}}
MAIL_FIELDS = {"server": "a", "replyto": "a", "destination": "a"}
NAMED_FILES = [
    (job, step("ZIP_FILE", sourcedirectory="in", zipfilename="a.zip"), ["in"], ["a.zip"]),
    (job, step("ZIP_FILE", sourcedirectory="in", zipfilename="a.zip", afterzip=1), ["in"], ["a.zip", "in"]),
    (job, step("ZIP_FILE", isfromprevious=True), [UNKNOWN], [UNKNOWN]),
    (
        job,
        step("UNZIP", zipfilename="a.zip", targetdirectory="out", afterunzip=2, movetodirectory="done"),
        ["a.zip"],
        ["out", "a.zip", "done"],
    ),
    (job, step("CHECK_FILES_LOCKED", fields={"field": {"name": "${DIR}/a"}}), ["data/a"], []),
    (job, step("XML_WELL_FORMED", arg_from_previous=True), [UNKNOWN], []),
    (
        job,
        step("HadoopCopyFilesPlugin", fields={"field": TO_CLUSTER | {"destination_configuration_name": "lake"}}),
        ["data"],
        ["hc://lake/to"],
    ),
    (transformation, step("HadoopFileInputPlugin", file=ON_CLUSTER), ["hc://my%20lake/in/a.csv"], []),
    (transformation, step("HadoopFileOutputPlugin", file=ON_CLUSTER), [], ["hc://my%20lake/in/a.csv"]),
    (transformation, step("AvroInputNew", dataLocation="a.avro", fields=AVRO_FIELDS), ["a.avro"], []),
    (transformation, step("AvroInputNew", dataLocation="a", dataLocationType=1, fields=AVRO_FIELDS), [], []),
    (transformation, step("Mail", **MAIL_FIELDS), [], []),
    (transformation, step("Mail", sourcefilefoldername="reports", **MAIL_FIELDS), ["reports"], []),
]


def last_effects(path):
    return tree_of(path, Run(), {}).uses[-1].effects


@pytest.mark.parametrize(("write", "part", "read", "written"), NAMED_FILES)
def test_files_that_the_settings_name_are_declared_by_name(write, part, read, written):
    effects = last_effects(write(part, parameters={"DIR": "data"}))
    assert (effects.anything, effects.reads_files, effects.writes_files) == (False, read, written)


def test_checking_a_connection_declares_it(sqlite):
    check = step("CHECK_DB_CONNECTIONS", connections={"connection": {"name": "db"}})
    assert last_effects(job(check, connections=[sqlite.connection()])).connections == {"db"}
