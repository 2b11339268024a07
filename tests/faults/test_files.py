"""Files and logs on a full disk, and a file job that is killed."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.cli import pykitchen
from tests.support.kettle import entry, fields, grid, job, run, step, transformation
from tests.support.sync import launched, read_until

ROWS = grid("k, v", [(f"key {n}", str(n**7)) for n in range(300)])
FILE = {"name": "out/a", "extention": "x"}
TEXTS = {
    "text": step("TextFileOutput", file=FILE, separator=";"),
    "gzip": step("TextFileOutput", file=FILE, separator=";", compression="GZip"),
    "zip": step("TextFileOutput", file=FILE, separator=";", compression="Zip"),
}
WHOLE = {
    "json": step(
        "JsonOutput", file=FILE, operation_type="writetofile", fields={"field": {"name": "v", "element": "v"}}
    ),
    "xml": step("XMLOutput", file=FILE, xml_main_element="rows", xml_repeat_element="row"),
    "properties": step("PropertyOutput", file=FILE, keyfield="k", valuefield="v"),
    "cube": step("CubeOutput", file=FILE),
    "xls": step("ExcelOutput", file=FILE),
    "xlsx": step("TypeExitExcelWriterStep", file={**FILE, "extention": "xlsx", "sheetname": "s"}),
}
WRITERS = TEXTS | WHOLE
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full, or files without a name")


@pytest.fixture(autouse=True)
def folder():
    Path("out").mkdir()


def written(writer):
    assert run(transformation(ROWS, writer)).ok
    [file] = Path("out").iterdir()
    return file, file.read_bytes()


@pytest.mark.parametrize("missing", [30, 1000])
@pytest.mark.parametrize("kind", WRITERS)
def test_a_disk_that_fills_up_fails_the_writer(kind, missing, full_at):
    file, content = written(WRITERS[kind])
    with full_at(len(content) - missing):
        outcome = run("main.ktr")
    assert not outcome.ok and "File too large" in outcome.errors[0]
    assert list(Path("out").iterdir()) == [file]
    assert file.read_bytes() == content


@pytest.mark.parametrize("kind", WRITERS)
def test_a_source_that_breaks_off_leaves_the_older_file(kind):
    file, content = written(WRITERS[kind])
    abort = step("Abort", row_threshold=200, abort_option="ABORT_WITH_ERROR")
    assert not run(transformation(ROWS, abort, WRITERS[kind]), batch_rows=50).ok
    assert (list(Path("out").iterdir()), file.read_bytes()) == ([file], content)


def file_job(*between):
    """Sorts a file into another, with spills, and then leaves a mark."""
    Path("in.csv").write_text("".join(f"{n * 7919 % 5000},x\n" for n in range(5000)))
    reader = step("CsvInput", filename="in.csv", separator=",", header=False, fields=fields("k:Integer, v:String"))
    sort = step("SortRows", directory=Path("out").absolute(), fields={"field": {"name": "k", "ascending": True}})
    inner = transformation(reader, sort, *between, WHOLE["xml"])
    return job(entry("TRANS", filename=inner), entry("CREATE_FILE", filename="done"))


@on_linux
@pytest.mark.parametrize(
    ("number", "code"), [(signal.SIGKILL, -9), (signal.SIGTERM, 143), (signal.SIGHUP, 129), (signal.SIGINT, 130)]
)
def test_a_signal_leaves_no_spill_and_no_draft(number, code, monkeypatch):
    for name, value in {"STEP_MEMORY_MB": "0.01", "BATCH_ROWS": "100", "HOP_BYTES": "1"}.items():
        monkeypatch.setenv(f"PYKITCHEN_{name}", value)
    path = file_job(step("WriteToLog", loglevel="log_level_basic", limitRows=True), step("Delay", timeout=1000))
    with launched(f"-file={path}", preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL)) as process:
        assert read_until(process, "WriteToLog.0")
        held = [os.readlink(link) for link in Path(f"/proc/{process.pid}/fd").iterdir()]
        process.send_signal(number)
        process.communicate(timeout=60)
    assert sum("/out/" in file for file in held) >= 2
    assert (process.returncode, os.listdir("out"), Path("done").exists()) == (code, [], False)
    assert run(file_job()).ok and Path("out/a.x").read_text().count("<row>") == 5000


@on_linux
def test_logs_that_cannot_be_written_do_not_change_the_outcome():
    path = job(entry("TRANS", filename=transformation(ROWS, step("Dummy")), set_logfile=True, logfile="/dev/full"))
    done = pykitchen(f"-file={path}", "-logfile=/dev/full")
    assert (done.returncode, done.stderr.count("The log file cannot be written")) == (0, 2)


def test_nothing_is_printed_into_a_file_in_the_place_of_a_closed_output():
    probe = entry("SHELL", insertScript=True, script="readlink /proc/$PPID/fd/[012] > $OUT")
    path = job(probe, parameters={"OUT": Path("seen").absolute()})
    with launched(f"-file={path}", "-logfile=log", preexec_fn=lambda: os.closerange(0, 3)) as process:
        assert process.wait(120) == 0
    assert Path("seen").read_text().split() == [os.devnull] * 3


def test_a_signal_ends_a_run_whose_log_nobody_reads():
    path = job(entry("WRITE_TO_LOG", logmessage="x" * 300_000, loglevel="Basic"))
    code = (
        f"from pykitchen.cli import launch; launch.GRACE_SECONDS = 0.2; launch.launch(launch.KITCHEN, ['-file={path}'])"
    )
    with subprocess.Popen([sys.executable, "-c", code], stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as process:
        while b"xxx" not in process.stdout.read1(1000):
            assert process.poll() is None
        process.terminate()
        assert process.wait(60) == 143
