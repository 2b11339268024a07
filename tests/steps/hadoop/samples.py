"""Rows of every type that Avro and Parquet files store, and the steps that write and read them."""

from datetime import UTC, date, datetime
from decimal import Decimal

from tests.support.kettle import grid, step

EVERY_TYPE = {  # the types of Kettle, Avro, Parquet and Hive
    "flag": ("Boolean", 1, 2, "boolean"),
    "small": ("Integer", 2, 5, "int"),
    "large": ("Integer", 3, 15, "bigint"),
    "single": ("Number", 4, 4, "float"),
    "twice": ("Number", 5, 3, "double"),
    "raw": ("Binary", 6, 1, "binary"),
    "words": ("String", 7, 21, "string"),
    "money": ("BigNumber", 13, 7, "decimal(24,2)"),
    "born": ("Date", 14, 11, "date"),
    "seen": ("Timestamp", 17, 23, "timestamp"),
}
_MASKS = {"Date": "yyyy-MM-dd", "Timestamp": "yyyy-MM-dd HH:mm:ss.SSS"}
_VALUES = [
    (True, -(2**31), 2**63 - 1, 1.5, 0.1, b"ab", "张三 😀 it's \\ ${env:HOME}\n\"2\"", Decimal("-128.25"),
     date(2024, 2, 29), datetime(2024, 2, 29, 23, 59, 58, 123000, UTC)),
    (False, 64, -65, -0.25, 1e20, b"c", "x", Decimal("0.00"), date(1969, 12, 31), datetime(1969, 12, 31, tzinfo=UTC)),
    (True, 0, 0, 0.0, -2.5, b"d", "y", Decimal("1234567890123456789012.34"), date(9999, 12, 31),
     datetime(2100, 1, 1, tzinfo=UTC)),
]  # fmt: skip


def sample(nullable=True, times=1):
    """A Data grid, and its values as a reader of the file should see them."""
    values = (_VALUES + [(None,) * len(EVERY_TYPE)] * nullable) * times
    layout = ",".join(f"{name}:{kind}:{_MASKS.get(kind, '')}" for name, (kind, *_) in EVERY_TYPE.items())
    return grid(layout, [list(map(_text, row)) for row in values]), values


def _text(value):
    if isinstance(value, datetime):
        return f"{value:%Y-%m-%d %H:%M:%S.%f}"[:-3]
    if isinstance(value, float):
        return f"{value:f}"
    return value.decode() if isinstance(value, bytes) else value


def stored(nullable=True, parquet=False):
    return [
        {"path": name, "name": name, "type": types[1 + parquet], "nullable": nullable}
        | ({"precision": 24, "scale": 2} if name == "money" else {})
        for name, types in EVERY_TYPE.items()
    ]


def avro_output(fields, **options):
    usual = {"filename": "out.avro", "namespace": "test", "recordName": "row"}
    return step("AvroOutput", fields={"field": fields}, **usual | options)


def parquet_output(fields, **options):
    usual = {"filename": "out", "extension": "parquet", "overrideOutput": True}
    return step("ParquetOutput", fields={"field": fields}, **usual | options)


def _loaded(fields):
    return {"field": [{"path": path, "name": f"f{n}", "type": kind} for n, (path, kind) in enumerate(fields.items())]}


def avro_input(fields, **options):
    return step("AvroInputNew", fields=_loaded(fields), **{"dataLocation": "in.avro"} | options)


def parquet_input(fields, name, **options):
    return step("ParquetInput", fields=_loaded(fields), file={"name": name}, **options)
