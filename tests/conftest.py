import os
import sqlite3
import uuid
from contextlib import closing

import hypothesis
import pytest

from pykitchen import system
from tests.support import servers

hypothesis.settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(hypothesis.HealthCheck)
)
hypothesis.settings.load_profile("seeded")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"In CI a skip is a failure: {report.longrepr}"
    return report


@pytest.fixture(autouse=True)
def isolated(tmp_path, monkeypatch):
    """Each test has a working folder and a Kettle home of its own, in UTC and en_US."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("KETTLE_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("TZ", "UTC")
    monkeypatch.setenv("OPT", "-Duser.language=en -Duser.country=US -Dfile.encoding=UTF-8")
    monkeypatch.delenv("PENTAHO_DI_JAVA_OPTIONS", raising=False)
    system.reload()


@pytest.fixture
def java_options(monkeypatch):
    """Sets system properties: `java_options("-Duser.timezone=Asia/Shanghai")`."""

    def set_options(options):
        monkeypatch.setenv("PENTAHO_DI_JAVA_OPTIONS", options)
        system.reload()

    return set_options


@pytest.fixture(scope="session")
def postgresql_port():
    with servers.postgresql() as port:
        yield port


@pytest.fixture(scope="session")
def mysql_port():
    with servers.mariadb() as port:
        yield port


def _new_database(type, client, port):
    name = f"db_{uuid.uuid4().hex[:12]}"
    with closing(client(port)) as admin:
        admin.cursor().execute(f"create database {name}")
    with closing(client(port, name)) as own:
        yield servers.Database(type, name, own, port)


@pytest.fixture
def postgresql(postgresql_port):
    yield from _new_database("POSTGRESQL", servers.postgresql_client, postgresql_port)


@pytest.fixture
def mysql(mysql_port):
    yield from _new_database("MYSQL", servers.mysql_client, mysql_port)


@pytest.fixture
def sqlite(tmp_path):
    with closing(sqlite3.connect(tmp_path / "db.sqlite", isolation_level=None)) as client:
        yield servers.Database("SQLITE", str(tmp_path / "db.sqlite"), client)


@pytest.fixture(params=["postgresql", "mysql", "sqlite"])
def db(request):
    return request.getfixturevalue(request.param)
