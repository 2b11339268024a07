"""Hive matches Avro fields by name and case, and reads NULL for the rest. This stops a load that would end so."""

import posixpath
import re
from collections.abc import Callable, Sequence
from urllib.parse import unquote, urlsplit

from pykitchen.core.errors import KettleError
from pykitchen.storage import File

_LOAD = re.compile(r"""\bLOAD\s+DATA\b.*?\bINPATH\s+['"](.*?)['"].*?\bINTO\s+TABLE\s+([\w.`]+)""", re.I | re.S)
_CREATE = re.compile(r"""\bCREATE\s+(?:\w+\s+)?TABLE\b.*\bLOCATION\s+['"](.*?)['"]""", re.I | re.S)
_MOST_FILES = 1000

_written: dict[str, Sequence[str]] = {}
"""The latest Avro files of this process, by path, each with those of its fields that have capitals."""


def note_written(file: File, fields: Sequence[str]) -> None:
    _written[_path(file.url)] = fields
    for old in list(_written)[:-_MOST_FILES]:
        _written.pop(old, None)


def check(sql: str, described: Callable[[str], Sequence[Sequence[object]]]) -> None:
    """`described` gives the rows of a table's `DESCRIBE FORMATTED`."""
    found = _written and (_LOAD.search(sql) or _CREATE.search(sql))
    if not found:
        return
    place = _path(found[1])
    files = {path: fields for path, fields in _written.copy().items() if place in (path, posixpath.dirname(path))}
    if not files:
        return
    if found.re is _LOAD:
        rows = described(found[2])
        columns = {str(row[0]).strip() for row in rows}
        definition = " ".join(str(cell) for row in rows for cell in row)
    else:
        definition = sql.replace(found[1], "")
        columns = set(re.findall(r"[(,]\s*`?(\w+)`?\s+\w", definition))
    if not re.search(r"AvroSerDe|AS\s+AVRO", definition, re.I) or "avro.schema.url" in definition:
        return
    words = set(re.findall(r"\w+", definition))
    for path, fields in files.items():
        for field in fields:
            if field.lower() in columns and field not in words:
                raise KettleError(
                    f"Hive would read NULL in the column [{field.lower()}], since {path} spells it [{field}]. "
                    "Write the field's Avro path in lower case, or give the table the file's schema."
                )


def _path(url: str) -> str:
    return unquote(urlsplit(url).path).rstrip("/")
