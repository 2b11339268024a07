"""Tells from the fields' names when a file's header is not where, or not what, the step takes it to be."""

import functools
import re
from collections.abc import Iterable, Sequence

FIRST_ROWS = 10
"""A header below a title is looked for among this many rows."""

Titles = Sequence[object]


class FieldNames:
    def __init__(self, names: Iterable[str]) -> None:
        self._names = list(names)
        self._bare = [_bare(name) for name in self._names]

    def stand_in(self, cells: Titles) -> bool:
        """Whether most of the names are among the cells."""
        titles = set(map(_bare, cells)) - {""}
        return 2 * sum(name in titles for name in self._bare) > len(self._names)

    def real_header(self, header: Titles, rows: Iterable[Titles], before: int) -> int | None:
        """The position of a row that holds the names, if what was taken for the header does not.

        before: the rows of the file that came before these. A lone name may well be a value further down.
        """
        if self.stand_in(header):
            return None
        depth = FIRST_ROWS if len(self._names) > 1 else 1
        for position, cells in zip(range(depth - before), rows, strict=False):
            if self.stand_in(cells):
                return position
        return None

    def moved(self, header: Titles) -> str | None:
        """What is wrong, if the fields are named after the columns, but a column is not at its field's position.

        They are named so if each field has a column of its name, or each of several columns has a field.
        """
        titles = [_bare(title) for title in header]
        present = set(titles) - {""}
        wanted = set(self._bare)
        if not (wanted <= present or (len(present) > 1 and present <= wanted)):
            return None
        for title, bare_title, name, bare_name in zip(header, titles, self._names, self._bare, strict=False):
            if bare_title != bare_name and (bare_title or bare_name in present):
                return (
                    f"the column [{title or ''}] would be read into the field [{name}], since fields take columns "
                    "by position. List a field for each column, in the file's order."
                )
        return None


def title_above(remedy: str) -> str:
    return f"the fields' names stand here and would be read as data, so a title was taken for the header. {remedy}"


@functools.lru_cache(maxsize=4096)
def _bare(title: object) -> str:
    """Spoon's "Get fields" changes blanks and dashes, and users change the case."""
    return re.sub(r"[\W_]+", "", title.lower()) if isinstance(title, str) else ""
