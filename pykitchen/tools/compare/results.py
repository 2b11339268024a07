"""Lists what the runs have left: the tables, files and mails that are to be compared, each across all runs."""

import filecmp
import os
import re
import stat
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from pykitchen.tools.compare import contents, table_files
from pykitchen.tools.compare.copies.sqlite import SIDE_FILES
from pykitchen.tools.compare.findings import Kind
from pykitchen.tools.compare.mail_sink import ENVELOPE
from pykitchen.tools.compare.mirror import Mirror, within
from pykitchen.tools.compare.sandbox import ORIGINALS
from pykitchen.tools.compare.scratch import Stage

_VARYING = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|\d+")
_HOUSEKEEPING = re.compile(
    r"(?:hsperfdata_|karaf|vfs_cache|poifiles|sqlite-|kettle_|jetty|jansi).*|logs|system|\.(?:kettle|pentaho|java|cache)"
)


class Item(NamedTuple):
    kind: Kind
    name: str
    paths: Sequence[Path | None]
    """In each run; None where it has none. pykitchen's run comes first."""


def tables(start: Stage, runs: Sequence[Stage]) -> Iterator[tuple[Item, bool]]:
    """Each with whether any run has changed it."""
    items = []
    for file in {path.name: path for stage in (start, *runs) for path in stage.tables.iterdir()}.values():
        with file.open("rb") as opened:
            name = table_files.read_heading(opened).name
        before, *after = (_existing(stage.tables / file.name) for stage in (start, *runs))
        is_unchanged = all(before and path and filecmp.cmp(before, path, shallow=False) for path in after)
        items.append((Item(Kind.TABLE, name, after), not is_unchanged))
    yield from sorted(items, key=lambda each: each[0].name)


def _existing(path: Path) -> Path | None:
    return path if path.exists() else None


def files(start: Stage, runs: Sequence[Stage], mirror: Mirror, databases: set[Path]) -> list[Item]:
    """Those that a run has made, changed or deleted, but for SQLite's and for Kettle's own."""
    before = _listing(start.files)
    listings = [_listing(stage.files) for stage in runs]
    changed = {name for listing in listings for name, _ in listing.items() ^ before.items()}
    changed -= {Path(f"{database}{side}") for database in databases for side in SIDE_FILES}
    names = sorted(name for name in changed if not _is_housekeeping(name, mirror))
    named = []
    for stage, listing in zip(runs, listings, strict=True):
        named.append([(str(name), _content(stage, name)) for name in names if name in listing])
    gone = [name for name in names if not any(name in listing for listing in listings)]
    return [*_paired(Kind.FILE, named), *(Item(Kind.FILE, str(name), [None] * len(runs)) for name in gone)]


def _is_housekeeping(path: Path, mirror: Mirror) -> bool:
    """Java and Kettle leave caches and logs in the folders that all programs share."""
    if any(place.beginning and (place.covers(path) or place.folder.is_relative_to(path)) for place in mirror.places):
        return False
    below = (path.relative_to(folder) for folder in mirror.crowded if folder in path.parents)
    return any(_HOUSEKEEPING.fullmatch(each.parts[0]) for each in below)


def _listing(tree: Path) -> dict[Path, object]:
    """By the path that it stands for, what tells whether each entry has changed."""
    found: dict[Path, object] = {}
    for folder, folders, names in os.walk(tree):
        for name in (*folders, *names):
            path = Path(folder, name)
            status = path.lstat()
            original = Path(os.sep, path.relative_to(tree))
            if stat.S_ISLNK(status.st_mode):
                found[original] = path.readlink()
            elif stat.S_ISDIR(status.st_mode):
                found[original] = "folder"
            elif stat.S_ISREG(status.st_mode):
                found[original] = status.st_size, status.st_mtime_ns
    return found


def _content(stage: Stage, name: Path) -> Path:
    """A link that has been moved stands for its original."""
    path = within(stage.files, name)
    if path.is_symlink() and path.readlink().is_relative_to(ORIGINALS):
        return Path(os.sep, path.readlink().relative_to(ORIGINALS))
    return path


def mails(runs: Sequence[Stage]) -> Iterator[Item]:
    named = []
    for stage in runs:
        read = [(contents.read_mail(path), path) for path in sorted(stage.mails.iterdir())]
        titled = [(f"{mail['Subject'] or '(no subject)'}, to {mail[ENVELOPE]}", path) for mail, path in read]
        named.append(sorted(titled))
    return _paired(Kind.MAIL, named)


def _paired(kind: Kind, runs: list[list[tuple[str, Path]]]) -> Iterator[Item]:
    """By name. Names that are not the same in all of Kettle's runs pair off in turn, with their digits left out."""
    of_kettle = [{name for name, _ in named} for named in runs[1:]]
    steady = set.intersection(*of_kettle)
    varying: dict[str, list[str]] = defaultdict(list)
    for name in set.union(*of_kettle) - steady:
        varying[_VARYING.sub("#", name)].append(name)
    titles = {shape: _blended(names) for shape, names in varying.items()}
    found: dict[tuple[str, int], list[Path | None]] = {}
    for number, named in enumerate(runs):
        seen: Counter[str] = Counter()
        for name, path in named:
            title = name if name in steady else titles.get(_VARYING.sub("#", name), name)
            seen[title] += 1
            found.setdefault((title, seen[title]), [None] * len(runs))[number] = path
    for (title, turn), paths in sorted(found.items()):
        yield Item(kind, title if turn == 1 else f"{title} ({turn})", paths)


def _blended(names: list[str]) -> str:
    """One of names that are alike but for their digits, with `#` for the digits that differ."""
    alike = (len(set(digits)) == 1 for digits in zip(*map(_VARYING.findall, names), strict=False))
    return _VARYING.sub(lambda digits: digits[0] if next(alike, False) else "#", names[0])
