"""The errors of the real pymssql, whose shape changes between its versions."""

import pytest

from pykitchen.db.errors import DatabaseError, SessionLost
from tests.support.servers import Database
from tests.support.tds import tds


@pytest.fixture
def session(connect):
    with tds() as port:
        yield connect(Database("MSSQLNATIVE", "shop", None, port).connection())


@pytest.mark.parametrize(("number", "kind"), [(2627, DatabaseError), (1205, SessionLost), (9002, SessionLost)])
def test_a_refused_row_is_told_from_a_failure_of_the_server(session, number, kind):
    with pytest.raises(kind, match=r"reports: Näher geht's nicht$") as raised:
        session.execute(f"FAIL {number}")
    assert raised.type is kind


def test_a_lost_connection_is_recognised_and_stays_lost(session):
    session.begin()
    with pytest.raises(SessionLost, match="EOF from the server"):
        session.execute("HANG UP")
    for use in (lambda: session.execute("SELECT 1"), session.commit):
        with pytest.raises(SessionLost):
            use()
