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
]


def written(steps, hops, fast_dump=True, **settings):
    Path("flags.csv").write_text("yes,1\nno,\n")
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
