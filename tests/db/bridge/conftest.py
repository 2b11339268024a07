import os
import uuid
from contextlib import closing

import pytest

from pykitchen.core import system
from pykitchen.core.stop import Stop
from pykitchen.db import dialects
from tests.support.servers import Database

JARS = [f"/usr/share/java/{name}.jar" for name in ("h2", "hsqldb", "derby", "postgresql", "mariadb-java-client")]
IN_MEMORY = {"H2": "mem:{};DB_CLOSE_DELAY=-1", "HYPERSONIC": "mem:{}", "DERBY": "memory:{};create=true"}


class Embedded:
    """An empty database in memory. Calling it runs statements, and gives the rows of the last."""

    def __init__(self, type, defined):
        self.type = type
        self._database = Database(type, IN_MEMORY[type].format(f"db{uuid.uuid4().hex}"), None)
        self._defined = defined

    def connection(self, **attributes):
        return self._database.connection(attributes=attributes, server="", username="SA", password="")

    def __call__(self, *statements):
        with closing(dialects.connect(self._defined(self.connection()), Stop())) as session:
            for statement in statements:
                if statement.startswith("select"):
                    return session.fetch(statement).frame.rows()
                session.execute(statement)
        return None


@pytest.fixture
def setting(monkeypatch):
    def set_to(name, value):
        monkeypatch.setenv(name, value)
        system.reload()

    return set_to


@pytest.fixture
def jars(setting):
    """Debian's drivers."""
    assert all(map(os.path.exists, JARS)), "Install the packages of .ci/debian-packages"
    setting("PYKITCHEN_JAVA_LIB", os.pathsep.join(JARS))
    return JARS


@pytest.fixture(params=IN_MEMORY)
def embedded(request, jars, defined):
    return Embedded(request.param, defined)


@pytest.fixture
def h2(jars, defined):
    return Embedded("H2", defined)


@pytest.fixture
def hsqldb(jars, defined):
    return Embedded("HYPERSONIC", defined)
