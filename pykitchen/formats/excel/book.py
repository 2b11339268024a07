"""What the output steps need of a workbook, in either format."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from enum import Enum, auto
from typing import BinaryIO, ClassVar, NamedTuple

import polars as pl

from pykitchen.formats.excel.addresses import Address


class Kind(Enum):
    NUMBER = auto()
    TEXT = auto()
    BOOLEAN = auto()
    FORMULA = auto()
    ERROR = auto()
    """`#NUM!`, which stands for a number that is not finite."""


Cells = dict[Kind, pl.Series]
"""A column of cells. Each is not null in at most one of the series."""


class Block(NamedTuple):
    """Some rows, and the place of the first."""

    top: int
    columns: Sequence[Cells]

    @property
    def rows(self) -> range:
        return range(self.top, self.top + height_of(self.columns[0]))


class Format(NamedTuple):
    name: str
    rows: int
    columns: int


XLS = Format("xls", 65_536, 256)
XLSX = Format("xlsx", 1_048_576, 16_384)
LONGEST_TEXT = 32_767
_FIRST_OWN_FORMAT = 164


class Book(ABC):
    """A workbook that is being changed. All that is not written over stays as it was.

    After `open_sheet` or `new_sheet`, calls concern that sheet. A style is the number that the file knows it by.
    """

    format: ClassVar[Format]
    keep_styles = False
    """A cell that exists keeps its style when it is written over."""
    warning = ""
    """What `save` could not do."""
    from_1904: bool
    """Its dates count from 1904."""

    @abstractmethod
    def __init__(self, content: bytes | None) -> None:
        """Without content, a workbook that has no sheets."""

    def find(self, name: str) -> int | None:
        """The position of a sheet. Names ignore case."""
        return next((position for position, own in enumerate(self.names) if own.lower() == name.lower()), None)

    @property
    @abstractmethod
    def names(self) -> list[str]: ...

    @abstractmethod
    def open_sheet(self, position: int) -> None: ...

    @abstractmethod
    def new_sheet(self, name: str, like: int | None = None) -> None:
        """An empty sheet, or a copy of another, in place of the one with this name or else last."""

    @abstractmethod
    def hide(self, position: int) -> None: ...

    @abstractmethod
    def activate(self) -> None: ...

    @abstractmethod
    def protect(self, password: str) -> None: ...

    @abstractmethod
    def recalculate(self) -> None:
        """Have all formulas worked out: on saving if the format allows, and when the workbook is next opened."""

    @property
    @abstractmethod
    def height(self) -> int:
        """The rows down to the last one that existed, even if that is empty."""

    @abstractmethod
    def height_at(self, position: int) -> int:
        """The height of a sheet, without the cost of opening it."""

    @abstractmethod
    def push(self, row: int, count: int) -> None:
        """Move this row and those below it down."""

    @abstractmethod
    def style_at(self, cell: Address) -> int | None:
        """None if there is no such cell."""

    @abstractmethod
    def styled(self, base: int | None, number_format: str = "") -> int:
        """A style, or the default one, with another number format if one is given."""

    @abstractmethod
    def put(self, left: int, blocks: Iterable[Block], styles: Sequence[int]) -> None:
        """Write rows below those written before. A null leaves the value that a cell has."""

    @abstractmethod
    def link_style(self, base: int) -> int:
        """This style, blue and underlined."""

    @abstractmethod
    def link(self, cell: Address, target: str) -> None:
        """A target that starts with an apostrophe is a place in this workbook."""

    @abstractmethod
    def comment(self, cell: Address, text: str, author: str) -> None: ...

    @abstractmethod
    def set_width(self, column: int, characters: int) -> None: ...

    @abstractmethod
    def save(self, stream: BinaryIO) -> None: ...

    def close(self) -> None:
        """Free what is held, whether or not it was saved."""


def height_of(cells: Cells) -> int:
    return len(next(iter(cells.values())))


def next_format_number(taken: Iterable[int]) -> int:
    """The number for a new number format. Both kinds of file keep the low ones for those that are built in."""
    return max([_FIRST_OWN_FORMAT - 1, *taken]) + 1


def password_hash(password: str) -> int:
    """The 16 bits that both formats keep of a sheet's password."""
    from xlwt.BIFFRecords import PasswordRecord

    return int(PasswordRecord().passwd_hash(password)) & 0xFFFF
