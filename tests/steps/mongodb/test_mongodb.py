import tempfile
import uuid
from datetime import datetime

import pymongo
import pytest

from tests.support import servers
from tests.support.kettle import error, grid, rows, step


@pytest.fixture(scope="module")
def client():
    mongod = servers.program("mongod", "micromamba create -y -p DIR -c conda-forge mongodb")
    port = servers.free_port()
    with tempfile.TemporaryDirectory() as folder, pymongo.MongoClient("127.0.0.1", port) as client:
        command = [mongod, "--dbpath", folder, "--port", str(port), "--bind_ip", "127.0.0.1", "--nounixsocket"]
        with servers.serving(command, lambda: client.admin.command("ping")):
            client.shop.command("createUser", servers.USER, pwd=servers.PASSWORD, roles=["dbOwner"])
            yield client


@pytest.fixture
def things(client):
    return client.shop[uuid.uuid4().hex]


def reader(things, *paths, **settings):
    fields = [dict(zip(("field_path", "field_type"), each.split("|"), strict=False), field_name="f") for each in paths]
    place = {"hostname": "127.0.0.1", "port": things.database.client.address[1], "db_name": "shop"}
    login = {"auth_user": servers.USER, "auth_password": servers.PASSWORD, "collection": things.name}
    shape = {"output_json": not paths, "mongo_fields": {"mongo_field": fields}}
    return step("MongoDbInput", **{**place, **login, **shape, **settings})


def writer(things, *members, **settings):
    place = {"mongo_host": f"127.0.0.1:{things.database.client.address[1]}", "mongo_db": "shop"}
    return step(
        "MongoDbOutput", **place, mongo_collection=things.name, mongo_fields={"mongo_field": list(members)}, **settings
    )


def member(field, path, operator="N/A", **settings):
    return {"incoming_field_name": field, "mongo_doc_path": path, "modifier_update_operation": operator, **settings}


def stored(things):
    return list(things.find({}, {"_id": 0}))


def test_input_as_fields_and_as_json(things):
    things.insert_many([{"_id": 1, "at": datetime(2024, 2, 29), "l": [{"p": 1.5}, {"p": 2}]}, {"_id": 2**40}])
    found = rows(reader(things, "$._id|Integer", "$.at|Date", "$.l[*].p|Number"))
    assert found == [(1, datetime(2024, 2, 29), 1.5), (1, datetime(2024, 2, 29), 2.0), (2**40, None, None)]
    found = rows(reader(things, json_query="{at: {$gt: {$date: '2024-01-01T00:00:00Z'}}}", fields_name="{l: 0}"))
    assert found == [('{ "_id" : 1 , "at" : { "$date" : "2024-02-29T00:00:00.000Z"}}',)]
    stages = "{$unwind: '$l'}, {$group: {_id: null, sum: {$sum: '$l.p'}}}"
    assert rows(reader(things, "$.sum", json_query=stages, query_is_pipeline=True)) == [("3.5",)]


def test_a_fields_value_stays_inside_its_quotes(things):
    things.insert_many([{"k": 'a"b', "v": "1"}, {"k": "c", "v": "2"}])
    lookup = reader(things, "$.v", json_query='{k: "?{key}"}', execute_for_each_row=True)
    assert rows(grid("key", ['a"b', "none", "c"]), lookup) == [('a"b', "1"), ("c", "2")]


def test_a_wrong_password_is_not_shown(things):
    message = error(reader(things, auth_password="wrong-pw"))
    assert "Authentication failed" in message and "wrong-pw" not in message


def test_inserts(things):
    members = member("n", "a.l[1].n"), member("j", "j", json_field=True)
    index = {"mongo_index": {"path_to_fields": "j.x:-1"}}
    rows(grid("n:Integer, j", [[1, "{x: 1}"], [2, None]]), writer(things, *members, truncate=True, mongo_indexes=index))
    assert stored(things) == [{"a": {"l": [None, {"n": 1}]}, "j": {"x": 1}}, {"a": {"l": [None, {"n": 2}]}}]
    assert "j.x_-1" in things.index_information()


def test_updates(things):
    source, key = grid("k, n:Integer", [["a", 1], ["b", 2], ["a", 3]]), member("k", "k", update_match_field=True)
    rows(source, writer(things, key, member("n", "n"), upsert=True))
    assert stored(things) == [{"k": "a", "n": 3}, {"k": "b", "n": 2}]
    changes = (
        member("n", "sum", "$inc"),
        member("n", "l[].n", "$push"),
        member("n", "first", "$set", modifier_policy="Insert"),
    )
    rows(source, writer(things, key, *changes, upsert=True, modifier_update=True, truncate=True))
    assert stored(things)[0] == {"k": "a", "sum": 4, "l": [{"n": 1}, {"n": 3}], "first": 1}


def test_a_refused_row_takes_the_error_hop(things):
    steps = grid("id", ["a", "a", "b"]), writer(things, member("id", "_id"), truncate=True), step("Dummy", "bad")
    errors = [{"source_step": "MongoDbOutput", "target_step": "bad"}]
    assert rows(*steps, hops=["grid > MongoDbOutput > bad"], errors=errors) == [("a",)]
    assert things.distinct("_id") == ["a", "b"]


def deleter(things, *conditions, **settings):
    names = "mongo_doc_path", "comparator", "incoming_field_1", "incoming_field_2"
    listed = [dict(zip(names, each, strict=False)) for each in conditions]
    return {**writer(things, *listed, **settings), "type": "MongoDbDelete"}


@pytest.mark.parametrize(
    ("condition", "left"),
    [
        (("n", "=", "low"), [2, 3, None]),
        (("n", ">=", "high"), [1, 2, None]),
        (("n", "BETWEEN", "low", "high"), [1, 3, None]),
        (("n", "IS NULL"), [1, 2, 3]),
    ],
)
def test_delete_by_conditions(things, condition, left):
    things.insert_many([{"n": 1}, {"n": 2}, {"n": 3}, {}])
    assert rows(grid("low:Integer, high:Integer", [(1, 3)]), deleter(things, condition), batch_sizes=[7]) == [(1, 3)]
    assert [each.get("n") for each in stored(things)] == left


def test_a_row_of_nulls_does_not_delete_everything(things):
    things.insert_one({"n": 1})
    assert "would delete every document" in error(grid("n:Integer", [None]), deleter(things, ("n", "=", "n")))
    assert stored(things) == [{"n": 1}]


def test_delete_by_a_query(things):
    things.insert_many([{"a": letter} for letter in "xyz"])
    by_row = deleter(things, use_json_query=True, json_query='{a: "?{a}"}', execute_each_incomming_row=True)
    rows(grid("a", ["x", 'y", a: {$ne: "']), by_row, batch_sizes=[7])
    rows(deleter(things, use_json_query=True, json_query='{a: "z"}'), batch_sizes=[7])
    assert stored(things) == [{"a": "y"}]
