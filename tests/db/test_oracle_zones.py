"""Oracle's times with a zone, against a stand-in for the driver that drops zones as the real one does."""

from datetime import datetime
from unittest import mock

import oracledb
import pytest

from pykitchen.core.errors import KettleError
from pykitchen.values.python import python_values
from tests.db.test_without_server import tags


@pytest.fixture
def cursor():
    with mock.patch("oracledb.connect") as driver, mock.patch("pykitchen.db.oracle.nls.follow_locale"):
        cursor = driver().cursor()
        kinds = {"D": oracledb.DB_TYPE_TIMESTAMP, "Z": oracledb.DB_TYPE_TIMESTAMP_TZ}
        cursor.description = [(name, kind, None, None, 0, 6, True) for name, kind in kinds.items()]
        yield cursor


def test_a_time_with_a_zone_is_read_as_its_instant(cursor, connect, java_options):
    java_options("-Duser.timezone=Asia/Shanghai")
    noon = datetime(2024, 2, 29, 12)
    cursor.fetchmany.side_effect = [[(noon, noon), (None, None)], []]
    found = connect(tags("ORACLE")).fetch("select d, z from t where k = ? -- why", (1,))
    sent = 'SELECT "D", SYS_EXTRACT_UTC("Z") AS "Z" FROM (\nselect d, z from t where k = :1 -- why\n)'
    cursor.execute.assert_called_with(sent, (1,))
    assert list(map(python_values, found.columns)) == [[noon, None], [datetime(2024, 2, 29, 20), None]]


def test_a_query_that_cannot_stand_in_another_names_the_remedy(cursor, connect):
    cursor.parse.side_effect = [None, oracledb.DatabaseError("ORA-00907: missing right parenthesis")]
    with pytest.raises(KettleError, match=r"time zone of \[Z\].*AT LOCAL"):
        connect(tags("ORACLE")).fetch("select d, z from t for update")
