"""Metadata injection under the keys that Spoon offers for each step."""

from pathlib import Path

import pytest

from pykitchen.model import xml
from tests.support.kettle import grid, rows, run, step, transformation


def injection(template, values, before=(), **settings):
    """The steps that give the template's last step a list of values for each key. A text is a constant."""
    lists = {key: texts for key, texts in values.items() if isinstance(texts, list)}
    mappings = [
        {"target_step_name": template["name"], "target_attribute_key": key}
        | ({"source_step": "grid", "source_field": key} if key in lists else {"source_field": text})
        for key, text in values.items()
    ]
    file = transformation(*before, template, path="inner.ktr")
    inject = step("MetaInject", filename=str(file), mappings={"mapping": mappings}, **settings)
    return grid(", ".join(lists) or "none", list(zip(*lists.values(), strict=True))), inject


def injected(template, **values):
    return rows(*injection(template, values, source_step=template["name"]))


def test_get_variables():
    found = injected(
        step("GetVariable"), FIELDNAME=["a", "b"], VARIABLE=["7", " x "], FIELDTYPE=["5", "2"], TRIMTYPE="3"
    )
    assert found == [(7, "x")]


def test_a_key_of_kettle_4_is_passed_over_as_in_kettle(capsys):
    assert injected(step("GetVariable"), FIELDNAME=["a"], VARIABLE=["7"], trim_type=["both"]) == [("7",)]
    assert "[trim_type] is not injected" in capsys.readouterr().err


def test_java_expression():
    values = {"NEW_FIELDNAME": ["twice"], "JAVA_EXPRESSION": ["k + k"], "VALUE_TYPE": ["String"]}
    assert rows(*injection(step("Janino"), values, [grid("k", "a")], source_step="Janino")) == [("a", "aa")]


def test_fixed_file_input():
    Path("in.txt").write_text("h..\na12\n", newline="")
    listed = {"NAME": ["k", "n"], "TYPE": ["String", "Integer"], "WIDTH": ["1", "2"]}
    flags = {"HEADER_PRESENT": "Y", "LINE_FEED_PRESENT": "Y", "BUFFER_SIZE": "10"}
    assert injected(step("FixedInput"), FILENAME="in.txt", **listed, **flags) == [("a", 12)]


def test_get_data_from_xml():
    Path("in.xml").write_text('<r><i n="1">a</i><i n="2">b</i></r>')
    listed = {"INPUTFIELD_NAME": ["k", "n"], "INPUTFIELD_XPATH": [".", "@n"], "INPUTFIELD_TYPE": ["String", "Integer"]}
    added = {"SHORT_FILE_FIELDNAME": "file", "ROWLIMIT": "1"}
    found = injected(step("getXMLData"), FILE_PATH=["in.xml", None], LOOP_XPATH="/r/i", **listed, **added)
    assert found == [("a", 1, "in.xml")]


def test_json_output():
    values = {"OPERATION": "Write to file", "FILE_NAME": "out", "EXTENSION": "js", "NR_ROWS_IN_BLOC": "0"}
    values |= {"JSON_BLOC_NAME": "all", "JSON_FIELDNAME": ["k"], "JSON_ELEMENTNAME": ["key"]}
    assert run(transformation(*injection(step("JsonOutput"), values, [grid("k", ["a"])]))).ok
    assert Path("out.js").read_text() == '{"all":[{"key":"a"}]}'


@pytest.mark.parametrize(
    ("type", "key", "path"),
    [
        ("DimensionLookup", "DATABASE_FIELD_NAME", "fields/field/lookup"),
        ("DimensionLookup", "DATABASE_STREAM_NAME", "fields/field/name"),
        ("ExecSQL", "INSERT_STATS_FIELD", "insert_field"),
        ("MetaInject", "MAPPING_TARGET_FIELD", "mappings/mapping/target_attribute_key"),
        ("PGBulkLoader", "FIELDNAME", "mapping/stream_name"),
        ("PGBulkLoader", "TABLE", "table"),
        ("ParallelGzipCsvInput", "ROW_NUMBER_FIELD", "rownum_field"),
        ("VerticaBulkLoader", "FIELDDATABASE", "fields/field/column_name"),
        ("VerticaBulkLoader", "TABLENAME", "table"),
        ("XMLOutput", "OUTPUT_NULL", "fields/field/nullif"),
        ("getXMLData", "XML_FIELD", "XmlField"),
    ],
)
def test_a_key_leads_to_the_tag_that_kettle_reads(type, key, path):
    rows(*injection(step(type), {key: ["v"]}, no_execution=True, target_file="filled.ktr"))
    assert xml.parse(Path("filled.ktr").read_bytes(), "").get(f"step/{path}") == "v"


def test_keys_without_effect_are_accepted():
    values = {"NAME": ["k"], "SORT_ASCENDING": "Y", "SORT_SIZE_ROWS": "1", "COMPRESS_TEMP_FILES": ["Y"]}
    assert rows(*injection(step("SortRows"), values, [grid("k", "ba")], source_step="SortRows")) == [("a",), ("b",)]


def test_s3_csv_input():
    values = {"INPUT_NAME": ["v"], "SEPARATOR": "|"}
    rows(*injection(step("S3CSVINPUT"), values, no_execution=True, target_file="filled.ktr"))
    filled = xml.parse(Path("filled.ktr").read_bytes(), "").first("step")
    assert (filled.get("fields/field/name"), filled.get("separator")) == ("v", "|")


def test_a_null_leaves_the_template_s_own_value():
    template = step("SelectValues", fields={"field": [{"name": "a", "rename": "one"}, {"name": "b", "rename": "two"}]})
    steps = injection(template, {"FIELD_RENAME": ["new", None]}, [grid("a, b", ["xy"])], source_step="SelectValues")
    assert list(run(transformation(*steps, step("RowsToResult"))).rows[0]) == ["new", "two"]
