"""Judges one table, file or mail: pykitchen's against what is steady in Kettle's."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from pykitchen.tools.compare import contents, noise, surplus, table_files
from pykitchen.tools.compare.findings import Finding, Kind, Status
from pykitchen.tools.compare.results import Item
from pykitchen.tools.compare.rows import WHOLE_LINES, Advance, Detail, Layout, Rows, View

_LEFT_OUT = {
    Detail.TIMELESS: "times of day",
    Detail.SHAPE: "numbers and random words",
    Detail.PRESENCE: "values",
    Detail.NOTHING: "values and nulls",
}


class Judge:
    def __init__(self, scratch: Path, advance: Advance) -> None:
        self._scratch = scratch
        self._advance = advance
        self._reader = contents.Reader(scratch)

    def judged(self, item: Item) -> Finding:
        same = Finding(item.kind, item.name, Status.SAME)
        ours, *kettles = map(_nature, item.paths)
        if len(set(kettles)) > 1:
            return replace(same, status=Status.NOT_COMPARABLE, summary="Only some of Kettle's runs leave it")
        if ours != kettles[0]:
            return replace(same, status=Status.DIFFERENT, summary=f"Kettle leaves {kettles[0]}, and pykitchen {ours}")
        paths = [path for path in item.paths if path and path.is_file()]
        if not paths:
            return replace(same, summary=f"Both leave {ours}")
        if item.kind == Kind.TABLE:
            return self._tables(same, paths)
        if contents.is_log(paths[1]):
            return replace(same, status=Status.NOT_COMPARABLE, summary="It is a log")
        if item.kind == Kind.MAIL:
            return self.texts(same, list(map(self._reader.text_of_mail, paths)), WHOLE_LINES)
        texts = list(map(self._reader.text_of, paths))
        return self.texts(same, texts, Layout.guessed(texts[1]))

    def texts(self, same: Finding, paths: Sequence[Path], layout: Layout, shows_rows: bool = True) -> Finding:
        """Lines must also come in the same order, where Kettle's do."""
        ours, *kettles = (Rows(path, layout, self._advance) for path in paths)
        finding, view = self._rows(same, ours, kettles, shows_rows)
        if view is not None and finding.status == Status.SAME:
            orders = {kettle.digest(view, in_order=True) for kettle in kettles}
            if len(orders) > 1:
                finding.not_comparable[""] = "order"
            elif ours.digest(view, in_order=True) not in orders:
                number, pair = surplus.first_out_of_order(kettles[0], ours, view)
                summary = f"The same lines in another order, from line {number:,} on"
                finding = replace(finding, status=Status.DIFFERENT, summary=summary, examples=[pair])
                finding.is_rearranged = True
        examples = [_as_lines(pair, layout.separator) for pair in finding.examples]
        return replace(finding, columns=["line"] if examples else [], examples=examples)

    def _tables(self, same: Finding, paths: list[Path]) -> Finding:
        definitions = []
        tables = []
        for path in paths:
            with path.open("rb") as file:
                heading = table_files.read_heading(file)
                tables.append(Rows(path, Layout("\t", heading.columns), self._advance, file.tell()))
            definitions.append(", ".join(map(" ".join, zip(heading.columns, heading.types, strict=True))))
        ours, *kettles = definitions
        if len(set(kettles)) > 1:
            return replace(same, status=Status.NOT_COMPARABLE, summary="Its columns differ between Kettle's own runs")
        if ours != kettles[0]:
            summary = f"Its columns are ({kettles[0]}) with Kettle, and ({ours}) with pykitchen"
            return replace(same, status=Status.DIFFERENT, summary=summary)
        return self._rows(same, tables[0], tables[1:], shows_rows=True)[0]

    def _rows(self, same: Finding, ours: Rows, kettles: list[Rows], shows_rows: bool) -> tuple[Finding, View | None]:
        view = noise.steady_view(kettles)
        if view is None:
            summary = "Its number of rows differs between Kettle's own runs"
            return replace(same, status=Status.NOT_COMPARABLE, summary=summary), None
        columns = ours.layout.columns
        wanted = kettles[0].digest(view)
        found = ours.digest(view)
        varying = {name: _LEFT_OUT[detail] for name, detail in zip(columns, view, strict=True) if detail in _LEFT_OUT}
        finding = replace(same, kettle_rows=wanted.rows, pykitchen_rows=found.rows, not_comparable=varying)
        if found == wanted:
            return finding, view
        finding.status = Status.DIFFERENT
        if shows_rows:
            more = surplus.surplus(kettles[0], ours, view, wanted.rows + found.rows, self._scratch)
            finding = replace(finding, columns=list(columns), **more._asdict())
            finding.summary = f"{more.only_kettle:,} only with Kettle, {more.only_pykitchen:,} only with pykitchen"
            if found.rows == wanted.rows and noise.is_rearranged(kettles[0], ours, view):
                finding.is_rearranged = True
                finding.summary += "; the same values on other rows, as when keys are given out in another order"
        return finding, view


def _nature(path: Path | None) -> str:
    if path is None:
        return "none"
    if path.is_dir():
        return "a folder"
    return "one" if path.is_file() else "a link"


def _as_lines(pair: surplus.Pair, separator: str) -> surplus.Pair:
    return surplus.Pair(*(None if cells is None else [separator.join(cells)] for cells in pair))
