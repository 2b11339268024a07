import pytest

from tests.support.carte import carte


@pytest.fixture(scope="package")
def server(tmp_path_factory):
    with carte(tmp_path_factory.mktemp("carte"), PYKITCHEN_SERVER_BODY_MB="2") as running:
        yield running
