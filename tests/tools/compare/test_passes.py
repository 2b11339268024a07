import json

import pytest

from pykitchen.model.library import Library
from pykitchen.storage import LocalFile
from pykitchen.tools.compare import passes
from tests.support.kettle import entry, grid, job, transformation


def loaded(*paths):
    return [Library().load(LocalFile(path)) for path in paths]


@pytest.fixture
def tree():
    called = transformation(grid("id:Integer", [1]))
    paths = job(entry("TRANS", filename=called)), called
    passes.record(loaded(*paths))
    return paths


def test_files_have_passed_until_they_are_forgotten(tree):
    assert passes.has_passed(loaded(*tree))
    assert not passes.has_passed(loaded(tree[1]))
    passes.forget(*loaded(tree[0]))
    assert not passes.has_passed(loaded(*tree))


def test_a_change_counts_even_in_a_file_that_the_caller_cannot_name(tree):
    assert passes.has_passed(loaded(tree[0]))
    transformation(grid("id:Integer", [2]))
    assert not passes.has_passed(loaded(*tree))
    assert not passes.has_passed(loaded(tree[0]))


def test_a_further_file_has_not_passed(tree):
    assert not passes.has_passed(loaded(*tree, transformation(grid("id", ["a"]), path="other.ktr")))


@pytest.mark.parametrize("damage", [lambda text: "", lambda text: "[]", lambda text: text.replace('n": 1', 'n": 2')])
def test_a_damaged_or_later_record_counts_for_nothing(tree, tmp_path, damage):
    (record,) = (tmp_path / "home/.kettle/pykitchen/compared").iterdir()
    assert json.loads(record.read_text())["version"] == 1
    record.write_text(damage(record.read_text()))
    assert not passes.has_passed(loaded(*tree))
