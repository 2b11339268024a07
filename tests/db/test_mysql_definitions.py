"""What inserts learn from the definition of a MySQL table."""

import pytest


@pytest.mark.parametrize(
    ("definition", "merges", "numbered", "unwritten"),
    [
        ("(id int comment 'auto_increment', b varbinary(2) default 0xff80) comment 'now(6)'", True, [], []),
        ("(id int, `a ``B``` int auto_increment key) auto_increment=5", True, ["a `b`"], []),
        ("(id int, a datetime(6) default now(6), b datetime(6) on update now(6))", True, [], ["a"]),
        ("(id int comment ') ENGINE=InnoDB') engine=MyISAM", False, [], []),
    ],
)
def test_what_a_definition_tells_on_mysql(mariadb, connect, definition, merges, numbered, unwritten):
    mariadb(f"create table t {definition}")
    session = connect(mariadb.connection())
    facts = session.insertion(session.table("", "t"))
    assert (facts.merges, list(facts.numbered), list(facts.unwritten)) == (merges, numbered, unwritten)
