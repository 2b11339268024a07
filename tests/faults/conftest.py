import resource
import sys
from contextlib import contextmanager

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
def fragile(request):
    with servers.fragile(request.param) as database_and_restart:
        yield database_and_restart
