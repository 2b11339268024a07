import functools
import os
import sqlite3
from contextlib import ExitStack, closing

import hypothesis
import pytest

from pykitchen.core import system
from tests.support import servers

hypothesis.settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(hypothesis.HealthCheck)
)
hypothesis.settings.load_profile("seeded")


def pytest_addoption(parser):
    for fixture, default in (("mysql", "mariadb"), ("postgresql", "postgresql")):
        meaning = f"The server behind the fixture `{fixture}`."
        parser.addoption(f"--{fixture}", default=default, choices=list(servers.BY_NAME), help=meaning)
    parser.addoption("--windows", action="store_true", help="Also run tests/windows, which needs .ci/install-windows.")


def pytest_ignore_collect(collection_path, config):
    return (collection_path.name == "windows" and not config.option.windows) or None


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
def port_of():
    """Gives the port of a server of `servers.BY_NAME`, which is started when it is first asked for."""
    with ExitStack() as running:
        yield functools.cache(lambda name: running.enter_context(servers.BY_NAME[name]()))


@pytest.fixture
def database_on(port_of):
    """Gives an empty database on the named server."""
    with ExitStack() as clients:
        yield lambda name: clients.enter_context(servers.new_database(name, port_of(name)))


@pytest.fixture
def postgresql(database_on, pytestconfig):
    return database_on(pytestconfig.option.postgresql)


@pytest.fixture
def mysql(database_on, pytestconfig):
    return database_on(pytestconfig.option.mysql)


@pytest.fixture
def mariadb(database_on):
    """For what MySQL lacks or, in GTID mode, forbids."""
    return database_on("mariadb")


@pytest.fixture(params=["mysql-5.7", "mysql-8.4"])
def mysql_itself(database_on, request):
    """For what MariaDB cannot show. These servers may be emulated, so keep such tests few."""
    return database_on(request.param)


@pytest.fixture
def sqlite(tmp_path):
    with closing(sqlite3.connect(tmp_path / "db.sqlite", isolation_level=None)) as client:
        yield servers.Database("SQLITE", str(tmp_path / "db.sqlite"), client)


@pytest.fixture(params=["postgresql", "mysql", "sqlite"])
def db(request):
    return request.getfixturevalue(request.param)
