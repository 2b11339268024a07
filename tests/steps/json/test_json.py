import itertools
import json
import random
from pathlib import Path

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pykitchen.core.errors import KettleError
from pykitchen.formats.json import path, path_syntax, reading, shape, writing
from tests.support.kettle import error, grid, rows, run, step, transformation

SHOP = {
    "books": [{"t": "A", "price": 8, "tags": ["x"]}, {"t": "B", "price": 12.5, "by": {"t": "C"}}, {"price": None}],
    "open hours": {"mon": 9},
}
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from("abc"), inner),
    max_leaves=12,
)


def json_input(*paths, file=None, **settings):
    """A path may be followed by a type and a mask, each behind a bar."""
    fields = [
        {"name": f"f{n}", "repeat": False, **dict(zip(("path", "type", "format"), each.split("|"), strict=False))}
        for n, each in enumerate(paths)
    ]
    in_field = {"IsInFields": True, "valueField": "json", "removeSourceField": True}
    source = {"file": {"name": str(Path(file).absolute())}} if file else in_field
    return step("JsonInput", **{"fields": {"field": fields}, "ignoreMissingPath": True, **source, **settings})


@pytest.mark.parametrize(
    ("text", "null_leaves", "expected"),
    [
        ("$.books[*].t", True, ["A", "B", None]),
        ("books.[*].t", False, ["A", "B"]),
        ("$.books[*].by.t", True, ["C"]),
        ("$..t", False, ["A", "B", "C"]),
        ("$..t", True, [None, "A", "B", "C", None, None]),
        ("$.['open hours'].*", True, [9]),
        ("$.books[0,-2].t", True, ["A", "B"]),
        ("$.books[-2:].price", True, [12.5, None]),
        ("$.books[0]['t','price']", True, [{"t": "A", "price": 8}]),
        ("$.books[?(@.price < 10 || @.t == 'B')].t", True, ["A", "B"]),
        ("$.books[?(@.by && !(@.price > $.books[1].price))].t", True, ["B"]),
        ("$.books[?(@.t =~ /a/i)].t", True, ["A"]),
        ("$.books[?(@.t in ['B','Z'])].t", True, ["B"]),
        ("$.books[?(@.tags.length() == 1)].t", True, ["A"]),
        ("$.books.length()", True, []),
    ],
)
def test_paths(text, null_leaves, expected):
    assert path.Documents([SHOP]).matches(path_syntax.parse(text, null_leaves)).values == expected


@pytest.mark.parametrize("text", ["$.a b", "$.", "$[a]", "$.a[?(@.b ?? 1)]", ""])
def test_a_bad_path_is_named(text):
    with pytest.raises(KettleError, match="cannot be read from character"):
        path_syntax.parse(text, True)


@given(st.lists(VALUES, max_size=4), st.sampled_from(["$.a", "$.*.b", "$..a", "$[*].a.b", "$..[0]"]), st.booleans())
def test_many_documents_at_once_match_as_each_alone(roots, text, null_leaves):
    moves = path_syntax.parse(text, null_leaves)
    values, bounds = path.Documents(roots).matches(moves)
    for n, root in enumerate(roots):
        assert values[bounds[n] : bounds[n + 1]] == path.matches(moves, root, root)


@given(st.lists(VALUES, max_size=2), st.lists(st.sampled_from(["a", "b", "a.b", "*", "*.a", "a.*"])), st.booleans())
def test_a_shape_matches_as_its_paths_do(roots, texts, null_leaves):
    paths = [path_syntax.parse(text, null_leaves) for text in texts]
    plain = shape.Shape(paths)
    found = plain.documents([json.dumps(root) for root in roots])
    assert found is None or list(map(found.matches, plain.paths)) == [
        path.Documents(roots).matches(each) for each in paths
    ]


def test_plain_paths_have_a_shape():
    paths = [path_syntax.parse(text, True) for text in ("$.books[*].t", "$['open hours'].mon")]
    plain = shape.Shape(paths)
    documents = plain.documents([json.dumps(SHOP)])
    assert [documents.matches(each).values for each in plain.paths] == [["A", "B", None], [9]]


@given(VALUES)
def test_what_is_written_is_read_back_by_both_readers(value):
    text = writing.written([value])
    assert json.loads(text) == reading.parse(text, "") == reading.parse(text, "", dict) == [value]


@given(st.lists(st.text('a/"\\\n\x01é€\x7f😀'), min_size=17))
def test_quoting_in_bulk(texts):
    assert writing.quoted_texts(pl.Series(texts)).to_list() == [writing.quoted(text) for text in texts]


def test_loose_json_is_read():
    assert reading.parse('{a:b c,\'d\':007,e:[1,,2,],"f":"x\ny",}', "") == {
        "a": "b c",
        "d": 7,
        "e": [1, 2],
        "f": "x\ny",
    }


def test_types():
    text = '[{"v":12.50},{"v":1e3},{"v":"7"},{"v":0.12345678901234567890123},{"v":null}]'
    found = rows(grid("json", [text]), json_input("$[*].v", "$[*].v|Integer", "$[*].v|Number"))
    assert [row[0] for row in found] == ["12.5", "1000.0", "7", "0.12345678901234567890123", None]
    assert [row[1:] for row in found[:3]] == [(12, 12.5), (1000, 1000.0), (7, 7.0)]


def test_rows_keep_their_documents_in_any_batch():
    documents = [[n, json.dumps({"a": list(range(n % 4))})] for n in range(40)]
    found = rows(
        grid("n:Integer, json", documents), json_input("$.a[*]|Integer", rownum=True, rownum_field="r", limit=50)
    )
    expected = [(n, a) for n in range(40) for a in range(n % 4) or [None]]
    assert found == [(*row, number) for number, row in enumerate(expected[:50], 1)]


def test_bad_documents_and_values_take_the_error_hop():
    documents = grid("n, json", [["1", '{"v":[1]}'], ["2", '{"v":'], ["3", '{"v":[3,"x",%s]}' % ("9" * 30)]])
    steps = documents, json_input("$.v[*]|Integer"), step("Dummy", "good"), step("Dummy", "bad")
    errors = [{"source_step": "JsonInput", "target_step": "bad"}]
    found = rows(*steps, hops=["grid > JsonInput > good", "JsonInput > bad"], errors=errors)
    assert [row[0] for row in found] == ["2", "3", "3"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_as_windows_saves_it(encoding):
    Path("in.json").write_text('{\r\n"a": "Zoë"}\r\n', encoding)
    assert rows(json_input("$.a", file="in.json")) == [("Zoë",)]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b'{"a":1}\n{"a":2}', "line 2, column 1 has"),
        (b'{"a":\n[1,2', "line 2, column 5 ends"),
        (b'{"b":["Zo\xeb"]}', "does not fit the encoding"),
        (b"<html>", "is not JSON"),
        (b"", "is empty"),
        (b"[" * 100_000, "nested too deeply"),
        (b'{"a":[1,2],"b":[1]}', "2 matches for [$.a[*]] but 1 for [$.b[*]]"),
        (b'{"a":["x"]}', "field [f0]"),
    ],
    ids=range(8),
)
def test_a_bad_file_is_explained(content, message):
    Path("in.json").write_bytes(content)
    found = error(json_input("$.a[*]|Integer", "$.b[*]", file="in.json"))
    assert "in.json" in found and message in found


def test_output_in_blocks():
    members = {"field": [{"name": "n", "element": "n"}, {"name": "s", "element": "a"}]}
    file = {"name": str(Path("out").absolute()), "extention": "js"}
    settings = {"operation_type": "both", "outputValue": "json", "jsonBloc": "d", "nrRowsInBloc": 20}
    found = rows(
        grid("n:Integer, s", [[n, 'a/"'] for n in range(45)]), step("JsonOutput", fields=members, file=file, **settings)
    )
    assert [row[0] for row in found] == [19, 39, None]
    assert found[0][2].startswith('{"d":[{"a":"a\\/\\"","n":0},')
    assert [member["n"] for row in found for member in json.loads(row[2])["d"]] == list(range(45))
    assert [Path(f"out_{n}.js").read_text() for n in range(3)] == [row[2] for row in found]


@pytest.mark.parametrize(("size", "name"), [(0, "out.js"), (None, "out_0.js")])
def test_only_a_block_size_of_zero_leaves_the_file_unnumbered(size, name):
    file, member = {"name": str(Path("out").absolute()), "extention": "js"}, {"field": {"name": "n", "element": "n"}}
    output = step("JsonOutput", operation_type="writetofile", jsonBloc="d", nrRowsInBloc=size, file=file, fields=member)
    rows(grid("n:Integer", [1, 2]), output)
    assert [(each.name, each.read_text()) for each in Path().glob("*.js")] == [(name, '{"d":[{"n":1},{"n":2}]}')]


@pytest.mark.parametrize(("include", "expected"), [(None, 5), (True, 5), (False, 1)])
def test_rows_of_nulls_are_dropped_only_if_the_file_says_so(include, expected):
    documents = ["[{}, {}]", '[{"a": "x"}, {"a": null}, {"b": "y"}, {}]', "[{}]"]
    found = rows(grid("json", documents), json_input("$[*].a", "$[*].b", includeNulls=include))
    assert [row for row in found if any(row)] == [("x", None), (None, "y")]
    assert found.count((None, None)) == expected


def json_output(values, file, **settings):
    members = {"field": [{"name": "n", "element": "a"}, {"name": "n", "element": "b"}]}
    usual = {"operation_type": "writetofile", "jsonBloc": "d", "nrRowsInBloc": 0, "fields": members}
    output = step("JsonOutput", file={"name": "out", "extention": "js", **file}, **usual, **settings)
    return run(transformation(grid("n:Integer", values), output))


@pytest.mark.parametrize(
    ("values", "file", "settings", "expected"),
    [
        ([1], {}, {"compatibility_mode": True}, {"out.js": '{"d":[{"a":1},{"b":1}]}'}),
        ([1], {"name": "new/out", "create_parent_folder": True}, {}, {"new/out.js": '{"d":[{"a":1,"b":1}]}'}),
        ([], {}, {}, {"out.js": ""}),
        ([], {"DoNotOpenNewFileInit": True}, {}, {}),
    ],
)
def test_written_files(values, file, settings, expected):
    assert json_output(values, file, **settings).ok
    assert {each.as_posix(): each.read_text() for each in Path().rglob("*.js")} == expected


def test_a_written_file_joins_the_result_if_asked():
    assert not json_output([1], {}).files
    assert [Path(name).name for name in json_output([1], {}, AddToResult=True).files] == ["out.js"]


def test_writing_to_standard_output(capfd):
    assert json_output([1], {"servlet_output": True}).ok
    assert '{"d":[{"a":1,"b":1}]}' in capfd.readouterr().out
    assert not Path("out.js").exists()


def test_the_locales_currency_is_read_and_the_fields_is_printed():
    price = {"name": "price", "path": "$.a", "type": "Number", "format": "¤0", "currency": "€"}
    as_text = step("SelectValues", fields={"meta": {"name": "price", "type": "String"}})
    assert rows(grid("json", ['{"a": "$7"}']), json_input(fields={"field": price}), as_text) == [("€7",)]


def test_numbers_that_are_read_straight_as_doubles_are_the_same_doubles():
    chance = random.Random(1)
    written = [
        "-0",
        "-0.0",
        "1e-400",
        "9007199254740993",
        "18446744073709551617",
        "0.1000000000000000055511151231257827",
    ]
    written += [f"{chance.getrandbits(70)}.{chance.getrandbits(40)}e{chance.randint(-300, 280)}" for _ in range(300)]
    written += [str(chance.getrandbits(chance.randint(1, 90))) for _ in range(300)]
    text = f"[{','.join(written)}]"
    paths = [path_syntax.parse("$[*]", True)]
    doubles = shape.Shape(paths, paths)
    found = doubles.documents([text]).matches(doubles.paths[0]).values
    assert list(map(repr, found)) == [repr(float(number)) for number in reading.parse(text, "")]


@pytest.mark.parametrize("type", ["String", "Integer", "Number", "BigNumber", "Boolean"])
def test_packed_pieces_give_what_plain_ones_do(monkeypatch, type):
    chance = random.Random(2)
    kinds = [[None], [1, None], [2.5, 3], ["4", " ", None], [7, "8"], [1, 0]]
    pages = [json.dumps(chance.choices(chance.choice(kinds), k=3)) for _ in range(30)]
    item = {"name": "item", "path": "$[*]", "type": type, "repeat": False}
    read = step("JsonInput", IsInFields=True, valueField="page", ignoreMissingPath=True, fields={"field": item})
    plain = rows(grid("page", pages), read, batch_sizes=[1000])
    monkeypatch.setattr("pykitchen.steps.json.json_input.PACKED_FROM_ROWS", 0)
    monkeypatch.setattr("pykitchen.steps.json.json_input.PIECE_ROWS", 3)
    assert rows(grid("page", pages), read, batch_sizes=[1000]) == plain
    assert len(plain) == 90


def test_many_bad_documents_and_values_leave_as_they_would_one_at_a_time():
    chance = random.Random(4)
    pages = chance.choices(['{"n": [1, 2]}', '{"n": [3, "x", "y", 4]}', '{"n": [', '{"n": ["z"]}'], k=60)
    item = {"name": "item", "path": "$.n[*]", "type": "Integer"}
    read = step("JsonInput", IsInFields=True, valueField="page", fields={"field": item})
    source = grid("id:Integer, page", list(enumerate(pages)))
    for kept, dropped in itertools.permutations(["good", "bad"]):
        steps = source, read, step("Dummy", dropped), step("Dummy", kept)
        hops = ["grid > JsonInput", "JsonInput > good", "JsonInput > bad"]
        handling = {"source_step": "JsonInput", "target_step": "bad", "descriptions_valuename": "why"}
        gathered = rows(*steps, hops=hops, errors=[handling])
        assert gathered == rows(*steps, hops=hops, errors=[handling | {"max_errors": 1000}])
        assert len(gathered) > 40
