import pytest

from pykitchen.core.errors import MissingExtra, Unsupported
from pykitchen.db import dialects
from pykitchen.db.db2.session import DB2
from pykitchen.db.firebird.session import Firebird
from tests.support.servers import Database


@pytest.mark.parametrize(
    ("cls", "url", "expected"),
    [
        (DB2, "jdbc:db2://h/sales", "db2+ibm_db://u:***@h:50000/sales?CONNECTTIMEOUT=30"),
        (Firebird, "jdbc:firebirdsql://h:3051/shop", "firebird+firebird://u:***@h:3051/shop?charset=UTF8"),
        (
            Firebird,
            "jdbc:firebirdsql://h/shop?lc_ctype=WIN1252",
            "firebird+firebird://u:***@h:3050/shop?charset=WIN1252",
        ),
    ],
)
def test_the_url_comes_from_the_file(defined, cls, url, expected):
    tags = Database("GENERIC", "", None).connection(attributes={"CUSTOM_URL": url}, username="u")
    assert str(cls.url(dialects.resolved(defined(tags)))) == expected


def test_a_missing_driver_is_an_extra(defined, monkeypatch):
    monkeypatch.setattr(Firebird, "scheme", "uninstalled")
    with pytest.raises(MissingExtra, match="firebird"):
        dialects.check(defined(Database("FIREBIRD", "d", None).connection()))


def test_a_password_cannot_add_settings(defined):
    with pytest.raises(Unsupported, match="takes no ;"):
        dialects.check(defined(Database("DB2", "d", None).connection(password="a;SECURITY=x")))
