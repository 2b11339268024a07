"""JSON input: each field's path is evaluated alone, and the matches stand side by side as rows.

>>> write("order.json", '{"lines": [{"item": "nut", "count": 3}, {"item": "bolt", "count": 2}]}')
>>> item = {"name": "item", "path": "$.lines[*].item", "type": "String"}
>>> count = {"name": "count", "path": "$.lines[*].count", "type": "Integer"}
>>> show(step("JsonInput", file={"name": "order.json"}, fields={"field": [item, count]}))
item | count
nut | 3
bolt | 2
"""

from collections.abc import Iterator
from itertools import compress, pairwise
from typing import Any

import polars as pl

from pykitchen.api import BadRows, Batch, Column, Failure, Field, File, KettleError, Type, tag
from pykitchen.core.errors import describe
from pykitchen.formats.json import columns, pairing, path_syntax, reading
from pykitchen.formats.json.path import Documents, Matches, Path
from pykitchen.formats.json.shape import Shape
from pykitchen.formats.text import charsets
from pykitchen.toolkit.files.documents import (
    Cells,
    DocumentField,
    DocumentInput,
    DocumentTags,
    RepeatableField,
    Sources,
    Values,
)
from pykitchen.values import sizes
from pykitchen.values.bad_bytes import BadBytes
from pykitchen.values.python import flattened

GROUP_CHARACTERS = 200_000
"""Documents are searched in groups of about this size, which stay in the processor's cache."""
PACKED_FROM_ROWS = 200
PIECE_ROWS = 20_000
_IN_TWO_STEPS = "Read the parent objects in one step, and their members in the next"


class PathField(RepeatableField):
    path: str = tag("path", "Its JSONPath.", variables=True, inject="FIELD_PATH")


class Settings(DocumentTags):
    fields: tuple[PathField, ...] = tag("fields/field", "The fields to add.")
    drop_source: bool = tag("removeSourceField", "Remove the source field.", inject="REMOVE_SOURCE_FIELDS")
    allow_missing: bool = tag("ignoreMissingPath", "A path may find nothing.", inject="IGNORE_MISSING_PATH")
    null_leaves: bool = tag("defaultPathLeafToNull", "A missing last name counts as a null match.", default=True)
    null_rows: bool = tag("includeNulls", "Off, a row of nulls is dropped, unless it is the only one.", default=True)


class JsonInput(DocumentInput[Settings]):
    error_code = "JsonInput001"
    paths: list[Path]
    shape: Shape
    fields: list[Field]
    bad_bytes: BadBytes

    def start(self) -> None:
        self.paths = [path_syntax.parse(field.path, self.settings.null_leaves) for field in self.settings.fields]
        pairs = zip(self.paths, self.settings.fields, strict=True)
        of_other_types = {path for path, field in pairs if field.field.type != Type.NUMBER}
        self.shape = Shape(self.paths, set(self.paths) - of_other_types)
        self.fields = [each.field for each in self.settings.fields]
        # Under the wrong charset, a path with other letters would silently match nothing.
        self.bad_bytes = BadBytes(tolerant=all(field.path.isascii() for field in self.settings.fields))

    def passed_on(self, rows: Batch) -> Batch:
        source = rows.fields.find(self.settings.source) if self.settings.drop_source else None
        return rows.select(position for position in range(len(rows.fields)) if position != source)

    def column(self, field: DocumentField, cells: Values) -> Column:
        read_as = field.field.but(currency="")  # Kettle reads the locale's sign, and prints the field's
        column = columns.column(read_as, cells).but(currency=field.currency)
        if self.bad_bytes.met and (failures := self.bad_bytes.failures([column.field], [column.texts()])):
            raise BadRows(failures)
        return column

    def extract(self, sources: Sources) -> Iterator[Cells | Failure]:
        first = 0
        texts: list[str | bytes] = []
        size = 0
        if isinstance(sources, pl.Series):
            sources = sources.cast(pl.Binary)  # the parser would only encode them again
        for position, source in enumerate(sources):
            if not isinstance(source, File):
                texts.append(source or "{}")
                size += len(texts[-1])
            if isinstance(source, File) or size > GROUP_CHARACTERS:
                yield from self._searched(texts, first, None)
                first = position + 1
                texts = []
                size = 0
            if isinstance(source, File):
                try:
                    yield from self._searched([self._content(source)], position, source)
                except (KettleError, OSError) as error:
                    yield Failure(position, describe(error))
        yield from self._searched(texts, first, None)

    def _content(self, file: File) -> str:
        if not self.opened(file):
            return "{}"
        if text := charsets.decoded(file.read_bytes(), "UTF-8", file, self.bad_bytes):
            return text.rstrip(reading.PADDING) or text
        raise KettleError(f'{file} is empty. To allow that, set "Ignore empty file"')

    def _searched(self, texts: list[str | bytes], first: int, file: File | None) -> Iterator[Cells | Failure]:
        """first: the position of the first text among the sources."""
        if not texts:
            return
        found, failures = self._matches(texts, file)
        if found and not failures and self._is_even(found) and not self._may_drop_rows(found):
            spans = enumerate(pairwise(found[0].bounds), first)
            owners = flattened([position] * (end - start) for position, (start, end) in spans)
            yield from self._pieces(owners, [each.values for each in found])
            return
        for document in range(len(texts)):
            cells = [values[bounds[document] : bounds[document + 1]] for values, bounds in found]
            if problem := failures.get(document) or self._problem(cells, file or "The document"):
                yield Failure(first + document, problem)
            else:
                yield from self._rows(first + document, cells)

    def _matches(self, texts: list[str | bytes], file: File | None) -> tuple[list[Matches], dict[int, str]]:
        """What each path finds, and what is wrong with some of the texts."""
        failures: dict[int, str] = {}
        documents = self.shape.documents(texts)
        paths = self.shape.paths
        if documents is None:
            documents, failures = self._whole_documents(texts, file)
            paths = self.paths
        found = [documents.matches(path) for path in paths]
        for document, mismatch in pairing.mismatches(documents, paths).items():
            one = self.settings.fields[mismatch.one].path
            other = self.settings.fields[mismatch.other].path
            failures[document] = (
                f"{file or 'The document'} has parents with unequally many matches for [{one}] and [{other}], "
                f"so that these would stand beside another parent's. {_IN_TWO_STEPS}"
            )
        return found, failures

    def _whole_documents(self, texts: list[str | bytes], file: File | None) -> tuple[Documents, dict[int, str]]:
        roots: list[Any] = [None] * len(texts)
        failures = {}
        for document, text in enumerate(texts):
            try:
                roots[document] = self._parsed(text.decode() if isinstance(text, bytes) else text, file)
            except KettleError as error:
                failures[document] = str(error)
        return Documents(roots), failures

    def _rows(self, owner: int, cells: list[list[Any]]) -> Iterator[Cells]:
        """Those of one document. A path that has found nothing gives nulls."""
        count = max([1, *map(len, cells)])
        cells = [each or [None] * count for each in cells]
        if count > 1 and not self.settings.null_rows:
            kept = [row.count(None) < len(row) for row in zip(*cells, strict=True)]
            count = sum(kept)
            cells = [list(compress(each, kept)) for each in cells]
        return self._pieces([owner] * count, cells)

    def _pieces(self, owners: list[int], cells: list[list[Any]]) -> Iterator[Cells]:
        """Many values are packed at once, while they are still in the processor's cache."""
        if len(owners) < PACKED_FROM_ROWS:
            yield Cells(owners, cells, sizes.weight(cells))
            return
        for start in range(0, len(owners), PIECE_ROWS):
            rows = slice(start, start + PIECE_ROWS)
            packed = [columns.packed(field, each[rows]) for field, each in zip(self.fields, cells, strict=True)]
            size = sum(int(each.estimated_size()) for each in packed if isinstance(each, pl.Series))
            yield Cells(owners[rows], packed, size)

    def _parsed(self, text: str, file: File | None) -> Any:
        try:
            return reading.parse(text.removeprefix("\ufeff"), file or "The text")
        except KettleError:
            if file or text.lstrip().startswith(("{", "[")):
                raise
        self.log.basic(f"The field [{self.settings.source}] holds a text that is not JSON; no path matches it")
        return text

    def _is_even(self, found: list[Matches]) -> bool:
        """Whether in each document all paths find equally much, and enough."""
        bounds = found[0].bounds
        if len(set(bounds)) < len(bounds) or any(each.bounds != bounds for each in found):
            return False
        return self.settings.allow_missing or all(map(_has_a_value_in_each_document, found))

    def _may_drop_rows(self, found: list[Matches]) -> bool:
        return not self.settings.null_rows and all(None in each.values for each in found)

    def _problem(self, cells: list[list[Any]], origin: object) -> str | None:
        before = ""
        count = 0
        for field, values in zip(self.settings.fields, cells, strict=True):
            if count and values and len(values) != count:
                return (
                    f"{origin} has {count} matches for [{before}] but {len(values)} for [{field.path}]. {_IN_TWO_STEPS}"
                )
            if not self.settings.allow_missing and values.count(None) == len(values):
                return f'{origin} has nothing at [{field.path}]. To allow that, set "Ignore missing path"'
            if values:
                before = field.path
                count = len(values)
        return None


def _has_a_value_in_each_document(matches: Matches) -> bool:
    values, bounds = matches
    return None not in values or all(values[start:end].count(None) < end - start for start, end in pairwise(bounds))
