"""De-serialize from file: reads a cube file.

>>> show(grid("size:Integer", [7, 8]), step("CubeOutput", file={"name": "sizes.cube"}))
size
7
8
>>> show(step("CubeInput", file={"name": "sizes.cube"}, limit=1))
size
7
"""

from collections.abc import Iterator
from contextlib import closing

from pykitchen.api import Batch, Effects, KettleError, Step, Tags, locate, tag
from pykitchen.formats.cube import cube_layout, cube_rows
from pykitchen.formats.text.compression import Compression, contents

_CHUNK = 2 << 20


class Settings(Tags):
    file: str = tag("file/name", "The file.", variables=True)
    limit: str = tag("limit", "Stop after this many rows, if it is a number.", variables=True)
    to_result: bool = tag("addfilenameresult", "Add it to the result.")


class CubeInput(Step[Settings]):
    @staticmethod
    def effects(settings: Settings) -> Effects:
        return Effects(reads_files=[settings.file])

    def start(self) -> None:
        self.file = locate(self.settings.file)
        members = self.resources.enter_context(closing(contents(self.file, Compression.GZIP)))
        _name, self.stream = next(members)
        try:
            self.fields = cube_layout.read_header(self.stream)
        except (cube_layout.Damaged, RecursionError):
            raise self._damaged("its list of fields") from None
        if self.settings.to_result:
            self.add_result_file(self.file, comment="File was read by a Cube Input step")

    def run(self) -> Iterator[Batch]:
        yield Batch.nulls(self.fields)
        limit = int(self.settings.limit) if self.settings.limit.strip().isdecimal() else 0
        rest = b""
        try:
            while more := self.stream.read(max(_CHUNK, len(rest))):
                batch, rest = cube_rows.decoded(self.fields, rest + more)
                if limit > 0:
                    batch = batch.slice(0, limit - self.counts.input)
                self.counts.input += len(batch)
                yield batch
                if 0 < limit <= self.counts.input:
                    return
        except cube_layout.Damaged:
            raise self._damaged(f"a row after row {self.counts.input}") from None
        if rest:
            raise self._damaged(f"row {self.counts.input + 1}")

    def _damaged(self, part: str) -> KettleError:
        return KettleError(f"{self.file} is no whole cube file of Kettle 7 or later: {part} cannot be read")
