import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pykitchen.core.errors import KettleError
from pykitchen.core.variables import Variables
from pykitchen.toolkit.calls import cmd


def as_cmd_reads(arguments):
    """The line behind the script's name, once cmd has replaced its variables."""
    line = cmd.line("x.bat", arguments).removeprefix('cmd.exe /D /V:OFF /S /C ""x.bat" ').removesuffix('"')
    known = cmd.VARIABLES | {"TEMP": r"C:\t"}
    return re.sub(r"%(\w+)%", lambda found: known.get(found[1], found[0]), line)


@pytest.mark.parametrize(
    ("value", "word"),
    [
        ("*.csv", "*.csv"),
        ("", '""'),
        ("a&b", '"a&b"'),
        ("%TEMP%", "%TEMP%"),
        ('"two words"', '"two words"'),
        ('/in:"a&b"', '/in:"a&b"'),
        ('5" & more', '"5"" & more"'),
    ],
)
def test_quoting(value, word):
    assert as_cmd_reads([cmd.text(value)]) == word


@given(st.lists(st.text('a %"&|<>^()TEMP'), min_size=1))
def test_nothing_that_cmd_acts_on_stands_outside_quotes(values):
    line = as_cmd_reads(map(cmd.text, values))
    assert not re.search(r'["&|<>^()]', re.sub(r'"[^"]*"', "", line))
    assert line.count("%") == "".join(values).count("%")


def test_only_a_written_variable_is_replaced_by_cmd():
    variables = Variables({"A": "%TEMP%"})
    assert as_cmd_reads([cmd.written("%TEMP%/${A}/%%A%%", variables.expand)]) == r"C:\t/%TEMP%/%TEMP%"


def test_a_line_break_is_refused():
    with pytest.raises(KettleError, match="line break"):
        cmd.line("x.bat", ["a\nb"])
