"""Loads that would give NULL for a field in another case. Hive's description of the table is a stand-in."""

from contextlib import nullcontext
from pathlib import Path

import pytest

from pykitchen.core.errors import KettleError
from pykitchen.db.hive import avro as hive_avro
from tests.support.kettle import grid, run, step, transformation

AVRO = [("id", "bigint"), ("Serde Library", "org.apache.hadoop.hive.serde2.avro.AvroSerDe")]


def written(name):
    fields = {"field": {"path": name, "name": "n", "type": "3"}}
    output = step("AvroOutput", filename="in/a.avro", namespace="n", recordName="r", fields=fields)
    Path("in").mkdir(exist_ok=True)
    assert run(transformation(grid("n:Integer", [1]), output)).ok
    return Path("in").absolute()


def refusing(expected):
    return pytest.raises(KettleError, match=r"NULL in the column \[id\]") if expected else nullcontext()


@pytest.mark.parametrize(
    ("field", "table", "refused"),
    [
        ("ID", AVRO, True),
        ("id", AVRO, False),
        ("OTHER", AVRO, False),
        ("ID", [*AVRO, ("avro.schema.literal", '{"fields": [{"name": "ID"}]}')], False),
        ("ID", [*AVRO, ("avro.schema.url", "hdfs:///a.avsc")], False),
    ],
)
def test_load_data(field, table, refused):
    written("ID")
    with refusing(refused):
        hive_avro.check(f"load data inpath 'file://{written(field)}/a.avro' into table ods.t", lambda _: table)


def test_an_external_table():
    with refusing(True):
        hive_avro.check(f"CREATE EXTERNAL TABLE t (id BIGINT) STORED AS AVRO LOCATION '{written('ID')}/'", None)
