"""What jobs and transformations have alike outside their entries and steps: parameters, log tables and notes."""

from collections.abc import Iterable
from itertools import count, takewhile

from pykitchen.model.log_tables import Kind
from pykitchen.model.xml import Node, branch, element
from pykitchen.repositories.attributes import Attributes
from pykitchen.repositories.tables import Row, Tables, by_id, grouped

_LOG_CODES = {Kind.JOBENTRY: "JOB_ENTRY", Kind.TRANS_PERFORMANCE: "PERFORMANCE"}
"""The other kinds of log table go by their names."""
_NOTE_COLUMNS = {
    "note": "VALUE_STR",
    "xloc": "GUI_LOCATION_X",
    "yloc": "GUI_LOCATION_Y",
    "width": "GUI_LOCATION_WIDTH",
    "heigth": "GUI_LOCATION_HEIGHT",
    "fontname": "FONT_NAME",
    "fontsize": "FONT_SIZE",
    **{
        f"{tag}{colour}": f"{column}_{colour.upper()}"
        for tag, column in (
            ("fontcolor", "FONT_COLOR"),
            ("backgroundcolor", "FONT_BACK_GROUND_COLOR"),
            ("bordercolor", "FONT_BORDER_COLOR"),
        )
        for colour in ("red", "green", "blue")
    },
}
_NOTE_FLAGS = {"fontbold": "FONT_BOLD", "fontitalic": "FONT_ITALIC", "drawshadow": "DRAW_SHADOW"}


def descriptions(row: Row) -> dict[str, str]:
    tags = ("name", "description", "extended_description")
    stamps = ("created_user", "created_date", "modified_user", "modified_date")
    return {tag: row.text(tag.upper()) for tag in (*tags, *stamps)}


def parameters(attributes: Attributes) -> Node:
    found = [
        branch(
            "parameter",
            name=attributes.text("PARAM_KEY", number),
            default_value=attributes.text("PARAM_DEFAULT", number),
            description=attributes.text("PARAM_DESC", number),
        )
        for number in attributes.numbers("PARAM_KEY")
    ]
    return element("parameters", found)


def log_table(kind: Kind, attributes: Attributes) -> Node:
    owner = _LOG_CODES.get(kind, kind.name)
    prefix = f"{owner}_LOG_TABLE"
    fields = [
        branch(
            "field",
            id=attributes.text(f"{prefix}_FIELD_ID{place}"),
            enabled=attributes.text(f"{prefix}_FIELD_ENABLED{place}"),
            name=attributes.text(f"{prefix}_FIELD_NAME{place}"),
            subject=attributes.text(f"{prefix}_FIELD_SUBJECT{place}"),
        )
        for place in takewhile(lambda place: attributes.text(f"{prefix}_FIELD_ID{place}"), count())
    ]
    return element(
        kind.tag,
        fields,
        connection=attributes.text(f"{prefix}_CONNECTION_NAME"),
        schema=attributes.text(f"{prefix}_SCHEMA_NAME"),
        table=attributes.text(f"{prefix}_TABLE_NAME"),
        timeout_days=attributes.text(f"{prefix}_TIMEOUT_IN_DAYS"),
        interval=attributes.text(f"{owner}LOG_TABLE_INTERVAL"),
        size_limit_lines=attributes.text(f"{owner}LOG_TABLE_SIZE_LIMIT"),
    )


def notes(tables: Tables, link_table: str, owner: str, ids: Iterable[int]) -> dict[int, list[Node]]:
    """By the id of their job or transformation."""
    links = tables.rows(link_table, tables.among(owner, ids), order="ID_NOTE")
    if not links:
        return {}
    rows = by_id(tables.rows("R_NOTE", tables.among("ID_NOTE", [link.number("ID_NOTE") for link in links])), "R_NOTE")
    return {
        number: [_note(rows[link.number("ID_NOTE")]) for link in own if link.number("ID_NOTE") in rows]
        for number, own in grouped(links, owner).items()
    }


def _note(row: Row) -> Node:
    texts = {tag: row.text(column) for tag, column in _NOTE_COLUMNS.items()}
    flags = {tag: row.flag(column) for tag, column in _NOTE_FLAGS.items()}
    return branch("notepad", **texts, **flags)
