"""Differences that random transformations have shown. Each text is what Kettle 9.3 writes for the steps beside it."""

from pathlib import Path

import pytest

from tests.support.kettle import fields, grid, run, step, transformation

ZEROS = grid("k, n:Number:#.#", [("a", "0"), ("a", "-0.0"), ("b", "-0.0"), ("b", "-0.0"), ("b", "-0.0"), ("c", "-0.0")])
CALCULATION = {"field_a": "a", "field_b": "b"}
BLANKS = grid("s, i:Integer", [(" ", 1), (None, 2), ("a", 3)])


def case(name, *steps, text, hops=(), **output):
    return pytest.param(steps, list(hops), output, text, id=name)


def grouped(type, *functions):
    wanted = [{"aggregate": function, "subject": "n", "type": function} for function in functions]
    return step(type, group=fields("k"), fields={"field": wanted})


def calculated(*functions):
    lines = [
        {"calc_type": f, "field_name": f, "field_a": "a", "field_b": "b", "value_type": "Number"} for f in functions
    ]
    return step("Calculator", calculation=lines)


def read(name, layout):
    return step("CsvInput", filename=name, separator=",", buffer_size=100, lazy_conversion=True, fields=fields(layout))


def looked_up(preserve_memory):
    lookup = {"key": {"name": "s", "field": "k"}, "value": {"name": "v", "rename": "v", "type": "String"}}
    return step("StreamLookup", lookup=lookup, preserve_memory=preserve_memory, **{"from": "table"})


def filtered(left, function, kind, text):
    test = {"leftvalue": left, "function": function, "value": {"name": "constant", "type": kind, "text": text}}
    return step("FilterRows", compare={"condition": test})


def changed(name, kind, **settings):
    return step("SelectValues", fields={"meta": {"name": name, "rename": name, "type": kind, **settings}})


LAZY = read("lazy.csv", "k:String, n:Number:#.#, d:Date:yyyy-MM-dd")
TRIMMED = step(
    "CsvInput",
    filename="flags.csv",
    separator=",",
    buffer_size=100,
    fields={"field": [{"name": "s", "type": "String", "trim_type": "both"}, {"name": "i", "type": "String"}]},
)

CASES = [
    case(
        "negative zero sorts below zero",
        *(ZEROS, step("SortRows", directory=".", sort_size=99, fields={"field": {"name": "n", "ascending": True}})),
        step("Unique", fields=fields("n")),
        text="a;-0.0\na;0.0\n",
    ),
    *(
        case(
            f"negative zero in {type}",
            *(ZEROS, grouped(type, "MIN", "MAX", "SUM", "MEDIAN")),
            text="a;-0.0;0.0;0.0;0.0\nb;-0.0;-0.0;-0.0;0.0\nc;-0.0;-0.0;-0.0;-0.0\n",
        )
        for type in ("GroupBy", "MemoryGroupBy")
    ),
    case(
        "a large whole Number keeps more than its shortest digits",
        grid("n:Number:#", ["5201543709170589000", "72057594037927945"] * 10),
        text="5201543709170588700\n72057594037927952\n" * 10,
        fast_dump=False,
    ),
    case(
        "a tiny BigNumber is dumped with an exponent",
        grid("b:BigNumber:#.#", ["0.000001", "-0.00000012", None] * 10),
        text="0.000001\n-1.2E-7\n\n" * 10,
    ),
    case(
        "a null is padded although the field is trimmed",
        grid("s", [None, " a"]),
        text="   \na  \n",
        fast_dump=False,
        fields={"field": {"name": "s", "type": "String", "trim_type": "both", "length": 3}},
    ),
    case(
        "an emoji is two characters in a distance, and empty texts are not alike",
        *(grid("a, b", [("😀", "a"), (" ", " ")]), calculated("LEVENSHTEIN_DISTANCE", "JARO")),
        text="😀;a;2.0;0.0\n;;0.0;0.0\n",
    ),
    case(
        "an emoji is two characters in the length of a mapped field",
        grid("s", ["a", "b"]),
        step(
            "ValueMapper",
            field_to_use="s",
            target_field="t",
            non_match_default="x",
            fields={"field": {"source_value": "a", "target_value": "😀"}},
        ),
        text="a;😀\nb;x \n",
        fast_dump=False,
    ),
    case(
        "a blank case matches null",
        BLANKS,
        step(
            "SwitchCase", fieldname="s", case_value_type="String", cases={"case": {"value": " ", "target_step": "out"}}
        ),
        text=";1\n;2\n",
    ),
    *(
        case(
            f"empty and null in a hash set, stored {stored}",
            *(BLANKS, step("UniqueRowsByHashSet", store_values=stored, fields=fields("s"))),
            text=text,
        )
        for stored, text in ((True, ";1\n;2\na;3\n"), (False, ";1\na;3\n"))
    ),
    *(
        case(
            f"empty and null in a look-up, compact {compact}",
            *(BLANKS, grid("k, v", [(None, "found")], "table"), looked_up(compact)),
            hops=["grid > StreamLookup > out", "table > StreamLookup"],
            text=text,
        )
        for compact, text in ((True, ";1;\n;2;found\na;3;\n"), (False, ";1;found\n;2;found\na;3;\n"))
    ),
    case(
        "a denormalised average keeps its trailing zero",
        grid("g, k, b:BigNumber:#.#", [("g", "k", "1.0")]),
        step(
            "Denormaliser",
            key_field="k",
            group=fields("g"),
            fields={
                "field": {"field_name": "b", "key_value": "k", "target_name": "t", "target_type": "BigNumber"}
                | {"target_aggregation_type": "AVERAGE"}
            },
        ),
        text="g;1.0\n",
    ),
    case(
        "a whole denormalised average has no point",
        grid("g, k, b:BigNumber:#.#", [(n, "k", "30") for n in range(20)]),
        step(
            "Denormaliser",
            key_field="k",
            group=fields("g"),
            fields={
                "field": {"field_name": "b", "key_value": "k", "target_name": "t", "target_type": "BigNumber"}
                | {"target_aggregation_type": "AVERAGE"}
            },
        ),
        text="".join(f"{n};30\n" for n in range(20)),
    ),
    case(
        "a lazy Boolean that is read with trimming is written anew",
        step(
            "CsvInput",
            filename="flags.csv",
            separator=",",
            buffer_size=100,
            lazy_conversion=True,
            fields={"field": [{"name": "b", "type": "Boolean", "trim_type": "both"}, {"name": "i", "type": "String"}]},
        ),
        text="Y\nN\n",
        fast_dump=False,
        fields=fields("b:Boolean"),
    ),
    case(
        "a lazy null number is padded",
        step(
            "CsvInput",
            filename="flags.csv",
            separator=",",
            buffer_size=100,
            lazy_conversion=True,
            fields=fields("s:String, i:Integer:0"),
        ),
        text="1\n   \n",
        fast_dump=False,
        fields={"field": {"name": "i", "type": "Integer", "format": "0", "length": 3}},
    ),
    *(
        case(
            f"the minimum of texts with an empty one in {type}",
            *(grid("k, n", [("a", "x"), ("a", None), ("a", " "), ("b", "x"), ("b", None)]), grouped(type, "MIN")),
            text=text,
        )
        for type, text in (("GroupBy", "a;\nb;x\n"), ("MemoryGroupBy", "a;x\nb;x\n"))
    ),
    case(
        "a lazy sort key is converted",
        read("flags.csv", "s:String, n:Number:0"),
        step("SortRows", directory=".", sort_size=99, fields={"field": {"name": "n", "ascending": True}}),
        text="no;\nyes;1.0\n",
    ),
    case("an empty line of a CRLF file of one column is a null", read("column.csv", "s:String"), text="a\n\nb\n"),
    case(
        "joined nulls are an empty text, which NVL keeps",
        grid("s, b", [(None, "b")]),
        step("ConcatFields", separator="-", fields=fields("s:String"), ConcatFields={"targetFieldName": "a"}),
        step("Calculator", calculation=CALCULATION | {"calc_type": "NVL", "field_name": "c", "value_type": "String"}),
        text=";b;;\n",
    ),
    case(
        "the characters of an empty text are null in hexadecimal, which NVL replaces",
        grid("s, b", [(" ", "b")]),
        step(
            "Calculator",
            calculation=[
                {"calc_type": "CHAR_TO_HEX_ENCODE", "field_name": "a", "field_a": "s", "value_type": "String"},
                CALCULATION | {"calc_type": "NVL", "field_name": "c", "value_type": "String"},
            ],
        ),
        text=";b;;b\n",
    ),
    case(
        "the floor of negative zero",
        *(grid("a:Number:#.#, b", [("-0.0", "b")]), calculated("FLOOR")),
        text="-0.0;b;-0.0\n",
    ),
    case(
        "an Integer has no decimals when it becomes a Number",
        grid("i:Integer", [5]),
        step("SelectValues", fields={"meta": {"name": "i", "rename": "i", "type": "Number", "length": 3}}),
        text=" 005.\n",
        fast_dump=False,
    ),
    *(
        case(
            f"the first and last of texts with empty ones in {type}",
            grid("k, n", [("a", None), ("a", " "), ("a", "x"), ("a", " "), ("b", " "), ("b", "y")]),
            grouped(type, "FIRST", "LAST"),
            text=text,
        )
        for type, text in (("GroupBy", "a;;\nb;;y\n"), ("MemoryGroupBy", "a;x;x\nb;;y\n"))
    ),
    case(
        "a BigNumber that does not fit its mask is read in Java's spelling",
        grid("b:BigNumber:0.0%", ["+1.5", "1.25e1", "-1.234E+2", "50.0%"] * 5),
        text="1.5\n12.5\n-123.4\n0.5\n" * 5,
    ),
    case(
        "normalised lazy numbers keep the digits that their mask lacks",
        read("digits.csv", "a:Number:#.#, b:Number:0"),
        step("Normaliser", typefield="t", fields={"field": [{"name": n, "value": n, "norm": "v"} for n in "ab"]}),
        text="a;1.125\nb;2.375\n",
    ),
    case(
        "lazy numbers of a second input keep the digits that their mask lacks",
        *(
            read("digits.csv", "a:Number:#.#, b:Number:#.#"),
            read("digits.csv", "x:Number:#.#, y:Number:0") | {"name": "more"},
        ),
        hops=["CsvInput > out", "more > out"],
        text="1.125;2.375\n" * 2,
    ),
    case(
        "a Boolean has two decimals when it becomes a Number",
        *(grid("b:Boolean", ["Y"]), changed("b", "Number", length=3)),
        text=" 001.00\n",
        fast_dump=False,
    ),
    *(
        case(
            f"a count of {type} has no length",
            *(grid("k, n", [("a", "x")]), grouped(type, "COUNT_ALL"), changed("COUNT_ALL", "String")),
            text="a;1\n",
            fast_dump=False,
        )
        for type in ("GroupBy", "MemoryGroupBy")
    ),
    case(
        "a median between negative zeros is zero",
        *(grid("k, n:Number:#.#", [("a", "-0.0"), ("a", "0"), ("a", "-0.0")]), grouped("GroupBy", "MEDIAN")),
        text="a;0.0\n",
    ),
    case(
        "one infinite value has no deviation",
        grid("k, a:Number:#.#, b:Number:#.#", [("k", "1", "0")]),
        step(
            "Calculator", calculation=CALCULATION | {"calc_type": "DIVIDE", "field_name": "n", "value_type": "Number"}
        ),
        grouped("GroupBy", "STD_DEV"),
        text="k;NaN\n",
    ),
    case(
        "a Number past 64 bits keeps more than its shortest digits",
        grid("n:Number:#", ["200000000000000000000000", "590295810358705651712", "100000000000000000000"] * 6),
        text="1.9999999999999998E23\n5.9029581035870565E20\n1.0E20\n" * 6,
    ),
    case(
        "a whole Number's tie goes up under an exponent",
        grid("n:Number:#.#", ["-3125", "31250", "312.5"] * 6),
        text="-3.13E3\n3.13E4\n3.12E2\n" * 6,
        fast_dump=False,
        fields=fields("n:Number:0.00E0"),
    ),
    case(
        "a condition on an Integer cuts a BigNumber's fraction",
        *(grid("i:Integer", [1, 2, 3]), filtered("i", ">=", "BigNumber", "2.5")),
        text="2\n3\n",
    ),
    case(
        "a condition on a lazy date drops what its mask lacks",
        *(LAZY, filtered("d", "<", "Date", "2021/01/02 12:00:00.000")),
        text="a;1.50;2021-01-01\n",
    ),
    case("a condition trims as its field does", TRIMMED, filtered("s", "=", "String", "yes "), text="yes;1\n"),
    case(
        "a join trims as its first input does",
        *(TRIMMED, grid("t", ["yes  "])),
        step("MergeJoin", join_type="INNER", step1="CsvInput", step2="grid", keys_1={"key": "s"}, keys_2={"key": "t"}),
        hops=["CsvInput > MergeJoin > out", "grid > MergeJoin"],
        text="yes;1;yes  \n",
    ),
    case(
        "a lazy field without nulls passes If field value is null as read",
        *(LAZY, step("IfNull", selectFields=True, fields={"field": {"name": "n", "value": "0"}})),
        text="a;1.50;2021-01-01\na;1.5;2021-01-02\na;2;2021-01-03\n",
    ),
    case(
        "a hash set compares lazy fields by their text",
        *(LAZY, step("UniqueRowsByHashSet", store_values=True, fields=fields("n"))),
        text="a;1.50;2021-01-01\na;1.5;2021-01-02\na;2;2021-01-03\n",
    ),
    case("Group by picks lazy values as read", LAZY, grouped("GroupBy", "MIN", "MAX", "FIRST"), text="a;1.50;2;1.50\n"),
    case(
        "Merge rows leaves lazy fields as read",
        *(LAZY, LAZY | {"name": "new"}),
        step(
            "MergeRows", reference="CsvInput", compare="new", flag_field="f", keys={"key": "d"}, values={"value": "n"}
        ),
        hops=["CsvInput > MergeRows > out", "new > MergeRows"],
        text="a;1.50;2021-01-01;identical\na;1.5;2021-01-02;identical\na;2;2021-01-03;identical\n",
    ),
    case(
        "the parts of a cut emoji join up again",
        grid("s", ["😀b", "a😀"] * 9),
        step(
            "Formula",
            formula={"field_name": "t", "formula_string": "UPPER(LEFT([s];1))&MID([s];2;9)", "value_type": "String"},
        ),
        text="😀b;😀b\na😀;A😀\n" * 9,
    ),
]


def written(steps, hops, fast_dump=True, **settings):
    Path("flags.csv").write_text("yes,1\nno,\n")
    Path("lazy.csv").write_text("a,1.50,2021-01-01\na,1.5,2021-01-02\na,2,2021-01-03\n")
    Path("digits.csv").write_text("1.125,2.375\n")
    Path("column.csv").write_bytes(b"a\r\n\r\nb\r\n")
    file = {"name": "out", "extention": "txt", "fast_dump": fast_dump}
    output = step("TextFileOutput", "out", separator=";", format="UNIX", encoding="UTF-8", file=file, **settings)
    return transformation(*steps, output, hops=hops or None)


@pytest.mark.parametrize("batch_rows", [1, 50_000])
@pytest.mark.parametrize(("steps", "hops", "output", "text"), CASES)
def test_writes_what_kettle_writes(steps, hops, output, text, batch_rows):
    outcome = run(written(steps, hops, **output), batch_rows)
    assert outcome.ok, outcome.errors
    assert Path("out.txt").read_text("utf-8") == text


@pytest.mark.parametrize("value", ["0.5", "0.125"])
def test_a_lazy_null_gets_its_value_whether_or_not_the_mask_can_write_it(value):
    """Kettle crashes here."""
    replaced = step("IfNull", selectFields=True, fields={"field": {"name": "n", "value": value}})
    assert run(written([read("flags.csv", "s:String, n:Number:#.#"), replaced], None)).ok
    assert Path("out.txt").read_text().splitlines()[1] == f"no;{value}"
