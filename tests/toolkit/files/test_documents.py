"""The settings that the inputs of documents share, with the results that Kettle gives."""

from pathlib import Path

import pytest

from tests.support.entries import result_names
from tests.support.kettle import grid, rows, run, step, transformation


def xml_input(*names, **settings):
    field = {"name": "text", "xpath": ".", "type": "String"}
    return step("getXMLData", file={"name": list(names)}, loopxpath="/a", fields={"field": field}, **settings)


@pytest.fixture(autouse=True)
def documents(isolated):
    Path("a.xml").write_text("<a>one</a>")
    Path("empty.xml").write_text("")


@pytest.mark.parametrize("tag", ["IsAFile", "readurl"])
def test_a_field_says_where_the_document_is(tag):
    url = Path("a.xml").absolute().as_uri()
    reader = xml_input(IsInFields=True, XmlField="place", **{tag: True})
    assert rows(grid("place:String", [url]), reader) == [(url, "one")]


@pytest.mark.parametrize("allowed", [True, False])
@pytest.mark.parametrize(("tag", "name"), [("IsIgnoreEmptyFile", "empty.xml"), ("doNotFailIfNoFile", "missing.xml")])
def test_nothing_to_read_fails_unless_it_is_allowed(tag, name, allowed):
    assert run(transformation(xml_input(name, **{tag: allowed}))).ok == allowed


@pytest.mark.parametrize("wanted", [True, False])
def test_the_file_is_added_to_the_result(wanted):
    assert result_names(run(transformation(xml_input("a.xml", addresultfile=wanted)))) == (["a.xml"] if wanted else [])


def test_a_field_names_the_file():
    outcome = run(transformation(xml_input("a.xml", include=True, include_field="from"), step("RowsToResult")))
    assert outcome.rows == [{"text": "one", "from": str(Path("a.xml").absolute())}]
