"""Sort rows: a stable sort of any size.

>>> show(grid("name", ["Bob", "Ann"]), step("SortRows", fields={"field": {"name": "name", "ascending": True}}))
name
Ann
Bob
"""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack

from pykitchen.api import Batch, Column, Effects, Field, Fields, Keeps, Operator, Tags, Type, Uses, always, tag
from pykitchen.model.codes import Code
from pykitchen.rows.matching import Runs, keys_of
from pykitchen.rows.order import key_frame
from pykitchen.rows.sorting import Sorter


class Key(Tags):
    name: str = tag("name", "The field.", inject="NAME")
    ascending: bool = tag("ascending", "Its direction.", inject="SORT_ASCENDING")
    case_sensitive: bool = tag("case_sensitive", "Case counts.", default=True, inject="IGNORE_CASE")
    collate: bool = tag("collator_enabled", "Order text as a dictionary does.", inject="COLLATOR_ENABLED")
    strength: int = tag(
        "collator_strength",
        "0 letters, 1 accents, 2 case, 3 all.",
        inject="COLLATOR_STRENGTH",
        code=Code(is_number=False, absent="2"),
    )
    presorted: bool = tag("presorted", "Sort only within each run of equal values.", inject="PRESORTED")


class Settings(Tags):
    keys: tuple[Key, ...] = tag("fields/field", "The fields to sort by.")
    unique: bool = tag("unique_rows", "Keep only the first row of each key.", inject="ONLY_PASS_UNIQUE_ROWS")
    folder: str = tag(
        "directory", "The folder for rows that do not fit in memory.", variables=True, inject="SORT_DIRECTORY"
    )
    no_effect = ("prefix", "sort_size", "free_memory", "compress", "compress_variable")


class SortRows(Operator[Settings]):
    """Presorted fields cut the rows into runs. A run's number goes along as one more field, which sorts first."""

    ignored_injection_keys = ("COMPRESS_TEMP_FILES", "FREE_MEMORY_TRESHOLD", "SORT_FILE_PREFIX", "SORT_SIZE_ROWS")
    sorter: Sorter | None = None
    effects = always(Effects(keeps=Keeps.BATCH))
    fields: Fields
    """The incoming ones, with the keys' directions and case rules."""
    keys: list[int]
    lazy_keys: list[int]

    @staticmethod
    def uses(settings: Settings) -> Uses:
        return Uses([key.name for key in settings.keys])

    def start(self) -> None:
        self.presorted = [key.name for key in self.settings.keys if key.presorted]
        self.runs = Runs()
        self.repeats = Runs()
        self.files = self.resources.enter_context(ExitStack())

    def bind(self, fields: Fields) -> None:
        settings = self.settings
        keys = [fields.position(key.name) for key in settings.keys]
        marked = list(fields)
        for position, key in reversed(list(zip(keys, settings.keys, strict=True))):
            marked[position] = fields[position].but(
                descending=not key.ascending,
                ignore_case=not key.case_sensitive,
                collation=key.strength if key.collate else None,
                lazy=False,
                source=None,
            )
        self.fields = Fields(marked)
        self.lazy_keys = sorted({position for position in keys if fields[position].lazy})
        self.keys = [len(fields), *keys] if self.presorted else keys
        self.sorter = Sorter(self.keys, self.files, self.settings.folder, may_borrow=True)

    def process(self, batch: Batch) -> Iterator[Batch]:
        batch = self.used_from_here.of(batch)
        if self.lazy_keys:
            columns = batch.columns
            for position in self.lazy_keys:
                columns[position] = columns[position].settled()
            batch = Batch.of(columns)
        rows = Batch(self.fields, batch.frame)
        if self.presorted:
            starts = self.runs.starts(keys_of((batch[name] for name in self.presorted), len(batch)))
            rows = rows.add(Column(Field("", Type.INTEGER), self.runs.numbers(starts)))
            if starts.any():
                last = starts.arg_true()[-1]
                self._add(rows.slice(0, last))
                yield from self.finish()
                rows = rows.slice(last)
        self._add(rows)

    def finish(self) -> Iterator[Batch]:
        if self.sorter is None:
            return
        for batch in self.sorter:
            if self.settings.unique:
                batch = batch.filter(self.repeats.starts(key_frame(batch, self.keys)))
            yield batch.select(range(len(self.fields))) if self.presorted else batch
        self.files.close()
        self.sorter = Sorter(self.keys, self.files, self.settings.folder, may_borrow=True)

    def sorts_by(self, fields: Fields, keys: Sequence[int]) -> bool:
        """Whether the rows that it has begun to give are in the order of these keys, under these fields' rules."""
        if self.sorter is None or self.keys[: len(keys)] != list(keys) or self.presorted:
            return False
        return all(fields[key].but(lazy=False) == self.fields[key].but(lazy=False) for key in keys)

    def _add(self, rows: Batch) -> None:
        assert self.sorter
        self.sorter.add(rows)
