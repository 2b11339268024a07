import shutil
import tempfile
from pathlib import Path

import pytest

from tests.support.compare import Compare


@pytest.fixture
def compare(tmp_path):
    scratch = Path(tempfile.mkdtemp())
    scratch.chmod(0o711)  # a server that is started by root runs as another user
    yield Compare(tmp_path / "kettle", scratch)
    shutil.rmtree(scratch)
