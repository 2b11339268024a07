"""The conditions of Filter rows and Join rows, which have tables of their own."""

from pykitchen.core.errors import LoadError
from pykitchen.model.xml import Node, branch, element
from pykitchen.repositories.tables import Row, Tables, by_id, grouped

_MASKS = {"Number": "#.#", "Integer": "#"}
"""Kettle keeps no mask, and gives a constant these when it reads it."""


def conditions(tables: Tables, tops: list[int]) -> dict[int, Node]:
    """By their ids."""
    if not tops:
        return {}
    rows = by_id(_with_parts(tables, tops), "R_CONDITION")
    constants = [row.number("ID_VALUE_RIGHT") for row in rows.values() if row.number("ID_VALUE_RIGHT") > 0]
    values = by_id(tables.rows("R_VALUE", tables.among("ID_VALUE", constants)), "R_VALUE") if constants else {}
    parts = grouped(rows.values(), "ID_CONDITION_PARENT")

    def condition(row: Row) -> Node:
        joining = {"negated": row.flag("NEGATED"), "operator": row.text("OPERATOR").strip()}
        if own := parts.get(row.number("ID_CONDITION")):
            return element("condition", [element("conditions", map(condition, own))], **joining)
        value = values.get(row.number("ID_VALUE_RIGHT"))
        return element(
            "condition",
            [_constant(value)] if value else [],
            **joining,
            leftvalue=row.text("LEFT_NAME"),
            function=row.text("CONDITION_FUNCTION"),
            rightvalue=row.text("RIGHT_NAME"),
        )

    if missing := set(tops) - rows.keys():
        raise LoadError(f"R_CONDITION lacks the condition {min(missing)}, which a step refers to")
    return {top: condition(rows[top]) for top in tops}


def _with_parts(tables: Tables, tops: list[int]) -> list[Row]:
    """A query for each level of nesting."""
    found = tables.rows("R_CONDITION", tables.among("ID_CONDITION", tops))
    level = found
    while level:
        parents = [row.number("ID_CONDITION") for row in level]
        below = tables.rows("R_CONDITION", tables.among("ID_CONDITION_PARENT", parents))
        level = [row for row in below if row not in found]
        found = found + level
    return found


def _constant(value: Row) -> Node:
    return branch(
        "value",
        name=value.text("NAME"),
        type=value.text("VALUE_TYPE"),
        text=value.text("VALUE_STR"),
        length="-1",
        precision="0" if value.text("VALUE_TYPE") == "Integer" else "-1",
        isnull=value.flag("IS_NULL"),
        mask=_MASKS.get(value.text("VALUE_TYPE"), ""),
    )
