import random
from datetime import datetime
from decimal import Decimal

import pytest

from tests.support.kettle import error, grid, rows, step
from tests.support.servers import free_port


def mapping(key_type="String", key="id", **types):
    columns = [{"alias": name, "column_family": "a", "column_name": name, "type": kind} for name, kind in types.items()]
    return {"key": key, "key_type": key_type, "mapped_columns": {"mapped_column": columns}}


def writer(mapped, **settings):
    return step("HBaseOutput", **{"target_table_name": "things", "mapping": mapped, **settings})


def reader(mapped, **settings):
    return step("HBaseInput", source_table_name="things", mapping=mapped, **settings)


def test_the_bytes_are_kettles(hbase):
    mapped = mapping("Integer", s="String", i="Integer", f="Float", b="Boolean", n="BigNumber", d="Date")
    given = grid(
        "id:Integer, s, i:Integer, f:Number, b:Boolean, n:BigNumber, d:Date:yyyy", [(1, "é", -2, 1.5, "Y", 7, 1970)]
    )
    rows(given, writer(mapped))
    cells = {b"a:s": "é".encode(), b"a:i": b"\xff\xff\xff\xfe", b"a:f": b"\x3f\xc0\0\0", b"a:b": b"Y", b"a:n": b"7"}
    assert hbase[b"things"] == {b"\x80\0\0\1": {**cells, b"a:d": bytes(8)}}
    in_javas_order = (1, True, "é", datetime(1970, 1, 1), 1.5, -2, Decimal(7))
    assert rows(reader(mapped)) == [in_javas_order]


@pytest.mark.parametrize("key_type", ["Integer", "Long"])
def test_signed_keys_are_scanned_in_order_between_their_bounds(hbase, key_type):
    keys = random.Random(1).sample(range(-5000, 5000), 2500)
    mapped = mapping(key_type, n="Long")
    rows(grid("id:Integer, n:Integer", [(key, key) for key in keys]), writer(mapped), batch_sizes=[5000])
    found = rows(reader(mapped, key_start=-4000, key_stop=4000), batch_sizes=[7])
    assert found == [(key, key) for key in sorted(keys) if -4000 <= key < 4000]


def test_a_mapping_that_hbase_holds_with_listed_fields(hbase):
    hbase[b"pentaho_mappings"][b"things,m"] = {
        b"key:id": b"String",
        b"columns:a,x,n": b"Long",
        b"columns:b,y,c": b"{r,g}",
    }
    hbase[b"things"] |= {b"k": {b"a:x": b"\0\7", b"b:y": b"r"}, b"l": {b"b:y": b"g"}}
    assert rows(reader({}, source_mapping_name="m")) == [("k", "r", 7), ("l", "g", None)]
    listed = {"field": [{"alias": "n", "type": "Integer"}, {"alias": "id", "key": True}]}
    assert rows(reader({}, source_mapping_name="m", output_fields=listed)) == [(7, "k")]
    assert "no mapping [other]" in error(reader({}, source_mapping_name="other"))


@pytest.mark.parametrize(
    ("filters", "any_filter", "expected"),
    [
        ([("n", ">", "0", True)], False, "y"),
        ([("n", ">", "0", False)], False, "xy"),
        ([("s", "Substring", "OL", False)], False, "x"),
        ([("s", "Regular expression", "^n", False), ("id", "Starts from", "x", False)], True, "xz"),
        ([("s", "Regular expression", "t$", False), ("n", "<", "9", True)], False, "x"),
    ],
)
def test_filters(hbase, filters, any_filter, expected):
    mapped = mapping(n="Long", s="String")
    rows(grid("id, n:Integer, s", [("x", -1, "bolt"), ("y", 1, None), ("z", None, "nut")]), writer(mapped))
    listed = [dict(zip(("alias", "comparison_opp", "constant", "signed_comp"), each, strict=True)) for each in filters]
    found = rows(reader(mapped, column_filters={"filter": listed}, match_any_filter=any_filter))
    assert "".join(row[0] for row in found) == expected


def test_tuples_and_deleting(hbase):
    mapped = mapping(key="KEY,", Family="String", Column="String", Value="Long", Timestamp="Long")
    cells = [("k", "a", "y", 1), ("k", "b", "x", 2), ("l", "a", "z", 3)]
    rows(grid("KEY, Family, Column, Value:Integer", cells), writer(mapped))
    rows(grid("KEY", ["l"]), writer(mapped, delete_rows_by_key=True))
    listed = [{"alias": "Column"}, {"alias": "Value", "type": "Long"}, {"alias": "Timestamp", "type": "Long"}]
    assert rows(reader(mapped, output_fields={"field": listed})) == [("y", 1, 16 * 10**11), ("x", 2, 16 * 10**11)]


def test_rows_that_cannot_be_stored_take_the_error_hop(hbase):
    given = grid("id, n:Integer", [(None, 1), ("big", 2**31), ("good", 1), ("empty", None)])
    errors = [{"source_step": "HBaseOutput", "target_step": "Dummy", "codes_valuename": "code"}]
    rejected = rows(given, writer(mapping(n="Integer")), step("Dummy"), errors=errors)
    assert [row[0] for row in rejected] == [None, "big", "empty"] and list(hbase[b"things"]) == [b"good"]


def test_faults_are_named(hbase, monkeypatch):
    given = grid("id, n", [("k", "1")])
    assert "no column for the field [n], but: m" in error(given, writer(mapping(m="String")))
    assert "has no table [other]" in error(given, writer(mapping(n="String"), target_table_name="other"))
    tuples = writer(mapping(key="KEY,", Value="String"))
    assert "NoSuchColumnFamily" in error(grid("KEY, Family, Column, Value", [("k", "z", "c", "v")]), tuples)
    hbase[b"things"][b"k"] = {b"a:n": b"123"}
    assert "holds b'123' for [n], which is no Integer" in error(reader(mapping(n="Long")))
    monkeypatch.setenv("PYKITCHEN_HBASE_THRIFT", f"lake=127.0.0.1:{free_port()}")
    assert "set PYKITCHEN_HBASE_THRIFT=host:port" in error(reader(mapping(), cluster_name="lake"))
