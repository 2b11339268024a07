"""Writes xlsx files by changing only the parts concerned, so that charts, pictures and stored results are kept."""

import copy
import functools
import io
import random
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, closing
from typing import BinaryIO
from urllib.parse import quote

import polars as pl

from pykitchen.core import threads
from pykitchen.core.errors import KettleError
from pykitchen.formats.excel.addresses import Address
from pykitchen.formats.excel.book import XLSX, Block, Book, Kind, next_format_number, password_hash
from pykitchen.formats.excel.package import MAIN, RELATION_ID, RELATIONS, Element, Package, add, child, remove
from pykitchen.formats.excel.xlsx_comments import Comments
from pykitchen.formats.excel.xlsx_rows import rows_xml, spelled
from pykitchen.formats.excel.xlsx_sheet import XlsxSheet, move_ranges, pushed

_ORDER = """fileVersion fileSharing workbookPr AlternateContent revisionPtr workbookProtection bookViews sheets
functionGroups externalReferences definedNames calcPr"""
_STYLE_ORDER = "numFmts fonts fills borders cellStyleXfs cellXfs"
_FONT_ORDER = "b i strike condense extend outline shadow u vertAlign sz color"
_MOST_LINKS = 65_530
_WORKBOOK = (
    f'<workbook xmlns="{MAIN}" xmlns:r="{RELATIONS}"><workbookPr/><bookViews><workbookView/></bookViews></workbook>'
)
_SHEET = f'<worksheet xmlns="{MAIN}" xmlns:r="{RELATIONS}"><sheetData/></worksheet>'.encode()
_PLAIN = 'numFmtId="0" fontId="0" fillId="0" borderId="0"'
_STYLES = f"""<styleSheet xmlns="{MAIN}"><fonts count="1"><font><sz val="11"/><name val="Calibri"/></font></fonts>
<fills count="2"><fill><patternFill patternType="none"/></fill><fill><patternFill patternType="gray125"/></fill></fills>
<borders count="1"><border/></borders><cellStyleXfs count="1"><xf {_PLAIN}/></cellStyleXfs>
<cellXfs count="1"><xf {_PLAIN} xfId="0"/></cellXfs>
<cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles></styleSheet>"""


class XlsxBook(Book):
    format = XLSX
    position: int
    """That of the open sheet."""
    sheet: XlsxSheet

    def __init__(self, content: bytes | None) -> None:
        self.package = Package(content)
        self.part = self._part("", "officeDocument", "workbook", "sheet.main", _WORKBOOK)
        self.root = self.package.xml(self.part)
        if not self.root.tag.startswith(f"{{{MAIN}}}"):
            raise ValueError("it is not in the usual xlsx format")
        self.styles = self.package.xml(self._part(self.part, "styles", "styles", "styles", _STYLES))
        self._part(self.part, "sharedStrings", "sharedStrings", "sharedStrings", f'<sst xmlns="{MAIN}"/>')
        remove(relation for relation, _ in self.package.related(self.part, "calcChain"))
        self.entries = child(self.root, "sheets", _ORDER)
        self.from_1904 = child(self.root, "workbookPr", _ORDER).get("date1904") in ("1", "true")
        self.opened: dict[int, XlsxSheet] = {}
        self.comments: Comments | None = None
        self.links = 0
        self.recalculates = False
        self.has_formulas = False
        self.resources = ExitStack()

    @property
    def names(self) -> list[str]:
        return [entry.get("name", "") for entry in self.entries]

    def open_sheet(self, position: int) -> None:
        self.position = position
        self.sheet = self._sheet(position)

    def new_sheet(self, name: str, like: int | None = None) -> None:
        content = _SHEET if like is None else self.package.open(self.sheet_part(like)).read()
        part, identity = self.package.create(
            self.part, "worksheet", "xl/worksheets/sheet1.xml", "spreadsheetml.worksheet+xml", content
        )
        if like is not None:
            self.package.copy_relations(self.sheet_part(like), part)
        position = self.find(name)
        if position is None:
            position = len(self.entries)
            last_id = max((int(each.get("sheetId", 0)) for each in self.entries), default=0)
            add(self.entries, "sheet", sheetId=last_id + 1)
        entry = self.entries[position]
        remove(each for each in self.package.relations(self.part) if each.get("Id") == entry.get(RELATION_ID))
        remove(self.root.iterfind(f"*/{{*}}definedName[@localSheetId='{position}']"))
        remove(names for names in self.root.iterfind("{*}definedNames") if not len(names))
        entry.attrib.pop("state", "")
        entry.attrib.update({"name": name, RELATION_ID: identity})
        self.open_sheet(position)
        remove(self.sheet.root.iterfind("{*}tableParts"))
        self._select(position, False)

    def hide(self, position: int) -> None:
        self.entries[position].set("state", "hidden")
        if int(self._view.get("activeTab", 0)) == position:
            self.activate()

    def activate(self) -> None:
        before = int(self._view.get("activeTab", 0))
        if before != self.position and before < len(self.entries):
            self._deselect(before)
        self._view.set("activeTab", str(self.position))
        self._select(self.position, True)

    def protect(self, password: str) -> None:
        protection = self.sheet.section("sheetProtection")
        protection.attrib.clear()
        protection.attrib.update({"sheet": "1", "objects": "1", "scenarios": "1"})
        if password:
            protection.set("password", f"{password_hash(password):04X}")

    def recalculate(self) -> None:
        """The stored results go, so that no reader takes them for current if `save` cannot work out new ones."""
        child(self.root, "calcPr", _ORDER).set("fullCalcOnLoad", "1")
        self.recalculates = True
        for sheet in self._sheets_with_formulas():
            self.has_formulas |= sheet.has_formulas
            sheet.change_formulas(lambda formula: remove(formula.itersiblings("{*}v")))

    @property
    def height(self) -> int:
        return max(self.sheet.rows, default=-1) + 1

    def height_at(self, position: int) -> int:
        height = 0
        before = b""
        with self.package.open(self.sheet_part(position)) as xml:
            while block := xml.read(1 << 20):
                last = re.match(rb'(?s).*[<:]row\s[^>]*?\br="(\d+)"', before + block)
                if last:
                    height = int(last[1])
                before = block[-1000:]
        return height

    def push(self, row: int, count: int) -> None:
        moved = functools.partial(pushed, sheet=self.names[self.position], row=row, count=count, is_own=True)

        def move(formula: Element, is_own: bool = False) -> None:
            if formula.text:
                formula.text = moved(formula.text, is_own=is_own)

        self.sheet.push(row, count, moved)
        for sheet in self._sheets_with_formulas():
            sheet.change_formulas(functools.partial(move, is_own=sheet is self.sheet))
        for name in self.root.iterfind("*/{*}definedName"):
            move(name)
        for kind in ("table", "comments"):
            for _, part in self.package.related(self.sheet_part(self.position), kind):
                for element in self.package.xml(part).iter():
                    move_ranges(element, moved)

    def style_at(self, cell: Address) -> int | None:
        position = self.find(cell.sheet) if cell.sheet else self.position
        return None if position is None else self._sheet(position).style_at(cell)

    def styled(self, base: int | None, number_format: str = "") -> int:
        if not number_format:
            return base or 0
        formats = child(self.styles, "numFmts", _STYLE_ORDER)
        known = {each.get("formatCode"): int(each.get("numFmtId", 0)) for each in formats}
        if number_format not in known:
            known[number_format] = next_format_number(known.values())
            add(formats, "numFmt", numFmtId=known[number_format], formatCode=number_format)
            formats.set("count", str(len(formats)))
        return self._derived(base or 0, numFmtId=str(known[number_format]), applyNumberFormat="1")

    def link_style(self, base: int) -> int:
        fonts = child(self.styles, "fonts", _STYLE_ORDER)
        style = child(self.styles, "cellXfs", _STYLE_ORDER)[base]
        font = copy.deepcopy(fonts[int(style.get("fontId", 0))])
        remove([*font.iterfind("{*}u"), *font.iterfind("{*}color")])
        child(font, "u", _FONT_ORDER)
        child(font, "color", _FONT_ORDER).set("rgb", "FF0000FF")
        return self._derived(base, fontId=str(_listed(fonts, font)), applyFont="1")

    def put(self, left: int, blocks: Iterable[Block], styles: Sequence[int]) -> None:
        sheet = self.sheet

        def with_xml(block: Block) -> tuple[Block, pl.Series]:
            return block, rows_xml(block.top, left, block.columns, styles, sheet.has_any(block.rows))

        with closing(threads.side_by_side(with_xml, blocks)) as ready:
            for block, rows in ready:
                sheet.width = max(sheet.width, left + len(styles))
                self.has_formulas |= any(Kind.FORMULA in cells for cells in block.columns)
                sheet.write(block.top, rows, self.keep_styles)

    def link(self, cell: Address, target: str) -> None:
        self.links += 1
        if self.links > _MOST_LINKS:
            raise KettleError(f'Excel opens no sheet with more than {_MOST_LINKS:,} links. Set "Split every ... rows".')
        link = add(self.sheet.section("hyperlinks"), "hyperlink", ref=cell)
        if target.startswith("'"):
            link.set("location", spelled(target))
        else:
            address = "".join(each if each.isprintable() and each != " " else quote(each) for each in target)
            owner = self.sheet_part(self.position)
            link.set(RELATION_ID, self.package.relate(owner, "hyperlink", address, TargetMode="External"))

    def comment(self, cell: Address, text: str, author: str) -> None:
        self.comments = self.comments or Comments(self.package, self.sheet_part(self.position), self.sheet)
        self.comments.add(cell, text, author)

    def set_width(self, column: int, characters: int) -> None:
        self.sheet.set_width(column, characters)

    def save(self, stream: BinaryIO) -> None:
        if self.comments:
            self.comments.finish(self.position)
        for links in self.sheet.root.iterfind("{*}hyperlinks"):
            links[:] = list({link.get("ref"): link for link in links}.values())
        for position, sheet in self.opened.items():
            self.package.changed[self.sheet_part(position)] = self.resources.enter_context(sheet.finished())
        if self.recalculates and self.has_formulas:
            whole = io.BytesIO()
            self.package.save(whole)
            stream.write(self._calculated(whole.getvalue()))
        else:
            self.package.save(stream)

    def close(self) -> None:
        self.resources.close()

    def _calculated(self, content: bytes) -> bytes:
        import formualizer

        try:
            result = formualizer.recalculate_xlsx_bytes(content, rng_seed=random.getrandbits(63))
            unknown = result["summary"]["unknown_functions"]
            if not unknown:
                return bytes(result["bytes"])
            reason = f"unknown functions {unknown}"
        except Exception as error:  # the workbook is good without the results
            reason = str(error)
        self.warning = f"its formulas have no results until a spreadsheet program opens it ({reason})"
        return content

    def _part(self, owner: str, kind: str, name: str, content_type: str, empty: str) -> str:
        """The one part of a kind, which is made if it is missing."""
        for _, part in self.package.related(owner, kind):
            return part
        part, _ = self.package.create(
            owner, kind, f"xl/{name}.xml", f"spreadsheetml.{content_type}+xml", empty.encode()
        )
        return part

    def sheet_part(self, position: int) -> str:
        identity = self.entries[position].get(RELATION_ID)
        return next(part for relation, part in self.package.related(self.part) if relation.get("Id") == identity)

    def _sheet(self, position: int) -> XlsxSheet:
        if position not in self.opened:
            if not self._holds_cells(position):
                raise KettleError(f"The sheet [{self.names[position]}] is a chart or a dialog, which has no cells")
            self.opened[position] = XlsxSheet(self.package.open(self.sheet_part(position)))
            self.resources.callback(self.opened[position].close)
        return self.opened[position]

    def _holds_cells(self, position: int) -> bool:
        return self.sheet_part(position) in (part for _, part in self.package.related(self.part, "worksheet"))

    def _sheets_with_formulas(self) -> Iterator[XlsxSheet]:
        for position in filter(self._holds_cells, range(len(self.entries))):
            if position in self.opened or b"f>" in self.package.open(self.sheet_part(position)).read():
                yield self._sheet(position)

    @property
    def _view(self) -> Element:
        return child(child(self.root, "bookViews", _ORDER), "workbookView", "workbookView")

    def _select(self, position: int, selected: bool) -> None:
        view = child(self.opened[position].section("sheetViews"), "sheetView", "sheetView")
        view.set("tabSelected", "1" if selected else "0")
        view.set("workbookViewId", view.get("workbookViewId", "0"))

    def _deselect(self, position: int) -> None:
        """Excel types into all selected sheets at once. A sheet that is not open is not parsed just for this."""
        if position in self.opened:
            self._select(position, False)
            return
        part = self.sheet_part(position)
        content = self.package.open(part).read()
        for truth in (b"1", b"true"):
            content = content.replace(b'tabSelected="%s"' % truth, b'tabSelected="0"', content[:4096].count(b"tabSel"))
        self.package.changed[part] = content

    def _derived(self, base: int, **changes: str) -> int:
        styles = child(self.styles, "cellXfs", _STYLE_ORDER)
        style = copy.deepcopy(styles[base])
        style.attrib.update(list(changes.items()))
        return _listed(styles, style)


def _listed(table: Element, wanted: Element) -> int:
    """The position of a font or style, which is added unless it is there: appending must not pile them up."""

    def key(element: Element) -> object:
        return [(each.tag, dict(each.items())) for each in element.iter()]

    keys = list(map(key, table))
    if key(wanted) in keys:
        return keys.index(key(wanted))
    table.append(wanted)
    table.set("count", str(len(table)))
    return len(keys)
