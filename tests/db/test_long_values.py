"""Reads of long values come in batches of a few megabytes."""

from pykitchen.values import sizes
from pykitchen.values.fields import Type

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
