import base64
import gzip

import pytest
from hypothesis import given, settings
from hypothesis import strategies as some

from pykitchen.core.errors import KettleError
from pykitchen.formats.carte import rows
from pykitchen.formats.carte.documents import UNWRITABLE, element, fragment
from pykitchen.model import xml
from pykitchen.values.batch import Batch
from pykitchen.values.column import Column
from pykitchen.values.fields import Field, Trim, Type
from tests.support.kettle import xml_text

VALUES = {
    Type.STRING: some.text(min_size=1).filter(lambda text: not UNWRITABLE.search(text)),
    Type.INTEGER: some.integers(-(2**63), 2**63 - 1),
    Type.NUMBER: some.floats(allow_nan=False),
    Type.BIGNUMBER: some.decimals(-(10**30), 10**30, places=9).map(lambda number: format(number + 0, "f")),
    Type.BOOLEAN: some.booleans(),
    Type.DATE: some.integers(-(10**13), 10**14),
    Type.TIMESTAMP: some.integers(-(10**19), 10**20),
    Type.BINARY: some.binary(),
}


def sent(batch):
    return rows.read(xml.parse(fragment(element("result-rows", {}, *rows.written(batch))), "rows"))


@settings(max_examples=30)
@given(some.lists(some.tuples(*(some.none() | values for values in VALUES.values())), min_size=1, max_size=4))
def test_values_and_formats_arrive_as_they_were(values):
    fields = [
        Field(kind.name, kind, length=9, mask="0" if kind.is_numeric else "yy", trim=Trim.LEFT) for kind in VALUES
    ]
    batch = Batch.of(map(Column.of, fields, zip(*values, strict=True)))
    assert sent(batch).fields == batch.fields
    assert sent(batch).frame.rows() == batch.frame.rows()


def test_text_that_xml_cannot_carry_is_an_error():
    with pytest.raises(KettleError, match=r"\[note\] holds the character U\+0001"):
        sent(Batch.of([Column.of(Field("note"), ["a\x01"])]))


def test_kettles_lazy_values_and_booleans_are_read():
    stored = {
        "value-meta": {"type": "String", "conversion_Mask": "#,##0.0", "decimal_symbol": ",", "grouping_symbol": "."}
    }
    lazy = {"name": "price", "type": "Number", "storagetype": "binary-string", "storage-meta": stored}
    price = {"binary-string": base64.b64encode(gzip.compress(b"1.234,5")).decode()}
    content = {
        "row-meta": {"value-meta": [lazy, {"name": "sold", "type": "Boolean", "storagetype": "normal"}]},
        "row-data": [{"value-data": [price, "true"]}, {"value-data": [None, "false"]}],
    }
    assert rows.read(xml.parse(xml_text("result-rows", content), "rows")).frame.rows() == [
        (1234.5, True),
        (None, False),
    ]
