from pathlib import Path

from lxml import etree

from tests.support.cli import pykitchen
from tests.support.kettle import entry, grid, job, run, step, transformation, tuples


def by_name(folder, name):
    return entry("TRANS", specification_method="rep_name", directory=folder, transname=name)


def test_an_imported_repository_runs_from_its_plain_folder():
    called = transformation(grid("a", ["x"]), step("RowsToResult"), path="Load.ktr", directory="/../common")
    caller = job(by_name("/Common", "load"), directory="/daily/jobs")
    export = etree.fromstring("<repository><transformations/><jobs/></repository>")
    for group, path in zip(export, (called, caller), strict=True):
        group.append(etree.parse(path).getroot())
        path.unlink()
    Path("export.xml").write_bytes(etree.tostring(export))
    assert "Wrote 2 files" in pykitchen("import", "export.xml", "repo").stdout
    assert tuples(run("repo/daily/jobs/main.kjb")) == [("x",)]
    assert "exists; nothing was written" in pykitchen("import", "export.xml", "repo").stderr


def test_an_exported_job_runs_from_its_archive():
    Path("sub").mkdir()
    called = transformation(grid("a", ["exported"]), step("WriteToLog", loglevel="log_level_basic"), path="sub/t.ktr")
    exported = pykitchen(f"-file={job(entry('TRANS', filename=called))}", "-export=all.zip")
    called.unlink()
    assert exported.returncode == 7
    assert " - exported\n" in pykitchen("-file=" + exported.stdout.split("'")[1]).stdout


def test_encr_gives_kettles_form():
    assert pykitchen("encr", "-kettle", "password").stdout == "Encrypted 2be98afc86aa7f2e4bb18bd63c99dbdde\n"
