from datetime import datetime

from tests.support.firebird import firebird
from tests.support.kettle import grid, rows, run, step, transformation


def test_rows_are_loaded_merged_and_read():
    layout = "id:Integer, name, seen:Date:yyyy-MM-dd HH:mm"
    values = [{"name": name, "rename": name, "update": True} for name in ("id", "name", "seen")]
    lookup = {"table": "t", "key": {"name": "id", "field": "id", "condition": "="}, "value": values}
    load = (
        grid(layout, [(1, "北京", "2024-02-29 10:30"), (2, "old", None)]),
        step("TableOutput", connection="db", table="t", truncate=True),
    )
    merge = grid(layout, [(2, "it's", None), (3, None, None)]), step("InsertUpdate", connection="db", lookup=lookup)
    with firebird("create table t (id int primary key, name varchar(9), seen timestamp)") as db:
        connections = [db.with_options(socketBufferSize="4096")]
        for steps in (load, load, merge):
            outcome = run(transformation(*steps, connections=connections))
            assert outcome.ok, outcome.errors
        stored = rows(step("TableInput", connection="db", sql="select * from t order by id"), connections=connections)
    assert stored == [(1, "北京", datetime(2024, 2, 29, 10, 30)), (2, "it's", None), (3, None, None)]
