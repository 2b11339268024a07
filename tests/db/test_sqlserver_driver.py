"""What the real pymssql sends, and its errors, whose shape changes between its versions."""

import pytest

from pykitchen.db.errors import DatabaseError, SessionLost
from tests.support.servers import Database
from tests.support.tds import offered, tds


@pytest.fixture(params=["MSSQL", "MSSQLNATIVE"])
def session(connect, request):
    with tds() as port:
        yield connect(Database(request.param, "shop", None, port).connection())


@pytest.mark.parametrize(
    ("kind", "ssl", "expected"),
    [("MSSQL", "", ("7.1", True)), ("MSSQL", "off", ("7.1", False)), ("MSSQLNATIVE", "off", ("7.4", True))],
)
def test_a_jtds_connection_speaks_as_jtds_does(connect, kind, ssl, expected):
    requests = []
    with tds(requests) as port:
        connect(Database(kind, "shop", None, port).connection(attributes={f"EXTRA_OPTION_{kind}.ssl": ssl}))
    assert offered(requests) == expected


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
