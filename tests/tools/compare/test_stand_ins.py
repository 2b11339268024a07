"""Samples, servers and test databases that the user names, and repositories."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from pykitchen.tools.compare import connections
from pykitchen.tools.compare.copies import sqlite as sqlite_copies
from pykitchen.tools.compare.request import Target
from pykitchen.tools.compare.survey import Survey
from tests.support import repository, servers
from tests.support.cli import pykitchen
from tests.support.kettle import entry, job, transformation, xml_text
from tests.tools.compare.flows import people, sql, table_output


def address(port):
    return f'host = "127.0.0.1"\nport = {port}\nuser = "{servers.USER}"\npassword = "${{TEST_PASSWORD}}"\n'


@pytest.fixture
def settings(monkeypatch):
    monkeypatch.setenv("TEST_PASSWORD", servers.PASSWORD)
    return Path("settings.toml")


@pytest.mark.parametrize("server", ["postgresql", "mariadb"])
def test_a_sample_goes_to_a_named_server_which_is_left_as_it_was(compare, database_on, settings, server):
    production = database_on(server)
    production(
        "create table parents (id int primary key)",
        "create table children (parent int, foreign key (parent) references parents (id))",
        "create table copied (parent int)",
        "insert into parents values (1), (2), (3), (4)",
        "insert into children values (4), (3), (2)",
    )
    nightly = job(sql("insert into copied select parent from children"), connections=[production.connection()])
    section, client = (
        ("postgresql", servers.postgresql_client) if server == "postgresql" else ("mysql", servers.mysql_client)
    )
    with servers.BY_NAME[server]() as port, closing(client(port)) as admin:
        settings.write_text(f"[{section}]\n{address(port)}")
        report = compare.job(nightly, "--sample", 2, "--settings", settings)
        assert report["verdict"] == "same", report
        assert [each["kettle_rows"] for name, each in report["findings"].items() if "copied" in name] == [2]
        admin.cursor().execute(f"create database {production.name}")  # so the copy is gone
        assert "that compare did not make" in compare.job(nightly, "--settings", settings)["reason"]
    assert production("select * from copied") == []


def test_a_mapped_database_is_reset_before_each_run(compare, database_on, settings):
    production, test = database_on("postgresql"), database_on("postgresql")
    for database in (production, test):
        database("create table people (id int, name text)")
    reset = f"PGPASSWORD=$TEST_PASSWORD psql -h127.0.0.1 -p{test.port} -Uetl {test.name} -c 'truncate people'"
    section = f'[connections.DB]\n{address(test.port)}reset = "{reset}"\n'
    flow = transformation(people(), table_output("people"), connections=[production.connection()])
    settings.write_text(f'{section}database = "{production.name}"')
    assert "mapped to the very database" in compare.job(flow, "--settings", settings)["reason"]
    settings.write_text(f'{section}database = "{test.name}"')
    compare.plant("Bob", "Rob")
    table = compare.job(flow, "--settings", settings, "--no-trace")["findings"]["db: people"]
    assert table["examples"] == [{"kettle": ["2", "Rob"], "pykitchen": ["2", "Bob"]}]
    assert production("select * from people") == []


def test_an_idle_sqlite_file_is_read_without_a_trace_and_sampled_without_its_triggers(tmp_path):
    original = tmp_path / "production/db.sqlite"
    original.parent.mkdir()
    with closing(sqlite3.connect(original)) as database:
        database.executescript(
            "pragma journal_mode = wal; create table a (id); create table gone (id);"
            "insert into a values (1), (2), (3);"
            "create trigger noting after delete on a begin insert into gone values (old.id); end"
        )
    assert sqlite_copies.copy(original, tmp_path / "copy", sample=2) == ["a"]
    assert list(original.parent.iterdir()) == [original]
    with closing(sqlite3.connect(tmp_path / "copy")) as copy:
        copy.execute("delete from a")
        assert copy.execute("select id from gone").fetchall() == [(1,), (2,)]


@pytest.mark.parametrize(("mode", "name"), [("--no-sandbox", "load"), ("--sandbox", "${WHICH}")])
def test_a_repository_is_run_from_a_copy_without_its_connections(compare, sqlite, tmp_path, mode, name):
    sqlite("create table people (id int, name text)")
    (tmp_path / "repository/night").mkdir(parents=True)
    (tmp_path / "repository/db.kdb").write_bytes(xml_text("connection", sqlite.connection()))
    (tmp_path / "home/.kettle").mkdir(parents=True)
    listed = {"repository": {"id": "KettleFileRepository", "name": "etl", "base_directory": tmp_path / "repository"}}
    (tmp_path / "home/.kettle/repositories.xml").write_bytes(xml_text("repositories", listed))
    transformation(people(), table_output("people"), path="repository/night/load.ktr")
    choose = entry("EVAL", script="parent_job.setVariable('WHICH', 'load'); true")
    load = entry("TRANS", specification_method="rep_name", directory="/night", transname=name)
    job(choose, load, path="repository/night/main.kjb")
    report = compare.job("-rep=etl", "-dir=/night", "-job=main", mode)
    assert report["findings"][f"{sqlite.name}: people"]["kettle_rows"] == 3, report
    assert sqlite("select * from people") == []


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["main.kjb", "-logfile=log"], "compare has no option -logfile"),
        (["main.kjb", "--assume", "DAY"], "--assume NAME=VALUE"),
        (["main.kjb", "--settings", "settings.toml"], "unknown field `postgres`"),
        (["-job=main"], "Name that with -rep"),
        (["main.kjb", "--kettle", "."], "has no kitchen.sh"),
    ],
)
def test_a_mistake_is_named(compare, settings, words, message):
    settings.write_text("[postgres]\n")
    done = pykitchen("compare", "--kettle", compare.folder, *words)
    assert done.returncode == 2
    assert message in done.stderr


def test_options_that_kettle_passes_over_on_a_jndi_connection_stay_out_of_its_url(tmp_path):
    (tmp_path / "simple-jndi").mkdir()
    (tmp_path / "simple-jndi/jdbc.properties").write_text("shop/url=jdbc:mysql://db/shop?tinyInt1isBit=false")
    option = {"attribute": {"code": "EXTRA_OPTION_MYSQL.useCursorFetch", "attribute": "true"}}
    connection = {"name": "db", "type": "MYSQL", "access": "JNDI", "database": "shop", "attributes": option}
    survey = Survey(Target(str(job(sql("select 1"), connections=[connection])), is_job=True), assumed={})
    ((link, usage),) = connections.usages(survey.visits, survey.certain).items()
    assert [source.options for source in connections.sources(link, usage)] == [{"tinyInt1isBit": "false"}]


def test_a_database_repository_is_run_from_a_folder_of_copies(compare, sqlite, tmp_path):
    etl = repository.Repository(sqlite)
    with closing(sqlite3.connect("shop.db")) as shop:
        shop.execute("create table words (word text)")
    writing = {"id_connection": etl.connection("shop", tmp_path / "shop.db"), "table": "words"}
    number = etl.transformation("/lib/write", repository.grid("tea"), ("TableOutput", writing))
    etl.job("/night/load", ("TRANS", {"specification_method": "rep_ref", "trans_object_id": str(number)}))
    before = (tmp_path / "shop.db").read_bytes(), Path(sqlite.name).read_bytes()
    report = compare.job(
        "-rep=etl", "-user=admin", f"-pass={repository.PASSWORD}", "-dir=/night", "-job=load", "--no-sandbox"
    )
    assert report["findings"][f"{tmp_path}/shop.db: words"]["kettle_rows"] == 1
    assert ((tmp_path / "shop.db").read_bytes(), Path(sqlite.name).read_bytes()) == before
