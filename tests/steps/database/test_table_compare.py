import random

import pytest

from tests.support.kettle import error, grid, rows, step

LAYOUT = "old, new, keys, excluded, key, was, is"
ERRORS = [{"source_step": "TableCompare", "target_step": "errors", "fields_valuename": "f", "codes_valuename": "c"}]


def comparing(keys="id", excluded=None, new="b"):
    connections = {"reference_connection": "db", "compare_connection": "other"}
    names = {"reference_table_field": "old", "compare_table_field": "new"}
    lists = {"key_fields_field": "keys", "exclude_fields_field": "excluded"}
    told = {"key_description_field": "key", "value_reference_field": "was", "value_compare_field": "is"}
    kinds = "errors", "records_reference", "records_compare", "errors_left_join", "errors_inner_join"
    counts = {f"nr_{kind}_field": kind for kind in (*kinds, "errors_right_join")}
    compare = step("TableCompare", **connections, **names, **lists, **told, **counts)
    return grid(LAYOUT, [("a", new, keys, excluded, None, None, None)]), compare


def counts(db, other, **how):
    (row,) = rows(*comparing(**how), connections=[db.connection(), other.connection("other")], batch_sizes=[7])
    return row[7:]


def differences(db, **how):
    hops = ["grid > TableCompare > main", "TableCompare > errors"]
    steps = *comparing(**how), step("Dummy", "main"), step("Dummy", "errors")
    found = rows(*steps, hops=hops, errors=ERRORS, connections=[db.connection(), db.connection("other")])
    return [row[4:] for row in found]


@pytest.fixture
def tables(sqlite):
    sqlite("create table a (id int, town text, size int)", "create table b (id int, size int, town text)")
    sqlite("insert into a values (1, 'Oslo', 1), (2, 'Rome', 2), (4, null, 4)")
    sqlite("insert into b values (1, 7, 'Bern'), (3, 3, 'Riga'), (4, 4, null)")
    return sqlite


def test_each_difference_goes_to_the_error_hop(tables):
    assert differences(tables) == [
        ("id = '1'", "'Oslo'", "'Bern'", "town", "TAC006"),
        ("id = '1'", "1", "7", "size", "TAC006"),
        ("id = '2'", None, None, None, "TAC005"),
        ("id = '3'", None, None, None, "TAC004"),
    ]
    assert counts(tables, tables) == (3, 3, 3, 1, 1, 1)
    assert counts(tables, tables, excluded="town, SIZE") == (2, 3, 3, 1, 0, 1)


def test_tables_that_cannot_be_compared(tables):
    tables("create table c (id int)")
    assert [row[-1] for row in differences(tables, keys="nr")] == ["TAC002", "TAC003"]
    assert [row[-1] for row in differences(tables, keys=None)] == ["TAC007"]
    assert [row[-1] for row in differences(tables, new="c")] == ["TAC001"]
    connections = [tables.connection(), tables.connection("other")]
    assert "nowhere does not exist" in error(*comparing(new="nowhere"), connections=connections)


@pytest.mark.parametrize("seed", range(2))
def test_databases_that_sort_and_type_differently(postgresql, sqlite, seed):
    chance = random.Random(seed)
    keys = [f"{chance.choice('aAbB_')}{number}" for number in range(3000)]
    old = {key: chance.randrange(3) for key in chance.sample(keys, 2500)}
    new = {key: chance.randrange(3) for key in chance.sample(keys, 2500)}
    postgresql(
        "create table a (id varchar(9), n numeric(20, 2))", f"insert into a values {str(list(old.items()))[1:-1]}"
    )
    sqlite("create table b (id text collate nocase, n int)", f"insert into b values {str(list(new.items()))[1:-1]}")
    missing = len(old.keys() - new.keys())
    changed = len([key for key in old.keys() & new.keys() if old[key] != new[key]])
    assert counts(postgresql, sqlite) == (2 * missing + changed, 2500, 2500, missing, changed, missing)
