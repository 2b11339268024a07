"""The fonts and colours of Excel output."""

from typing import Any

from pykitchen.api import Tags, Unsupported, tag

USUAL_ROW_HEIGHT = 255

_FONTS = {"courier": "Courier New", "tahoma": "Tahoma", "times": "Times New Roman"}
_UNDERLINES = {"single": 0x01, "double": 0x02, "single_accounting": 0x21, "double_accounting": 0x22}
_ROTATIONS = {"plus_45": 45, "plus_90": 90, "minus_45": 135, "minus_90": 180, "stacked": 255, "vertical": 255}
_ALIGNMENTS = {"center": 2, "right": 3, "fill": 4, "justify": 5}
_COLOURS = {
    "grey_25pct": "gray25",
    "grey_40pct": "gray40",
    "grey_50pct": "gray50",
    "grey_80pct": "gray80",
    "periwinklepct": "periwinkle",
    "turqoise": "turquoise",
    "very_light_yellow": "light_yellow",
    "blue_grey": "blue_gray",
}
"""Those that xlwt spells otherwise."""


class Looks(Tags):
    header_font: str = tag("header_font_name", "arial, courier, tahoma or times.", inject="HEADER_FONT_NAME")
    header_size: int = tag("header_font_size", "In points.", default=10, variables=True, inject="HEADER_FONT_SIZE")
    bold: bool = tag("header_font_bold", "The header is bold.", inject="HEADER_FONT_BOLD")
    italic: bool = tag("header_font_italic", "It is italic.", inject="HEADER_FONT_ITALIC")
    underline: str = tag("header_font_underline", "How it is underlined.", inject="HEADER_FONT_UNDERLINE")
    rotation: str = tag("header_font_orientation", "How it is turned.", inject="HEADER_FONT_ORIENTATION")
    header_colour: str = tag("header_font_color", "Its colour.", inject="HEADER_FONT_COLOR")
    header_background: str = tag("header_background_color", "Its background.", inject="HEADER_BACKGROUND_COLOR")
    header_height: int = tag("header_row_height", "In 1/20 point.", variables=True, inject="HEADER_ROW_HEIGHT")
    alignment: str = tag("header_alignment", "How it is aligned.", inject="HEADER_ALIGNMENT")
    image: str = tag("header_image", "A picture above it, which is refused.", inject="HEADER_IMAGE")
    row_font: str = tag("row_font_name", "The font of the rows.", inject="ROW_FONT_NAME")
    row_size: int = tag("row_font_size", "Its size.", default=10, variables=True, inject="ROW_FONT_SIZE")
    row_colour: str = tag("row_font_color", "Its colour.", inject="ROW_FONT_COLOR")
    row_background: str = tag("row_background_color", "Their background.", inject="ROW_BACKGROUND_COLOR")

    def validate(self) -> None:
        if self.image:
            raise Unsupported("A picture in the header (<header_image>) is not supported. Put it into a template.")

    def of_header(self) -> Any:
        look = _look(self.header_font, self.header_size, self.header_colour, self.header_background)
        look.font.bold = self.bold
        look.font.italic = self.italic
        look.font.underline = _UNDERLINES.get(self.underline.lower(), 0)
        look.alignment.rota = _ROTATIONS.get(self.rotation.lower(), 0)
        look.alignment.horz = _ALIGNMENTS.get(self.alignment.lower(), 0)
        return look

    def of_rows(self) -> Any:
        return _look(self.row_font, self.row_size, self.row_colour, self.row_background)


def _look(font: str, size: int, colour: str, background: str) -> Any:
    import xlwt

    def number(name: str) -> Any:
        return xlwt.Style.colour_map.get(_COLOURS.get(name.lower(), name.lower()))

    look = xlwt.XFStyle()
    look.font.name = _FONTS.get(font.lower(), "Arial")
    look.font.height = size * 20
    look.font.colour_index = number(colour) or look.font.colour_index
    if number(background):
        look.pattern.pattern = xlwt.Pattern.SOLID_PATTERN
        look.pattern.pattern_fore_colour = number(background)
    return look
