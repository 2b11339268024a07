import resource
import sys
from contextlib import ExitStack, contextmanager

import pytest

from tests.support import servers


@pytest.fixture
def full_at(monkeypatch):
    """Inside `with full_at(size)`, no file can grow past that size."""
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")

    @contextmanager
    def limited(size):
        before = resource.getrlimit(resource.RLIMIT_FSIZE)
        resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
        try:
            yield
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, before)

    return limited


@pytest.fixture(params=["POSTGRESQL", "MYSQL"])
def fragile(request, monkeypatch):
    """A database on a server of its own, and a function that crashes the server and starts it again."""
    start, setting, client = {
        "POSTGRESQL": (servers.postgresql, "fsync=off", servers.postgresql_client),
        "MYSQL": (servers.mariadb, "--innodb-flush-log-at-trx-commit=2", servers.mysql_client),
    }[request.param]
    serving, running, starts = servers.serving, ExitStack(), []

    def noting(*arguments, **how):
        starts.append(lambda: running.enter_context(serving(*arguments, **how)))
        starts[0]()
        return running

    def restart():
        running.close()
        db.client.close()
        starts[0]()
        db.client = client(port, "shop")

    monkeypatch.setattr(servers, "serving", noting)
    with start(setting) as port:
        with client(port).cursor() as admin:
            admin.execute("create database shop")
        db = servers.Database(request.param, "shop", client(port, "shop"), port)
        yield db, restart
        db.client.close()
