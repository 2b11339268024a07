"""Each step that holds rows spills them to the folder that it names."""

import tempfile
from pathlib import Path
from unittest import mock

import pytest

from tests.support.kettle import fields, grid, rows, step

HOLDERS = {
    "BlockingStep": {"pass_all_rows": True},
    "GroupBy": {"all_rows": True},
    "JoinRows": {"main": "other"},
    "SortRows": {"fields": fields("a")},
}


@pytest.mark.parametrize("kind", HOLDERS)
def test_rows_spill_to_the_steps_folder(kind, monkeypatch):
    monkeypatch.setenv("PYKITCHEN_STEP_MEMORY_MB", "0")
    Path("spills").mkdir()
    sources = [grid("a", "132"), grid("b", "x", "other")] if kind == "JoinRows" else [grid("a", "132")]
    hops = [f"{source['name']} > {kind}" for source in sources]
    with mock.patch.object(tempfile, "TemporaryFile", wraps=tempfile.TemporaryFile) as opening:
        assert len(rows(*sources, step(kind, directory="spills", **HOLDERS[kind]), hops=hops, batch_sizes=[1])) == 3
    assert mock.call(dir="spills") in opening.call_args_list
