import shutil
import sqlite3
import zipfile
from contextlib import closing
from pathlib import Path

import pytest

from tests.support.kettle import entry, fields, grid, job, step, transformation

HERE = "${Internal.Entry.Current.Directory}"


def text_output(name, layout, **file):
    return step("TextFileOutput", separator=";", header=False, file={"name": name, **file}, fields=fields(layout))


def test_the_launchers_give_kettles_exit_codes(windows):
    windows.succeeds(job(entry("SUCCESS")))
    assert windows.launch("Kitchen", f"/file:{job(entry('ABORT')).name}")[0] == 1
    assert windows.launch("Kitchen", "/file:missing.kjb")[0] == 7


def test_the_sync_example_runs_twice(windows):
    shutil.copytree(windows.clone / "examples/sync", "sync")
    for _ in range(2):
        windows.succeeds(Path("sync/sync.kjb"), "/level:Basic")
    with closing(sqlite3.connect("sync/demo.sqlite")) as client:
        source, target = (
            client.execute(f"select * from {name} order by id").fetchall() for name in ("orders", "dw_orders")
        )
    assert len(source) == 8
    assert target == source


@pytest.mark.parametrize(("locale", "written"), [("it_IT", b"1.234,50\r\n"), ("en_GB", b"1,234.50\r\n")])
def test_numbers_follow_the_regional_settings(windows, locale, written):
    read = {"name": "n", "type": "Number", "format": "0.0", "decimal": ".", "group": ","}
    number = step("DataGrid", fields={"field": read}, data={"line": {"item": "1234.5"}})
    output = text_output("out", "") | {"fields": {"field": {"name": "n", "type": "Number", "format": "#,##0.00"}}}
    file = transformation(number, output)
    windows.succeeds(file, LC_ALL=f"{locale}.UTF-8")
    assert Path("out").read_bytes() == written


def test_shell_hands_a_rows_values_over_as_text(windows):
    """Wine's cmd, unlike that of Windows, reads again what a variable gave. So percent signs cannot be tried here."""
    values = ["this & that", 'say "x" & echo made>made', "*.csv", "a=b", "^!(x)"]
    Path("show.py").write_text("import sys\nopen('seen', 'a').write(repr(sys.argv[1:]) + '\\n')")
    rows = transformation(grid("value", values), step("RowsToResult"))
    shell = entry("SHELL", insertScript=True, script="python show.py %*", arg_from_previous=True, exec_per_row=True)
    windows.succeeds(job(entry("TRANS", filename=f"{HERE}/{rows.name}"), shell))
    assert Path("seen").read_text().splitlines() == [repr([value]) for value in values]
    assert not Path("made").exists()


def test_shell_runs_a_file_with_written_arguments_and_gives_its_status(windows):
    Path("a script.bat").write_text("@echo %~1+%~2+%3+%DAY%>seen\n@exit /b 3", newline="\r\n")
    arguments = {"argument0": "%OS%", "argument1": '"two words"', "argument2": "${LIKE}"}
    shell = entry("SHELL", filename=f"{HERE}/a script.bat", **arguments)
    file = job(shell, parameters={"DAY": "monday", "LIKE": "*.csv"})
    code, output = windows.launch("Kitchen", f"/file:{file.name}")
    assert (code, Path("seen").read_text()) == (1, "Windows_NT+two words+*.csv+monday\n")
    assert "exit status 3" in output


def test_file_entries_take_drive_letters_backslashes_and_urls(windows):
    Path("in").mkdir()
    for name in ("ä 1.txt", "b.txt", "c.log"):
        Path("in", name).write_text(name, "utf-8")
    here = windows.path(".")
    url = "file:///" + here.replace("\\", "/")
    copied = {"source_filefolder": rf"{here}\in", "destination_filefolder": f"{url}/copy", "wildcard": r".*\.txt"}
    moved = {"source_filefolder": rf"{HERE}\in\c.log", "destination_filefolder": rf"{here}\copy"}
    windows.succeeds(
        job(
            entry("CREATE_FOLDER", foldername=rf"{here}\copy"),
            entry("COPY_FILES", fields={"field": copied}),
            entry("MOVE_FILES", fields={"field": moved}),
            entry("FILE_EXISTS", filename=rf"{here.upper()[:2]}{here[2:]}\COPY\B.TXT"),
            entry(
                "ZIP_FILE", sourcedirectory=rf"{here}\copy", zipfilename=f"{HERE}/all.zip", stored_source_path_depth=1
            ),
            entry("UNZIP", zipfilename=rf"{here}\all.zip", targetdirectory=rf"{here}\out", createfolder=True),
            entry("DELETE_FILE", filename=f"{url}/in/b.txt"),
            entry("DELETE_FOLDERS", fields={"field": {"name": rf"{here}\copy"}}),
        )
    )
    names = ["b.txt", "c.log", "ä 1.txt"]
    assert sorted(zipfile.ZipFile("all.zip").namelist()) == names
    assert [Path("out", name).read_text("utf-8") for name in names] == names
    assert [path.name for path in Path("in").iterdir()] == ["ä 1.txt"]
    assert not Path("copy").exists()


def test_text_is_written_over_appended_to_and_sorted_on_disk_in_the_systems_code_page(windows):
    Path("out").write_text("older")
    order = step(
        "SortRows", sort_size=1, directory="%%java.io.tmpdir%%", fields={"field": {"name": "word", "ascending": True}}
    )
    for append in (False, True):
        windows.succeeds(transformation(grid("word", ["€", "é"]), order, text_output("out", "word", append=append)))
    assert Path("out").read_bytes() == "é\r\n€\r\n".encode("cp1252") * 2


def test_a_failed_job_is_in_the_history_and_resumes(windows):
    file = job(entry("SHELL", insertScript=True, script="echo once>>trace"), entry("FILE_EXISTS", filename="ready"))
    home = {"KETTLE_HOME": windows.path(".")}
    assert windows.launch("Kitchen", f"/file:{file.name}", **home)[0] == 1
    Path("ready").touch()
    windows.succeeds(file, "/resume", **home)
    assert Path("trace").read_text() == "once\n"
    _, listed = windows.pykitchen("history", **home)
    assert listed.count("main.kjb") == 2
