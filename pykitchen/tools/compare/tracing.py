"""Finds the first step whose rows differ, from runs in which each hop's rows were written down."""

import re
from collections.abc import Iterator, Sequence
from enum import IntEnum
from pathlib import Path
from typing import NamedTuple

from pykitchen.engine.call_tree import Use
from pykitchen.engine.differences import ON_PURPOSE
from pykitchen.model.definitions import Definition, Hop, Part, Transformation
from pykitchen.tools import hints
from pykitchen.tools.compare.file_names import places_of, read_by, written_by
from pykitchen.tools.compare.findings import Cause, Finding, Kind, Status
from pykitchen.tools.compare.judging import Judge
from pykitchen.tools.compare.mirror import Mirror
from pykitchen.tools.compare.rows import Layout
from pykitchen.tools.compare.scratch import Stage
from pykitchen.tools.compare.taps import Tap
from pykitchen.tools.compare.ways_out import MAIL_TYPES


class Change(IntEnum):
    NONE = 0
    ORDER = 1
    ROWS = 2


class _Passage(NamedTuple):
    """What went through a hop."""

    change: Change
    counts: str
    moment: float
    """When Kettle's last row did, or else pykitchen's. It is 0 if none came."""


class Tracer:
    def __init__(self, uses: list[Use], mirror: Mirror, differences: list[Finding]) -> None:
        self._uses = {(use.definition, use.part): use for use in reversed(uses)}
        self._all_uses = uses
        self._mirror = mirror
        self._differences = differences
        self._passages: dict[tuple[Definition, Hop], _Passage] = {}
        self._log = Path()

    def read(self, taps: Sequence[Tap], runs: Sequence[Stage], judge: Judge) -> None:
        """pykitchen's run comes first."""
        self._log = runs[0].log
        for tap in taps:
            paths = [stage.taps / tap.name for stage in runs]
            moment = next((path.stat().st_mtime for path in (paths[1], paths[0]) if path.exists()), 0)
            for path in paths:
                path.touch()
            same = Finding(Kind.FILE, tap.name, Status.SAME)
            finding = judge.texts(same, paths, Layout.guessed(paths[1], "\t"), shows_rows=False)
            change = Change.NONE
            if finding.status == Status.DIFFERENT:
                change = Change.ORDER if finding.is_rearranged else Change.ROWS
            counts = f"{finding.kettle_rows or 0:,} with Kettle, {finding.pykitchen_rows or 0:,} with pykitchen"
            self._passages[tap.transformation, tap.hop] = _Passage(change, counts, moment)

    def cause(self, finding: Finding, asked: Sequence[Finding] = ()) -> Cause | None:
        """`asked` holds the differences that have led to this one."""
        writers = [use for use in self._all_uses if self._touches(use, finding, writing=True)]
        for change in (Change.ROWS, Change.ORDER):
            origins = [origin for writer in writers for origin in self._origins(writer, change)]
            if origins:
                return self._behind(min(origins, key=self._moment), change, [*asked, finding])
        if self._passages and not any(map(self._has_rows, writers)) and (first := self._first_of_all()):
            return self._behind(first, Change.ROWS, [*asked, finding])
        for writer in writers:
            if earlier := self._through_input(writer, [*asked, finding]):
                return earlier
        if not writers:
            return None
        writer = next(filter(self._has_rows, writers), writers[0])
        is_traced = self._has_rows(writer)
        return self._named(writer, "It gets the same rows, but writes others" if is_traced else "It writes this")

    def _behind(self, origin: Use, change: Change, asked: list[Finding]) -> Cause:
        if earlier := self._through_input(origin, asked):
            return earlier
        if not self._hops(origin, inward=True) and not origin.effects.reads_files and not origin.effects.connections:
            first = self._first_of_all()  # its rows were handed to it by another transformation
            origin = first if first and change == Change.ROWS else origin
        if change == Change.ORDER:
            return self._named(origin, "It gives the same rows in another order")
        passage = next(each for each in self._passing(origin, inward=False) if each.change >= change)
        return self._named(origin, f"Its rows are the first that differ: {passage.counts}")

    def _through_input(self, use: Use, asked: list[Finding]) -> Cause | None:
        """The cause of a difference in a table or file that it reads."""
        for other in self._differences:
            if other not in asked and self._touches(use, other, writing=False):
                return self.cause(other, asked)
        return None

    def _origins(self, use: Use, change: Change) -> Iterator[Use]:
        """The steps that lead to this one and whose rows differ, while none that they get do."""
        for step in self._before(use):
            if self._gives(step, change) and not any(self._gives(each, change) for each in self._before(step)):
                yield step

    def _before(self, use: Use) -> list[Use]:
        found = [use]
        for step in found:
            sources = (self._uses[step.definition, hop.source] for hop in self._hops(step, inward=True))
            found += [source for source in dict.fromkeys(sources) if source not in found]
        return found[1:]

    def _first_of_all(self) -> Use | None:
        differing = [use for use in self._uses.values() if self._gives(use, Change.ROWS)]
        origins = [use for use in differing if not any(each in differing for each in self._before(use))]
        return min(origins, key=self._moment, default=None)

    def _hops(self, use: Use, inward: bool) -> list[Hop]:
        hops = use.definition.hops if isinstance(use.definition, Transformation) else []
        return [hop for hop in hops if _end(hop, inward) is use.part]

    def _passing(self, use: Use, inward: bool) -> list[_Passage]:
        return list(filter(None, (self._passages.get((use.definition, hop)) for hop in self._hops(use, inward))))

    def _gives(self, use: Use, change: Change) -> bool:
        return any(passage.change >= change for passage in self._passing(use, inward=False))

    def _has_rows(self, use: Use) -> bool:
        return any(passage.moment for passage in self._passing(use, inward=True))

    def _moment(self, use: Use) -> float:
        return min(passage.moment for passage in self._passing(use, inward=False) if passage.change)

    def _touches(self, use: Use, finding: Finding, writing: bool) -> bool:
        effects = use.effects
        if finding.kind == Kind.TABLE:
            read, written = hints.tables(effects)
            return _bare(finding.name) in map(_bare, written if writing else read)
        if finding.kind == Kind.FILE:
            places = places_of(written_by(use) if writing else read_by(use))
            real = (place._replace(folder=self._mirror.real(place.folder)) for place in places)
            return any(place.covers(Path(finding.name)) for place in real)
        return writing and finding.kind == Kind.MAIL and use.part.type in MAIL_TYPES

    def _named(self, use: Use, how: str) -> Cause:
        return Cause(str(use.definition.file), use.part.name, how, self._on_purpose(use.part))

    def _on_purpose(self, step: Part) -> str:
        said = re.compile(rf" - {re.escape(step.name)}\.\d+ - {ON_PURPOSE}(.*)")
        if not self._log.is_file():
            return ""
        with self._log.open(encoding="utf-8", errors="replace") as log:
            return next((found[1] for line in log if (found := said.search(line))), "")


def _end(hop: Hop, inward: bool) -> Part:
    return hop.target if inward else hop.source


def _bare(table: str) -> str:
    return re.split(r"\.|: ", table)[-1].strip('"`[]').lower()
