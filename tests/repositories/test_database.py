from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

import pykitchen
from pykitchen.core.errors import Unsupported
from pykitchen.engine import registry
from pykitchen.model.repository import NotInRepository, WrongLogin
from pykitchen.repositories import database, saves
from pykitchen.repositories.tables import Tables
from tests.support import kettle
from tests.support.repository import PASSWORD, TO_RESULT, Repository, calls, grid


def words(address, **options):
    return [word for word, *_ in kettle.tuples(pykitchen.run(f"repository://etl{address}", **options))]


def test_a_job_calls_by_name_with_only_the_right_to_select(db):
    etl = Repository(db)
    etl.transformation("/Night/l'été", grid("茶", "it's"), TO_RESULT)
    etl.job("/Night/load", calls("${Internal.Entry.Current.Directory}", "l'été"))
    if db.type != "SQLITE":
        etl.list_as(db.connection(**db.login_with("select")))
    assert words("/night/load.kjb") == ["茶", "it's"]
    with pytest.raises(NotInRepository, match="has no job"):
        words("/night/x' or '1' = '1.kjb")


@pytest.mark.parametrize("login", [("admin", "wrong"), ("nobody", PASSWORD), ("", ""), ("' or '' = '", PASSWORD)])
def test_a_wrong_login_is_refused(etl, login):
    etl.transformation("/t", grid("a"), TO_RESULT)
    with pytest.raises(WrongLogin):
        words("/t.ktr", login=login)


def test_references_by_id_and_by_file_name(etl):
    number = etl.transformation("/a/t", grid("stored"), TO_RESULT)
    file = kettle.transformation(kettle.grid("word", ["on disk"]), kettle.step("RowsToResult"))
    inner = etl.job("/by id", ("TRANS", {"specification_method": "rep_ref", "trans_object_id": str(number)}))
    etl.job("/job by id", ("JOB", {"specification_method": "filename", "job_object_id": str(inner)}))
    for name, target in {"path": "/a/t", "file": str(file), "suffix": "/a/t.ktr"}.items():
        etl.job(f"/{name}", ("TRANS", {"specification_method": "filename", "file_name": target}))
    assert words("/by id.kjb") == words("/job by id.kjb") == words("/path.kjb") == ["stored"]
    assert words("/file.kjb") == ["on disk"]
    assert not pykitchen.run("repository://etl/suffix.kjb").ok


def test_its_connections_beat_shared_xml(etl):
    connection = etl.connection("warehouse", Path("right.db").absolute())
    shared = {"connection": {"name": "warehouse", "type": "SQLITE", "database": "/nowhere/wrong.db"}}
    Path("home/.kettle/shared.xml").write_bytes(kettle.xml_text("sharedobjects", shared))
    etl.transformation("/t", ("TableInput", {"id_connection": connection, "sql": "select 'a' as word"}), TO_RESULT)
    assert words("/t.ktr") == ["a"]


def test_nested_conditions(etl):
    def part(parent, operator, text):
        value = etl.add("VALUE", value_type="String", value_str=text, is_null="N")
        test = {"left_name": "word", "condition_function": "=", "id_value_right": value}
        etl.add("CONDITION", id_condition_parent=parent, operator=operator, **test)

    top = etl.add("CONDITION", negated="Y")
    part(top, "-      ", "a")
    part(etl.add("CONDITION", id_condition_parent=top, operator="OR     "), "-      ", "c")
    etl.transformation("/t", grid("a", "b", "c"), ("FilterRows", {"id_condition": top}), TO_RESULT)
    assert words("/t.ktr") == ["b"]


def test_a_partition_schema_makes_the_copies(etl):
    schema = etl.add("PARTITION_SCHEMA", name="two")
    for name in "PQ":
        etl.add("PARTITION", id_partition_schema=schema, partition_id=name)
    mirrored = "Dummy", {"PARTITIONING_METHOD": "Mirror", "PARTITIONING_SCHEMA": "two"}
    etl.transformation("/t", grid("a"), mirrored, TO_RESULT)
    assert words("/t.ktr") == ["a", "a"]


@pytest.fixture
def after_query(monkeypatch):
    """Has a function called with each table that was read."""

    def watch(listener):
        rows = Tables.rows

        def watched(self, table, *more, **named):
            found = rows(self, table, *more, **named)
            listener(table)
            return found

        monkeypatch.setattr(Tables, "rows", watched)

    return watch


def test_the_number_of_queries_does_not_grow(etl, after_query):
    etl.transformation("/small", grid("a"), TO_RESULT)
    etl.transformation("/large", grid("a"), *[("Dummy", {})] * 30, TO_RESULT)
    asked = []
    after_query(asked.append)
    words("/small.ktr")
    for_small = len(asked)
    words("/large.ktr")
    assert len(asked) == 2 * for_small <= 2 * 16


@pytest.mark.parametrize(("server", "engine"), [("postgresql", ""), ("mysql", ""), ("mariadb", "engine = MyISAM")])
def test_a_save_between_two_queries_does_not_tear(request, server, engine, after_query):
    etl = Repository(request.getfixturevalue(server), engine)
    etl.transformation("/t", grid("old"), TO_RESULT)
    save = [
        "update R_STEP set ID_STEP = ID_STEP + 9",
        "update R_STEP_ATTRIBUTE set ID_STEP = ID_STEP + 9, VALUE_STR = replace(VALUE_STR, 'old', 'new')",
        "update R_TRANS_HOP set ID_STEP_FROM = ID_STEP_FROM + 9, ID_STEP_TO = ID_STEP_TO + 9",
    ]
    pending = [save]
    after_query(lambda table: table == "R_STEP" and pending and etl.db(*pending.pop()))
    assert words("/t.ktr") == (["new"] if engine else ["old"])


@pytest.mark.parametrize("hours", [0, 8, -5.5])
def test_a_save_that_has_committed_half_is_waited_for(etl, hours, monkeypatch):
    etl.transformation("/t", grid("whole"), TO_RESULT)
    job = etl.job("/load")
    spoons_time = datetime.now(UTC) + timedelta(hours=hours)
    etl.add("REPOSITORY_LOG", log_date=f"{spoons_time:%Y-%m-%d %H:%M:%S}", operation_desc="save job 'load'")
    pending = [calls("/", "t")]
    monkeypatch.setattr(saves, "sleep", lambda _: pending and etl.entries(job, pending.pop()))
    assert words("/load.kjb") == ["whole"]


def test_an_edit_reaches_later_calls_of_a_running_job(etl, monkeypatch):
    monkeypatch.setattr(database, "FRESH_SECONDS", 0)
    etl.transformation("/t", grid("old"), TO_RESULT)
    edit = {"id_database": etl.connection("itself", etl.db.name)}
    edit["sql"] = "update R_STEP_ATTRIBUTE set VALUE_STR = 'new' where VALUE_STR = 'old'"
    etl.job("/load", calls("/", "t"), ("SQL", edit), calls("/", "t", clear_rows="Y"))
    assert words("/load.kjb") == ["new"]


def test_get_repository_names(etl):
    etl.job("/a/job", calls("/", "t"))
    for path in ("/a/b/deep", "/a/t", "/a/skipped"):
        etl.transformation(path, grid("a"))
    lines = {"directory": ["/A", "/missing"], "exclude_name_mask": ["skip.*", None], "include_subfolders": ["Y", "N"]}
    etl.transformation("/list", ("GetRepositoryNames", {**lines, "rownum": "Y", "rownum_field": "n"}), TO_RESULT)
    rows = kettle.tuples(pykitchen.run("repository://etl/list.ktr"))
    assert [row[0] for row in rows] == ["/a/t", "/a/job", "/a/b/deep"]
    assert rows[1] == ("/a/job", "/a", "job", "job", "1", None, datetime(2024, 5, 6, 7, 8, 9), None, 2)
    assert "not started from a repository" in kettle.error(kettle.step("GetRepositoryNames"))


@pytest.mark.parametrize(("user", "is_true"), [("admin", True), ("guest", False)])
def test_connected_to_repository_knows_the_user(etl, user, is_true):
    etl.job("/j", ("CONNECTED_TO_REPOSITORY", {"isspecificuser": "Y", "username": user}))
    assert pykitchen.run("repository://etl/j.kjb").ok == is_true


def test_a_plug_ins_setting_does_not_fall_back_on_its_default(etl, monkeypatch):
    monkeypatch.setattr(registry.find(registry.STEPS, "Dummy"), "__module__", "other_distribution")
    etl.transformation("/t", ("Dummy", {"irregular": "x"}))
    with pytest.raises(Unsupported, match="no tag for the repository's attributes irregular"):
        words("/t.ktr")


def test_a_password_that_cannot_be_read_is_not_an_empty_one(etl):
    etl.add("USER", login="other", password="AES xyz")
    with pytest.raises(Unsupported, match="own encoder"):
        words("/t.ktr", login=("other", ""))
