"""Evaluate files metrics: tests the number or the total size of files.

>>> write("in/a.txt", "")
>>> write("in/b.txt", "")
>>> two = dict(evaluation_type="count", successnumbercondition="equal", comparevalue=2)
>>> passes(entry("EVAL_FILES_METRICS", fields={"field": {"source_filefolder": "in"}}, **two))
True
"""

from collections.abc import Iterator
from enum import Enum

from pykitchen.api import UNKNOWN, Batch, Effects, File, KettleError, Result, always, locate, tag
from pykitchen.toolkit.comparison import Comparison, number
from pykitchen.toolkit.files.finding import FileTags, Place, existing, files_in
from pykitchen.toolkit.files.selection import matches
from pykitchen.toolkit.files.tally import Tallying


class Source(Enum):
    LISTED = "files"
    RESULT_FILES = "filenamesresult"
    RESULT_ROWS = "previousresult"


class Metric(Enum):
    SIZE = "size"
    COUNT = "count"


class Unit(Enum):
    BYTES = "bytes"
    KILOBYTES = "kbytes"
    MEGABYTES = "mbytes"
    GIGABYTES = "gbytes"


class Line(Place):
    subfolders: str = tag("include_subFolders", "Y to count subfolders too.")


class Settings(Comparison, FileTags):
    source: Source = tag("source_files", "Where the files are named.")
    lines: tuple[Line, ...] = tag("fields/field", "The listed files.")
    result_wildcard: str = tag("result_filenames_wildcard", "The result files that count.", variables=True)
    name_field: str = tag("result_field_file", "The field with a file or folder.", variables=True)
    wildcard_field: str = tag(
        "result_field_wildcard", "The field with its wildcard.", variables=True, code="result_field_wild"
    )
    subfolders_field: str = tag("result_field_includesubfolders", "The field with Y for subfolders.", variables=True)
    metric: Metric = tag("evaluation_type", "What to test.")
    unit: Unit = tag("scale", "The unit of sizes; each is 1024 of the last.")


class FilesMetrics(Tallying[Settings]):
    ends_at_error = False
    effects = always(Effects(reads_files=[UNKNOWN], only_tests=True))

    def run(self, previous: Result) -> Result:
        settings = self.settings
        sizes = [status.size for file in self._files(previous) if (status := file.status())]
        bytes_in_unit = 1024 ** list(Unit).index(settings.unit)
        found = len(sizes) if settings.metric == Metric.COUNT else sum(sizes) / bytes_in_unit
        return previous.but(ok=settings.holds(found, number), errors=self.errors)

    def _files(self, previous: Result) -> Iterator[File]:
        settings = self.settings
        if settings.source == Source.RESULT_FILES:
            yield from (
                each.file for each in previous.files.values() if matches(each.file.name, settings.result_wildcard)
            )
            return
        for name, wildcard, subfolders in self.each(self.lines(None, self._places(previous.rows))):
            with self.attempt():
                yield from files_in(existing(locate(name)), wildcard, subfolders.upper() == "Y")

    def _places(self, rows: Batch) -> list[tuple[str, ...]]:
        settings = self.settings
        if settings.source == Source.LISTED and settings.lines:
            return [(line.name, line.wildcard, line.subfolders) for line in settings.lines]
        if settings.source == Source.LISTED or not settings.name_field:
            raise KettleError("No files are named")
        if not len(rows):
            return []
        fields = (settings.name_field, settings.wildcard_field, settings.subfolders_field)
        columns = [rows[field].texts().fill_null("") if field else [""] * len(rows) for field in fields]
        return list(zip(*columns, strict=True))
