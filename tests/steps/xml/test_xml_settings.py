"""What each setting of the XML steps does."""

import os
from datetime import datetime
from pathlib import Path

import pytest

from tests.steps.xml.test_xml import SCHEMA, saved
from tests.support.kettle import grid, run, step, transformation


def outcome(*steps):
    ended = run(transformation(*steps, step("RowsToResult")))
    assert ended.ok, ended.errors
    return ended


def column(name, *steps):
    return [row[name] for row in outcome(*steps).rows]


def result_files(*steps):
    return [Path(name).name for name in outcome(*steps).files]


def get_data(field, **settings):
    value = {"name": "v", "xpath": ".", "type": "String", **field}
    return step("getXMLData", loopxpath="/a", fields={"field": value}, **settings)


@pytest.mark.parametrize(
    ("content", "field", "settings", "expected"),
    [
        ("<a><b>1</b></a>", {"xpath": "b", "result_type": "valueof"}, {}, "1"),
        ("<a><b>1</b></a>", {"xpath": "b", "result_type": "singlenode"}, {}, "<b>1</b>"),
        ("<a><!--c--></a>", {"xpath": "comment()"}, {"ignorecomments": False}, "c"),
        ("<a><!--c--></a>", {"xpath": "comment()"}, {"ignorecomments": True}, None),
    ],
)
def test_get_data_values(content, field, settings, expected):
    assert column("v", get_data(field, file={"name": saved(content)}, **settings)) == [expected]


def test_get_data_reads_the_locales_currency_and_prints_the_fields():
    reading = get_data({"type": "Number", "format": "¤0", "currency": "€"}, file={"name": saved("<a>$7</a>")})
    as_text = step("SelectValues", fields={"meta": {"name": "v", "type": "String"}})
    assert column("v", reading, as_text) == ["€7"]


@pytest.mark.parametrize(("switch", "scheme"), [("IsAFile", ""), ("readurl", "file://")])
def test_get_data_from_where_a_field_says(switch, scheme):
    source = grid("place", [scheme + saved("<a>1</a>")])
    assert column("v", source, get_data({}, IsInFields=True, XmlField="place", **{switch: True})) == ["1"]


def test_get_data_describes_the_file():
    name = saved("<a>1</a>")
    os.utime(name, (86400, 86400))
    reading = get_data({}, file={"name": name}, lastModificationTimeFieldName="changed", uriNameFieldName="uri")
    assert outcome(reading).rows == [{"v": "1", "changed": datetime(1970, 1, 2), "uri": f"file://{name}"}]


def stream(**settings):
    """Its rows: the document's start, <a>, <b>, the attribute, </b>, </a>."""
    file = saved('<a>\n <p:b xmlns:p="urn:p" k="1"/></a>')
    return step("XMLInputStream", filename=file, enableTrim=True, **settings)


@pytest.mark.parametrize(
    ("switch", "naming", "field", "expected"),
    [
        ("includeRowNumberField", "rowNumberField", "own", [2, 3, 4]),
        ("includeDataTypeNumericField", "dataTypeNumericField", "own", [1, 1, 10]),
        ("includeDataTypeDescriptionField", "dataTypeDescriptionField", "own", ["START_ELEMENT"] * 2 + ["ATTRIBUTE"]),
        ("includeXmlLocationLineField", "xmlLocationLineField", "own", [1, 2, 2]),
        ("includeXmlLocationColumnField", "xmlLocationColumnField", "own", [1, 2, 2]),
        ("includeXmlElementIDField", None, "xml_element_id", [1, 2, 2]),
        ("includeXmlParentElementIDField", None, "xml_parent_element_id", [0, 1, 1]),
        ("includeXmlElementLevelField", None, "xml_element_level", [1, 2, 2]),
        ("includeXmlPathField", None, "xml_path", ["/a", "/a/b", "/a/b"]),
        ("includeXmlParentPathField", None, "xml_parent_path", [None, "/a", "/a"]),
        ("includeXmlDataNameField", None, "xml_data_name", ["a", "b", "k"]),
        ("includeXmlDataValueField", None, "xml_data_value", [None, None, "1"]),
    ],
)
def test_stream_fields(switch, naming, field, expected):
    settings = {switch: True, naming: field} if naming else {switch: True}
    assert outcome(stream(**settings)).rows[1:4] == [{field: value} for value in expected]


def test_stream_keeps_prefixes():
    found = outcome(stream(includeXmlDataNameField=True, includeXmlDataValueField=True, enableNamespaces=True)).rows
    assert [tuple(row.values()) for row in found[2:5]] == [("p:b", None), ("p", "urn:p"), ("k", "1")]


def test_stream_names_its_file():
    reading = stream(includeFilenameField=True, filenameField="file", addResultFile=True)
    assert {Path(name).name for name in column("file", reading)} == {"in.xml"}
    assert result_files(reading) == ["in.xml"]
    assert result_files(stream()) == []


def test_stream_from_a_field():
    reading = step("XMLInputStream", sourceFromInput=True, sourceFieldName="xml", includeXmlDataValueField=True)
    assert list(filter(None, column("xml_data_value", grid("xml", ["<a>1</a>", "<a>2</a>"]), reading))) == ["1", "2"]


def test_stream_gives_its_texts_a_length():
    reading = stream(includeXmlDataNameField=True, defaultStringLen=3, nrRowsToSkip=1, rowLimit=2)
    outcome(reading, step("TextFileOutput", file={"name": "out", "pad": True}, format="UNIX"))
    assert Path("out").read_text() == "a  \n"


@pytest.mark.parametrize(
    ("parts", "expected"),
    [
        ([{"name": "a"}, {"name": "n", "attribute": True}], '<r n="7"><a>x</a></r>'),
        ([{"name": "a"}, {"name": "n", "attribute": True, "attributeParentName": "a"}], '<r><a n="7">x</a></r>'),
        ([{"name": "n", "format": "¤0", "currency": "€"}], "<r><n>€7</n></r>"),
    ],
)
def test_add_xml(parts, expected):
    add = step("AddXML", valueName="xml", xml_repeat_element="r", file={"omitXMLheader": True}, fields={"field": parts})
    assert column("xml", grid("a, n:Integer", [("x", 7)]), add) == [expected]


def output(values=(7,), file=None, **settings):
    names = {"xml_main_element": "r", "xml_repeat_element": "o", "encoding": "UTF-8"}
    file = {"name": "out", "extention": "xml", **(file or {})}
    return grid("n:Integer", values), step("XMLOutput", file=file, **names, **settings)


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"name_space": "urn:a"}, '<r xmlns="urn:a">'),
        ({"fields": {"field": {"name": "n", "format": "¤0", "currency": "€"}}}, "<n>€7</n>"),
    ],
)
def test_output_content(settings, expected):
    outcome(*output(**settings))
    assert expected in Path("out.xml").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("values", "file", "written", "in_result"),
    [
        ([], {}, ["out.xml"], []),
        ([], {"do_not_open_newfile_init": True}, [], []),
        ([7], {"do_not_open_newfile_init": True, "add_to_result_filenames": True}, ["out.xml"], ["out.xml"]),
        ([7], {"SpecifyFormat": True, "date_time_format": "_G"}, ["out_AD.xml"], []),
    ],
)
def test_output_files(values, file, written, in_result):
    assert result_files(*output(values, file)) == in_result
    assert [each.name for each in Path().glob("*.xml")] == written


def test_output_to_standard_output(capfd):
    outcome(*output(file={"servlet_output": True}))
    assert "7</n></o>" in capfd.readouterr().out
    assert not Path("out.xml").exists()


@pytest.mark.parametrize(
    ("documents", "settings", "expected"),
    [
        (["good.xml", "bad.xml"], {"xmlsourcefile": True}, [True, False]),
        (
            ["<n>1</n>", "<n>x</n>"],
            {"xsdsource": "fieldname", "xsddefinedfield": "xsd", "xdsfilename": ""},
            [True, False],
        ),
        (
            ["<n>1</n>", "<n>x</n>"],
            {"outputstringfield": True, "ifxmlvalid": "in", "ifxmlunvalid": "out"},
            ["in", "out"],
        ),
    ],
)
def test_validator(documents, settings, expected):
    saved("<n>1</n>", "good.xml")
    saved("<n>x</n>", "bad.xml")
    schema = saved(SCHEMA, "n.xsd")
    usual = {"xmlstream": "xml", "resultfieldname": "ok", "xsdsource": "filename", "xdsfilename": schema}
    source = grid("xml, xsd", [(document, schema) for document in documents])
    assert column("ok", source, step("XSDValidator", **usual | settings)) == expected


def test_validator_gives_the_reason():
    schema = {"xsdsource": "filename", "xdsfilename": saved(SCHEMA)}
    why = {"addvalidationmsg": True, "validationmsgfield": "why"}
    validator = step("XSDValidator", xmlstream="xml", resultfieldname="ok", **schema, **why)
    good, bad = column("why", grid("xml", ["<n>1</n>", "<n>x</n>"]), validator)
    assert good is None
    assert "'x' is not a valid value" in bad


@pytest.mark.parametrize("is_file", [False, True])
def test_each_row_gives_its_stylesheet(is_file):
    sheet = """<stylesheet xmlns="http://www.w3.org/1999/XSL/Transform" version="1.0"><output method="text"/>
        <template match="/"><value-of select="n * {}"/></template></stylesheet>"""
    sheets = [saved(sheet.format(times), f"{times}.xsl") if is_file else sheet.format(times) for times in (2, 3)]
    own = {"xslfilefielduse": True, "xslfilefield": "sheet", "xslfieldisafile": is_file}
    xslt = step("XSLT", fieldname="xml", resultfieldname="out", xslfactory="JAXP", **own)
    assert column("out", grid("xml, sheet", [("<n>7</n>", each) for each in sheets]), xslt) == ["14", "21"]
