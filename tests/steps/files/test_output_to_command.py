from pathlib import Path

import pytest

from tests.support.kettle import error, grid, rows, step

WORDS = grid("word, n:Integer", [("é", 1), ("b", 2)])


def piping(script, type="TextFileOutput", **settings):
    Path("take.sh").write_text(script)
    file = {"name": f"sh {Path('take.sh').absolute()}", "is_command": True}
    return step(type, file=file, separator=";", format="UNIX", encoding="UTF-8", **settings)


@pytest.mark.parametrize(("type", "header"), [("TextFileOutput", "word;n\n"), ("TextFileOutputLegacy", "")])
def test_the_command_gets_the_text(type, header):
    assert len(rows(WORDS, piping("cat > taken", type, header=True, endedLine="end"))) == 2
    assert Path("taken").read_text(encoding="utf-8") == f"{header}é;1\nb;2\nend"


def test_a_command_that_fails_or_leaves_early_fails_the_step():
    assert "sh ended with the status 3" in error(WORDS, piping("cat; exit 3"))
    many = step("RowGenerator", limit=200_000, fields={"field": {"name": "a", "type": "String", "nullif": "x" * 20}})
    assert "before it had read all rows" in error(many, piping("exit 0"))


def test_after_a_failure_the_command_never_sees_the_end_of_its_input():
    assert "No" in error(WORDS, step("Abort", row_threshold=1, message="No"), piping("cat && touch whole"))
    assert not Path("whole").exists()
