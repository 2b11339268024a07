"""What the MongoDB steps ask of the driver. No server is needed."""

from unittest import mock

import pymongo
import pytest

from tests.support.kettle import grid, rows, step

PLACE = {"hostname": "127.0.0.1", "db_name": "shop", "collection": "things"}
KEY = {"incoming_field_name": "id", "mongo_doc_path": "id", "update_match_field": True}
NOTE = {"incoming_field_name": "note", "mongo_doc_path": "note"}


@pytest.fixture
def driver():
    with mock.patch("pymongo.MongoClient") as client_class:
        yield client_class


@pytest.fixture
def things(driver):
    return driver.return_value["shop"]["things"]


def read(**settings):
    return rows(step("MongoDbInput", **PLACE, **settings), batch_sizes=[7])


def write(members, note="new", **settings):
    output = step("MongoDbOutput", **PLACE, mongo_fields={"mongo_field": members}, **settings)
    rows(grid("id, note", [("a", note)]), output, batch_sizes=[7])


@pytest.mark.parametrize(
    ("settings", "options"),
    [
        ({}, {"host": ["127.0.0.1"], "directConnection": True, "tls": False, "readPreference": "primary"}),
        ({"use_connection_string": True, "connection_string": "mongodb://127.0.0.1"}, {"host": "mongodb://127.0.0.1"}),
        ({"use_all_replica_members": True}, {"directConnection": False}),
        ({"use_ssl_socket_factory": True}, {"tls": True}),
        ({"auth_user": "ann"}, {"authSource": "shop"}),
        ({"auth_user": "ann", "auth_database": "admin"}, {"authSource": "admin"}),
        ({"auth_user": "ann", "auth_mech": "SCRAM-SHA-1"}, {"authMechanism": "SCRAM-SHA-1"}),
        ({"socket_timeout": 500}, {"socketTimeoutMS": 500}),
        (
            {"read_preference": "nearest", "tag_sets": '"dc": "east", "use": "etl"#@#{"dc": "west"}'},
            {"readPreference": "nearest", "readPreferenceTags": ["dc:east,use:etl", "dc:west"]},
        ),
        ({"write_concern": 2, "w_timeout": 500}, {"w": 2, "wTimeoutMS": 500}),
        ({"write_concern": "majority", "journaled_writes": True}, {"w": "majority", "journal": True}),
    ],
)
def test_client_options(driver, settings, options):
    write([NOTE], **settings)
    assert {name: driver.call_args.kwargs[name] for name in options} == options


@pytest.mark.parametrize("allowed", [False, True])
def test_a_pipeline_may_use_the_disk(things, allowed):
    read(query_is_pipeline=True, json_query="{$limit: 1}", allow_disk_use=allowed)
    things.aggregate.assert_called_once_with([{"$limit": 1}], allowDiskUse=allowed)


def test_the_field_for_whole_documents(things):
    things.find.return_value.__enter__.return_value = [{"n": 1}]
    only_it = step("SelectValues", fields={"field": {"name": "document"}})
    assert rows(step("MongoDbInput", **PLACE, json_field_name="document"), only_it) == [('{ "n" : 1}',)]


@pytest.mark.parametrize(
    ("note", "member", "document"),
    [
        ("new", {"use_incoming_field_name_as_mongo_field_name": True}, {"id": "a", "note": {"note": "new"}}),
        (None, {}, {"id": "a"}),
        (None, {"allow_null": True}, {"id": "a", "note": None}),
    ],
)
def test_members(things, note, member, document):
    write([KEY, NOTE | member], note)
    things.bulk_write.assert_called_once_with([pymongo.InsertOne(document)])


@pytest.mark.parametrize(("multi", "kind"), [(False, pymongo.UpdateOne), (True, pymongo.UpdateMany)])
def test_an_update_of_all_that_matches(things, multi, kind):
    write([KEY, NOTE | {"modifier_update_operation": "$set"}], update=True, modifier_update=True, multi=multi)
    things.bulk_write.assert_called_once_with([kind({"id": "a"}, {"$set": {"note": "new"}}, False)])


def test_a_lost_server_is_waited_for(things):
    things.database.command.side_effect = pymongo.errors.ConnectionFailure
    with mock.patch("pykitchen.core.stop.Stop.sleep") as sleep:
        write([NOTE], write_retries=3, write_retry_delay=4)
    assert sleep.call_args_list == [mock.call(4)] * 3
    things.bulk_write.assert_called_once()
