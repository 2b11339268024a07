"""LOAD DATA is used only where it leaves what INSERT leaves."""

import os
import random
from decimal import Decimal

import pytest

from pykitchen.db.commits import Commits
from pykitchen.db.inserts import Inserts
from pykitchen.db.mysql import driver, loads
from pykitchen.values.batch import Batch
from pykitchen.values.column import Column
from pykitchen.values.fields import Field, Type

SEEDS = range(int(os.environ.get("LOAD_SEEDS", "60")))
TEXTS = ["a", "\ufeffa", "\\N", "NULL", "a\\", "\t", "a\nb", "\r\n", "\0\x1a", "'\"", "é€", "中\\", "😀", "a   ", " 1"]
NUMERALS = ["1", "-0", "007", "1.5", "2.5", "1e2", "12 ", "x", "2024-02-29", "2024-2-3 4:5:6.789", "0000-00-00"]
VALUES = {
    Type.STRING: TEXTS + NUMERALS,
    Type.INTEGER: [0, 1, -1, 127, 128, 2**31, 2**63 - 1, -(2**63)],
    Type.NUMBER: [0.0, -0.0, 0.1, 2.5, -1.005, 1 / 3, 1e-7, 12345678.9, 1.2e20, 5e-324, 1.7e308, float("nan")],
    Type.BIGNUMBER: ["0", "1.50", "-0.005", "0.125", "99999999.995", str(Decimal(1) / 7), "1" * 70],
    Type.BOOLEAN: [False, True],
    Type.DATE: [0, 86_400_000, 1_700_000_000_000, 1_700_000_000_999, -(10**13), 4 * 10**12],
    Type.TIMESTAMP: [10**9, 1_700_000_000_123_456_789, 1_700_000_000_999_999_999],
}
COLUMNS = {
    Type.STRING: ["varchar(3)", "char(30)", "text", "text charset latin1", "text charset gbk", "enum('a', '1')"],
    Type.INTEGER: ["tinyint", "int unsigned", "bigint", "decimal(20, 1)", "varchar(5)", "bit(8)", "year"],
    Type.NUMBER: ["double", "double(9, 2)", "decimal(12, 2)", "decimal(65, 30)", "int", "float"],
    Type.BIGNUMBER: ["decimal(10, 2)", "decimal(65, 30)", "bigint"],
    Type.BOOLEAN: ["boolean", "bigint", "bit(1)"],
    Type.DATE: ["date", "datetime", "datetime(3)", "timestamp"],
    Type.TIMESTAMP: ["datetime", "datetime(6)", "timestamp(3)"],
}
COLUMNS[Type.STRING] += ["int", "decimal(5, 0)", "date", "datetime"]
OTHERS = ["int", "int not null", "int default 7", "int as (id + 1)", "int default (id * 2)"]
MODES = ["STRICT_TRANS_TABLES", "TRADITIONAL", "ANSI,STRICT_ALL_TABLES", "NO_BACKSLASH_ESCAPES,TRADITIONAL"]


@pytest.fixture
def sent(monkeypatch):
    """What the server has said of each load. Any number of rows is worth one."""
    answers = []
    original = driver.load

    def noting(*arguments):
        answers.append(original(*arguments))
        return answers[-1]

    monkeypatch.setattr(driver, "load", noting)
    monkeypatch.setattr(loads, "MANY_ROWS", 1)
    return answers


def insert(session, columns, commit=0):
    """Gives the refusals. As in a step that fails, the open group is lost with them."""
    batch = Batch.of(columns)
    table = session.table("", "t")
    inserts = Inserts(session, table, session.columns(table, [field.name for field in batch.fields]))
    commits = Commits(session, commit)
    failures = commits.write(range(len(batch)), inserts.writes(batch))
    if not failures:
        commits.finish()
    session.close()
    return failures


def ids(*numbers):
    return Column.of(Field("id", Type.INTEGER), list(numbers))


def test_a_load_stores_and_refuses_what_inserts_do(mysql, connect, sent, monkeypatch):
    for seed in SEEDS:
        rng = random.Random(seed)
        kind = rng.choice([Type.STRING, Type.STRING, Type.NUMBER, *VALUES])
        definition = rng.choice(COLUMNS[kind]) + rng.choice([" null", " null", " not null"])
        other = rng.choice(OTHERS[:1] * 9 + OTHERS[: 4 if mysql.client.get_server_info()[:3] == "5.7" else 5])
        values = rng.choices([*VALUES[kind], None], k=rng.choice([1, 1, 2, 5]))
        columns = [Column.of(Field("v", kind), values), ids(*range(len(values)))]
        settings = f"set sql_mode = '{rng.choice(MODES)}', sql_notes = {rng.choice([0, 1])}, timestamp = 1e9"
        outcomes = []
        for enough in (1, 10**9):
            monkeypatch.setattr(loads, "MANY_ROWS", enough)
            mysql("drop table if exists t", f"create table t (id int primary key, v {definition}, other {other})")
            failures = insert(connect(mysql.connection(attributes={"SQL_CONNECT": settings})), columns, commit=2)
            outcomes.append((failures, mysql("select id, hex(concat(v)), other from t order by id")))
        assert outcomes[0] == outcomes[1], (seed, definition, values, settings)
    assert any(not answer.warnings for answer in sent)


def test_every_text_arrives_as_it_is(mariadb, connect, sent):
    mariadb("create table t (s text, id int primary key, at datetime default now())")
    texts = [*TEXTS[1:], None]
    assert not insert(connect(mariadb.connection()), [Column.of(Field("s"), texts), ids(*range(len(texts)))])
    assert sent == [(len(texts), 0)]
    assert mariadb("select s from t where at is not null order by id") == [(text,) for text in texts]


def test_a_duplicate_is_refused_in_its_row_and_nothing_is_loaded_again(mariadb, connect, sent):
    mariadb("create table t (id int primary key)")
    (failure,) = insert(connect(mariadb.connection()), [ids(*range(50), 3, 99)], commit=20)
    assert (failure.row, "Duplicate entry '3'" in failure.message) == (50, True)
    assert sent == [(20, 0), (20, 0), (11, 1)]
    assert mariadb("select count(*) from t") == [(40,)]


@pytest.mark.parametrize(
    ("statements", "options"),
    [
        (["create table t (id int, tk serial)"], {}),
        (["create table t (id int) engine=MyISAM"], {}),
        (["create table t (id int)", "create trigger g before insert on t for each row set new.id = new.id"], {}),
        (["create table t (id int)"], {"jdbcCompliantTruncation": "false", "sessionVariables": "sql_mode=''"}),
        (["create table t (id int)"], {"allowLoadLocalInfile": "false"}),
        (["create table t (id int)"], {"sessionVariables": "unique_checks=0"}),
    ],
)
def test_what_could_tell_rules_a_load_out(mariadb, connect, sent, statements, options):
    mariadb(*statements)
    assert not insert(connect(mariadb.with_options(**options)), [ids(*range(200))])
    assert (sent, mariadb("select count(*) from t")) == ([], [(200,)])
