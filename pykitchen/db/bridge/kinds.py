"""What Kettle assumes of each connection type. The values are in `kinds.toml`."""

import functools
import tomllib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, NamedTuple


class Kind(NamedTuple):
    type: str
    title: str
    """By which a Generic connection names its dialect."""
    parent: str = ""
    """The options that were entered for that type count too."""

    drivers: Sequence[str] = ()
    """Kettle's class, and others that serve its URL."""
    url: str = ""
    """`{address}` is the host, with the port if there is one."""
    local_drivers: Sequence[str] = ()
    local_url: str = ""
    """For a connection without a host."""
    port: str = ""
    """For a URL that cannot do without one."""
    option_signs: str = ";;"
    """Before the first option in the URL, and before each other one. Blank if the URL takes none."""
    attributes: Mapping[str, str] = {}
    """The options that are filled from attributes of the connection."""
    lists_options: bool = False
    """Its drivers tell all the options that they know."""

    quote: str = '"'
    reserved_in_lower_case: bool = False
    qualifying: Literal["plain", "quoted", "dotted", "none"] = "plain"
    """With a schema, both names are `quoted`, or there is `none`; or a `dotted` table's name may hold its schema."""
    lists_own_schema: bool = False
    truncation: str = "TRUNCATE TABLE {}"
    next_value: str = ""
    """The query for that of the `{sequence}`, or of the one named by the `{literal}`. Blank without sequences."""
    casts_null_tests: bool = False
    has_row_limit: bool = True

    has_auto_increment: bool = True
    numbered_unknown_key: int = 0
    numbered_unknown_row: int = 0
    takes_zero_key: bool = True
    """These four are those of `keyed.Dialect`."""

    has_batches: bool = True
    tells_refused_rows: bool = True
    """Of a batch."""
    takes_savepoints: bool = False
    """A step with an error hop does, in the place of batches."""

    dates_have_times: bool = True
    """Otherwise a Date is read and bound as a day."""
    rounds_numbers: bool = True
    reads_blobs: bool = True
    sizes_binaries: bool = False
    columns: Literal["", "mysql", "netezza", "oracle", "postgresql", "teradata", "vertica"] = ""
    """Whose exceptions hold in the mapping of column types."""

    @property
    def scheme(self) -> str:
        """How its URLs begin, in lower case."""
        form = self.local_url or self.url
        return form.partition("{")[0].partition("//")[0].removesuffix("thin:@").lower()

    def entry_in(self, file: str) -> Any:
        """Its own in another of the data files, or else its parent's. None without either."""
        entries = _read(file)
        return entries.get(self.type) or entries.get(self.parent)


def generic() -> Kind:
    return _kinds()["GENERIC"]


def named(name: str) -> Kind | None:
    """By its type or its title."""
    kinds = _kinds()
    return kinds.get(name.upper()) or next((kind for kind in kinds.values() if kind.title == name), None)


def of_url(url: str) -> Kind | None:
    """Of those that have URLs like it, the plainest."""
    alike = [kind for kind in _kinds().values() if kind.url and url.strip().lower().startswith(kind.scheme)]
    return min(alike, key=lambda kind: (bool(kind.parent), len(kind.url)), default=None)


@functools.cache
def _kinds() -> dict[str, Kind]:
    stated = _read("kinds.toml")
    return {name: Kind(name, **stated.get(own.get("parent"), {}) | own) for name, own in stated.items()}


@functools.cache
def _read(file: str) -> dict[Any, Any]:
    return tomllib.loads(Path(__file__).with_name(file).read_text("utf-8"))
