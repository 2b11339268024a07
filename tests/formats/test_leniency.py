"""Documents that are a little off: what is read all the same, and what would be misread."""

import json
import random
import zipfile
from pathlib import Path

import pytest

from pykitchen.core import system
from pykitchen.core.errors import KettleError, LoadError
from pykitchen.db.scripts import script_in
from pykitchen.db.sql_text import Syntax
from pykitchen.storage import locate
from tests.steps.json.test_json import json_input
from tests.support.kettle import error, grid, rows, step


def orders(*counts):
    listed = [{"no": n, "lines": [{"of": n}] * count} for n, count in enumerate(counts)]
    return json.dumps({"orders": listed})


@pytest.mark.parametrize("start", ["$.orders[*]", "$..orders[*]", "$.orders[0:9]"])
def test_children_never_stand_beside_another_parent(start):
    reading = json_input(f"{start}.no", f"{start}.lines[*].of")
    assert "beside another parent's" in error(grid("json", [orders(1, 1), orders(2, 0, 1)]), reading)
    assert rows(grid("json", [orders(1, 1), orders(0)]), reading) == [("0", "0"), ("1", "1"), ("0", None)]


def test_only_the_documents_with_crossed_children_are_rejected():
    chance = random.Random(1)
    shapes = [[chance.randint(0, 2) for _ in range(chance.randint(1, 4))] for _ in range(200)]
    documents = grid("json", [orders(*counts) for counts in shapes])
    reading = json_input("$.orders[*].no", "$.orders[*].lines[*].of")
    found = rows(
        documents,
        reading,
        step("Dummy", "bad"),
        step("Dummy", "good"),
        hops=["grid > JsonInput > good", "JsonInput > bad"],
        errors=[{"source_step": "JsonInput", "target_step": "bad"}],
        batch_sizes=[7, 500],
    )
    assert all(child in (parent, None) for parent, child in found)
    assert len(found) == sum(len(counts) for counts in shapes if set(counts) in ({0}, {1}))


@pytest.mark.parametrize(
    ("document", "paths"),
    [
        ({"a": [1, 2], "b": [3, 4]}, ["$.a[*]", "$.b[*]"]),
        ([{"k": 1}, {"v": 3}, {"k": 2}, {"v": 4}], ["$[*].k", "$[*].v"]),
        ([{"k": 1, "in": {"v": 3}}, {"k": 2, "in": {"v": 4}}], ["$..k", "$..v"]),
    ],
)
def test_matches_without_a_common_parent_pair_by_position(document, paths):
    reading = json_input(*paths, defaultPathLeafToNull=False)
    assert rows(grid("json", [json.dumps(document)]), reading) == [("1", "3"), ("2", "4")]


def test_json_padding_and_bad_bytes_that_are_not_read():
    Path("in.json").write_bytes(b'{"a": "x", "b": "Zo\xeb"}\n\0\0\x1a')
    assert rows(json_input("$.a", file="in.json")) == [("x",)]
    assert "b'\\xeb' does not fit" in error(json_input("$.b", file="in.json"))


def test_a_comment_of_a_properties_file_may_be_in_another_charset():
    assert system.read_properties(b"\xef\xbb\xbf# Ren\xe9\na=\xc3\xa9\n", "p") == {"a": "é"}
    with pytest.raises(LoadError, match="its entry 'a' is in another encoding"):
        system.read_properties(b"\xef\xbb\xbfa=\xe9\n", "p")


def test_a_comment_of_an_ini_file_may_be_in_another_charset():
    listed = {"field": {"name": "v", "column": "value"}}
    reading = step("PropertyInput", file_type="ini", encoding="UTF-8", file={"name": "a.ini"}, fields=listed)
    Path("a.ini").write_bytes(b"; Ren\xe9\n[s]\na=1\n")
    assert rows(reading) == [("1",)]
    Path("a.ini").write_bytes(b"[s]\na=Ren\xe9\n")
    assert "does not fit" in error(reading)


def test_a_comment_of_an_sql_file_may_be_in_another_charset():
    Path("a.sql").write_bytes(b"-- Ren\xe9\nSELECT 1")
    assert script_in("a.sql", Syntax()) == "-- Ren\ufffd\nSELECT 1"
    Path("a.sql").write_bytes(b"SELECT '-- Ren\xe9'")
    with pytest.raises(KettleError, match="does not fit the encoding"):
        script_in("a.sql", Syntax())


def test_a_member_of_a_zip_is_found_by_a_name_in_the_set_charset(monkeypatch):
    with zipfile.ZipFile("a.zip", "w") as archive:
        archive.writestr("NAME", "x")
    Path("a.zip").write_bytes(Path("a.zip").read_bytes().replace(b"NAME", "数据".encode("gbk")))
    monkeypatch.setenv("PYKITCHEN_ZIP_ENCODING", "GBK")
    assert locate(f"zip:{Path('a.zip').absolute().as_uri()}!/数据").read_bytes() == b"x"


def test_a_limit_that_is_no_number_is_none():
    rows(grid("a", ["x", "y"]), step("CubeOutput", file={"name": "a.cube"}))
    assert rows(step("CubeInput", file={"name": "a.cube"}, limit="${UNSET}")) == [("x",), ("y",)]
    assert rows(grid("json", ["[1]"]), json_input("$[*]", limit="null")) == [("1",)]


def test_a_joined_piece_may_use_the_prefixes_of_its_target():
    target = grid("xml", ['<s:o xmlns:s="urn:s"><l/></s:o>'], "target")
    source = grid("piece", ['<?xml version="1.0"?><s:a s:b="1"/>', "<c/>\n"], "source")
    names = {"targetXMLstep": "target", "targetXMLfield": "xml", "sourceXMLstep": "source", "sourceXMLfield": "piece"}
    join = step("XMLJoin", targetXPath="//l", valueXMLfield="out", omitXMLHeader=True, **names)
    [(_, joined)] = rows(target, source, join, hops=["target > XMLJoin", "source > XMLJoin"])
    assert joined == '<s:o xmlns:s="urn:s"><l><s:a s:b="1"/><c/></l></s:o>'


def labelled_2(body):
    Path("s.xsl").write_text(
        '<x:stylesheet version="2.0" xmlns:x="http://www.w3.org/1999/XSL/Transform">'
        f'<x:output omit-xml-declaration="yes"/><x:template match="/">{body}</x:template></x:stylesheet>'
    )
    xslt = step("XSLT", fieldname="xml", resultfieldname="out", xslfilename=str(Path("s.xsl").absolute()))
    return grid("xml", ["<r><v>a</v><v>b</v></r>"]), xslt


def test_a_stylesheet_labelled_2_runs_if_it_needs_only_1():
    body = '<o k="{{{r/v}}}" n="{count(r/v)}"><x:value-of select="r/v"/>|<x:value-of select="//v" separator=","/></o>'
    assert rows(*labelled_2(body))[0][1] == '<o k="{a b}" n="2">a b|a,b</o>'


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ('<x:for-each-group select="v"/>', "xsl:for-each-group needs XSLT 2.0"),
        ('<o><x:attribute name="a" select="1"/></o>', "[select] of xsl:attribute needs XSLT 2.0"),
        ("<x:value-of select=\"tokenize(r, ',')\"/>", "cannot be transformed"),
    ],
)
def test_what_needs_xslt_2_is_an_error(body, message):
    assert message in error(*labelled_2(body))
