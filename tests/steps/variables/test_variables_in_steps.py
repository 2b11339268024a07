"""Variables as values and in the settings of steps."""

import pytest

from tests.support.kettle import grid, rows, run, step, transformation


@pytest.mark.parametrize(("text", "joined"), [("${FOLDER}", "a.txt"), (None, None)])
def test_an_empty_variable_can_be_joined_to_a_text(text, joined):
    wanted = [
        {"name": "folder", "variable": text, "type": "String"},
        {"name": "n", "variable": text, "type": "Integer"},
    ]
    add = {"field_name": "path", "calc_type": "ADD", "field_a": "folder", "field_b": "file", "value_type": "String"}
    steps = grid("file", ["a.txt"]), step("GetVariable", fields={"field": wanted}), step("Calculator", calculation=add)
    assert rows(*steps, parameters={"FOLDER": ""})[0][2:] == (None, joined)


def test_get_variables_counts_the_row_that_it_starts_with():
    source = step("GetVariable", fields={"field": {"name": "a", "variable": "x", "type": "String"}})
    outcome = run(transformation(source, step("Dummy")))
    assert outcome.counts["main", "GetVariable"].read == 1


def test_a_counter_named_by_a_variable_is_shared():
    first, second = (
        step("Sequence", field, valuename=field, use_counter=True, counter_name=name, start_at=1, increment_by=1)
        for field, name in (("m", "ids"), ("n", "${COUNTER}"))
    )
    assert rows(grid("a", ["x"]), first, second, parameters={"COUNTER": "ids"}) == [("x", 1, 2)]
