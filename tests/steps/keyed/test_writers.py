import uuid

import pytest

from pykitchen.db.keyed import writes
from tests.steps.keyed.steps import combination, ddl, dimension, keyed, synchronize
from tests.support.kettle import BATCH_SIZES, error, grid, rows, run, step, transformation, tuples
from tests.support.servers import PASSWORD

PAIRS = "id:Integer, qty:Integer"


@pytest.fixture(autouse=True)
def sets_for_few_rows(monkeypatch):
    monkeypatch.setattr(writes, "FEW", 0)


def counts(db, source, chosen, batch_rows=None, **options):
    outcome = run(transformation(source, chosen, connections=[db.connection(**options)]), batch_rows)
    assert outcome.ok, outcome.errors
    found = outcome.counts["main", "keyed"]
    return found.input, found.output, found.updated


def test_a_row_sees_what_earlier_rows_wrote(db):
    db("create table t (id int, qty int)", "insert into t values (1, 5)")
    data = [(1, 5), (2, 1), (2, 1), (2, 2), (1, 6), (1, 5), (None, 7), (None, 7)]
    assert counts(db, grid(PAIRS, data), keyed("InsertUpdate", ["id"], ["!id", "qty"])) == (8, 3, 3)
    assert db("select * from t order by qty") == [(2, 2), (1, 5), (None, 7), (None, 7)]


def test_like_columns_of_a_wide_row_are_compared_each_with_its_own(db):
    db("create table t (id int, a int, b int, c int, d varchar(9), e varchar(9))")
    db(*(f"insert into t values ({n}, 1, 2, null, 'x', 'y')" for n in range(4)))
    data = [(0, 1, 2, None, "x", "y"), (1, 2, 1, None, "x", "y"), (2, 1, 2, 3, "x", "y"), (3, 1, 2, None, "y", "x")]
    source = grid("id:Integer, a:Integer, b:Integer, c:Integer, d, e", data)
    assert counts(db, source, keyed("InsertUpdate", ["id"], ["!id", *"abcde"])) == (4, 0, 3)
    assert db("select * from t order by id") == data


def test_the_collation_decides_which_keys_are_one(mysql):
    mysql("create table t (code varchar(9) character set latin1 collate latin1_swedish_ci, qty int)")
    data = [("Y", 1), ("ü", 2), ("y ", 3), ("u", 4)]
    upsert = keyed("InsertUpdate", ["code"], ["!code", "qty"])
    assert counts(mysql, grid("code, qty:Integer", data), upsert) == (4, 2, 2)
    assert mysql("select * from t order by qty") == [("Y", 3), ("u", 4)]


@pytest.mark.parametrize("size", BATCH_SIZES)
def test_a_failure_keeps_the_full_groups_of_writes(db, size):
    db.skip_without_checks()
    db("create table t (id int, qty int check (qty > 0))", "insert into t values (0, 1), (1, 1)")
    data = [(n, -1 if n == 13 else 1) for n in range(20)]
    upsert = keyed("InsertUpdate", ["id"], ["id", "qty"], commit=4)
    outcome = run(transformation(grid(PAIRS, data), upsert, connections=[db.connection()]), size)
    assert outcome.errors[0].startswith("Row 14: The database [db] reports")
    assert db("select id from t order by id") == [(n,) for n in range(10)]


def test_a_deferred_constraint_is_checked_at_each_commit(postgresql):
    postgresql("create table t (id int, qty int unique deferrable initially deferred)")
    postgresql("insert into t values (1, 1), (2, 2), (3, 3)")
    swap = grid(PAIRS, [(3, 4), (1, 2), (2, 1)]), keyed("Update", ["id"], ["qty"], commit=1)
    assert "duplicate key" in error(*swap, connections=[postgresql.connection()])
    assert postgresql("select * from t order by id") == [(1, 1), (2, 2), (3, 4)]


@pytest.mark.parametrize(
    ("timing", "body", "expected"),
    [
        ("before", "new.id := new.id + 1; return new;", [(2, 6), (4, 7)]),
        ("after", "delete from t where id = new.id + 1; return null;", [(1, 5), (2, 6), (3, 7)]),
    ],
)
def test_a_trigger_that_changes_keys_or_other_rows_is_seen(postgresql, timing, body, expected):
    postgresql(
        "create table t (id int, qty int)",
        *["insert into t values (2, 6)"] * (timing == "after"),
        f"create function f() returns trigger language plpgsql as $$ begin {body} end $$",
        f"create trigger f {timing} insert on t for each row execute procedure f()",
    )
    counts(postgresql, grid(PAIRS, [(1, 5), (2, 6), (3, 7)]), keyed("InsertUpdate", ["id"], ["!id", "qty"]))
    assert postgresql("select * from t order by id") == expected


def test_a_table_without_transactions_gets_each_row_once(mysql):
    mysql("create table t (id int, qty int unique) engine = MyISAM")
    steps = grid(PAIRS, [(1, 1), (2, 2), (3, 1), (4, 4)]), keyed("InsertUpdate", ["id"], ["id", "qty"], commit=100)
    errors = [{"source_step": "keyed", "target_step": "RowsToResult", "codes_valuename": "code"}]
    path = transformation(*steps, step("RowsToResult"), errors=errors, connections=[mysql.connection()])
    assert tuples(run(path)) == [(3, 1, "ISU001")]
    assert mysql("select id from t order by id") == [(1,), (2,), (4,)]


def test_every_type_is_stored_and_then_found_unchanged(db):
    binary = "bytea" if db.type == "POSTGRESQL" else "blob"
    columns = f"(id int, s varchar(20), n double precision, b decimal(30,2), d {{moment}}, f boolean, x {binary})"
    db(ddl(db, f"create table t {columns}"), "insert into t (id) values (1), (2)")
    layout = "id:Integer, s, n:Number:0.0, b:BigNumber:0.0, d:Date:yyyy-MM-dd HH:mm:ss.SSS, f:Boolean, x:Binary"
    data = [(n, "\\\"{O'N},中 ?", "0.1", "12345.25", "2024-02-29 10:00:00.125", "Y", "a\\b") for n in range(1, 5)]
    upsert = keyed("InsertUpdate", ["id", "s = ~NULL"], ["id", *"snbdfx"])
    assert counts(db, grid(layout, data), keyed("InsertUpdate", ["id"], ["id", *"snbdfx"])) == (4, 2, 2)
    assert counts(db, grid(layout, data), upsert) == (4, 0, 0)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYKITCHEN_ROW_BY_ROW", "Y")
        assert counts(db, grid(layout, data), upsert) == (4, 0, 0)


def test_untyped_text_reaches_uuid_and_json_columns(postgresql):
    postgresql("create table t (id uuid primary key, doc jsonb)")
    one, other = str(uuid.UUID(int=10)), str(uuid.UUID(int=11))
    data = [(one, "[1]"), (other, "[2]"), (one, "[3]")]
    option = {"attributes": {"EXTRA_OPTION_POSTGRESQL.stringtype": "unspecified"}}
    upsert = keyed("InsertUpdate", ["id"], ["!id", "doc"])
    assert counts(postgresql, grid("id, doc", data), upsert, **option) == (3, 2, 1)
    assert counts(postgresql, grid("id, doc", [(other.upper(), "[4]"), (other, "[2]")]), upsert, **option) == (2, 0, 2)
    assert postgresql("select doc from t order by id") == [([3],), ([2],)]


def test_a_batched_update_is_not_lost_when_a_value_returns(db):
    db("create table t (id int, qty int)", "insert into t values (1, 5)")
    update = keyed("Update", ["id"], ["qty"], commit=100, use_batch=True)
    assert counts(db, grid(PAIRS, [(1, 6), (1, 6), (1, 5)]), update) == (3, 0, 3)
    assert db("select * from t") == [(1, 5)]


def test_update_names_the_key_that_it_cannot_find(sqlite):
    sqlite("create table t (id int, qty int)", "insert into t values (1, 5)")
    steps = grid(PAIRS, [(1, 6), (9, 1)]), keyed("Update", ["id"], ["qty"])
    assert "Row 2, field [id]: Entry to update with following key could not be found: [9]" in error(
        *steps, connections=[sqlite.connection()]
    )
    flagging = keyed("Update", ["id"], ["qty"], error_ignored=True, ignore_flag_field="found")
    assert rows(steps[0], flagging, connections=[sqlite.connection()]) == [(1, 6, True), (9, 1, False)]


def test_a_delete_without_keys_deletes_nothing(sqlite):
    sqlite("create table t (id int)", "insert into t values (1)")
    assert "No key is listed" in error(grid(PAIRS, [(1, 1)]), keyed("Delete", []), connections=[sqlite.connection()])
    assert sqlite("select * from t") == [(1,)]


def test_synchronize_keeps_the_order_between_tables(postgresql):
    postgresql("create table a (id int primary key)", "create table b (id int references a)")
    data = [("a", 1, "I"), ("b", 1, "I"), ("a", 2, "I"), ("b", 2, "I"), ("b", 1, "D"), ("a", 1, "D"), ("a", 2, "-")]
    chosen = synchronize(["id"], ["id"], tablename_in_field=True, tablename_field="name", commit=5)
    assert counts(postgresql, grid("name, id:Integer, op", data), chosen) == (0, 4, 2)
    assert postgresql("select * from a union all select * from b") == [(2,), (2,)]


@pytest.mark.parametrize("size", [3, 1000])
def test_copies_with_the_same_keys_neither_deadlock_nor_insert_twice(db, size):
    db("create table t (id int primary key, qty int)")
    data = [(key, n) for n in range(40) for key in (n, 39 - n)]
    upsert = keyed("InsertUpdate", ["id"], ["!id", "qty"], commit=1000, copies=2)
    assert counts(db, grid(PAIRS, data), upsert, size) == (80, 40, 40)
    assert db("select count(*) from t") == [(40,)]


@pytest.mark.parametrize("server", ["postgresql", "mysql"])
def test_every_writer_needs_only_four_privileges(request, server):
    db, user = request.getfixturevalue(server), f"u{uuid.uuid4().hex[:12]}"
    columns = "tk int, version int, starts {moment}, ends {moment}, id int, qty int"
    db(ddl(db, f"create table t ({columns})"))
    if server == "postgresql":
        db(f"create user {user} password '{PASSWORD}'", f"revoke temporary on database {db.name} from public")
    else:
        db(f"create user {user} identified by '{PASSWORD}'")
    db(f"grant select, insert, update, delete on t to {user}")

    def write(chosen, qty, first=0):
        return counts(db, grid(PAIRS, [(n, qty) for n in range(first, first + 100)]), chosen, username=user)

    assert write(step("TableOutput", "keyed", connection="db", table="t", commit=30), 1) == (0, 100, 0)
    assert write(keyed("InsertUpdate", ["id"], ["!id", "qty"], commit=30), 2, first=50) == (100, 50, 50)
    assert write(keyed("Update", ["id"], ["qty"], commit=30), 2) == (100, 0, 50)
    assert write(keyed("Delete", ["id"], commit=30), 2) == (0, 0, 100)
    orders = grid("id:Integer, op", [(n, "I" if n < 100 else "D") for n in range(150)])
    assert counts(db, orders, synchronize(["id"], ["id"], commit=30), username=user) == (0, 100, 50)
    assert write(combination(["id", "qty"], commit=30), 3) == (100, 100, 0)
    assert write(dimension(["id"], {"qty": "Insert"}, date="", commit=30), 4) == (100, 100, 0)
    assert write(dimension(["id"], {"qty": "Update"}, date="", commit=30), 5) == (100, 0, 100)
    assert db("select qty, count(*) from t where id >= 0 group by qty order by coalesce(qty, 0)") == [
        (None, 100),
        (3, 100),
        (5, 100),
    ]


@pytest.mark.parametrize("count", [1, 40])
@pytest.mark.parametrize("option", ["useCursorFetch", "useServerPrepStmts"])
def test_mysql_takes_a_number_as_a_double_if_the_server_prepares(mysql, count, option):
    mysql("create table t (id int, whole int, written varchar(9))")
    layout = "id:Integer, whole:Number:0.0, written:Number:0.0"
    for half, whole in (("2.5", "100"), ("4.5", "200")):
        source = grid(layout, [(n, half, whole) for n in range(count)])
        chosen = keyed("InsertUpdate", ["id"], ["!id", "whole", "written"], commit=100)
        assert run(transformation(source, chosen, connections=[mysql.with_options(**{option: "true"})])).ok
        assert mysql("select distinct whole, written from t") == [(int(half[0]), whole)]


@pytest.mark.parametrize("count", [1, 40])
def test_mysql_takes_a_number_as_the_decimal_that_java_writes(mysql, count):
    mysql("create table t (id int, whole int, written varchar(9))")
    layout = "id:Integer, whole:Number:0.0, written:Number:0.0"
    for half, whole in (("2.5", "2.0"), ("4.5", "4.0")):
        source = grid(layout, [*((n, half, whole) for n in range(count)), (count, "20000000.0", "0.25")])
        chosen = keyed("InsertUpdate", ["id"], ["!id", "whole", "written"], commit=100)
        assert run(transformation(source, chosen, connections=[mysql.connection()])).ok
        assert mysql("select whole, written from t where id = 0") == [(int(half[0]) + 1, whole)]
