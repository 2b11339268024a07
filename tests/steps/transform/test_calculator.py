import zlib
from datetime import datetime
from decimal import Decimal

import pytest

from pykitchen.core.errors import Unsupported
from pykitchen.steps.transform.calculator import FUNCTIONS
from tests.support.kettle import error, grid, rows, step

TYPES = {
    int: "Integer",
    float: "Number:#.#",
    Decimal: "BigNumber:#.#",
    str: "String",
    datetime: "Date:yyyy-MM-dd HH:mm:ss",
}
LEAP_DAY = datetime(2024, 2, 29, 13, 5, 9)


def calculation(function, operands, kind="", copies=1):
    names = "abc"[: len(operands)]
    layout = ", ".join(f"{name}:{TYPES[type(value)]}" for name, value in zip(names, operands, strict=True))
    given = {f"field_{name}": name for name in names}
    line = {"field_name": "r", "calc_type": function, "value_type": kind, "conversion_mask": "", **given}
    return grid(layout, [operands] * copies + [[None] * len(operands)]), step("Calculator", calculation=line)


@pytest.mark.parametrize(
    ("function", "operands", "kind", "result"),
    [
        ("ADD", ["a", 1], "String", "a1"),
        ("ADD3", [Decimal("0.1"), 2, 0.25], "BigNumber", Decimal("2.35")),
        ("SUBTRACT", [LEAP_DAY, datetime(2024, 2, 29, 13, 5)], "Integer", 9000),
        ("MULTIPLY", [7, 2.5], "", 21.0),
        ("MULTIPLY", ["ab", 3], "String", "ababab"),
        ("DIVIDE", [-7, 2], "Integer", -3),
        ("REMAINDER", [7.5, 2], "", 1.5),
        ("PERCENT_2", [Decimal("200"), 15], "BigNumber", Decimal("170")),
        ("COMBINATION_1", [1, 2, 3], "Integer", 7),
        ("COMBINATION_2", [3, 4], "Integer", 5),
        ("ABS", [-3], "", 3),
        ("ROUND_1", [-2.5], "", -2),
        ("ROUND_STD_1", [-2.5], "", -3),
        ("ROUND_2", [1.005, 2], "", 1.01),
        ("ROUND_CUSTOM_2", [1250, -2, 6], "Integer", 1200),
        ("CEIL", [Decimal("12345678901234567890.1")], "BigNumber", Decimal("12345678901234567891")),
        ("NVL", [1, "x"], "Integer", 1),
        ("ADD_MONTHS", [LEAP_DAY, -12], "", LEAP_DAY.replace(2023, 2, 28)),
        ("ADD_DAYS", [LEAP_DAY, 1], "", LEAP_DAY.replace(2024, 3, 1)),
        ("ADD_TIME_TO_DATE", [datetime(2024, 2, 29), "13h05", "HH'h'mm"], "", LEAP_DAY.replace(second=0)),
        ("REMOVE_TIME_FROM_DATE", [LEAP_DAY], "", datetime(2024, 2, 29)),
        ("DATE_DIFF", [datetime(2024, 2, 1), LEAP_DAY], "", -28),
        ("DATE_WORKING_DIFF", [LEAP_DAY, datetime(2024, 2, 1)], "", 21),
        ("DAY_OF_WEEK", [LEAP_DAY], "", 5),
        ("WEEK_OF_YEAR_ISO8601", [datetime(2021, 1, 3)], "", 53),
        ("YEAR_OF_DATE_ISO8601", [datetime(2021, 1, 3)], "", 2020),
        ("INIT_CAP", ["o'NEIL-x 1st"], "", "O'Neil-X 1st"),
        ("MASK_XML", ["<é😀'"], "", "&lt;&#233;&#128512;&apos;"),
        ("UNESCAPE_HTML", ["&amp;lt;&eacute;&#55357;&#56832;&x;"], "", "&lt;é😀&x;"),
        ("USE_CDATA", ["a]]>"], "", "<![CDATA[a]]]]><![CDATA[>]]>"),
        ("CHAR_TO_HEX_ENCODE", ["Az"], "", "0041007A"),
        ("HEX_TO_CHAR_DECODE", ["414E2D"], "", "A中"),
        ("HEX_TO_CHAR_DECODE", ["0041007a"], "", "Az"),
        ("SOUNDEX", ["Ashcraft"], "", "A261"),
        ("METAPHONE", ["Knight"], "", "NT"),
        ("DOUBLE_METAPHONE", ["Schmidt"], "", "XMT"),
        ("DAMERAU_LEVENSHTEIN", ["abcd", "acbd"], "", 1),
    ],
)
def test_functions(function, operands, kind, result):
    found = rows(*calculation(function, operands, kind, copies=17), batch_sizes=(7, 100))
    assert [row[-1] for row in found] == [result] * 17 + [None]


@pytest.mark.parametrize(
    ("function", "operands", "message"),
    [
        ("DIVIDE", [1, 0], "Division by zero"),
        ("SQUARE", [2**40], "outside the range of an Integer"),
        ("DIVIDE", ["a", 1], "Convert it to a number"),
        ("ADD", [1], "needs the fields A, B"),
        ("COPY_FIELD", [1], "needs a value type"),
        ("HEX_TO_BYTE_DECODE", ["xy"], "hexadecimal digits"),
    ],
)
def test_errors_name_their_cause(function, operands, message):
    assert message in error(*calculation(function, operands))


def test_an_unknown_function_is_refused():
    with pytest.raises(Unsupported, match="no known function"):
        rows(*calculation("COSINE", [1]))


def test_later_calculations_see_temporary_fields():
    lines = [
        {"field_name": "two", "calc_type": "CONSTANT", "field_a": "2", "value_type": "Integer", "remove": True},
        {"field_name": "r", "calc_type": "MULTIPLY", "field_a": "a", "field_b": "TWO", "value_type": "Integer"},
    ]
    assert rows(grid("a:Integer", [4]), step("Calculator", calculation=lines)) == [(4, 8)]


def test_functions_of_files(tmp_path):
    (tmp_path / "a.xml").write_text("<a/>")
    lines = [{"field_name": f, "calc_type": f, "field_a": "a"} for f in ("CRC32", "CHECK_XML_FILE_WELL_FORMED")]
    names = grid("a", [tmp_path / "a.xml", tmp_path / "absent"])
    assert [row[1:] for row in rows(names, step("Calculator", calculation=lines))] == [
        (zlib.crc32(b"<a/>"), True),
        (0, False),
    ]
    assert "does not exist" in error(names, step("Calculator", calculation=lines, failIfNoFile=True))


@pytest.mark.parametrize("kind", ["Integer", "Number", "BigNumber"])
@pytest.mark.parametrize("count", [0, 70])
def test_every_function_takes_no_rows_and_only_nulls(kind, count):
    operands = {"field_a": "a", "field_b": "a", "field_c": "a"}
    types = {name: kind if function.default.is_numeric else "String" for name, function in FUNCTIONS.items()}
    lines = [{"field_name": name, "calc_type": name, "value_type": types[name], **operands} for name in FUNCTIONS]
    found = rows(grid(f"a:{kind}", [None] * count), step("Calculator", calculation=lines), batch_sizes=[100])
    assert len(found) == count
    assert {value for row in found for value in row} <= {None, 0, "N"}


def test_a_result_that_is_not_yet_calculated_is_null():
    lines = [
        {"field_name": "own", "calc_type": "COPY_FIELD", "field_a": "own", "value_type": "Number"},
        {"field_name": "early", "calc_type": "NVL", "field_a": "LATE", "field_b": "n", "value_type": "Integer"},
        {"field_name": "late", "calc_type": "CONSTANT", "field_a": "9", "value_type": "Integer"},
    ]
    assert rows(grid("n:Integer", [1, 2]), step("Calculator", calculation=lines)) == [(1, None, 1, 9), (2, None, 2, 9)]
    assert "[late] is not in the incoming rows" in error(
        grid("n:Integer", [1]), step("Calculator", calculation=lines[1] | {"field_a": "late"})
    )
