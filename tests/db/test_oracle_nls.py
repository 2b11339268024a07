"""The session's language and territory, against a stand-in in which, as in Oracle, a territory resets the formats."""

import re

import pytest

from pykitchen.db.oracle import nls
from pykitchen.db.session import Cells

SIGNS = {"AMERICA": ".,", "GERMANY": ",.", "BRAZIL": ",.", "CHINA": ".,"}


class Server:
    def __init__(self, instance, trigger):
        self.instance = instance
        self.session = {}
        self.set(instance | trigger)

    def set(self, parameters):
        if territory := parameters.get("NLS_TERRITORY"):
            self.session |= {"NLS_NUMERIC_CHARACTERS": SIGNS[territory], "NLS_DATE_FORMAT": f"of {territory}"}
        self.session |= parameters

    def execute(self, sql):
        self.set(dict(re.findall(r"(\w+) = '([^']*)'", sql.removeprefix("ALTER SESSION SET "))))

    def cells(self, sql):
        return Cells((), list((self.instance if "instance" in sql else self.session).items()))

    def string_literal(self, text):
        return f"'{text}'"


@pytest.mark.parametrize(
    ("instance", "trigger", "expected"),
    [
        ({}, {}, ("BRAZIL", ",.", "of BRAZIL")),
        ({"NLS_DATE_FORMAT": "YYYY"}, {}, ("BRAZIL", ",.", "of BRAZIL")),
        ({}, {"NLS_DATE_FORMAT": "YYYY"}, ("BRAZIL", ",.", "YYYY")),
        ({}, {"NLS_TERRITORY": "GERMANY"}, ("GERMANY", ",.", "of GERMANY")),
    ],
)
def test_the_locale_beats_the_server_and_a_logon_trigger_beats_both(java_options, instance, trigger, expected):
    java_options("-Duser.language=pt -Duser.country=BR")
    server = Server({"NLS_LANGUAGE": "AMERICAN", "NLS_TERRITORY": "CHINA"} | instance, trigger)
    nls.follow_locale(server)
    names = ("NLS_LANGUAGE", "NLS_TERRITORY", "NLS_NUMERIC_CHARACTERS", "NLS_DATE_FORMAT")
    assert tuple(map(server.session.get, names)) == ("BRAZILIAN PORTUGUESE", *expected)


@pytest.mark.parametrize(
    ("language", "country", "expected"),
    [
        ("en", "GB", ["AMERICAN", "UNITED KINGDOM"]),
        ("es", "AR", ["LATIN AMERICAN SPANISH", "AMERICA"]),
        ("de", "", ["GERMAN", "GERMANY"]),
        ("xx", "YY", []),
    ],
)
def test_names_of_locales(language, country, expected):
    assert list(nls.of_locale(language, country).values()) == expected
