import zipfile
from pathlib import Path

import pytest
from lxml import etree

from pykitchen.steps.xml import get_xml_data
from tests.support.kettle import error, grid, rows, step

SHOP = '<shop day="1"><item id="a"><n>2</n>x</item><item id="b\'"><n>3000000000</n><n>4</n></item></shop>'
SCHEMA = '<schema xmlns="http://www.w3.org/2001/XMLSchema"><element name="n" type="int"/></schema>'
AWKWARD = ["a<b & \"c\" ]]> 'd'", "line\r\nbreak\t", "中😀"]


def saved(content, name="in.xml"):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return str(Path(name).absolute())


def get_data(content, loop, *paths, **settings):
    fields = [{"name": f"f{n}", "xpath": each, "repeat": False} for n, each in enumerate(paths)]
    return step("getXMLData", file={"name": saved(content)}, loopxpath=loop, fields={"field": fields}, **settings)


def stream(content, **settings):
    included = {f"include{name}Field": True for name in ("DataTypeDescription", "XmlPath", "XmlDataValue")}
    return step("XMLInputStream", filename=saved(content), **included, **settings)


@pytest.mark.parametrize(
    ("loop", "paths", "expected"),
    [
        ("/shop/item", ["@id", "n", "../@day", "no"], [("a", "2", "1", None), ("b'", "3000000000", "1", None)]),
        ("shop/item", ["n * 2 div 1", "count(n) > 1"], [("4", "false"), ("6000000000", "true")]),
        ("/", ["shop/item[n=4]/@id", "concat(*/@day, //n)"], [("b'", "12")]),
        ("//item/@id", [".", "../n", "upper-case(.)"], [("a", "2", "A"), ("b'", "3000000000", "B'")]),
        ("/shop/item", ["@id", "count(//item[@id=@_f0-]/n)"], [("a", "1"), ("b'", "2")]),
    ],
)
def test_paths(loop, paths, expected):
    assert rows(get_data(SHOP, loop, *paths, usetoken=True)) == expected


def test_namespaces():
    content = '<r xmlns="urn:a"><i><v>1</v><p:v xmlns:p="urn:p" p:k="3">2</p:v></i></r>'
    assert rows(get_data(content, "/r/i", "v", "p:v", "p:v/@p:k", namespaceaware=True)) == [("1", "2", "3")]
    assert rows(get_data(content, "/r/i", "v")) == []


@pytest.mark.parametrize("prune", ["/r/g/i", "/r/g", ""])
def test_streaming_gives_the_same_rows(prune, monkeypatch):
    monkeypatch.setattr(get_xml_data, "LARGE_FILE", 0)
    groups = "".join(f"<g><i><v>{n}</v><i/></i> <i><v>\ufdd0</v></i></g>" for n in range(1500))
    found = rows(get_data(f"<r>{groups}</r>", "/r/g/i", "v", prunePath=prune), batch_sizes=[1000])
    assert found == [(value,) for n in range(1500) for value in (str(n), "\ufdd0")]


@pytest.mark.parametrize("encoding", ["UTF-16", "GBK"])
def test_a_declared_encoding(encoding):
    content = f'<?xml version="1.0" encoding="{encoding}"?>\r\n<a>北京</a>'.encode(encoding)
    assert rows(get_data(content, "/a", ".")) == [("北京",)]
    assert ("CHARACTERS", "/a", "北京") in rows(stream(content, encoding=encoding))


@pytest.mark.parametrize("reader", [lambda content: get_data(content, "/a", "."), stream], ids=["whole", "stream"])
@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('<!DOCTYPE a [<!ENTITY e SYSTEM "note.txt">]><a>&e;</a>', "xternal entit"),
        ("<a>" * 3000 + "</a>" * 3000, "the limit is 2048 levels"),
        ("<a>\n<b></a>", "line 2"),
        (b"<a>Zo\xeb</a>", "encoding"),
    ],
    ids=["entity", "depth", "unclosed", "encoding"],
)
def test_a_bad_file_is_explained(reader, content, message):
    saved("private", "note.txt")
    found = error(reader(content))
    assert "in.xml" in found and message in found and "private" not in found


def test_validating_against_an_internal_dtd():
    dtd = "<!DOCTYPE a [<!ELEMENT a (#PCDATA)>]>"
    assert rows(get_data(f"{dtd}<a>1</a>", "/a", ".", validating=True)) == [("1",)]
    assert "is not valid" in error(get_data(f"{dtd}<a><b/></a>", "/a", ".", validating=True))


def test_events():
    assert rows(
        stream('<a k="1"> x &amp; y <!--c--><![CDATA[<]]></a>', enableTrim=True, nrRowsToSkip=1, rowLimit=5)
    ) == [
        ("START_ELEMENT", "/a", None),
        ("ATTRIBUTE", "/a", "1"),
        ("CHARACTERS", "/a", "x & y"),
        ("CDATA", "/a", "<"),
    ]


def test_written_text_stays_text():
    parts = [{"name": "s"}, {"name": "s", "element": "k", "attribute": True, "content_type": "Attribute"}]
    shared = {"fields": {"field": parts}, "xml_repeat_element": "row", "encoding": "ISO-8859-1"}
    file = {"name": str(Path("out").absolute()), "extention": "xml", "splitevery": 20, "zipped": True}
    output = step("XMLOutput", xml_main_element="rows", file=file, **shared)
    found = rows(grid("s", AWKWARD * 7), output, step("AddXML", valueName="xml", **shared))
    added = [etree.fromstring(row[1].encode("iso-8859-1")) for row in found]
    parts = [zipfile.Path(f"out_0000{n}.zip", f"out_0000{n}.xml").read_bytes() for n in (1, 2)]
    for elements in added, [row for part in parts for row in etree.fromstring(part)]:
        assert [(row.get("k"), row.findtext("s")) for row in elements] == [(text, text) for text in AWKWARD * 7]


@pytest.mark.parametrize(
    ("switch", "omit", "expected"),
    [
        ("N", False, "<o><s /> <n /></o>"),
        ("N", True, "<o> </o>"),
        ("Y", False, "<o><s>&lt;none></s> <n>-</n></o>"),
        ("Y", True, "<o><s>&lt;none></s> <n>-</n></o>"),
    ],
)
def test_the_text_for_null_is_written_only_under_kettle_10s_variable(switch, omit, expected):
    parts = {"field": [{"name": "s", "nullif": "<none>"}, {"name": "n", "nullif": "-", "format": "0"}]}
    file = {"name": "out", "extention": "xml", "omit_null_values": omit}
    output = step("XMLOutput", xml_main_element="r", xml_repeat_element="o", file=file, fields=parts)
    parameters = {"KETTLE_COMPATIBILITY_XML_OUTPUT_NULL_IF_FIELD_VALUES": switch}
    rows(grid("s, n:Integer", [[None, None], ["a", 1]]), output, parameters=parameters)
    assert Path("out.xml").read_text().splitlines()[2:4] == [expected, "<o><s>a</s> <n>1</n></o>"]


def test_a_name_that_xml_lacks_is_refused():
    add = step("AddXML", valueName="xml", xml_repeat_element="row", fields={"field": {"name": "a b"}})
    assert "[a b] cannot be the name" in error(grid("a b", ["1"]), add)


def test_a_name_that_the_encoding_lacks_is_refused():
    output = step("XMLOutput", xml_main_element="r", xml_repeat_element="o", encoding="US-ASCII", file={"name": "out"})
    assert "The encoding lacks 'é', which is part of a name" in error(grid("né", ["1"]), output)


@pytest.mark.parametrize("path", ["//o[@id='?']", "//o[@id='?' and true()]"])
def test_join_by_key(path):
    target = grid("xml", ['<r><o id="1"/><o id="o\'k"/></r>'], "target")
    source = grid("key, piece", [["o'k", "<l>x<e/>y</l>"], ["1", "<l>z</l>"]], "source")
    names = {"targetXMLstep": "target", "targetXMLfield": "xml", "sourceXMLstep": "source", "sourceXMLfield": "piece"}
    options = {"complexJoin": True, "joinCompareField": "key", "omitXMLHeader": True, "omitNullValues": True}
    join = step("XMLJoin", targetXPath=path, valueXMLfield="out", **names, **options)
    [(_, joined)] = rows(target, source, join, hops=["target > XMLJoin", "source > XMLJoin"])
    assert joined == '<r><o id="1"><l>z</l></o><o id="o\'k"><l>xy</l></o></r>'


def test_xslt_with_a_parameter():
    sheet = """<stylesheet xmlns="http://www.w3.org/1999/XSL/Transform" version="1.0"><param name="p"/>
        <template match="/"><element name="b" namespace=""><value-of select="concat(a, $p)"/></element></template>
        </stylesheet>"""
    parameters = {"parameter": {"name": "p", "field": "s"}}
    xslt = step("XSLT", fieldname="xml", resultfieldname="out", xslfilename=saved(sheet), parameters=parameters)
    assert rows(grid("xml, s", [["<a>é</a>", "'"]]), xslt)[0][2] == '<?xml version="1.0" encoding="UTF-8"?><b>é\'</b>'


def test_validator():
    validator = step("XSDValidator", xmlstream="xml", resultfieldname="ok", xdsfilename=saved(SCHEMA))
    assert [row[1] for row in rows(grid("xml", ["<n>1</n>", "<n>x</n>", "<n>"]), validator)] == [True, False, False]
