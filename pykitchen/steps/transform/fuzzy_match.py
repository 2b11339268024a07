"""Fuzzy match: finds the texts of a second stream that look or sound like a field. Of equals the first wins.

>>> sources = {"from": "towns", "lookupfield": "town", "mainstreamfield": "typed"}
>>> match = step("FuzzyMatch", **sources, algorithm="levenshtein", closervalue=True, outputmatchfield="meant")
>>> towns = grid("town", ["Paris", "Prague"], "towns")
>>> show(grid("typed", ["Prag"]), towns, match, hops=["grid > FuzzyMatch", "towns > FuzzyMatch"])
typed | meant
Prag | Prague
"""

from collections.abc import Callable, Iterator
from enum import Enum
from typing import Any

import polars as pl
from rapidfuzz import process
from rapidfuzz.distance import Indel

from pykitchen.api import NOTHING, Batch, Column, Field, Info, KettleError, Operator, Output, Tags, Type, always, tag
from pykitchen.values import likeness
from pykitchen.values.exact import each, without
from pykitchen.values.text import units

SLACK = 1e-6
"""Covers the rounding of a similarity's upper bound."""


class Algorithm(Enum):
    LEVENSHTEIN = "levenshtein"
    DAMERAU_LEVENSHTEIN = "dameraulevenshtein"
    NEEDLEMAN_WUNSCH = "needlemanwunsch"
    JARO = "jaro"
    JARO_WINKLER = "jarowinkler"
    PAIRS = "pairsimilarity"
    METAPHONE = "metaphone"
    DOUBLE_METAPHONE = "doublemataphone"
    SOUNDEX = "soundex"
    REFINED_SOUNDEX = "refinedsoundex"


_DISTANCES: dict[Algorithm, Any] = {
    Algorithm.LEVENSHTEIN: likeness.levenshtein,
    Algorithm.DAMERAU_LEVENSHTEIN: likeness.damerau_levenshtein,
    Algorithm.NEEDLEMAN_WUNSCH: likeness.levenshtein,
}
_SIMILARITIES = {
    Algorithm.JARO: likeness.fuzzy_jaro,
    Algorithm.JARO_WINKLER: likeness.fuzzy_jaro_winkler,
    Algorithm.PAIRS: likeness.pair_similarity,
}
_SOUNDS = {
    Algorithm.METAPHONE: likeness.metaphone,
    Algorithm.DOUBLE_METAPHONE: likeness.double_metaphone,
    Algorithm.SOUNDEX: likeness.soundex,
    Algorithm.REFINED_SOUNDEX: likeness.refined_soundex,
}


class Fetched(Tags):
    name: str = tag("name", "A field of the second stream.", code="return_value_name")
    rename: str = tag("rename", "Its new name.", code="return_value_rename")


class Settings(Tags):
    step: Info = tag("from", "The step with the second stream.", required=True, code="lookup_from_step")
    lookup_field: str = tag("lookupfield", "Its field with the texts.", variables=True, required=True)
    source: str = tag("mainstreamfield", "The field to find a match for.", variables=True, required=True)
    algorithm: Algorithm = tag("algorithm", "What makes texts alike.")
    case_sensitive: bool = tag("caseSensitive", "Case counts in a distance.")
    closest: bool = tag("closervalue", "Give the best match and not all.")
    least: float = tag("minimalValue", "The least distance or similarity of a match.", variables=True)
    most: float | None = tag("maximalValue", "The greatest; by default 5 or 1.", variables=True)
    separator: str = tag("separator", "Between several matches.", variables=True)
    match_field: str = tag("outputmatchfield", "The field for the match.", variables=True, required=True)
    score_field: str = tag("outputvaluefield", "A field for its distance, similarity or sound.", variables=True)
    fetched: tuple[Fetched, ...] = tag("lookup/value", "More fields of the best match.")


class FuzzyMatch(Operator[Settings]):
    error_code = "FuzzyMatch001"
    effects = always(NOTHING)
    lookup: Batch
    texts: list[str]
    """Those of the lookup rows."""
    keys: list[Any]
    """The `_key` of each."""

    def run(self) -> Iterator[Output]:
        settings = self.settings
        self.lookup = Batch.concat(list(self.read(settings.step))).settled()
        if not len(self.lookup) and not self.lookup.fields:
            names = [settings.lookup_field, *(fetched.name for fetched in settings.fetched)]
            self.lookup = Batch.nulls(map(Field, names))
        self.texts = self.lookup[settings.lookup_field].texts().fill_null("").to_list()
        try:
            self.keys = list(map(self._key, self.texts))
        except ValueError as error:
            raise KettleError(f"The field [{settings.lookup_field}] of the step [{settings.step}]: {error}") from None
        yield from super().run()

    def process(self, batch: Batch) -> Batch:
        settings = self.settings
        texts = batch[settings.source].texts()
        if settings.algorithm in _SOUNDS:
            scores = each(texts, self._key, pl.String, likeness.COLUMN_FORMS.get(_SOUNDS[settings.algorithm]))
            last_rows = {sound: row for row, sound in enumerate(self.keys)}
            rows = scores.replace_strict(last_rows, default=None, return_dtype=pl.UInt32)
            scores = without(scores, rows.is_null())
        elif settings.closest:
            best = each(texts, self._best, pl.Struct({"row": pl.UInt32, "score": pl.Float64}))
            rows, scores = best.struct.unnest()
        else:
            return batch.add(Column(Field(settings.match_field), each(texts, self._all, pl.String)))
        found = self.lookup.take(rows)
        added = [Column(Field(settings.match_field), found[settings.lookup_field].texts())]
        if settings.score_field and settings.closest:
            added.append(self._score_column(scores))
        added += [found[fetched.name].but(name=fetched.rename or fetched.name) for fetched in settings.fetched]
        return batch.add(*added)

    def _score_column(self, scores: pl.Series) -> Column:
        name = self.settings.score_field
        algorithm = self.settings.algorithm
        if algorithm not in _DISTANCES:
            return Column(Field(name, Type.STRING if algorithm in _SOUNDS else Type.NUMBER), scores)
        field = Field(name) if algorithm == Algorithm.NEEDLEMAN_WUNSCH else Field(name, Type.INTEGER, 10)
        return Column(field, scores.cast(pl.Int64).cast(field.dtype))

    def _key(self, text: str) -> Any:
        """What the native search compares."""
        settings = self.settings
        if settings.algorithm in _SOUNDS:
            return _SOUNDS[settings.algorithm](text)
        if settings.algorithm in _DISTANCES:
            keeps_case = settings.case_sensitive and settings.algorithm != Algorithm.NEEDLEMAN_WUNSCH
            return units(text if keeps_case else text.lower())
        return likeness.letter_pairs(text) if settings.algorithm == Algorithm.PAIRS else "".join(sorted(text.lower()))

    def _best(self, text: str) -> dict[str, float] | None:
        """The least distance or the greatest similarity. A similarity of 0 is no match."""
        matches = self._matches(text)
        if not matches:
            return None
        if self.settings.algorithm in _DISTANCES:
            distance, row = min((distance, row) for row, distance in matches)
            return {"row": row, "score": distance}
        negated, row = min((-similarity, row) for row, similarity in matches)
        return {"row": row, "score": -negated} if negated else None

    def _all(self, text: str) -> str | None:
        return self.settings.separator.join(self.texts[row] for row, _ in sorted(self._matches(text))) or None

    def _matches(self, text: str) -> list[tuple[int, float]]:
        """Rows and their scores. If only the best is wanted, worse ones may be missing."""
        settings = self.settings
        self.stop.check()
        if settings.algorithm in _SIMILARITIES:
            return list(self._similar(text, _SIMILARITIES[settings.algorithm]))
        most = 5 if settings.most is None else int(settings.most)
        limit = 1 if settings.closest and settings.least <= 0 else None
        found = process.extract(
            self._key(text), self.keys, scorer=_DISTANCES[settings.algorithm], score_cutoff=max(most, 0), limit=limit
        )
        return [(row, distance) for _, distance, row in found if settings.least <= distance <= most]

    def _similar(self, text: str, similarity: Callable[[str, str], float]) -> Iterator[tuple[int, float]]:
        """The share of letters or pairs that two texts have in common is found natively, and bounds the score."""
        settings = self.settings
        least = settings.least
        most = 1 if settings.most is None else settings.most
        key = self._key(text)
        counts_letters = settings.algorithm != Algorithm.PAIRS
        counts_start = settings.algorithm == Algorithm.JARO_WINKLER
        for other_key, share, row in process.extract(key, self.keys, scorer=Indel.normalized_similarity, limit=None):
            if self._bound(share) + SLACK < least:
                break
            if counts_letters:
                bound = likeness.highest_jaro(len(key), len(other_key), share)
                if counts_start:
                    bound = likeness.with_common_start(bound, self.texts[row], text)
                if bound + SLACK < least:
                    continue
            score = similarity(self.texts[row], text)
            if least <= score <= most:
                if settings.closest:
                    least = score
                yield row, score

    def _bound(self, share: float) -> float:
        """The most that any text with this share or less may score."""
        if self.settings.algorithm == Algorithm.PAIRS:
            return share
        jaro = (2 + share / (2 - share)) / 3
        return jaro if self.settings.algorithm == Algorithm.JARO else jaro + 0.4 * (1 - jaro)
