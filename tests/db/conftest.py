from contextlib import ExitStack, closing

import pytest

from pykitchen.core.stop import Stop
from pykitchen.core.variables import Variables
from pykitchen.db import dialects, pool
from pykitchen.model.connection import Connection
from pykitchen.model.xml import parse
from tests.support.kettle import etree, xml


@pytest.fixture
def defined():
    """Loads a connection from the tags that `Database.connection` gives."""
    return lambda tags: Connection.load(parse(etree.tostring(xml("connection", tags)), "test"), Variables())


@pytest.fixture
def connect(defined):
    with ExitStack() as sessions:
        yield lambda tags: sessions.enter_context(closing(dialects.connect(defined(tags), Stop())))
    pool.close_idle(pooled_too=True)


@pytest.fixture(params=["postgresql", "mysql"])
def server(request):
    return request.getfixturevalue(request.param)
