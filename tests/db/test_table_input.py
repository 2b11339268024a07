from pathlib import Path

import pytest

from tests.support.kettle import rows, run, step, transformation


@pytest.mark.parametrize(("lazy", "differs", "expected"), [(False, "N", 0), (True, "N", None), (True, "Y", 0)])
def test_lazy_conversion_reads_an_empty_string_as_null(db, java_options, lazy, differs, expected):
    java_options(f"-DKETTLE_EMPTY_STRING_DIFFERS_FROM_NULL={differs}")
    db("create table t (n int, s varchar(5))", "insert into t values (1, ''), (2, ' '), (3, null)")
    read = step("TableInput", connection="db", sql="select s from t order by n", lazy_conversion_active=lazy)
    length = {"field_name": "length", "formula_string": "s == null ? null : new Long(s.length())"}
    measure = step("Janino", formula=[length | {"value_type": "Integer"}])
    found = rows(read, measure, connections=[db.connection()], batch_sizes=[7])
    assert [row[1] for row in found] == [expected, 1, None]


def test_a_big_number_is_written_with_a_point_in_any_locale(server, java_options):
    java_options("-Duser.language=pt -Duser.country=BR")
    server("create table t (big decimal(20, 6), small double precision)", "insert into t values (12.5, 12.5)")
    read = step("TableInput", connection="db", sql="select big, small from t")
    write = step("TextFileOutput", file={"name": "out", "extention": "txt"}, separator=";", header=False)
    assert run(transformation(read, write, connections=[server.connection()])).ok
    assert Path("out.txt").read_text().splitlines() == ["12.5;12,5"]
