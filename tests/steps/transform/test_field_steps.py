"""Each example is a step, its input and its output. The rows are repeated, so that the vectorised forms run too."""

import hashlib
import random
import uuid
import zlib
from datetime import datetime
from decimal import Decimal

import pytest

from pykitchen.core.errors import Unsupported
from pykitchen.values import likeness
from tests.support.kettle import error, grid, rows, step


def listing(kind, *lines, **settings):
    return step(kind, fields={"field": list(lines)}, **settings)


def edit(kind, **line):
    return listing(kind, {"in_stream_name": "a", **line})


def named(*names, **more):
    return [{"name": name, **more} for name in names]


EXAMPLES = {
    "replace plain text": (
        edit("ReplaceString", replace_string="A.", replace_by_string="-"),
        "a",
        ["a.ab", None],
        ["-ab", None],
    ),
    "replace groups": (
        edit("ReplaceString", use_regex="yes", replace_string=r"(\d)(\d)", replace_by_string="$2$1"),
        "a",
        ["123"],
        ["213"],
    ),
    "replace words by a field": (
        edit("ReplaceString", replace_string="x", whole_word="yes", replace_field_by_string="b"),
        "a, b",
        [("x xx", "y"), ("x", None), ("x z", None), ("x", "$0$0")],
        [("y xx", "y"), (None, None), ("x z", None), ("xx", "$0$0")],
    ),
    "cut": (edit("StringCut", cut_from=2, cut_to=4), "a", ["abcde", "😀bcd", "a"], ["cd", "bc", None]),
    "cut from the end": (edit("StringCut", cut_from=-1, cut_to=-3), "a", ["abcde", "ab"], ["cd", "a"]),
    "pad, then capitalise": (
        edit("StringOperations", trim_type="les deux", padding_type="left", pad_char="xy", pad_len=5, init_cap="Y"),
        "a",
        [" ab ", "abcdef", None],
        ["Yxyab", "Abcdef", None],
    ),
    "concat": (
        listing(
            "ConcatFields",
            *named("a", "b"),
            separator="-",
            ConcatFields={"targetFieldName": "c", "removeSelectedFields": True},
        ),
        "a, b:Integer:000, k",
        [("x", 7, "k"), (None, None, "k")],
        [("k", "x-007"), ("k", "-")],
    ),
    "concat into a field that exists": (
        listing("ConcatFields", *named("a", "b"), ConcatFields={"targetFieldName": "A"}),
        "a, b",
        [("x", "y")],
        [("xy", "y", None)],
    ),
    "concat fast": (
        step(
            "ConcatFields",
            separator=";",
            enclosure="'",
            enclosure_forced=True,
            file={"fast_dump": True},
            ConcatFields={"targetFieldName": "c"},
        ),
        "a, b:Number",
        [(None, 1)],
        [(None, 1.0, "'';'1.0'")],
    ),
    "split by position": (
        listing(
            "FieldSplitter",
            {"name": "x"},
            {"name": "n", "type": "Integer", "ifnull": 0},
            splitfield="a",
            delimiter=",",
            enclosure='"',
        ),
        "a, b",
        [('"p,q",1', "b"), ("p", "b"), ('"p,1', "b")],
        [('"p,q"', 1, "b"), ("p", 0, "b"), ('"p,1', 0, "b")],
    ),
    "split by id": (
        listing(
            "FieldSplitter",
            {"name": "x", "id": "x=", "idrem": True},
            {"name": "y", "id": "y"},
            splitfield="a",
            delimiter=";",
        ),
        "a",
        ["y=2;x=1", None],
        [("1", "y=2"), (None, None)],
    ),
    "split to rows": (
        step(
            "SplitFieldToRows3",
            splitfield="a",
            delimiter=", *",
            delimiter_is_regex=True,
            newfield="p",
            rownum=True,
            rownum_field="n",
            resetrownumber=True,
        ),
        "a",
        ["x, y", None],
        [("x, y", "x", 1), ("x, y", "y", 2), (None, None, 1)],
    ),
    "capture": (
        listing(
            "RegexEval",
            {"name": "n", "type": "Integer", "ifnull": -1},
            script=r"é(\d+)",
            matcher="a",
            resultfieldname="ok",
            allowcapturegroups=True,
            canoneq=True,
        ),
        "a",
        ["e\u030112", "x", None],
        [("e\u030112", True, 12), ("x", False, -1), (None, False, None)],
    ),
    "capture in place": (
        listing("RegexEval", {"name": "a"}, script=r"<(.*)>", matcher="a", allowcapturegroups=True, replacefields=True),
        "a",
        ["<b>", "c"],
        ["b", "c"],
    ),
    "map in place": (
        listing("ValueMapper", {"source_value": 1, "target_value": 10}, {"source_value": 2}, field_to_use="a"),
        "a:Integer",
        [1, 2, 3, None],
        [10, None, 3, None],
    ),
    "map with a default": (
        listing(
            "ValueMapper",
            {"source_value": "x", "target_value": "y"},
            field_to_use="a",
            target_field="b",
            non_match_default="?",
        ),
        "a",
        ["x", "z", None],
        [("x", "y"), ("z", "?"), (None, None)],
    ),
    "ranges": (
        step(
            "NumberRange",
            inputField="a",
            outputField="r",
            fallBackValue="?",
            rules={
                "rule": [
                    {"lower_bound": 0, "upper_bound": 5, "value": "low"},
                    {"lower_bound": 4, "upper_bound": "1.0E9", "value": "high"},
                ]
            },
        ),
        "a:Integer",
        [4, 5, -1, None],
        [(4, "low,high"), (5, "high"), (-1, "?"), (None, "?")],
    ),
    "if null": (step("IfNull", replaceAllByValue=0), "a, b:Integer", [(None, None), ("x", 1)], [("0", 0), ("x", 1)]),
    "if null, by type": (
        step(
            "IfNull", selectValuesType=True, valuetypes={"valuetype": {"name": "Date", "value": 2024, "mask": "yyyy"}}
        ),
        "a, d:Date",
        [(None, None)],
        [(None, datetime(2024, 1, 1))],
    ),
    "null if": (listing("NullIf", {"name": "a", "value": "1.0"}), "a:BigNumber", ["1.00", "2"], [None, Decimal(2)]),
    "set constant": (listing("SetValueConstant", {"name": "a", "value": 5}), "a:Integer", [1, None], [5, 5]),
    "set field": (listing("SetValueField", {"name": "a", "replaceby": "b"}), "a, b", [("x", "y")], [("y", "y")]),
    "count until a change": (
        listing("FieldsChangeSequence", resultfieldName="n", start=0, increment=5),
        "a",
        ["x", "x", "x", None, None],
        [("x", 0), ("x", 5), ("x", 10), (None, 0), (None, 5)],
    ),
    "md5": (
        step(
            "CheckSum",
            checksumtype="MD5",
            resultfieldName="h",
            resultType="hexadecimal",
            compatibilityMode=False,
            fieldSeparatorString="|",
        ),
        "a, b:Number",
        [("é", 1)],
        [("é", 1.0, hashlib.md5("é|1.0".encode()).hexdigest())],
    ),
    "crc": (step("CheckSum", checksumtype="CRC32", resultfieldName="h"), "a", ["x"], [("x", zlib.crc32(b"x"))]),
    "mail": (
        step("MailValidator", emailfield="a", resultfieldname="ok"),
        "a",
        ["o'x@a.org", "x@a", None],
        [("o'x@a.org", True), ("x@a", False), (None, False)],
    ),
    "cards": (
        step("CreditCardValidator", fieldname="a", resultfieldname="ok", cardtype="t", notvalidmsg="m"),
        "a",
        ["378282246310005", "4111111111111112", "18", "x"],
        [
            ("378282246310005", True, "American Express", None),
            ("4111111111111112", False, None, "Not a valid number for Visa."),
            ("18", True, None, None),
            ("x", False, None, "Credit card number can only contain numbers"),
        ],
    ),
    "constants": (
        listing(
            "Constant",
            {"name": "n", "type": "BigNumber", "format": "0%", "nullif": "+1.5e2"},
            {"name": "d", "type": "Date", "format": "dd.MM.yyyy", "nullif": "32.01.2024"},
        ),
        "a",
        ["x"],
        [("x", Decimal(150), datetime(2024, 2, 1))],
    ),
}


@pytest.mark.parametrize("name", EXAMPLES)
def test_examples(name):
    tested, layout, given, expected = EXAMPLES[name]
    expected = [row if isinstance(row, tuple) else (row,) for row in expected]
    assert rows(grid(layout, given * 17), tested) == expected * 17


def test_concat_fields_adds_its_header_and_last_line():
    concat = step("ConcatFields", separator=",", header=True, endedLine="end", ConcatFields={"targetFieldName": "c"})
    assert [row[-1] for row in rows(grid("a, b", [("1", "2")] * 2), concat)] == ["a,b", "1,2", "1,2", "end"]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, [("ab", "KVD003"), (None, "KVD001")]),
        ({"validate_all": True}, [("ab", "KVD003"), ("ab", "KVD013"), (None, "KVD001")]),
        (
            {"validate_all": True, "concat_errors": True, "concat_separator": "+"},
            [("ab", "KVD003+KVD013"), (None, "KVD001")],
        ),
    ],
)
def test_the_validator_reports_errors(options, expected):
    validator = step(
        "Validator", validator_field={"name": "a", "min_length": 3, "regular_expression": "x.*"}, **options
    )
    steps = grid("a", ["ab", "xyz", None]), validator, step("Dummy", "good"), step("Dummy", "bad")
    handling = {"source_step": "Validator", "target_step": "bad", "codes_valuename": "code"}
    assert rows(*steps, hops=["grid > Validator > good", "Validator > bad"], errors=[handling]) == expected


def test_the_validator_takes_its_list_from_another_step():
    rule = {"name": "a", "is_sourcing_values": True, "sourcing_step": "list", "sourcing_field": "v"}
    steps = grid("a:Integer", [1, 2]), grid("v:Number", [1], "list"), step("Validator", validator_field=rule)
    assert "value [2] is not in the list" in error(*steps, hops=["grid > Validator", "list > Validator"])


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"algorithm": "levenshtein", "closervalue": True, "maximalValue": 2}, ("Smith", 1)),
        ({"algorithm": "levenshtein", "minimalValue": 1, "maximalValue": 2, "separator": ";"}, ("Smithe;Smith",)),
        ({"algorithm": "jaro", "closervalue": True, "minimalValue": 0.5}, ("Smith", pytest.approx(13 / 15))),
        ({"algorithm": "pairsimilarity", "closervalue": True}, ("Smith", 0.5)),
        ({"algorithm": "soundex", "closervalue": True}, ("Smith", "S530")),
    ],
)
def test_fuzzy_match(options, expected):
    names = {
        "from": "list",
        "lookupfield": "v",
        "mainstreamfield": "a",
        "outputmatchfield": "m",
        "outputvaluefield": "s",
    }
    steps = (
        grid("a", ["smyth", "qqqqqq", None]),
        grid("v", ["Jones", "Smithe", "Smith"], "list"),
        step("FuzzyMatch", **names, **options),
    )
    nothing = (None,) * len(expected)
    assert [row[1:] for row in rows(*steps, hops=["grid > FuzzyMatch", "list > FuzzyMatch"])] == [
        expected,
        nothing,
        nothing,
    ]


@pytest.mark.parametrize("least", [0, 0.8])
@pytest.mark.parametrize(
    ("algorithm", "similarity"), [("jaro", likeness.fuzzy_jaro), ("jarowinkler", likeness.fuzzy_jaro_winkler)]
)
def test_fuzzy_match_finds_what_trying_every_text_finds(algorithm, similarity, least):
    rng = random.Random(23)
    words = ["".join(rng.choices("aAbcdeİ", k=rng.randint(1, 9))) for _ in range(160)]
    known = words[:100]
    names = {"from": "list", "lookupfield": "v", "mainstreamfield": "a", "outputmatchfield": "m"}
    match = step("FuzzyMatch", **names, algorithm=algorithm, closervalue=True, minimalValue=least)
    found = rows(
        grid("a", words[90:]), grid("v", known, "list"), match, hops=["grid > FuzzyMatch", "list > FuzzyMatch"]
    )
    for word, matched in found:
        scores = [similarity(other, word) for other in known]
        best = max(scores)
        assert matched == (known[scores.index(best)] if best > 0 and best >= least else None)
    assert len(found) == 70


def test_random_values_differ_and_have_their_forms():
    kinds = ["number", "integer", "string", "uuid", "uuid4", "machmacsha1"]
    random = listing("RandomValue", *({"name": kind, "type": f"random {kind}"} for kind in kinds))
    found = rows(step("RowGenerator", limit=50), random, batch_sizes=[20])
    assert all(len(set(column)) > 48 for column in zip(*found, strict=True))
    for number, integer, string, timed, plain, digest in found:
        assert 0 <= number < 1 and -(2**31) <= integer < 2**31 and int(string, 32) < 2**63
        assert (uuid.UUID(timed).version, uuid.UUID(plain).version, len(digest)) == (1, 4, 40)


def test_random_card_numbers_are_valid():
    cards = listing("RandomCCNumberGenerator", {"cctype": "Visa", "cclen": 13, "ccsize": 30}, cardNumberFieldName="a")
    validator = step("CreditCardValidator", fieldname="a", resultfieldname="ok")
    assert [(len(number), ok) for number, ok in rows(cards, validator, batch_sizes=[7])] == [(13, True)] * 30


@pytest.mark.parametrize(
    ("tested", "message"),
    [
        (edit("StringCut", cut_to=1), "Convert it to String"),
        (step("IfNull", replaceAllByValue="x"), "[x] is not a number"),
        (step("RegexEval", script="(", matcher="a", resultfieldname="r"), "is malformed"),
        (step("RowGenerator"), "must be the number of rows"),
    ],
)
def test_errors_name_their_cause(tested, message):
    assert message in error(grid("a:Integer", [None]), tested)


@pytest.mark.parametrize(
    "tested",
    [edit("StringOperations", lower_upper="sideways"), step("MailValidator", resultfieldname="r", smtpCheck=True)],
)
def test_what_cannot_be_honoured_is_refused(tested):
    with pytest.raises(Unsupported):
        rows(grid("a", ["x"]), tested)


@pytest.mark.parametrize(
    ("layout", "given", "condition"),
    [
        ("a:Integer", [5, 6], {"function": "=", "value": {"type": "Integer", "text": " 5"}}),
        (
            "a:Date:yyyy/MM/dd HH",
            ["2024/01/01 13", "2024/01/01 11"],
            {"function": ">", "value": {"type": "Date", "mask": "yyyy/MM/dd", "text": "2024/01/01 12:00:00.000"}},
        ),
        ("a, b", [("x;", r"y;x\;"), ("x", "y")], {"function": "IN LIST", "rightvalue": "b"}),
        ("a, b", [("xy", "x%"), ("x", None)], {"function": "LIKE", "rightvalue": "b"}),
        ("a", ["a1", "é1"], {"function": "REGEXP", "value": {"type": "String", "text": r"\w+"}}),
    ],
)
def test_a_condition_holds_for_the_first_row_alone(layout, given, condition):
    tested = step("FilterRows", compare={"condition": {"leftvalue": "a", **condition}})
    assert rows(grid(layout, given * 17), tested) == rows(grid(layout, given[:1] * 17))


def test_a_condition_in_the_oldest_form_is_refused():
    with pytest.raises(Unsupported, match="<key>"):
        rows(grid("a", ["x"]), step("FilterRows", compare={"key": {"name": "a", "condition": "=", "value": "y"}}))


@pytest.mark.parametrize("name", EXAMPLES)
@pytest.mark.parametrize("count", [0, 70])
def test_no_rows_and_only_nulls(name, count):
    tested, layout, _, _ = EXAMPLES[name]
    assert len(rows(grid(layout, [[None]] * count), tested, batch_sizes=(7, 100))) == count


def test_a_big_constant_has_a_point_in_any_locale(java_options):
    java_options("-Duser.language=pt -Duser.country=BR")
    constant = step("Constant", fields={"field": [{"name": "big", "type": "BigNumber", "nullif": "1.5"}]})
    as_text = step("SelectValues", fields={"meta": [{"name": "big", "type": "String"}]})
    assert rows(grid("s", "a"), constant, as_text) == [("a", "1.5")]
