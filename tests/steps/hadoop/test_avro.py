import io
import json
from datetime import UTC, date, datetime
from decimal import ROUND_HALF_UP, Context, Decimal
from pathlib import Path

import fastavro
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pykitchen.core.errors import BadRows
from pykitchen.formats.avro import avro_encoding, avro_paths
from pykitchen.formats.columnar import rounding
from pykitchen.values import sizes
from tests.steps.hadoop.samples import EVERY_TYPE, avro_input, avro_output, sample, stored
from tests.support.kettle import BATCH_SIZES, error, grid, rows, run, step, transformation


def read(path="out.avro"):
    with open(path, "rb") as file:
        return list(fastavro.reader(file))


def write(schema, records, path="in.avro", **options):
    with open(path, "wb") as file:
        fastavro.writer(file, schema, records, **options)


def record(name="r", **fields):
    return {"type": "record", "name": name, "fields": [{"name": n, "type": kind} for n, kind in fields.items()]}


@pytest.mark.parametrize("codec", ["None", "deflate", "SNAPPY"])
@pytest.mark.parametrize("nullable", [True, False])
def test_fastavro_and_avro_input_read_every_type_and_codec(codec, nullable):
    source, expected = sample(nullable, times=12)
    output = avro_output(stored(nullable), compression=codec)
    for size in BATCH_SIZES:
        assert run(transformation(source, output), size).ok
        assert [tuple(row.values()) for row in read()] == expected
    with open("out.avro", "rb") as file:
        assert fastavro.reader(file).codec == codec.lower().replace("none", "null")
    back = avro_input({name: kettle for name, (kettle, *_) in EVERY_TYPE.items()}, dataLocation="out.avro")
    assert rows(back) == rows(source)


LONGS = st.integers(-(2**63), 2**63 - 1) | st.builds(lambda n, d, s: s * (2**n + d), *(
    st.integers(0, 62), st.integers(-1, 1), st.sampled_from([1, -1])
))  # fmt: skip
VALUES = {
    "long": (pl.Int64, LONGS),
    "int": (pl.Int32, st.integers(-(2**31), 2**31 - 1)),
    "double": (pl.Float64, st.floats(allow_nan=False)),
    "float": (pl.Float32, st.floats(allow_nan=False, width=32)),
    "boolean": (pl.Boolean, st.booleans()),
    "string": (pl.String, st.text() | st.integers(60, 70).map(lambda n: "x" * n)),
    "bytes": (pl.Binary, st.binary()),
}


@given(st.data())
def test_records_are_those_of_fastavro(data):
    layout = data.draw(st.lists(st.tuples(st.sampled_from(list(VALUES)), st.booleans()), min_size=1, max_size=5))
    cells = [VALUES[kind][1] | st.none() if nullable else VALUES[kind][1] for kind, nullable in layout]
    table = data.draw(st.lists(st.tuples(*cells), min_size=1, max_size=8))
    schema = record(**{f"f{n}": ["null", kind] if nullable else kind for n, (kind, nullable) in enumerate(layout)})
    expected = []
    for row in table:
        fastavro.schemaless_writer(buffer := io.BytesIO(), schema, {f"f{n}": value for n, value in enumerate(row)})
        expected.append(buffer.getvalue())
    frame = pl.DataFrame(table, {f"f{n}": VALUES[kind][0] for n, (kind, _) in enumerate(layout)}, orient="row")
    assert avro_encoding.datums_of_columns(schema, frame).to_list() == expected
    assert avro_encoding.encoded(schema, frame) == b"".join(expected)


@pytest.mark.parametrize(
    ("kind", "values"),
    [(["long", "null"], [1, None]), (["null", "string", "long"], [1, None]), ("double", [1, 2]), (["long"], [1, 2])],
)
def test_fastavro_writes_what_the_fast_path_cannot_prove(kind, values):
    frame = pl.DataFrame({"a": values})
    assert avro_encoding.encoded(record(a=kind), frame) is None
    container = avro_encoding.Container(file := io.BytesIO(), record(a=kind), "deflate")
    container.write_columns(frame)
    container.flush()
    assert list(fastavro.reader(io.BytesIO(file.getvalue()))) == frame.to_dicts()


def test_rows_keep_their_order_between_the_two_paths():
    container = avro_encoding.Container(file := io.BytesIO(), record(a="long"), "snappy")
    container.write_columns(pl.DataFrame({"a": [1, 2]}))
    container.write_records([{"a": 3}])
    container.write_columns(pl.DataFrame({"a": [4]}))
    container.flush()
    assert [row["a"] for row in fastavro.reader(io.BytesIO(file.getvalue()))] == [1, 2, 3, 4]


@given(st.lists(st.none() | LONGS | st.integers(1 - 10**38, 10**38 - 1), min_size=1))
def test_decimals_take_as_few_bytes_as_in_java(units):
    expected = [None if n is None else n.to_bytes((n + (n < 0)).bit_length() // 8 + 1, signed=True) for n in units]
    assert avro_encoding.twos_complement(pl.Series(units, dtype=pl.Int128)).to_list() == expected


@settings(max_examples=300)
@given(st.lists(st.tuples(st.integers(-(10**40), 10**40) | st.integers(-9999, 9999), st.integers(0, 25)), min_size=1,
                max_size=3), st.integers(1, 38), st.integers(0, 20))  # fmt: skip
def test_decimals_round_half_up_to_the_precision_and_then_the_scale(numbers, precision, scale):
    wide = Context(200, ROUND_HALF_UP)
    values = [Decimal(digits).scaleb(-places, wide) for digits, places in numbers]
    exact = [int(wide.to_integral_value(Context(precision, ROUND_HALF_UP).plus(v).scaleb(scale, wide))) for v in values]
    texts = pl.Series([*(format(value, "f") for value in values), None] * 17)
    if any(abs(units) >= 10**precision for units in exact):
        with pytest.raises(BadRows, match="does not fit a decimal"):
            rounding.unscaled(texts, precision, scale)
    else:
        assert rounding.unscaled(texts, precision, scale).to_list() == [*exact, None] * 17


@settings(max_examples=300)
@given(st.lists(st.floats(allow_nan=False) | st.integers(-(10**7), 10**7).map(lambda n: n / 1000), min_size=1,
                max_size=16), st.integers(1, 24) | st.just(2))  # fmt: skip
def test_doubles_round_the_same_in_bulk(numbers, scale):
    one_by_one = rounding.doubles(pl.Series(numbers), scale).to_list()
    assert rounding.doubles(pl.Series(numbers * 17), scale).to_list() == one_by_one * 17


def test_doubles_round_on_their_exact_value():
    assert rounding.doubles(pl.Series([2.675, 0.125, -0.125]), 2).to_list() == [2.67, 0.13, -0.13]


def test_defaults_fill_only_fields_that_are_not_nullable_and_have_their_type_in_the_schema():
    fields = [
        {"path": "n", "name": "n", "type": 3, "default": "7"},
        {"path": "optional", "name": "n", "type": "Integer", "default": "7", "nullable": True},
        {"path": "s", "name": "s", "type": 7, "default": "无"},
        {"path": "d", "name": "d", "type": 14, "default": "1970-01-03"},
        {"path": "m", "name": "n", "type": 13, "precision": 5, "scale": 2, "default": "1.5"},
    ]
    source = grid("n:Integer, s, d:Date:yyyy-MM-dd, other", [[None, None, None, "x"]])
    assert rows(source, avro_output(fields, schemaFilename="out.avsc")) == [(None,) * 5]
    assert read() == [{"n": 7, "optional": None, "s": "无", "d": date(1970, 1, 3), "m": Decimal("1.50")}]
    schema = json.loads(Path("out.avsc").read_bytes())
    assert [field["default"] for field in schema["fields"]] == [7, None, "无", 2, "\0\x96"]


def test_a_date_is_the_local_day_and_a_timestamp_the_instant(java_options):
    java_options("-Duser.timezone=Asia/Shanghai")
    fields = [{"path": "day", "name": "t", "type": 14}, {"path": "at", "name": "t", "type": 17}]
    rows(grid("t:Date:yyyy-MM-dd HH:mm", ["2024-03-01 00:30"]), avro_output(fields))
    assert read() == [{"day": date(2024, 3, 1), "at": datetime(2024, 2, 29, 16, 30, tzinfo=UTC)}]
    back = avro_input({"day": "Date", "at": "Timestamp"}, dataLocation="out.avro")
    assert rows(back) == [(datetime(2024, 3, 1), datetime(2024, 3, 1, 0, 30))]


ONE_LONG = [{"path": "n", "name": "n", "type": 3}]


@pytest.mark.parametrize(
    ("value", "field", "options", "message"),
    [
        (None, {}, {}, "Make it nullable"),
        (None, {"default": "many"}, {}, "The default [many]"),
        (2**31, {"type": 2}, {}, "does not fit 32 bits"),
        (1000, {"type": 13, "precision": 5, "scale": 2}, {}, "does not fit a decimal(5,2)"),
        (1, {}, {"overrideOutput": False}, "exists already"),
        (1, {}, {"filename": "nowhere/out.avro"}, "The folder does not exist"),
        (1, {}, {"copies": 2}, "Several steps or copies write"),
        (1, {"name": "other"}, {}, "[other] is not in the incoming rows"),
    ],
)
def test_a_failed_run_leaves_the_older_file(value, field, options, message, tmp_path):
    Path("out.avro").write_text("older")
    assert message in error(grid("n:Integer", [1] * 30 + [value]), avro_output([ONE_LONG[0] | field], **options))
    if "copies" not in options:  # the first copy may have finished
        assert Path("out.avro").read_text() == "older"
    assert not list(tmp_path.glob(".*.part"))


def test_no_rows_still_give_a_file_with_its_stamp():
    assert rows(grid("n:Integer", []), avro_output(ONE_LONG, dateTimeFormat="'-x'")) == []
    assert read("out-x.avro") == []


def plugin(fields, **options):
    listed = [dict(zip(("name", "avroname", "avrotype", "nullable"), field, strict=True)) for field in fields]
    usual = {"filename": "new/out.avro", "create_schema_file": True, "recordname": "r", "output_field_name": "avro"}
    return step("AvroOutputPlugin", fields={"field": listed}, **usual | options)


PEOPLE = grid("id:Integer, city, mood", [[1, "北京", "glad"], [2, None, "sad"]])
NESTED = [("id", "$.id", 4, False), ("city", "home.city", 6, True)]


def test_the_plugin_writes_nested_records():
    output = plugin(NESTED, compressiontype="snappy", write_schema_file=True, schemafilename="s.avsc", split=True)
    assert len(rows(PEOPLE, output)) == 2
    assert read("new/out_0.avro") == [{"id": 1, "home": {"city": "北京"}}, {"id": 2, "home": {"city": None}}]
    assert json.loads(Path("s_0.avsc").read_bytes())["fields"][1]["type"][1]["name"] == "home"


def test_the_plugin_follows_a_schema_file():
    mood = {"type": "enum", "name": "mood", "symbols": ["sad", "glad"]}
    schema = record(spare=["long", "null"], mood=mood, city=["string", "null"], id="long")
    Path("s.avsc").write_text(json.dumps(schema))
    fields = [("id", "id", 4, False), ("city", "city", 6, True), ("mood", "mood", 7, False)]
    options = {"create_schema_file": False, "schemafilename": "s.avsc"}
    rows(PEOPLE, plugin(fields, **options))
    assert [tuple(row.values()) for row in read("new/out.avro")] == [(None, "glad", "北京", 1), (None, "sad", None, 2)]
    assert "[北京] is none of sad, glad" in error(PEOPLE, plugin([fields[0], ("city", "mood", 7, False)], **options))
    assert "no field is listed, for [id]" in error(PEOPLE, plugin(fields[1:], **options))


@pytest.mark.parametrize(("output", "form"), [("BinaryField", 2), ("JsonField", 1)])
def test_records_travel_in_a_field(output, form):
    writer = plugin(NESTED, output_type=output, write_schema_file=True, schemafilename="s.avsc")
    written = rows(PEOPLE, writer)
    assert written[0][3] in (b"\2\2\2\x0c" + "北京".encode(), '{"id":1,"home":{"home":{"city":{"string":"北京"}}}}')
    options = {"dataLocation": "avro", "dataLocationType": 1, "sourceFormat": form, "schemaLocation": "s.avsc"}
    reader = avro_input({"$.home.city": "String", "id": "Number"}, passing_through_fields=True, **options)
    assert [(row[0], *row[4:]) for row in rows(PEOPLE, writer, reader)] == [(1, "北京", 1.0), (2, None, 2.0)]


ORDERS = record(
    id="long",
    note=["null", "string", "long"],
    tags={"type": "map", "values": "string"},
    lines={"type": "array", "items": record("line", price="float", code="bytes")},
)


@pytest.fixture
def orders():
    lines = [{"price": 0.1, "code": b"\xff"}, {"price": 2.0, "code": b""}]
    first = {"id": 1, "note": "12", "tags": {"a.b": "red"}, "lines": lines}
    write(ORDERS, [first, {"id": 2, "note": 34, "tags": {}, "lines": []}], codec="bzip2")


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"id": "String", "note": "Integer"}, [("1", 12), ("2", 34)]),
        ({"$.tags[a.b]": "String", "$.lines[1].price": "BigNumber"}, [("red", Decimal("2.0")), (None, None)]),
        ({"$.lines[*].price": "Number", "id": "Integer"}, [(0.1, 1), (2.0, 1), (None, 2)]),
        ({"$.lines[0].code": "Binary", "$.tags[*]": "String"}, [(b"\xff", "red"), (None, None)]),
    ],
)
def test_paths(orders, fields, expected):
    assert rows(avro_input(fields)) == expected


def test_the_older_step_takes_file_and_path_variables_from_its_own_tags(orders):
    fields = {"avro_field": {"field_name": "price", "field_path": "$.lines[${N}].price", "field_type": "Number"}}
    lookups = {"lookup_field": {"lookup_field_name": "n", "variable_name": "N"}}
    reader = step("AvroInput", avro_filename="in.avro", avro_fields=fields, lookup_fields=lookups)
    assert rows(grid("n:Integer", [1]), reader) == [(1, 2.0), (1, None)]


def test_files_named_in_a_field_and_another_schema():
    write(record(a="int"), [{"a": 1}], "1.avro")
    write(record(a="int"), [{"a": 2}, {"a": 3}], "2.avro")
    wider = record(a="long", b="string")
    wider["fields"][1]["default"] = "new"
    Path("s.avsc").write_text(json.dumps(wider))
    options = {"dataLocation": "file", "dataLocationType": 2, "sourceFormat": 3, "schemaLocation": "s.avsc"}
    reader = avro_input({"a": "Integer", "b": "String"}, **options)
    assert rows(grid("file", ["1.avro", "2.avro"]), reader) == [(1, "new"), (2, "new"), (3, "new")]


@pytest.mark.parametrize("kind", ["long", ["long", "null"], ["null", "long"], ["long"]])
def test_a_missing_field_is_an_error_unless_allowed(kind):
    write(record(a=kind), [{"a": 1}])
    fields = {"a": "Integer", "b": "String"}
    assert "has no field [b]; it has: a" in error(avro_input(fields))
    assert rows(avro_input(fields, allowNullForMissingFields=True)) == [(1, None)]


def test_a_file_of_kettle_with_a_default_of_the_wrong_type_is_read():
    schema = record(a="long")
    schema["fields"][0]["default"] = 777
    write(schema, [{"a": 5}])
    whole = Path("in.avro").read_bytes()
    assert b'"default": 777' in whole
    Path("in.avro").write_bytes(whole.replace(b'"default": 777', b'"default": "7"'))
    assert rows(avro_input({"a": "Integer"})) == [(5,)]


@pytest.mark.parametrize("codec", ["zstandard", "xz", "bzip2"])
def test_codecs_that_only_others_write(codec):
    write(record(a="long"), [{"a": n} for n in range(500)], codec=codec)
    assert rows(avro_input({"a": "Integer"}, sourceFormat=0)) == [(n,) for n in range(500)]


@pytest.mark.parametrize("damage", [lambda whole: whole[:-20], lambda whole: whole[:30], lambda whole: b"a,b\n"])
@pytest.mark.parametrize("codec", ["null", "deflate", "snappy", "zstandard"])
def test_a_damaged_file_is_named(damage, codec):
    write(record(a="long"), [{"a": n} for n in range(500)], codec=codec)
    Path("in.avro").write_bytes(damage(Path("in.avro").read_bytes()))
    assert "in.avro is damaged" in error(avro_input({"a": "Integer"}, sourceFormat=0))


SIZE = json.dumps(record(cm="int"))
FROM_JSON = {"dataLocation": "json", "dataLocationType": 1, "sourceFormat": 1}
OLDER = {"useStreamField": True, "schemaFilename": "size.avsc"}
IN_FIELDS = {"avro_field_name": "binary", "schema_in_field": True}


def size_sources():
    """One record in both encodings, its schema, and the name of a file with the schema."""
    Path("size.avsc").write_text(SIZE)
    return grid("json, binary:Binary, schema, file", [('{"cm": 32}', "@", SIZE, "size.avsc")])


@pytest.mark.parametrize(
    "options",
    [
        {**FROM_JSON, "schemaLocation": "schema", "schemaLocationType": 1},
        {**FROM_JSON, "schemaLocation": "file", "schemaLocationType": 2},
        {**OLDER, "stream_fieldname": "json", "isDataBinaryEncoded": False},
        {**OLDER, "stream_fieldname": "binary", "isDataBinaryEncoded": True},
    ],
)
def test_where_the_data_and_the_schema_are(options):
    assert rows(size_sources(), avro_input({"cm": "Integer"}, **options)) == [(32,)]


@pytest.mark.parametrize(
    "options",
    [
        {"avro_field_name": "binary", "schema_filename": "size.avsc"},
        {"avro_field_name": "json", "json_encoded": True, "schema_filename": "size.avsc"},
        {**IN_FIELDS, "schema_field_name": "schema"},
        {**IN_FIELDS, "schema_field_name": "file", "schema_in_field_is_path": True},
    ],
)
def test_where_the_older_input_finds_them(options):
    wanted = {"avro_field": {"field_path": "$.cm", "field_name": "cm", "field_type": "Integer"}}
    [row] = rows(size_sources(), step("AvroInput", avro_in_field=True, avro_fields=wanted, **options))
    assert row[-1] == 32


@pytest.mark.parametrize("in_result", [False, True])
def test_the_plugins_folder_and_result_file(in_result):
    listed = {"field": {"name": "id", "avrotype": 5}}
    usual = {"filename": "new/out.avro", "create_schema_file": True, "recordname": "r", "fields": listed}
    assert "new" in error(PEOPLE, step("AvroOutputPlugin", **usual, create_parent_folder=False))
    output = step("AvroOutputPlugin", **usual, create_parent_folder=True, add_to_result_filenames=in_result)
    assert [Path(name).name for name in run(transformation(PEOPLE, output)).files] == (
        ["out.avro"] if in_result else []
    )
    assert read("new/out.avro") == [{"id": 1}, {"id": 2}]


def test_nested_records_with_long_texts_are_converted_a_few_at_a_time(monkeypatch):
    monkeypatch.setattr(sizes, "GATHERED_BYTES", 5000)
    converted = []
    by_type = avro_paths.by_type
    monkeypatch.setattr(avro_paths, "by_type", lambda cells: converted.append(len(cells)) or by_type(cells))
    pages = [f"{number:1000}" for number in range(50)]
    write(record(inner=record("inner", page="string")), [{"inner": {"page": page}} for page in pages])
    assert rows(avro_input({"$.inner.page": "String"}), batch_sizes=[1000]) == [(page,) for page in pages]
    assert max(converted) == 5
