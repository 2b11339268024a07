"""What each setting of the transforming steps does, as recorded from Kettle."""

from pathlib import Path

import pytest

from pykitchen.core.errors import Unsupported
from tests.support.kettle import error, fields, grid, rows, step
from tests.support.recorded import COMMA, SIZES, Flow, as_money, listing, rejects

PRICE = grid("a:Number", [1234.5])
SIGNS = {"conversion_mask": "#,##0.00", "decimal_symbol": ",", "grouping_symbol": "."}
CURRENCY = {"conversion_mask": "¤0.00", "currency_symbol": "€"}
SIZED = {"length": 7, "precision": 2}
COPY = {"field_name": "b", "calc_type": "COPY_FIELD", "field_a": "a", "value_type": "Number"}
MAIL = {"emailfield": "a", "resultfieldname": "b"}
TWO = grid("a, b", [("x-y", "z")])


def concat(*lines, length=-1, **settings):
    target = {"targetFieldName": "c", "targetFieldLength": length, "removeSelectedFields": False}
    return listing("ConcatFields", *lines, separator="-", format="UNIX", ConcatFields=target, **settings)


def checksum(name, **settings):
    return step("CheckSum", name, checksumtype="CRC32", resultfieldName=name, fields=fields("a"), **settings)


def changed(**line):
    return step("SelectValues", fields={"meta": {"name": "a", "length": -2, "precision": -2, **line}})


def regex(script, name, **flags):
    return step("RegexEval", name, script=script, matcher="a", resultfieldname=name, **flags)


def flagged(text, script, flag, gives, **always):
    """Whether the text matches without the flag, and with it."""
    unflagged = regex(script, "off", **always)
    rest = step("SelectValues", fields=fields("off, on"))
    return Flow(grid("a", [text]), unflagged, regex(script, "on", **always, **{flag: True}), rest, gives=gives)


def captured(**group):
    return regex("(.*)", "fits", allowcapturegroups=True, fields={"field": {"name": "b", "type": "Number", **group}})


def split(**part):
    return listing("FieldSplitter", {"name": "b", "type": "Number", **part}, splitfield="a", delimiter=";")


def edits(kind, *lines):
    """Each line edits `a` into a field of its own."""
    named = [{"in_stream_name": "a", "out_stream_name": f"b{n}", **line} for n, line in enumerate(lines)]
    return listing(kind, *named)


def fuzzy(gives, **settings):
    sources = {"from": "known", "lookupfield": "word", "mainstreamfield": "a", "algorithm": "levenshtein"}
    results = {"outputmatchfield": "match", "outputvaluefield": "distance", "minimalValue": 0, "maximalValue": 5}
    match = step("FuzzyMatch", "match", closervalue=True, **sources, **results, **settings)
    known = grid("word, id", [("abc", 1), ("ABD", 2)], "known")
    return Flow(grid("a", ["ABC"]), known, match, hops=["grid > match", "known > match"], gives=gives)


def broken(layout, values, gives, **rule):
    rule = {"name": "a", "validation_name": "rule", "null_allowed": True, "error_description": "bad", **rule}
    return rejects(grid(layout, values), step("Validator", validator_field=rule), gives)


FLOWS = {
    "calculator: signs": Flow(PRICE, step("Calculator", calculation=COPY | SIGNS), gives=["a|b", "1234.5|1.234,50"]),
    "calculator: currency": Flow(
        PRICE, step("Calculator", calculation=COPY | CURRENCY), gives=["a|b", "1234.5|€1234.50"]
    ),
    "calculator: sizes": Flow(
        PRICE,
        step("Calculator", calculation=COPY | {"value_length": 7, "value_precision": 2}),
        *SIZES,
        gives=["Fieldname|Length|Precision", "a|-1|-1", "b|7|2"],
    ),
    "checksum: methods": Flow(
        grid("a:Integer:000", [7]),
        checksum("bytes", evaluationMethod="BYTES"),
        checksum("masked", evaluationMethod="PENTAHO_STRINGS"),
        checksum("native", evaluationMethod="NATIVE_STRINGS"),
        gives=["a|bytes|masked|native", "007|1790921346|3167858558|1790921346"],
    ),
    "checksum: the old switch": Flow(
        grid("a:Integer:000", [7]),
        checksum("old", oldChecksumBehaviour=True),
        checksum("new", oldChecksumBehaviour=False),
        gives=["a|old|new", "007|1790921346|1790921346"],
    ),
    "concat: signs": Flow(PRICE, concat({"name": "a", "type": "Number", **COMMA}), gives=["a|c", "1234.5|1.234,50"]),
    "concat: currency": Flow(
        PRICE,
        concat({"name": "a", "type": "Number", "format": "¤0.00", "currency": "€"}),
        gives=["a|c", "1234.5|€1234.50"],
    ),
    "concat: length of a part": Flow(
        TWO,
        concat({"name": "b", "type": "String", "length": 3}, {"name": "a", "type": "String"}),
        gives=["a|b|c", "x-y|z|z  -x-y"],
    ),
    "concat: sizes of a number": Flow(
        PRICE, concat({"name": "a", "type": "Number", "length": 9, "precision": 2}), gives=["a|c", "1234.5| 0001234.50"]
    ),
    "concat: length of the result": Flow(
        TWO, concat(length=12), *SIZES, gives=["Fieldname|Length|Precision", "a|-1|-1", "b|-1|-1", "c|12|-1"]
    ),
    "concat: enclosing": Flow(
        TWO, concat(enclosure="'", enclosure_fix_disabled=False), gives=["a|b|c", "x-y|z|'x-y'-z"]
    ),
    "concat: not enclosing": Flow(
        TWO, concat(enclosure="'", enclosure_fix_disabled=True), gives=["a|b|c", "x-y|z|x-y-z"]
    ),
    "concat: footer": Flow(TWO, concat(footer=True), gives=["a|b|c", "x-y|z|x-y-z", "||a-b"]),
    "concat: no header when appending": Flow(
        TWO, concat(header=True, file={"append": True}), gives=["a|b|c", "x-y|z|x-y-z"]
    ),
    "concat: encoding": Flow(
        grid("a", ["é"]),
        concat(encoding="ISO-8859-1"),
        changed(name="c", type="Binary"),
        step("CheckSum", checksumtype="CRC32", resultfieldName="sum", fields=fields("c")),
        step("SelectValues", "rest", fields=fields("sum")),
        gives=["sum", "198489425"],
    ),
    "card: only digits": Flow(
        grid("a", ["no. 4111/1111/1111/1111"]),
        step("CreditCardValidator", fieldname="a", resultfieldname="b", onlydigits=True),
        gives=["a|b", "no. 4111/1111/1111/1111|Y"],
    ),
    "split: signs": Flow(grid("a", ["1.234,5"]), split(**COMMA), gives=["b", "1.234,50"]),
    "split: currency": Flow(grid("a", ["1.5"]), split(currency="€"), as_money("b"), gives=["b", "€1.50"]),
    "split: sizes": Flow(grid("a", ["1"]), split(**SIZED), *SIZES, gives=["Fieldname|Length|Precision", "b|7|2"]),
    "fuzzy: case counts": fuzzy(caseSensitive=True, gives=["a|match|distance", "ABC|ABD|1"]),
    "fuzzy: renamed": fuzzy(
        caseSensitive=False,
        lookup={"value": {"name": "id", "rename": "key"}},
        gives=["a|match|distance|key", "ABC|abc|0|1"],
    ),
    "if null: mask for all": Flow(
        grid("a:Date:yyyy-MM-dd", [None]),
        step("IfNull", replaceAllByValue="31.01.2020", replaceAllMask="dd.MM.yyyy"),
        gives=["a", "2020-01-31"],
    ),
    "if null: all empty": Flow(
        grid("a, b", [(None, "x")]), step("IfNull", replaceAllByValue="?", setEmptyStringAll=True), gives=["a|b", "|x"]
    ),
    "if null: a field empty": Flow(
        grid("a, b", [(None, None)]),
        listing(
            "IfNull",
            {"name": "a", "value": "?", "set_empty_string": True},
            {"name": "b", "value": "?"},
            selectFields=True,
        ),
        gives=["a|b", "|?"],
    ),
    "if null: a type empty": Flow(
        grid("a, b", [(None, "x")]),
        step(
            "IfNull",
            selectValuesType=True,
            valuetypes={"valuetype": {"name": "String", "value": "?", "set_type_empty_string": True}},
        ),
        gives=["a|b", "|x"],
    ),
    "mail: as text": Flow(
        grid("a", ["ann@example.org", "ann"]),
        step("MailValidator", **MAIL, ResultAsString=True, emailValideMsg="yes", emailNotValideMsg="no"),
        changed(name="b", length=-1),
        gives=["a|b", "ann@example.org|yes", "ann|no"],
    ),
    "mail: reason": Flow(
        grid("a", ["ann", None]),
        step("MailValidator", **MAIL, errorsFieldName="why"),
        changed(name="why", length=-1),
        gives=["a|b|why", "ann|N|Malformed address ann!", "|N|Email address is empty!"],
    ),
    "regex: variables": Flow(
        grid("a", ["x"]), regex("${X}", "b", usevar=True), parameters={"X": "[xy]"}, gives=["a|b", "x|Y"]
    ),
    "regex: case": flagged("A", "a", "caseinsensitive", gives=["off|on", "N|Y"]),
    "regex: case beyond ASCII": flagged("É", "é", "unicode", caseinsensitive=True, gives=["off|on", "N|Y"]),
    "regex: comments": flagged("ab", "a b # two letters", "comment", gives=["off|on", "N|Y"]),
    "regex: dot": flagged("a\nb", "a.b", "dotall", gives=["off|on", "N|Y"]),
    "regex: lines": flagged("a\nb", r"a$\n^b", "multiline", gives=["off|on", "N|Y"]),
    "regex: line ends": flagged("a\u2028b", "a.b", "unix", gives=["off|on", "N|Y"]),
    "regex: signs": Flow(grid("a", ["1.234,5"]), captured(**COMMA), gives=["a|fits|b", "1.234,5|Y|1.234,50"]),
    "regex: currency": Flow(
        grid("a", ["1.5"]), captured(currency="€"), as_money("b"), gives=["a|fits|b", "1.5|Y|€1.50"]
    ),
    "regex: sizes": Flow(
        grid("a", ["1"]),
        captured(**SIZED),
        *SIZES,
        gives=["Fieldname|Length|Precision", "a|-1|-1", "fits|-1|-1", "b|7|2"],
    ),
    "replace: case": Flow(
        grid("a", ["éÉ aA"]),
        edits(
            "ReplaceString",
            {"replace_string": "a", "case_sensitive": "yes"},
            {"replace_string": "a", "case_sensitive": "no"},
            {"replace_string": "é", "is_unicode": "no"},
            {"replace_string": "é", "is_unicode": "yes"},
        ),
        gives=["a|b0|b1|b2|b3", "éÉ aA|éÉ A|éÉ |É aA| aA"],
    ),
    "replace: by nothing": Flow(
        grid("a", ["xy"]),
        edits("ReplaceString", {"replace_string": "x", "replace_by_string": "?", "set_empty_string": True}),
        gives=["a|b0", "xy|y"],
    ),
    "select: the others by name": Flow(
        grid("z, a, m", [(1, 2, 3)]),
        step("SelectValues", fields={"field": {"name": "m"}, "select_unspecified": True}),
        gives=["m|a|z", "3|2|1"],
    ),
    "select: lenient date": Flow(
        grid("a", ["2021-02-30"]),
        changed(type="Date", conversion_mask="yyyy-MM-dd", date_format_lenient="true"),
        gives=["a", "2021-03-02"],
    ),
    "select: locale": Flow(
        grid("a:Date:yyyy-MM-dd", ["2021-03-01"]),
        changed(type="String", conversion_mask="MMMM", date_format_locale="de_DE"),
        gives=["a", "März"],
    ),
    "select: lenient number": Flow(
        grid("a", ["12 kg"]), changed(type="Integer", lenient_string_to_number="true"), gives=["a", "12"]
    ),
    "select: signs": Flow(PRICE, changed(type="String", **SIGNS), gives=["a", "1.234,50"]),
    "select: currency": Flow(PRICE, changed(type="String", **CURRENCY), gives=["a", "€1234.50"]),
    "constant: variables": Flow(
        TWO,
        listing("SetValueConstant", {"name": "a", "value": "${X}"}, usevar=True),
        parameters={"X": "7"},
        gives=["a|b", "7|z"],
    ),
    "constant: empty": Flow(
        TWO, listing("SetValueConstant", {"name": "a", "value": "?", "set_empty_string": True}), gives=["a|b", "|z"]
    ),
    "operations": Flow(
        grid("a", ["<1 b>"]),
        edits(
            "StringOperations",
            {"mask_xml": "escapexml"},
            {"digits": "digits_only"},
            {"digits": "remove_digits"},
            {"remove_special_characters": "espace"},
        ),
        listing("SelectValues", *({"name": f"b{n}", "length": -1} for n in range(4))),
        gives=["b0|b1|b2|b3", "&lt;1 b&gt;|1|< b>|<1b>"],
    ),
    "validator: no null": broken("a", ["x", None], null_allowed=False, gives=["a|message|code", "|bad|KVD001"]),
    "validator: only null": broken("a", ["x", None], only_null_allowed=True, gives=["a|message|code", "x|bad|KVD015"]),
    "validator: digits": broken(
        "a", ["12", "1x"], only_numeric_allowed=True, gives=["a|message|code", "1x|bad|KVD008"]
    ),
    "validator: type": broken(
        "a", ["1"], data_type="Integer", data_type_verified=True, gives=["a|message|code", "1|bad|KVD004"]
    ),
    "validator: longest": broken("a", ["ab", "abc"], max_length=2, gives=["a|message|code", "abc|bad|KVD002"]),
    "validator: greatest, under a mask": broken(
        "a:Number",
        [1234.5, 1235],
        data_type="Number",
        max_value="1.234,5",
        conversion_mask="#,##0.0",
        decimal_symbol=",",
        grouping_symbol=".",
        gives=["a|message|code", "1235.0|bad|KVD006"],
    ),
    "validator: start": broken("a", ["ab", "ba"], start_string="a", gives=["a|message|code", "ba|bad|KVD009"]),
    "validator: end": broken("a", ["ab", "ba"], end_string="a", gives=["a|message|code", "ab|bad|KVD010"]),
    "validator: wrong start": broken(
        "a", ["ab", "ba"], start_string_not_allowed="a", gives=["a|message|code", "ab|bad|KVD011"]
    ),
    "validator: wrong end": broken(
        "a", ["ab", "ba"], end_string_not_allowed="a", gives=["a|message|code", "ba|bad|KVD012"]
    ),
    "validator: wrong pattern": broken(
        "a", ["ab", "ba"], regular_expression_not_allowed="a.", gives=["a|message|code", "ab|bad|KVD014"]
    ),
    "validator: own code": broken(
        "a", ["abc"], max_length=2, error_code="LONG", gives=["a|message|code", "abc|bad|LONG"]
    ),
}


@pytest.mark.parametrize("name", FLOWS)
def test_a_setting_acts_as_in_kettle(name):
    assert FLOWS[name].lines() == FLOWS[name].gives


def test_a_validation_is_known_by_its_name():
    rule = {"name": "a", "validation_name": "adults", "min_value": 18}
    assert "[adults] has values, so it needs a data type" in error(TWO, step("Validator", validator_field=rule))


@pytest.mark.parametrize(("storage", "distinct"), [("", 2), ("normal", 1)])
def test_a_lazy_field_is_converted_on_demand(storage, distinct):
    """Until then, Unique rows (HashSet) compares the text that was read."""
    Path("in.csv").write_text("007\n7\n")
    reading = step("CsvInput", filename="in.csv", separator=",", lazy_conversion=True, fields=fields("a:Integer:#"))
    assert rows(reading, changed(storage_type=storage), step("UniqueRowsByHashSet")) == [(7,)] * distinct


def test_a_footer_that_repeats_is_refused():
    with pytest.raises(Unsupported, match="footer that repeats"):
        rows(TWO, concat(footer=True, file={"splitevery": 2}))
