from pathlib import Path

from tests.support.entries import giving_rows, run_entry, succeeds


def test_variables_are_replaced_and_exported():
    Path("in").mkdir()
    succeeds("SHELL", parameters={"P": "世界"}, insertScript=True, script="echo ${P} $P >out\r\n", work_directory="in")
    assert Path("in/out").read_text() == "世界 世界\n"


def test_only_the_exit_status_decides():
    assert succeeds("SHELL", insertScript=True, script="echo warned >&2").errors == ["(stderr) warned"]
    assert not run_entry("SHELL", insertScript=True, script="exit 3").ok


def test_row_values_are_arguments_not_commands():
    Path("a.sh").write_bytes(b'\xef\xbb\xbf#!/bin/sh\r\nprintf "%s\\n" "$1" >>out\r\n')
    values = ["two words", "$(touch made); `touch made`", "'"]
    succeeds("SHELL", after=[giving_rows("v", values)], filename="a.sh", exec_per_row=True, arg_from_previous=True)
    assert Path("out").read_text().splitlines() == values
    assert not Path("made").exists()


def test_a_script_that_reads_its_input_does_not_hang():
    succeeds("SHELL", insertScript=True, script="cat >out")
    assert Path("out").read_text() == ""
