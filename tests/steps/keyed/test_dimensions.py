from datetime import datetime

import pytest

from pykitchen.api import Batch, Column, Field, Type
from pykitchen.db.keyed import writes
from pykitchen.rows.java_hash import combination_hashes
from tests.steps.keyed.steps import combination, ddl, dimension
from tests.support.kettle import BATCH_SIZES, error, grid, rows

LAYOUT = "code, day:Date:yyyy, city, phone"
HISTORY = [("A", 2020, "x", "1"), ("B", 2020, "y", "2"), ("A", 2021, "x", "3"), ("A", 2022, "z", "4")]
TABLE = (
    "create table t (tk {key}, version int, starts {{moment}}, ends {{moment}}, code char(1), city text, phone text)"
)


@pytest.fixture(autouse=True)
def sets_for_few_rows(monkeypatch):
    monkeypatch.setattr(writes, "FEW", 0)


def keys(db, data, chosen, size=100):
    return [row[-1] for row in rows(grid(LAYOUT, data), chosen, connections=[db.connection()], batch_sizes=[size])]


@pytest.mark.parametrize("size", BATCH_SIZES)
@pytest.mark.parametrize(("change", "oldest_phone"), [("Update", "3"), ("Punch through", "4")])
def test_versions_are_added_changed_and_found_by_date(db, size, change, oldest_phone):
    db(ddl(db, TABLE.format(key="int")))
    assert keys(db, HISTORY, dimension(["code"], {"city": "Insert", "phone": change}), size) == [1, 2, 1, 3]
    assert db("select tk, version, city, phone from t order by tk") == [
        *[(0, 1, None, None), (1, 1, "x", oldest_phone)],
        *[(2, 1, "y", "2"), (3, 2, "z", "4")],
    ]
    asked = [("A", 2021, "", ""), ("A", 2022, "", ""), ("C", 2022, "", ""), ("A", 1899, "", "")]
    for preload in (False, True):
        assert keys(db, asked, dimension(["code"], {}, update=False, preload_cache=preload), size) == [1, 3, 0, 0]


def test_the_database_numbers_the_rows(db):
    db(ddl(db, TABLE.format(key="{serial}")))
    first = 2 if db.type == "MYSQL" else 1  # MySQL numbers the unknown row too
    found = keys(db, HISTORY, dimension(["code"], {"city": "Insert", "phone": "Update"}, "autoinc", cache_size=0))
    assert found == [first, first + 1, first, first + 2]


def test_a_version_can_start_at_a_fields_date(postgresql):
    postgresql(ddl(postgresql, TABLE.format(key="int")), "alter table t add last boolean, add made date, add seen date")
    start = {"use_start_date_alternative": True, "start_date_alternative": "column_value"}
    marks = {"last": "LastVersion", "made": "DateInserted", "seen": "DateUpdated"}
    keys(postgresql, HISTORY, dimension(["code"], {"city": "Insert", **marks}, start_date_field_name="day", **start))
    assert postgresql("select starts, ends, last, made is null, seen is null from t where code = 'A' order by tk") == [
        (datetime(2020, 1, 1), datetime(2022, 1, 1), False, False, False),
        (datetime(2022, 1, 1), datetime(2199, 12, 31, 23, 59, 59, 999000), True, False, True),
    ]


def test_a_row_without_a_date_fails(sqlite):
    sqlite(ddl(sqlite, TABLE.format(key="int")))
    steps = grid(LAYOUT, [*HISTORY, ("A", None, "", "")]), dimension(["code"], {})
    assert error(*steps, connections=[sqlite.connection()]).startswith("Row 5, field [day]")


def test_copies_share_the_numbers_and_the_combinations(db):
    db("create table t (tk int primary key, n int)", "insert into t values (10, 0)")
    steps = grid("n:Integer", [n // 2 for n in range(60)]), combination(["n"], copies=2, commit=1000)
    found = rows(*steps, connections=[db.connection()], batch_sizes=[4])
    assert sorted(set(found)) == db("select n, tk from t order by n")
    assert sorted(key for _, key in set(found)) == list(range(10, 40))


@pytest.mark.parametrize(
    ("kind", "value", "expected"),
    [
        (Type.STRING, "hello", 99162322),
        (Type.STRING, "polygenelubricants", -(2**31)),
        (Type.STRING, "😀", 1772899),
        (Type.STRING, None, 8),
        (Type.INTEGER, -1, 0),
        (Type.INTEGER, 2**32 + 5, 4),
        (Type.NUMBER, 1.0, 1072693248),
        (Type.BIGNUMBER, "-1.50", -4648),
        (Type.BOOLEAN, True, 1231),
        (Type.BINARY, b"\xff", 30),
    ],
)
def test_hashes_are_javas(kind, value, expected):
    assert combination_hashes(Batch.of([Column.of(Field("a", kind), [value])])).to_list() == [expected]


def test_the_unknown_row_on_mysql_has_the_key_that_look_ups_give_for_it(mysql):
    mysql(ddl(mysql, TABLE.format(key="{serial}")) + " auto_increment = 50")
    for _ in range(2):
        assert keys(mysql, HISTORY[:2], dimension(["code"], {"city": "Insert"}, "autoinc")) == [50, 51]
    assert mysql("select tk, code from t order by tk") == [(1, None), (50, "A"), (51, "B")]
    assert keys(mysql, [("C", 2020, "", "")], dimension(["code"], {}, "autoinc", update=False)) == [1]
