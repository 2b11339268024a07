"""MySQL 5.7 and 8.4 in GTID mode, where they differ from MariaDB."""

import pytest

from pykitchen.core.errors import KettleError
from tests.support.sync import Shop


@pytest.mark.parametrize(("name", "encrypted"), [("mysql-5.7", False), ("mysql-8.4", True), ("mysql-8.4-plain", False)])
def test_a_new_user_logs_in_with_tls_where_it_is_offered(database_on, connect, name, encrypted):
    db = database_on(name)
    session = connect(db.connection(**db.login_with("select")))
    assert bool(session.cells("show status like 'Ssl_cipher'").rows[0][1]) is encrypted


def test_a_demand_for_tls_is_not_dropped(database_on, connect):
    with pytest.raises(KettleError, match="SSL"):
        connect(database_on("mysql-8.4-plain").connection(attributes={"EXTRA_OPTION_MYSQL.sslMode": "REQUIRED"}))


@pytest.mark.parametrize(("privileges", "commit"), [("all", None), ("select, insert, update, delete, create", 200)])
def test_the_sync_example_keeps_a_table_in_step(mysql_itself, privileges, commit):
    assert mysql_itself("select @@gtid_mode") == [("ON",)]
    shop = Shop(mysql_itself, commit, **mysql_itself.login_with(privileges))
    for _ in range(2):
        shop.trade(400)
        outcome = shop.sync()
        assert outcome.ok, outcome.errors
        assert shop.in_step()
