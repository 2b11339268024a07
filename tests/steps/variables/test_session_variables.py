from tests.support.kettle import error, grid, rows, step, transformation


def setting(default=""):
    return step("SetSessionVariableStep", fields={"field": {"name": "n", "variable": "N", "default_value": default}})


GETTING = step("GetSessionVariableStep", fields={"field": {"name": "got", "variable": "N", "type": "Integer"}})


def test_the_calling_transformation_sees_the_value():
    inner = transformation(grid("n:Integer", [7]), setting(), step("RowsToResult"), path="inner.ktr")
    executor = step("TransExecutor", filename=inner, result_rows_target_step="GetSessionVariableStep")
    assert rows(grid("a", ["x"]), executor, GETTING) == [(7, 7)]


def test_without_the_field_the_default_is_set():
    assert rows(grid("other", ["x"]), setting("5"), GETTING) == [("x", 5)]


def test_a_second_row_is_an_error():
    assert "Only 1 input row" in error(grid("n", [1, 2]), setting())
