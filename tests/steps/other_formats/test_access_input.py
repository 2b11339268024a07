from datetime import datetime
from decimal import Decimal
from pathlib import Path

import pytest
from pyopenvba import AccessDatabase, ColumnSpec

from tests.support.kettle import error, grid, rows, step

COLUMNS = {"Id": "Long", "Name": "Memo", "Price": "Currency", "Weight": "Single", "Made": "DateTime", "Sold": "Boolean"}


@pytest.fixture(autouse=True)
def shop(isolated):
    database = AccessDatabase.create_new("shop.accdb")
    table = database.create_table("Items", [ColumnSpec(*column) for column in COLUMNS.items()])
    made = datetime(2020, 2, 3, 4, 5, 7)
    table.insert_row(dict(zip(COLUMNS, [1, "订单", Decimal("1.5"), 0.1, made, True], strict=True)))
    table.insert_row({"Id": 2, "Sold": False})
    table.insert_row({"Id": 3, "Name": "7", "Sold": False})
    database.save()


def reading(*columns, repeat=False, **settings):
    pairs = (column.split(":") for column in columns)
    fields = [{"name": name, "attribut": name, "type": kind, "repeat": repeat} for name, kind in pairs]
    place = {"file": {"name": "shop.accdb"}, "table_name": "items"}
    return step("AccessInput", **{**place, "fields": {"field": fields}, **settings})


def test_types():
    found = rows(reading("Id:Integer", "Name:String", "Price:BigNumber", "Weight:Number", "Made:Date", "Sold:Boolean"))
    assert found[:2] == [
        (1, "订单", Decimal("1.5"), 0.1, datetime(2020, 2, 3, 4, 5, 7), True),
        (2, None, None, None, None, False),
    ]


def test_files_from_rows_with_repeats_and_numbers():
    added = {"rownum": True, "rownum_field": "n", "tablename": True, "tablename_field": "t"}
    access = reading("Name:String", repeat=True, filefield=True, filename_Field="file", limit=4, **added)
    found = rows(grid("file", ["shop.accdb"] * 2), access)
    assert [row[1:] for row in found] == [
        ("订单", "Items", 1),
        ("订单", "Items", 2),
        ("7", "Items", 3),
        ("订单", "Items", 4),
    ]


def test_faults_are_named():
    assert "has no column [Colour], but: Id, Name" in error(reading("Colour:String"))
    assert "no table named 'other'" in error(reading("Id:Integer", table_name="other"))
    assert "shop.accdb, field [Name]" in error(reading("Name:Integer"))
    Path("shop.accdb").write_bytes(b"\0\1\0\0Standard Jet DB\0" + bytes(4076))
    assert "Access 97" in error(reading("Id:Integer"))
    Path("shop.accdb").write_text("a,b")
    assert "cannot be read as an Access database" in error(reading("Id:Integer"))
