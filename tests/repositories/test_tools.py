import json
from pathlib import Path

import pytest

from pykitchen.model import xml
from tests.support import kettle
from tests.support.cli import pykitchen
from tests.support.repository import LOGIN, PASSWORD, TO_RESULT, calls, grid


@pytest.fixture
def night(etl):
    used = etl.connection("used", Path("used.db").absolute())
    etl.connection("idle", "idle.db")
    query = "TableInput", {"id_connection": used, "sql": "select 'tea' as word", "odd_code": "\x01"}
    number = etl.transformation("/lib/read", query, TO_RESULT)
    etl.job("/night/load", ("TRANS", {"specification_method": "rep_ref", "trans_object_id": str(number)}))
    return etl


def test_check_follows_calls_and_names_unknown_attributes(night):
    done = pykitchen("check", "--json", "repository://etl")
    report = json.loads(done.stdout)
    assert [(job["path"], job["verdict"]) for job in report["jobs"]] == [("repository://etl/night/load.kjb", "runs")]
    assert report["transformations"] == []
    assert "<repository_attributes/odd_code> in TableInput is ignored" in done.stdout


def test_graph_and_preview(night):
    assert "TRANS 1" in pykitchen("graph", "repository://etl/night/load.kjb").stdout
    assert "tea" in pykitchen("preview", "repository://etl/lib/read.ktr", "--step", "TableInput 0").stdout


def test_import_writes_files_that_run_by_themselves(night):
    assert pykitchen("import", "repository://etl", "out").returncode == 0
    assert sorted(path.name for path in Path("out").rglob("*.k*")) == ["idle.kdb", "load.kjb", "read.ktr", "used.kdb"]
    assert kettle.tuples(kettle.run("out/night/load.kjb")) == [("tea",)]
    assert "idle" not in Path("out/lib/read.ktr").read_text()


def test_import_tells_of_settings_that_spoon_will_not_find(etl):
    etl.transformation("/t", ("SapInput", {"function": "BAPI"}))
    done = pykitchen("import", "repository://etl", "out")
    assert (done.returncode, "[SapInput 0] of the type SapInput" in done.stderr) == (1, True)
    assert "BAPI" in Path("out/t.ktr").read_text()


def test_an_exported_job_runs_without_the_repository(night):
    pykitchen(*LOGIN, "-dir=/night", "-job=load", f"-export={Path.cwd()}/all.zip")
    Path("home/.kettle/repositories.xml").unlink()
    assert kettle.tuples(kettle.run(f"zip:file://{Path.cwd()}/all.zip!/load.kjb")) == [("tea",)]


def test_resume_sees_edits_and_stores_no_password(etl, monkeypatch):
    monkeypatch.delenv("KETTLE_PASSWORD")
    etl.transformation("/t", grid("old"), TO_RESULT)
    etl.job("/load", calls("/", "t"), ("FILE_EXISTS", {"filename": f"{Path.cwd()}/flag"}))
    failed = pykitchen(*LOGIN, "-job=load", "-level=Debug")
    assert failed.returncode == 1
    assert PASSWORD not in failed.stdout
    assert not [path for path in Path("home").rglob("*") if path.is_file() and PASSWORD.encode() in path.read_bytes()]
    assert "load.kjb" in pykitchen("history").stdout
    Path("flag").touch()
    etl.db("update R_STEP_ATTRIBUTE set VALUE_STR = 'new' where VALUE_STR = 'old'")
    assert "repository://etl/t.ktr has changed" in pykitchen(*LOGIN, "-job=load", "-resume").stdout
    etl.db("update R_STEP_ATTRIBUTE set VALUE_STR = 'old' where VALUE_STR = 'new'")
    assert pykitchen(*LOGIN, "-job=load", "-resume").returncode == 0


def exported(**settings):
    login = {"repositoryname": "etl", "username": "admin", "password": PASSWORD}
    return kettle.run(kettle.job(kettle.entry("EXPORT_REPOSITORY", **login, **settings)))


def names_in(path):
    root = xml.parse(Path(path).read_bytes(), path)
    return [node.text for node in (*root.all("transformations/transformation/info/name"), *root.all("jobs/job/name"))]


@pytest.mark.parametrize(
    ("extent", "names"),
    [("all", ["read", "load"]), ("jobs", ["load"]), ("trans", ["read"]), ("one_folder", ["load"])],
)
def test_the_export_entry(night, extent, names):
    target = Path("new/all.xml").absolute()
    settings = {"export_type": f"export_{extent}", "directoryPath": "/night", "targetfilename": target}
    assert not exported(**settings).ok
    assert exported(**settings, createfolder=True, add_result_filesname=True).files == [str(target)]
    assert names_in(target) == names
    assert not exported(**settings, iffileexists="if_file_exists_fail").ok


def test_the_export_entry_makes_a_file_for_each_folder(night):
    assert exported(export_type="export_by_folder", targetfilename=Path.cwd(), newfolder=True).ok
    assert (names_in("lib/lib.xml"), names_in("night/night.xml")) == (["read"], ["load"])


def test_an_export_that_lacks_settings_fails(etl):
    etl.transformation("/t", ("SapInput", {"function": "BAPI"}))
    assert "is not a whole backup" in exported(targetfilename=Path("all.xml").absolute()).errors[0]


@pytest.mark.parametrize(("login", "code"), [(("-rep=etl", "-user=nobody"), 1), (("-rep=other",), 7), (LOGIN, 1)])
def test_pans_exit_codes(etl, monkeypatch, login, code):
    monkeypatch.delenv("KETTLE_USER")
    assert pykitchen(*login, "-trans=missing").returncode == code


def test_only_kitchen_lists_the_kind_of_repository(etl):
    assert "#1 : etl []  id=KettleDatabaseRepository\n" in pykitchen("-listrep").stdout
    assert "#1 : etl []\n" in pykitchen("-listrep", "-trans=any").stdout
