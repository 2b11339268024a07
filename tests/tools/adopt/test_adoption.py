"""Adopts a folder whose scripts are built like Kettle's, around a Java that only tells how it was started."""

import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from pykitchen.engine.execution import Run
from pykitchen.tools.adopt import adoption, originals, setup
from pykitchen.tools.adopt.scripts import Batch
from pykitchen.tools.check import tree_of
from pykitchen.tools.compare import passes
from pykitchen.watchers.history import logs, runs
from tests.support.cli import pykitchen
from tests.support.kettle import entry, grid, job, step, transformation

PROGRAM = """#!/bin/sh
here=$(cd "$(dirname "$0")" && pwd)
. "$here/../etl.env"
exec "$here/spoon.sh" -main {main} {initial} "$@"
"""
SPOON = """#!/bin/sh
cd "$(dirname "$0")"
_PENTAHO_JAVA=$PWD/java
if [ -z "$PENTAHO_DI_JAVA_OPTIONS" ]; then
    PENTAHO_DI_JAVA_OPTIONS="-Xmx2g -DREGION=north"
fi
ZONE=Asia/Shanghai
OPT="$OPT $PENTAHO_DI_JAVA_OPTIONS -Duser.timezone=$ZONE -DKETTLE_JNDI_ROOT=$KETTLE_JNDI_ROOT"
exec "$_PENTAHO_JAVA" $OPT "-DHOME_OF=$PWD" -jar launcher.jar -lib swt "$@"
"""
JAVA = """#!/bin/sh
trap 'echo terminated; exit 42' TERM
printf 'java'; printf ' <%s>' "$@"; echo
echo "in $PWD, umask $(umask)"; env | sort >"$HOME/java.env"
[ -z "$WAIT" ] || { echo $$ >"$HOME/pid"; mv "$HOME/pid" "$WAIT"; while :; do sleep 0.05; done; }
exit 5
"""
NOTICE = "This runs on Kettle, not on pykitchen: "


@pytest.fixture
def kettle(tmp_path):
    folder = tmp_path / "数据 data-integration"
    folder.mkdir()
    scripts = {
        "kitchen.sh": PROGRAM.format(main="org.pentaho.di.kitchen.Kitchen", initial='-initialDir "$PWD/"'),
        "pan.sh": PROGRAM.format(main="org.pentaho.di.pan.Pan", initial='-initialDir "$PWD/"'),
        "carte.sh": PROGRAM.format(main="org.pentaho.di.www.Carte", initial=""),
        "spoon.sh": SPOON,
        "java": JAVA,
        "Kitchen.bat": "@echo off\r\ncall Spoon.bat -main org.pentaho.di.kitchen.Kitchen %*\r\n",
        "Spoon.bat": '@echo off\r\nrem 数据\r\n"%_PENTAHO_JAVA%" %OPT% -jar launcher.jar %*\r\n',
    }
    for name, text in scripts.items():
        (folder / name).write_bytes(text.encode())
        (folder / name).chmod(0o750)
    Path("etl.env").write_text('export KETTLE_HOME="$HOME/home" STAGE=live KETTLE_JNDI_ROOT=names\numask 027\n')
    Path("home/.kettle").mkdir(parents=True)
    Path("home/.kettle/kettle.properties").write_text("TARGET=production")
    return folder


def adopted(folder, *options):
    done = pykitchen("adopt", folder, *options)
    assert done.returncode == 0, done.stderr
    return folder


def cron_variables(**variables):
    return {"HOME": str(Path.cwd()), "PATH": os.defpath, **variables}


def cron(script, *words, **variables):
    return subprocess.run([script, *words], env=cron_variables(**variables), capture_output=True, text=True)


def snapshot(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path: (path.read_bytes(), path.stat().st_mode, path.stat().st_mtime_ns) for path in files}


def telling(message="ran", **options):
    return job(entry("WRITE_TO_LOG", logmessage=message, loglevel="Basic"), **options).name


def refused():
    return job(entry("TRANS", filename=transformation(grid("a", []), step("Nonsense")))).name


def test_a_job_finds_all_that_the_old_scripts_set_up(kettle):
    shown = "${TARGET} ${REGION} ${user.timezone} ${KETTLE_JNDI_ROOT} ${HOME_OF}"
    job(
        entry("WRITE_TO_LOG", logmessage=shown, loglevel="Basic"),
        entry("WRITE_TO_FILE", filename="out.txt", content="a"),
        entry("SHELL", insertScript=True, script="echo stage=$STAGE", loglevel="Basic"),
    )
    done = cron(adopted(kettle) / "kitchen.sh", "-file=main.kjb")
    assert done.returncode == 0
    assert f"production north Asia/Shanghai names {kettle}\n" in done.stdout
    assert "stage=live" in done.stdout
    assert (kettle / "out.txt").stat().st_mode & 0o777 == 0o640
    south = cron(kettle / "kitchen.sh", "-file=main.kjb", PENTAHO_DI_JAVA_OPTIONS="-DREGION=south")
    assert "production south" in south.stdout


def test_a_refused_job_runs_on_kettle_exactly_as_before(kettle):
    words = [f"-file={refused()}", "-param:A=two words", "", 'it\'s "$*"', "-logfile=run.log"]
    before = cron(kettle / "kitchen.sh", *words)
    variables = Path("java.env").read_text()
    after = cron(adopted(kettle) / "kitchen.sh", *words)
    notice, _, rest = after.stdout.partition("\n")
    assert (after.returncode, rest, after.stderr) == (5, before.stdout, "")
    assert Path("java.env").read_text() == variables
    assert NOTICE in notice
    assert "main.ktr [Nonsense]: The step type [Nonsense] is not supported" in notice
    assert (kettle / "run.log").read_text() == notice + "\n"
    [run] = runs.find(runs.Filter(), 9)
    assert (run.engine, run.exit_code, run.name, run.state) == ("kettle", 5, "main", runs.State.FAILED)
    assert NOTICE in logs.read(run.number)[0].text


@pytest.mark.parametrize(
    ("called", "hop", "why"),
    [("bad.ktr", "!>", "[Nonsense] is not supported"), ("${LATER}.ktr", ">", "is not known before the run")],
)
def test_what_might_fail_half_way_is_left_to_kettle(kettle, called, hop, why):
    transformation(grid("a", []), step("Nonsense"), path=kettle / "bad.ktr")
    job(
        entry("CREATE_FOLDER", foldername="made"),
        entry("TRANS", filename=called),
        hops=[f"Start > CREATE_FOLDER {hop} TRANS"],
    )
    done = cron(adopted(kettle) / "kitchen.sh", "-file=main.kjb")
    assert (done.returncode, why in done.stdout, (kettle / "made").exists()) == (5, True, False)


def test_one_variable_forces_an_engine(kettle):
    script = adopted(kettle) / "kitchen.sh"
    assert cron(script, f"-file={telling()}", PYKITCHEN_ENGINE="kettle").returncode == 5
    assert runs.find(runs.Filter(), 1)[0].file == str(Path("main.kjb").absolute())
    assert cron(script, f"-file={refused()}", PYKITCHEN_ENGINE="pykitchen").returncode == 7
    mistyped = cron(script, "-file=main.kjb", PYKITCHEN_ENGINE="ketle")
    assert (mistyped.returncode, mistyped.stdout) == (8, "")
    assert "www.Carte> <0.0.0.0> <1>" in cron(kettle / "carte.sh", "0.0.0.0", "1", PYKITCHEN_ENGINE="kettle").stdout
    original = subprocess.run(
        [*originals.command(kettle, "pan"), "-version"], env=cron_variables(), capture_output=True
    )
    assert original.returncode == 5


def test_a_resume_never_goes_to_kettle_which_would_run_all_again(kettle):
    script = adopted(kettle) / "kitchen.sh"
    assert cron(script, f"-file={refused()}", "-resume").returncode == 7
    assert cron(script, "-file=main.kjb", "-resume", PYKITCHEN_ENGINE="kettle").returncode == 8


def test_only_compared_goes_by_the_present_files(kettle):
    called = transformation(grid("a", ["1"]))
    path = job(entry("TRANS", filename=called))
    script = adopted(kettle, "--only-compared") / "kitchen.sh"
    assert "has not passed compare" in cron(script, f"-file={path}").stdout
    passes.record([visit.definition for visit in tree_of(path, Run(), {}).reached()])
    assert cron(script, f"-file={path}").returncode == 0
    transformation(grid("a", ["2"]))
    assert cron(script, f"-file={path}").returncode == 5
    assert cron(adopted(kettle) / "kitchen.sh", f"-file={path}").returncode == 0


def waiting_java(kettle):
    variables = cron_variables(WAIT=str(Path("started").absolute()))
    command = [adopted(kettle) / "kitchen.sh", f"-file={refused()}"]
    process = subprocess.Popen(command, env=variables, stdout=subprocess.PIPE, text=True)
    while not Path("started").exists():
        assert process.poll() is None
        time.sleep(0.02)
    return process


def test_a_signal_reaches_kettle_and_its_exit_code_comes_back(kettle):
    process = waiting_java(kettle)
    process.terminate()
    assert process.communicate(timeout=30)[0].endswith("terminated\n")
    assert process.returncode == 42


def test_kettle_does_not_outlive_a_killed_stand_in(kettle):
    process = waiting_java(kettle)
    process.send_signal(signal.SIGKILL)
    assert process.communicate(timeout=30)[0].endswith("terminated\n")


def test_a_stop_from_the_history_reaches_kettle(kettle):
    process = waiting_java(kettle)
    runs.ask_to_stop(runs.find(runs.Filter(), 1)[0].number)
    process.communicate(timeout=30)
    assert runs.find(runs.Filter(), 1)[0].state == runs.State.STOPPED


def test_carte_starts_our_server_unless_only_compared(kettle):
    assert "usage: carte HOST PORT" in cron(adopted(kettle) / "carte.sh").stdout
    assert cron(adopted(kettle, "--only-compared") / "carte.sh").returncode == 5


def test_spoon_and_a_folder_whose_python_is_gone_start_java(kettle):
    before = cron(kettle / "spoon.sh").stdout
    assert cron(adopted(kettle) / "spoon.sh").stdout == before
    stand_in = kettle / ".pykitchen/java"
    stand_in.write_text(stand_in.read_text().replace(sys.executable, "/gone/python"))
    done = cron(kettle / "kitchen.sh", f"-file={telling()}")
    assert (done.returncode, "/gone/python is gone" in done.stderr) == (5, True)


def test_a_dry_run_changes_nothing_and_undo_restores_every_byte(kettle):
    before = snapshot(kettle)
    shown = pykitchen("adopt", kettle, "--dry-run").stdout
    assert '\n+exec "$PYKITCHEN_JAVA" "$_PENTAHO_JAVA" $OPT' in shown
    assert snapshot(kettle) == before
    once = snapshot(adopted(kettle))
    assert snapshot(adopted(kettle)) == once == snapshot(adopted(kettle, "--undo", "--dry-run"))
    assert snapshot(adopted(kettle, "--undo")) == before
    assert "has not been adopted" in pykitchen("adopt", kettle, "--undo").stderr


def test_later_edits_and_a_move_of_the_folder_count(kettle):
    moved = adopted(kettle).rename(kettle.with_name("moved"))
    spoon = moved / "spoon.sh"
    spoon.write_text(spoon.read_text().replace("north", "west"))
    assert " - west\n" in cron(moved / "kitchen.sh", f"-file={telling('${REGION}')}").stdout
    adopted(moved, "--undo")
    assert spoon.read_text() == SPOON.replace("north", "west")


def test_a_script_that_cannot_be_followed_refuses_the_whole_folder(kettle):
    (kettle / "pan.sh").write_text('#!/bin/sh\nexport TZ=UTC\nexec /opt/other/spoon.sh "$@"\n')
    before = snapshot(kettle)
    done = pykitchen("adopt", kettle)
    assert (done.returncode, "pan.sh has no command that plainly starts Java" in done.stderr) == (2, True)
    assert snapshot(kettle) == before


@pytest.mark.parametrize("name", ["kitchen.sh", "spoon.sh"])
def test_a_script_that_sets_nothing_up_stands_for_java(kettle, name):
    (kettle / name).write_text('#!/bin/sh\necho "old $*"; exit 3\n')
    script = adopted(kettle) / "kitchen.sh"
    assert " - ran\n" in cron(script, f"-file={telling()}").stdout
    done = cron(script, f"-file={refused()}")
    assert (done.returncode, done.stdout.count("\n"), done.stdout.endswith(" -file=main.kjb\n")) == (3, 2, True)


@pytest.mark.parametrize("options", [["--undo"], []])
def test_a_folder_that_an_earlier_release_adopted(kettle, options):
    before = snapshot(kettle)
    aside = kettle / ".pykitchen-originals"
    aside.mkdir()
    start = f"exec {sys.executable} -P -c 'from pykitchen.cli import kitchen; kitchen()' \"$@\""
    for name in ("kitchen.sh", "Kitchen.bat"):
        (kettle / name).rename(aside / name)
        (kettle / name).write_text(f"#!/bin/sh\n# Written by pykitchen adopt.\n{start}\n")
        (kettle / name).chmod(0o750)
    assert cron(kettle / "kitchen.sh", f"-file={telling()}").returncode == 0
    adopted(kettle, *options)
    if not options:
        assert cron(kettle / "kitchen.sh", f"-file={refused()}").returncode == 5
        adopted(kettle, "--undo")
    assert snapshot(kettle) == before


def test_batch_files_gain_only_ascii_and_no_path(kettle):
    changes = {change.script.name: change for change in adoption.Adoption(kettle, Batch()).changes}
    head, _, rest = changes["Kitchen.bat"].after.partition("\r\n")
    assert head.startswith(r'@setlocal& set PYKITCHEN_JAVA="%~dp0.pykitchen\pykitchen.exe" adopted "%~dp0."& rem')
    assert rest == changes["Kitchen.bat"].before
    assert changes["Spoon.bat"].after == changes["Spoon.bat"].before.replace('"%_PEN', '%PYKITCHEN_JAVA% "%_PEN')


def test_check_judges_in_the_environment_that_the_scripts_set_up(kettle, monkeypatch):
    monkeypatch.setenv("HOME", str(Path.cwd()))
    monkeypatch.delenv("KETTLE_HOME")
    (kettle / "names").mkdir()
    (kettle / "names/jdbc.properties").write_text("dw/url=jdbc:sqlite:dw.db")
    connection = {"name": "db", "type": "GENERIC", "access": "JNDI", "database": "dw"}
    job(entry("SQL", connection="db", sql="select 1"), connections=[connection])
    before = snapshot(kettle)
    assert json.loads(pykitchen("check", "main.kjb", "--json").stdout)["jobs"][0]["needs"] == ["the JNDI name dw"]
    assert pykitchen("check", "main.kjb", "--kettle", kettle).returncode == 0
    assert snapshot(kettle) == before
    assert not Path("java.env").exists()


def test_the_environment_names_the_real_folder(kettle):
    found = setup.environment(kettle)
    assert (found.options["HOME_OF"], found.variables["STAGE"]) == (str(kettle), "live")
