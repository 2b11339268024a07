from pathlib import Path

import polars as pl
import pyarrow.parquet
import pytest

from tests.steps.hadoop.samples import EVERY_TYPE, parquet_input, parquet_output, sample, stored
from tests.support.kettle import error, grid, rows, run, step, transformation

EVERY_FIELD = {name: kettle for name, (kettle, *_) in EVERY_TYPE.items()}


@pytest.mark.parametrize(("codec", "version"), [("None", "1.0"), ("Snappy", "2.0"), ("GZIP", "1.0")])
@pytest.mark.parametrize("nullable", [True, False])
def test_every_type_and_codec_comes_back(codec, version, nullable):
    source, expected = sample(nullable, times=6)
    output = parquet_output(stored(nullable, parquet=True), compression=codec, parquetVersion=f"Parquet {version}")
    passed = rows(source, output)
    assert pl.read_parquet("out.parquet").rows() == expected
    file = pyarrow.parquet.ParquetFile("out.parquet")
    assert {field.nullable for field in file.schema_arrow} == {nullable}
    assert file.metadata.row_group(0).column(0).compression == codec.upper().replace("NONE", "UNCOMPRESSED")
    assert rows(parquet_input(EVERY_FIELD, "out.parquet")) == passed


def test_int96_and_decimals_in_integers():
    source, _ = sample()
    fields = [
        {"path": "seen", "name": "seen", "type": 16, "nullable": True},
        {"path": "n", "name": "single", "type": 8, "precision": 5, "scale": 1, "default": "9"},
    ]
    passed = rows(source, parquet_output(fields))
    assert [column.physical_type for column in pyarrow.parquet.ParquetFile("out.parquet").schema] == ["INT96", "INT32"]
    expected = [(row[-1], number) for row, number in zip(passed, ["1.5", "-0.3", "0.0", "9.0"], strict=True)]
    assert rows(parquet_input({"seen": "Timestamp", "n": "String"}, "out.parquet")) == expected


@pytest.mark.parametrize("store_schema", [True, False])
def test_int96_keeps_its_nanoseconds_and_its_late_years(store_schema):
    nanos = pyarrow.array([1_000_000_123, None, -1], pyarrow.timestamp("ns"))
    late = pyarrow.array([253_402_214_400_000_001, None, 0], pyarrow.timestamp("us"))
    table = pyarrow.table({"a": nanos, "b": late})
    pyarrow.parquet.write_table(table, "out.parquet", use_deprecated_int96_timestamps=True, store_schema=store_schema)
    texts = [{"name": name, "type": "String", "conversion_mask": "yyyy-MM-dd HH:mm:ss.SSSSSSSSS"} for name in "ab"]
    read = parquet_input({"a": "Timestamp", "b": "Timestamp"}, "out.parquet")
    for field, name in zip(read["fields"]["field"], "ab", strict=True):
        field["name"] = name
    assert rows(read, step("SelectValues", fields={"meta": texts})) == [
        ("1970-01-01 00:00:01.000000123", "9999-12-31 00:00:00.000001000"),
        (None, None),
        ("1969-12-31 23:59:59.999999999", "1970-01-01 00:00:00.000000000"),
    ]


def test_a_failed_run_leaves_the_older_file(tmp_path):
    Path("out.parquet").write_text("older")
    fields = [{"path": "n", "name": "n", "type": 15}]
    assert "Make it nullable" in error(grid("n:Integer", [1, None]), parquet_output(fields))
    assert "exists already" in error(grid("n:Integer", [1]), parquet_output(fields, overrideOutput=False))
    assert Path("out.parquet").read_text() == "older"
    assert not list(tmp_path.glob(".*.part"))
    assert "out.parquet is damaged or not a Parquet file" in error(parquet_input({"n": "Integer"}, "out.parquet"))


def test_a_folder_is_read_without_its_marker_files():
    Path("table").mkdir()
    Path("table/_SUCCESS").touch()
    assert "holds no file" in error(parquet_input({"n": "Integer"}, "table"))
    assert rows(parquet_input({"n": "Integer"}, "table", ignore_empty_folder=True)) == []
    for number in (1, 2):
        pl.DataFrame({"n": [number], "list": [[1]]}).write_parquet(f"table/{number}.parquet")
    assert rows(parquet_input({"n": "Number"}, "table")) == [(1.0,), (2.0,)]
    assert "has no column [N]; it has: n, list" in error(parquet_input({"N": "Number"}, "table"))
    assert "holds a list, map or record" in error(parquet_input({"list": "String"}, "table"))


@pytest.mark.parametrize(
    ("switch", "pattern"), [("dateInFilename", "out_????????.parquet"), ("timeInFilename", "out_??????.parquet")]
)
def test_the_time_in_the_name(switch, pattern):
    output = parquet_output([{"path": "n", "name": "n", "type": 15}], **{switch: True})
    rows(grid("n:Integer", [1]), output, batch_sizes=[7])
    assert len(list(Path().glob(pattern))) == 1


def numbers_written(count, **options):
    """The metadata of a file with that many different numbers."""
    pl.DataFrame({"n": range(count)}).write_parquet("in.parquet")
    output = parquet_output([{"path": "n", "name": "f0", "type": 15}], **options)
    assert run(transformation(parquet_input({"n": "Integer"}, "in.parquet"), output), 50_000).ok
    return pyarrow.parquet.ParquetFile("out.parquet").metadata


def test_dictionaries_and_page_sizes():
    def chunk(**options):
        return numbers_written(10_000, **options).row_group(0).column(0)

    plain = chunk()
    whole = chunk(enableDictionary=True)
    cut = chunk(enableDictionary=True, dictPageSize=1)
    assert (plain.has_dictionary_page, whole.has_dictionary_page) == (False, True)
    assert cut.data_page_offset < whole.data_page_offset / 2
    assert chunk(dataPageSize=1).total_uncompressed_size > plain.total_uncompressed_size  # each page has a header


def test_the_size_of_row_groups():
    assert numbers_written(300_000).num_row_groups == 1
    assert numbers_written(300_000, rowGroupSize=1).num_row_groups > 1
