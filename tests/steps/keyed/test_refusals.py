"""What a refused row leaves behind, and what the step says about it."""

import pytest

from tests.steps.keyed.steps import combination, ddl, dimension, keyed, synchronize
from tests.support.kettle import error, grid, run, step, transformation

UPSERT = keyed("InsertUpdate", ["id"], ["!id", "qty"], commit=1000)


def stream(*bad, count=200):
    return grid("id:Integer, qty:Integer", [(n, -1 if n in bad else 1) for n in range(count)])


def diverting(db, source, chosen, **limits):
    path = transformation(
        *(source, chosen, step("RowsToResult")),
        errors=[{"source_step": "keyed", "target_step": "RowsToResult", **limits}],
        connections=[db.connection()],
    )
    return run(path)


@pytest.mark.parametrize("count", [3, 200])
def test_the_first_write_fails_with_the_servers_reason(postgresql, count):
    postgresql("create table t (id int, qty int check (qty > 0))")
    message = error(stream(0, count=count), UPSERT, connections=[postgresql.connection()])
    assert message.startswith("Row 1: ")
    assert "violates check constraint" in message


def test_a_refused_row_uses_up_one_key(postgresql):
    postgresql("create table t (tk serial, id int, qty int check (qty > 0))")
    assert diverting(postgresql, stream(50, 150), UPSERT).ok
    assert postgresql("select count(*), min(tk - id), max(tk - id) from t") == [(198, 1, 1)]


@pytest.mark.parametrize("commit", [50, 1000])
@pytest.mark.parametrize(
    ("column", "kind", "fitting", "misfit"),
    [
        ("int", "Integer", 2**31 - 1, 2**31),
        ("smallint", "Number", 1, -40_000),
        ("numeric(4,2)", "BigNumber", 99, 100),
        ("varchar(3)", "Integer", 999, -100),
        ("varchar(3)", "String", "it?     ", "it's"),
        ("date", "String", "2024-02-29", "2023-02-29"),
    ],
)
def test_a_value_that_does_not_fit_is_refused_even_if_it_matches_no_row(
    postgresql, column, kind, fitting, misfit, commit
):
    postgresql(f"create table t (id int, qty {column})", "insert into t (id) values (0), (199)")
    source = grid(f"id:Integer, qty:{kind}", [(n, misfit if n in (70, 150) else fitting) for n in range(200)])
    update = keyed("Update", ["id"], ["qty"], skip_lookup=True, commit=commit)
    path = transformation(
        *(source, update, step("RowsToResult")),
        errors=[{"source_step": "keyed", "target_step": "RowsToResult"}],
        connections=[postgresql.connection(attributes={"EXTRA_OPTION_POSTGRESQL.stringtype": "unspecified"})],
    )
    assert [row["id"] for row in run(path).rows] == [70, 150]
    assert postgresql("select count(qty) from t") == [(2,)]


@pytest.mark.parametrize("count", [6, 200])
def test_keys_that_are_unreadable_or_not_found_are_diverted_in_their_order(sqlite, count):
    sqlite("create table t (id int, qty int)", "insert into t values (2, 1)")
    keys = ["x", "1", "2", "y", "3", "z"] + ["2"] * (count - 6)
    outcome = diverting(sqlite, grid("id", keys), keyed("DBLookup", ["id"], [{"name": "qty"}]))
    assert [row["id"] for row in outcome.rows] == ["x", "1", "y", "3", "z"]


@pytest.mark.parametrize(
    ("column", "kind", "misfit", "stored"), [("tinyint", "Integer", 999, 127), ("varchar(3)", "String", "9999", "999")]
)
def test_a_key_that_lax_mode_has_cut_is_found_by_a_later_row(mysql, column, kind, misfit, stored):
    mysql(f"create table t (id {column}, qty int)")
    source = grid(f"id:{kind}, qty:Integer", [(misfit, 1), *((n, 0) for n in range(100)), (stored, 2)])
    connection = mysql.connection(attributes={"SQL_CONNECT": "set sql_mode = ''"})
    assert run(transformation(source, UPSERT, connections=[connection])).ok
    assert mysql("select id, qty from t where qty > 0") == [(stored, 2)]


def test_a_trigger_fires_once_for_each_row(mariadb):
    mariadb(
        "create table t (id int, qty int)",
        "create table audit (id int) engine = MyISAM",
        "create trigger noted before insert on t for each row begin insert into audit values (new.id);"
        " if new.qty < 0 then signal sqlstate '45000'; end if; end",
    )
    assert [row["id"] for row in diverting(mariadb, stream(50, 150), UPSERT).rows] == [50, 150]
    assert mariadb("select count(*), count(distinct id) from audit") == [(200, 200)]


def test_lax_mode_still_refuses_a_null(mysql):
    mysql("create table t (id int, qty int not null)")
    source = grid("id:Integer, qty:Integer", [(n, None if n == 150 else 1) for n in range(200)])
    connection = mysql.connection(attributes={"SQL_CONNECT": "set sql_mode = ''"})
    assert error(source, UPSERT, connections=[connection]).startswith("Row 151: ")


@pytest.mark.parametrize(
    ("limits", "stored"),
    [
        ({"max_errors": 2}, 8),
        ({"max_pct_errors": 20}, 8),
        ({"max_pct_errors": 10, "min_pct_rows": 20}, 17),
    ],
)
@pytest.mark.parametrize("chosen", [UPSERT | {"commit": 1}, combination(["id", "qty"], commit=1)])
def test_nothing_is_written_past_an_error_limit(db, chosen, limits, stored):
    db.skip_without_checks()
    db("create table t (tk int, id int, qty int check (qty > 0))")
    assert not diverting(db, stream(8, 9, 10), chosen, **limits).ok
    assert db("select count(*) from t") == [(stored,)]


def test_synchronize_commits_its_open_group_past_an_error_limit(db):
    db("create table t (id int, qty int check (qty > 0))")
    source = grid("id:Integer, qty:Integer, op", [(n, -1 if n in (3, 5) else 1, "I") for n in range(40)])
    assert not diverting(db, source, synchronize(["id"], ["id", "qty"], commit=100), max_errors=1).ok
    assert db("select id from t order by id") == [(0,), (1,), (2,), (4,)]


def test_with_a_commit_for_each_row_a_deferred_constraint_refuses_the_row(postgresql):
    postgresql(
        "create table amounts (qty int primary key)",
        "insert into amounts values (1)",
        "create table t (id int, qty int references amounts deferrable initially deferred)",
    )
    outcome = diverting(postgresql, stream(0, 30, count=40), UPSERT | {"commit": 0})
    assert [row["id"] for row in outcome.rows] == [0, 30]
    assert postgresql("select count(*) from t") == [(38,)]


@pytest.mark.parametrize(("commit", "left"), [(0, [(0,)]), (1, []), (100, [])])
def test_the_unknown_row_outlasts_a_failure_only_without_a_commit_size(db, commit, left):
    db.skip_without_checks()
    db(ddl(db, "create table t (tk int, version int, starts {moment}, ends {moment}, id int, qty int check (qty > 0))"))
    error(stream(0), dimension(["id"], {"qty": "Insert"}, date="", commit=commit), connections=[db.connection()])
    assert db("select tk from t") == left
