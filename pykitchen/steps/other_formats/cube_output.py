"""Serialize to file: writes a cube file, which Kettle can read too.

>>> show(grid("day:Date:yyyy-MM-dd", ["2024-02-29"]), step("CubeOutput", file={"name": "days.cube"}))
day
2024-02-29 00:00:00
>>> show(step("CubeInput", file={"name": "days.cube"}))
day
2024-02-29 00:00:00
"""

import gzip

from pykitchen.api import Batch, Effects, Fields, FileWriter, Tags, locate, tag
from pykitchen.formats.cube import cube_layout, cube_rows


class Settings(Tags):
    file: str = tag("file/name", "The file.", variables=True)
    open_late: bool = tag("file/do_not_open_newfile_init", "Create it when a row arrives.")
    to_result: bool = tag("file/add_to_result_filenames", "Add it to the result.")


class CubeOutput(FileWriter[Settings]):
    @staticmethod
    def effects(settings: Settings) -> Effects:
        return Effects(writes_files=[settings.file])

    def start(self) -> None:
        self.fields = Fields()
        self.stream = None if self.settings.open_late else self._opened()

    def bind(self, fields: Fields) -> None:
        self.fields = Fields(field.but(lazy=False) if field.is_unchecked else field for field in fields)

    def process(self, batch: Batch) -> Batch:
        if len(batch):
            self.stream = self.stream or self._opened()
            if not self.counts.output:
                self.stream.write(cube_layout.header(self.fields))
            checked = Batch.of(each.settled() if each.field.is_unchecked else each for each in batch.columns)
            self.stream.write(cube_rows.encoded(checked))
            self.counts.output += len(batch)
        return batch

    def finish(self) -> tuple[()]:
        if self.stream and not self.counts.output:
            self.stream.write(cube_layout.header(self.fields))
        self.streams.close()
        return ()

    def _opened(self) -> gzip.GzipFile:
        file = locate(self.settings.file)
        file.parent.make_folder()
        if self.settings.to_result:
            self.add_result_file(file, comment="This file was created with a cube file output step")
        stream = self.streams.enter_context(self.output_files.open(file))
        return self.streams.enter_context(gzip.GzipFile("", "wb", 1, stream, mtime=0))
