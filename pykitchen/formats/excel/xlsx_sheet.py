"""One sheet of an xlsx file. Rows that exist are held as text, and new ones go straight to a nameless file."""

import re
import shutil
import tempfile
from collections.abc import Callable, Iterator
from typing import IO

import polars as pl
from lxml import etree

from pykitchen.formats.excel.addresses import Address, unquoted
from pykitchen.formats.excel.book import XLSX
from pykitchen.formats.excel.package import MAIN, Element, add, child, parsed, remove, serialised

_ORDER = """sheetPr dimension sheetViews sheetFormatPr cols sheetData sheetCalcPr sheetProtection protectedRanges
scenarios autoFilter sortState dataConsolidate customSheetViews mergeCells phoneticPr conditionalFormatting
dataValidations hyperlinks printOptions pageMargins pageSetup headerFooter rowBreaks colBreaks customProperties
cellWatches ignoredErrors smartTags drawing legacyDrawing"""
_CELL = r"\$?[A-Z]{1,3}\$?\d+"
_REFERENCE = re.compile(
    rf""""[^"]*"|(?<![\w.\]!:$])(?:(?P<sheet>'(?:[^']|'')+'|[\w.]+)!)?"""
    rf"""(?P<cells>{_CELL}(?::{_CELL})?|\$?\d+:\$?\d+)(?![\w(])|'[^']*'!\S+?\b|\[[^\]]*\]"""
)
_FORMULA = re.compile(rb"<(?:\w+:)?f[ >/]")


def pushed(formula: str, sheet: str, row: int, count: int, is_own: bool) -> str:
    """A formula or range, after rows of `sheet` have moved down. `is_own`: it stands on that sheet."""

    def moved(digits: re.Match[str]) -> str:
        number = int(digits[0])
        return str(min(number + count if number > row else number, XLSX.rows))

    def reference(found: re.Match[str]) -> str:
        is_on_sheet = unquoted(found["sheet"]).lower() == sheet.lower() if found["sheet"] else is_own
        if not (found["cells"] and is_on_sheet):
            return found[0]
        return found[0].removesuffix(found["cells"]) + re.sub(r"\d+", moved, found["cells"])

    return _REFERENCE.sub(reference, formula)


class XlsxSheet:
    def __init__(self, source: IO[bytes]) -> None:
        self.rows: dict[int, bytes] = {}
        self.width = 1
        self._shared: dict[str | None, tuple[str | None, str | None]] = {}
        self._written = tempfile.TemporaryFile()  # noqa: SIM115
        self._bottom = 0
        """The row below the last one in `_written`."""
        self._waiting: list[int] | None = None
        """The rows that existed and are not yet in `_written`, the last first."""
        self.root = self._parse(source)
        self.section("sheetData").clear()

    def _parse(self, source: IO[bytes]) -> Element:
        """Keeps the rows, and gives all else."""
        number = -1
        parser = etree.iterparse(source, tag="{*}row", resolve_entities=False, remove_comments=True)
        for _, row in parser:
            if row.getparent().tag.endswith("}sheetData"):
                number = int(row.get("r", number + 2)) - 1
                self._keep(number, row)
                row.clear()
                remove(row.itersiblings(preceding=True))
        root: Element = parser.root
        return root

    def section(self, tag: str) -> Element:
        return child(self.root, tag, _ORDER)

    def style_at(self, cell: Address) -> int | None:
        if cell.row not in self.rows:
            return None
        found = _cells(parsed(self.rows[cell.row])).get(cell.column)
        return None if found is None else int(found.get("s", 0))

    @property
    def has_formulas(self) -> bool:
        return any(map(_FORMULA.search, self.rows.values()))

    def change_formulas(self, change: Callable[[Element], None]) -> None:
        for number, xml in self.rows.items():
            if _FORMULA.search(xml):
                row = parsed(xml)
                for formula in list(row.iter("{*}f")):
                    change(formula)
                self.rows[number] = etree.tostring(row, encoding="UTF-8")

    def push(self, top: int, count: int, moved: Callable[[str], str]) -> None:
        for number in sorted((number for number in self.rows if number >= top), reverse=True):
            row = parsed(self.rows.pop(number))
            row.set("r", str(number + count + 1))
            for column, cell in _cells(row).items():
                cell.set("r", str(Address(number + count, column)))
            for formula in row.iterfind("*/{*}f[@ref]"):
                formula.set("ref", moved(formula.get("ref", "")))
            self.rows[number + count] = etree.tostring(row, encoding="UTF-8")
        for element in self.root.iter():
            move_ranges(element, moved)
            if element.text and etree.QName(element).localname in ("formula", "formula1", "formula2", "f", "sqref"):
                element.text = moved(element.text)

    def has_any(self, rows: range) -> bool:
        """Whether one of them was there before."""
        return bool(self.rows) and not self.rows.keys().isdisjoint(rows)

    def write(self, top: int, rows: pl.Series, keep_styles: bool) -> None:
        self._flush(top)
        if self.has_any(range(top, top + len(rows))):
            for number, xml in enumerate(rows, top):
                if self._waiting and self._waiting[-1] == number:
                    self._written.write(_merged(self.rows[self._waiting.pop()], xml, keep_styles))
                else:
                    self._written.write(xml.encode())
        else:
            self._written.write(rows.str.join().cast(pl.Binary).item())
        self._bottom = top + len(rows)

    def set_width(self, column: int, characters: int) -> None:
        """A run of columns that this one is in is cut around it."""
        runs = self.section("cols")
        number = column + 1
        own: dict[str, object] = {}
        for run in list(runs):
            first = int(run.get("min", 0))
            last = int(run.get("max", 0))
            if first <= number <= last:
                own = {str(name): value for name, value in run.items()}
                runs.remove(run)
                if first < number:
                    add(runs, "col", **own | {"min": first, "max": number - 1})
                if last > number:
                    add(runs, "col", **own | {"min": number + 1, "max": last})
        add(runs, "col", **own | {"min": number, "max": number, "width": characters, "customWidth": 1})
        runs[:] = sorted(runs, key=lambda run: int(run.get("min", 0)))

    def finished(self) -> IO[bytes]:
        """The whole part."""
        bottom = max(self._bottom, max(self.rows, default=0) + 1)
        self._flush(bottom)
        self.section("dimension").set("ref", f"A1:{Address(bottom - 1, self.width - 1)}")
        self.section("sheetData").text = "."
        head, tail = re.split(rb"<(?:\w+:)?sheetData\b.*?sheetData>", serialised(self.root), maxsplit=1)
        whole = tempfile.TemporaryFile()  # noqa: SIM115
        whole.write(head + f'<sheetData xmlns="{MAIN}">'.encode())
        self._written.seek(0)
        shutil.copyfileobj(self._written, whole, 1 << 20)
        whole.write(b"</sheetData>" + tail)
        self.close()
        return whole

    def close(self) -> None:
        self._written.close()

    def _flush(self, end: int) -> None:
        """Pass on the rows that existed above this one."""
        if self._waiting is None:
            self._waiting = sorted(self.rows, reverse=True)
        while self._waiting and self._waiting[-1] < end:
            self._written.write(self.rows[self._waiting.pop()])

    def _keep(self, number: int, row: Element) -> None:
        """Cells that share a formula each get their own, so that any of them can be moved or written over."""
        row.set("r", str(number + 1))
        row.attrib.pop("spans", "")
        if len(row):
            self.width = max(self.width, len(row), Address.of(row[-1].get("r", "A1")).column + 1)
        for cell, formula in _formulas(row):
            if formula.get("t") == "shared":
                from openpyxl.formula.translate import Translator

                text, origin = self._shared.setdefault(formula.get("si"), (formula.text, cell.get("r")))
                formula.text = Translator(f"={text}", origin).translate_formula(cell.get("r"))[1:]
                formula.attrib.clear()
        self.rows[number] = etree.tostring(row, encoding="UTF-8", with_tail=False)


def move_ranges(element: Element, moved: Callable[[str], str]) -> None:
    for name in ("ref", "sqref"):
        if cells := element.get(name):
            element.set(name, moved(cells))


def _formulas(row: Element) -> Iterator[tuple[Element, Element]]:
    return ((cell, formula) for formula in row.iter("{*}f") if (cell := formula.getparent()) is not None)


def _cells(row: Element) -> dict[int, Element]:
    cells = {}
    column = -1
    for cell in row.iterfind("{*}c"):
        address = cell.get("r")
        column = Address.of(address).column if address else column + 1
        cells[column] = cell
    return cells


def _merged(existing: bytes, written: str, keep_styles: bool) -> bytes:
    row = parsed(existing)
    cells = _cells(row)
    for column, cell in _cells(parsed(written.replace("<row", f'<row xmlns="{MAIN}"', 1))).items():
        old = cells.get(column, cell)
        style = (old if keep_styles else cell).get("s", "0")
        cells[column] = cell if len(cell) else old
        cells[column].set("s", style)
    for column, cell in cells.items():
        cell.set("r", str(Address(int(row.get("r", 1)) - 1, column)))
    row[:] = [cell for _, cell in sorted(cells.items())]
    return etree.tostring(row, encoding="UTF-8")
