import pytest

from tests.support.repository import PASSWORD, Repository


@pytest.fixture(autouse=True)
def logged_in(isolated, monkeypatch):
    monkeypatch.setenv("KETTLE_USER", "admin")
    monkeypatch.setenv("KETTLE_PASSWORD", PASSWORD)


@pytest.fixture
def etl(sqlite):
    sqlite("pragma synchronous = off")
    return Repository(sqlite)
