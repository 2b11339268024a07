"""Values from a database keep the Java classes that decide their text."""

import pytest

from tests.support.kettle import rows, step
from tests.support.scripts import calculation, javascript

JDBC = "2021-03-05 00:00:00.0"
PLAIN = "Fri Mar 05 00:00:00 UTC 2021"
SHOW = javascript("var shown = '' + day", "shown")


@pytest.fixture(params=["postgresql", "mysql"])
def last(request, java_options):
    """Gives the last value of the first row, behind a query for a date."""
    java_options("-Duser.timezone=UTC")
    connections = [request.getfixturevalue(request.param).connection()]
    query = step("TableInput", connection="db", sql="select cast('2021-03-05' as date) as day", distribute=False)
    return lambda *steps, **more: rows(query, *steps, connections=connections, batch_sizes=[7], **more)[0][-1]


def retyped(kind):
    return step("SelectValues", kind, fields={"meta": {"name": "day", "type": kind}})


@pytest.mark.parametrize(
    ("between", "expected"),
    [
        ([], JDBC),
        ([step("SortRows", fields={"field": {"name": "day"}})], JDBC),
        ([retyped("Timestamp"), retyped("Date")], JDBC),
        ([retyped("String"), retyped("Date")], PLAIN),
        ([step("SelectValues", fields={"field": {"name": "day"}})], PLAIN),
        ([step("Unique")], PLAIN),
        ([javascript("day = day", "day:Date:replace", name="same")], PLAIN),
    ],
)
def test_a_date_is_a_timestamp_until_it_is_copied(last, between, expected):
    assert last(*between, SHOW) == expected


def test_only_the_first_of_copying_hops_gets_the_timestamp(last):
    hops = ["TableInput > ScriptValueMod", "TableInput > Dummy"]
    assert last(step("Dummy"), SHOW, hops=hops) == JDBC
    assert last(step("Dummy"), SHOW, hops=hops[::-1]) == PLAIN


def test_cells_and_compatibility_values_are_timestamps_too(last):
    assert last(javascript("var shown = '' + row[0]", "shown")) == JDBC
    assert last(javascript("var shown = '' + day.getDate()", "shown", compatible=True)) == JDBC


def test_fire_to_db_gives_the_objects_of_jdbc(last):
    sql = "select cast('2020-06-30' as date), cast('02:03:04' as time), cast(12.5 as decimal(6, 2))"
    script = javascript(f"""var shown = fireToDB("db", "{sql}")[0].join("|")""", "shown")
    assert last(script) == "2020-06-30|02:03:04|12.50"


@pytest.mark.parametrize(
    ("kind", "source"),
    [("Formula", '[day]&""'), ("Janino", '"" + day'), ("Janino", "(day == null ? null : day).toString()")],
)
def test_formulas_and_java_expressions_see_the_timestamp(last, kind, source):
    assert last(calculation(kind, source)) == JDBC
