from pathlib import Path

from tests.support.entries import fails, giving_rows, lay_out, lines, run_entry, succeeds
from tests.support.kettle import entry, job, run

SCHEMA = '<s:schema xmlns:s="http://www.w3.org/2001/XMLSchema"><s:element name="n" type="s:int"/></s:schema>'
SHEET = """<x:stylesheet version="1.0" xmlns:x="http://www.w3.org/1999/XSL/Transform">
<x:output method="xml"/><x:param name="p"/>
<x:template match="/"><r><x:value-of select="concat($p, /n)"/></r></x:template></x:stylesheet>"""


def saved(**files):
    for name, content in files.items():
        Path(name).write_text(content, encoding="utf-8")
    return {name: name for name in files}


def test_well_formed_adds_the_bad_files():
    lay_out("in/bad.xml")
    Path("in/good.xml").write_text("<!-- c --><a><b/><b/></a>")
    condition = {"success_condition": "success_if_bad_formed_files_less", "nr_errors_less_than": 2}
    listed = {"fields": lines(source_filefolder="in"), "resultfilenames": "only_bad_formed_filenames"}
    assert [Path(name).name for name in succeeds("XML_WELL_FORMED", **listed, **condition).files] == ["bad.xml"]
    assert "bad.xml is not well-formed" in fails("XML_WELL_FORMED", **listed)


def test_schema():
    succeeds("XSD_VALIDATOR", **saved(xmlfilename="<n>1</n>", xsdfilename=SCHEMA))
    assert "'x' is not a valid value" in fails("XSD_VALIDATOR", **saved(xmlfilename="<n>x</n>", xsdfilename=SCHEMA))


def test_entities_read_files_only_if_allowed():
    files = saved(xmlfilename='<!DOCTYPE n [<!ENTITY e SYSTEM "one">]><n>&e;</n>', xsdfilename=SCHEMA, one="1")
    assert not run_entry("XSD_VALIDATOR", **files).ok
    succeeds("XSD_VALIDATOR", allowExternalEntities=True, **files)


def test_xslt_with_a_parameter_and_a_property():
    given = {
        "parameters": {"parameter": {"name": "p", "field": 'it\'s "数" '}},
        "outputproperties": {"outputproperty": {"name": "method", "value": "text"}},
    }
    assert run(job(entry("XSLT", outputfilename="out", **saved(xmlfilename="<n>1</n>", xslfilename=SHEET), **given))).ok
    assert Path("out").read_text(encoding="utf-8") == 'it\'s "数" 1'


def test_newer_xslt_is_refused():
    files = saved(xmlfilename="<n/>", xslfilename=SHEET.replace("1.0", "2.0").replace("value-of", "sequence"))
    assert "only 1.0" in fails("XSLT", outputfilename="out", **files)


def test_xslt_of_the_files_that_rows_name():
    saved(one="<n>1</n>", two="<n>2</n>", sheet=SHEET)
    rows = giving_rows("xml, xsl, out", [("one", "sheet", "1.xml"), ("two", "sheet", "2.xml")])
    outcome = succeeds("XSLT", after=[rows], filenamesfromprevious=True, addfiletoresult=True)
    assert sorted(Path(name).name for name in outcome.files) == ["1.xml", "2.xml"]
    assert "<r>2</r>" in Path("2.xml").read_text()
