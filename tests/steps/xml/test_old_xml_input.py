from pathlib import Path

from tests.support.kettle import error, rows, step

SHOP = """<Shop xmlns:p="u"><items>
<item id="1" p:kind="a">top<name> nut </name><name>bolt</name></item>
<ITEM><name><!-- late -->screw</name></ITEM>
<item id="3"/>
</items></Shop>"""


def reading(*fields, way=("shop", "items", "item"), **settings):
    Path("shop.xml").write_text(SHOP)
    place = {"file": {"name": "shop.xml"}, "positions": {"position": list(way)}}
    return step("XMLInput", **place, fields={"field": list(fields)}, **settings)


def field(*way, **settings):
    return {"name": "f", "positions": {"position": list(way)}, "repeat": False, **settings}


def test_positions():
    fields = field("A=id", type="Integer", repeat=True), field("E=name/1", trim_type="both"), field("E=name/2")
    assert rows(reading(*fields, field("A=p:kind"), field("R=/1"))) == [
        (1, "nut", "bolt", "a", "top"),
        (1, "screw", None, None, None),
        (3, None, None, None, None),
    ]


def test_skip_and_kettles_limit():
    assert rows(reading(field("A=id"), skip=1, rownum=True, rownum_field="n")) == [(None, 1), ("3", 2)]
    assert len(rows(reading(field("A=id"), limit=3))) == 2


def test_with_the_root_as_the_only_row_positions_start_above_it():
    assert rows(reading(field("E=shop", "E=items", "E=item/3", "A=id"), way=["shop"])) == [("3",)]


def test_bad_values_and_positions_are_named():
    assert "shop.xml, field [f]" in error(reading(field("E=name", type="Integer")))
    assert "[name] must begin with" in error(reading(field("name")))
