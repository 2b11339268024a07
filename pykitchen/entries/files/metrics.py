"""Evaluate files metrics: tests the number or the total size of files."""

from collections.abc import Iterator
from enum import Enum

from pykitchen.api import UNKNOWN, Batch, Effects, File, KettleError, Result, always, locate, tag
from pykitchen.toolkit.comparison import Comparison, number
from pykitchen.toolkit.files.finding import FileTags, Place, existing, files_in, matches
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
    wildcard_field: str = tag("result_field_wildcard", "The field with its wildcard.", variables=True)
    subfolders_field: str = tag("result_field_includesubfolders", "The field with Y for subfolders.", variables=True)
    metric: Metric = tag("evaluation_type", "What to test.")
    unit: Unit = tag("scale", "The unit of sizes; each is 1024 of the last.")


class FilesMetrics(Tallying[Settings]):
    ends_at_error = False
    effects = always(Effects(reads_files=[UNKNOWN], only_tests=True))

    def run(self, previous: Result) -> Result:
        s = self.settings
        sizes = [status.size for file in self._files(previous) if (status := file.status())]
        found = len(sizes) if s.metric == Metric.COUNT else sum(sizes) / 1024 ** list(Unit).index(s.unit)
        return previous.but(ok=s.holds(found, number), errors=self.errors)

    def _files(self, previous: Result) -> Iterator[File]:
        s = self.settings
        if s.source == Source.RESULT_FILES:
            yield from (each.file for each in previous.files.values() if matches(each.file.name, s.result_wildcard))
            return
        for name, wildcard, subfolders in self.each(self.lines(None, self._places(previous.rows))):
            with self.attempt():
                yield from files_in(existing(locate(name)), wildcard, subfolders.upper() == "Y")

    def _places(self, rows: Batch) -> list[tuple[str, ...]]:
        s = self.settings
        if not (s.lines if s.source == Source.LISTED else s.name_field):
            raise KettleError("No files are named")
        if s.source == Source.LISTED:
            return [(line.name, line.wildcard, line.subfolders) for line in s.lines]
        fields = s.name_field, s.wildcard_field, s.subfolders_field
        columns = [rows[field].texts().fill_null("") if field and len(rows) else [""] * len(rows) for field in fields]
        return list(zip(*columns, strict=True))
