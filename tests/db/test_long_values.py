"""Reads of long values come in batches of a few megabytes."""

import random

from pykitchen.values import sizes
from pykitchen.values.fields import Type
from tests.support.kettle import error, run, step, transformation
from tests.support.servers import PASSWORD, USER

LENGTH = 100_000


def test_a_batch_of_long_texts_is_small(db, connect):
    db("create table t (n int)", "insert into t values " + ",".join(f"({n})" for n in range(200)))
    long = f"hex(zeroblob({LENGTH // 2}))" if db.type == "SQLITE" else f"repeat('0', {LENGTH})"
    batches = list(connect(db.connection()).query(f"select n, {long} from t order by n"))
    assert max(batch.bytes for batch in batches) < 2 * sizes.GATHERED_BYTES
    assert [row for batch in batches for row in batch.frame.rows()] == [(n, "0" * LENGTH) for n in range(200)]


def test_sqlite_types_an_expression_by_as_many_rows_whatever_their_size(sqlite, connect, monkeypatch):
    monkeypatch.setattr(sizes, "GATHERED_BYTES", 100)
    sqlite("create table t (n int)", "insert into t values " + ",".join(f"({n})" for n in range(50)))
    sql = "select hex(zeroblob(40)), case when n = 49 then 2.5 else n end, case when n = 49 then 7 end from t"
    found = connect(sqlite.connection()).fetch(sql)
    assert [field.type for field in found.fields] == [Type.STRING, Type.NUMBER, Type.INTEGER]
    assert found.frame.rows() == [("0" * 80, n, None) for n in range(49)] + [("0" * 80, 2.5, 7)]


def blob_rows():
    chance = random.Random(1)
    lengths = [0, 1, 250, 251, 70_000, 400_000]
    blobs = [chance.randbytes(chance.choice(lengths)) for _ in range(40)] + [None, chance.randbytes(1_200_000)]
    return [(n, blob, f"it's ? \\ {n}", blobs[-n]) for n, blob in enumerate(blobs)]


def copy_blobs(server, target="id int primary key, a longblob, note text, b longblob", **settings):
    server("create table s (id int, a longblob, note text, b longblob)", f"create table t ({target})")
    with server.client.cursor() as cursor:
        for row in blob_rows():
            cursor.execute("insert into s values (%s, %s, %s, %s)", row)
    read = step("TableInput", connection="db", sql="select * from s order by id")
    write = step("TableOutput", connection="db", table="t", commit=10, **settings)
    return run(transformation(read, write, connections=[server.connection()]))


def prepared_so_far(server):
    return int(server("show global status like 'Com_stmt_execute'")[0][1])


def test_mysql_gets_long_blobs_as_parameters(mysql):
    before = prepared_so_far(mysql)
    assert copy_blobs(mysql).ok
    assert mysql("select * from t order by id") == blob_rows()
    assert prepared_so_far(mysql) > before


def test_long_blobs_arrive_where_no_statement_may_be_prepared(mysql):
    mysql("set global max_prepared_stmt_count = 0")
    try:
        assert copy_blobs(mysql).ok
    finally:
        mysql("set global max_prepared_stmt_count = default")
    assert mysql("select * from t order by id") == blob_rows()


def test_a_blob_that_is_too_long_names_its_row(mysql):
    outcome = copy_blobs(mysql, "id int, a blob, note text, b longblob")
    first = next(n for n, blob, _, _ in blob_rows() if len(blob) > 65_535)
    assert f"Row {first + 1}: " in outcome.errors[0] and "Data too long for column 'a'" in outcome.errors[0]


def test_a_blob_that_is_read_as_text_and_is_none_names_its_column(mysql):
    mysql("create table t (content blob)", "insert into t values (x'ff')")
    read = step("TableInput", connection="db", sql="select content from t")
    message = error(read, connections=[mysql.with_options(blobsAreStrings="true")])
    assert "[content] holds bytes that are no text" in message


def test_a_generic_connection_types_long_blobs_without_holding_them(postgresql, connect, monkeypatch):
    monkeypatch.setattr(sizes, "GATHERED_BYTES", 5000)
    url = f"postgresql+psycopg2://{USER}:{PASSWORD}@127.0.0.1:{postgresql.port}/{postgresql.name}"
    session = connect(postgresql.connection(attributes={"SQLALCHEMY_URL": url}, type="SQLALCHEMY"))
    sql = "select repeat('a', 1000)::bytea, case when n = 50 then n end from generate_series(1, 50) n"
    batches = list(session.query(sql))
    assert max(map(len, batches)) < 10
    assert [field.type for field in batches[0].fields] == [Type.BINARY, Type.INTEGER]
    assert [row for batch in batches for row in batch.frame.rows()] == [(b"a" * 1000, None)] * 49 + [(b"a" * 1000, 50)]
