import subprocess
from pathlib import Path

from lxml import etree

from tests.support.cli import pykitchen
from tests.support.kettle import entry, grid, job, run, step, transformation, tuples

SPOON = """#!/bin/sh
# PENTAHO_DI_JAVA_OPTIONS="-Dcommented=out"
if [ -z "$PENTAHO_DI_JAVA_OPTIONS" ]; then
    PENTAHO_DI_JAVA_OPTIONS="-Xms1024m -DREGION=north"
fi
OPT="$OPT $PENTAHO_DI_JAVA_OPTIONS -Djava.library.path=$LIBPATH -DSTAGE=live"
"""


def snapshot(folder):
    return {path: (path.read_bytes(), path.stat().st_mode, path.stat().st_mtime_ns) for path in folder.rglob("*")}


def test_a_cron_script_runs_on_pykitchen_after_adopt_and_undo_restores_every_byte(tmp_path):
    old = tmp_path / "数据 data-integration"
    old.mkdir()
    scripts = {
        "kitchen.sh": '#!/bin/sh\n"$(dirname "$0")/spoon.sh"',
        "spoon.sh": SPOON,
        "Pan.bat": "call Spoon.bat\r\n",
    }
    for name, text in (scripts | {"kettle.properties": "FROM_FILE=yes\nPYKITCHEN_HISTORY=N"}).items():
        (old / name).write_bytes(text.encode())
        (old / name).chmod(0o750)
    before = snapshot(old)
    path = job(entry("WRITE_TO_LOG", logmessage="${REGION} ${STAGE} ${FROM_FILE} ${commented}", loglevel="Basic"))
    assert pykitchen("adopt", old).returncode == pykitchen("adopt", old).returncode == 0
    for command in ([old / "kitchen.sh"], ["/bin/sh", old / "kitchen.sh"]):
        done = subprocess.run([*command, f"-file={path.name}"], env={}, capture_output=True, text=True, check=True)
        assert "north live yes ${commented}" in done.stdout
    assert pykitchen("adopt", old, "--undo").returncode == 0
    assert snapshot(old) == before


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
