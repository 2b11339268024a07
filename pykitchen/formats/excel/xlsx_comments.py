"""The comments on a sheet of an xlsx file: their texts, and the boxes in which Excel shows them."""

import re

from pykitchen.formats.excel.addresses import Address
from pykitchen.formats.excel.package import MAIN, RELATION_ID, Package, add, child, remove
from pykitchen.formats.excel.xlsx_rows import spelled
from pykitchen.formats.excel.xlsx_sheet import XlsxSheet

_ORDER = "authors commentList"
_NO_COMMENTS = f'<comments xmlns="{MAIN}"><authors/><commentList/></comments>'
_NO_BOXES = """<xml xmlns:v="urn:schemas-microsoft-com:vml" xmlns:o="urn:schemas-microsoft-com:office:office"
xmlns:x="urn:schemas-microsoft-com:office:excel"><v:shapetype id="_x0000_t202" coordsize="21600,21600" o:spt="202"
path="m,l,21600r21600,l21600,xe"/></xml>"""
_BOX = """<v:shape xmlns:v="urn:schemas-microsoft-com:vml" xmlns:x="urn:schemas-microsoft-com:office:excel"
id="_x0000_s{number}" type="#_x0000_t202" style="position:absolute;width:144pt;height:72pt;visibility:hidden"
fillcolor="#ffffe1"><v:textbox/><x:ClientData ObjectType="Note"><x:MoveWithCells/><x:SizeWithCells/>
<x:Row>{cell.row}</x:Row><x:Column>{cell.column}</x:Column></x:ClientData></v:shape>"""


class Comments:
    def __init__(self, package: Package, owner: str, sheet: XlsxSheet) -> None:
        self.package = package
        self.owner = owner
        self.sheet = sheet
        part = next((part for _, part in package.related(owner, "comments")), None)
        if part is None:
            content_type = "spreadsheetml.comments+xml"
            part, _ = package.create(owner, "comments", "xl/comments1.xml", content_type, _NO_COMMENTS.encode())
        root = package.xml(part)
        self.authors = child(root, "authors", _ORDER)
        self.list = child(root, "commentList", _ORDER)
        self.author_numbers = {author.text or "": number for number, author in enumerate(self.authors)}
        self.existing = {comment.get("ref"): comment for comment in self.list}
        self.without_box: list[Address] = []

    def add(self, cell: Address, text: str, author: str) -> None:
        if str(cell) in self.existing:
            remove([self.existing[str(cell)]])
        else:
            self.without_box.append(cell)
        author = spelled(author)
        if author not in self.author_numbers:
            self.author_numbers[author] = len(self.authors)
            add(self.authors, "author").text = author
        comment = add(self.list, "comment", ref=cell, authorId=self.author_numbers[author])
        add(add(comment, "text"), "t").text = spelled(text)

    def finish(self, position: int) -> None:
        """The boxes are in VML, which as Excel writes it is not always XML."""
        drawing = self.sheet.section("legacyDrawing")
        parts = {relation.get("Id"): part for relation, part in self.package.related(self.owner, "vmlDrawing")}
        part = parts.get(drawing.get(RELATION_ID))
        if part is None:
            name = "xl/drawings/vmlDrawing1.vml"
            part, identity = self.package.create(self.owner, "vmlDrawing", name, "vmlDrawing", _NO_BOXES.encode())
            drawing.set(RELATION_ID, identity)
        head, end, _ = self.package.open(part).read().rpartition(b"</xml>")
        first = max(map(int, re.findall(rb"_x0000_s(\d+)", head)), default=1024 * (position + 1)) + 1
        boxes = (_BOX.format(number=number, cell=cell) for number, cell in enumerate(self.without_box, first))
        self.package.changed[part] = head + "".join(boxes).encode() + end
