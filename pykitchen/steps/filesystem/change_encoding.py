r"""Change file encoding.

>>> write("in.txt", "é")
>>> names = dict(filenamefield="source", targetfilenamefield="target")
>>> change = step("ChangeFileEncoding", sourceencoding="UTF-8", targetencoding="ISO-8859-1", **names)
>>> show(grid("source, target", [("in.txt", "out.txt")]), change)
source | target
in.txt | out.txt
>>> from pathlib import Path
>>> Path("out.txt").read_bytes()
b'\xe9'
"""

import codecs

from pykitchen.api import UNKNOWN, Effects, File, always, tag
from pykitchen.formats.text import charsets
from pykitchen.formats.text.lines import BLOCK_BYTES
from pykitchen.toolkit.each_row import Row
from pykitchen.toolkit.files.row_transfer import Transfer, TransferSettings
from pykitchen.values import text


class Settings(TransferSettings):
    source_encoding: str = tag("sourceencoding", "The source's charset; blank for the default.", variables=True)
    target_encoding: str = tag("targetencoding", "The target's charset.", variables=True, required=True)
    source_to_result: bool = tag("addsourceresultfilenames", "Add the source to the result.")
    target_to_result: bool = tag("addtargetresultfilenames", "Add the target to the result.")


class ChangeFileEncoding(Transfer[Settings]):
    error_code = "ChangeFileEncoding001"
    effects = always(Effects(reads_files=[UNKNOWN], writes_files=[UNKNOWN]))

    def handle(self, row: Row) -> tuple[()]:
        settings = self.settings
        source = self.source(row)
        target = self.target(row)
        self._convert(source, target)
        for file, wanted in (source, settings.source_to_result), (target, settings.target_to_result):
            if wanted:
                self.add_result_file(file, comment="File was converted by a Change file encoding step")
        return ()

    def _convert(self, source: File, target: File) -> None:
        """The target appears only when it is whole, so it may be the source. A UTF-8 mark stays if it can."""
        settings = self.settings
        line = 1
        encode = charsets.encoder(settings.target_encoding, target)
        with target.replace() as written, source.read() as stream:
            head = stream.read(BLOCK_BYTES)
            block, charset = charsets.without_mark(head, settings.source_encoding)
            if head.startswith(codecs.BOM_UTF8) and self._keeps_mark():
                written.write(encode("\ufeff"))
            decoder = codecs.getincrementaldecoder(charset)(text.bad_character_rule())
            while block:
                self.stop.check()
                following = stream.read(BLOCK_BYTES)
                try:
                    content = decoder.decode(block, not following)
                except UnicodeDecodeError as error:
                    raise charsets.undecodable(error, charset, source, line) from None
                written.write(encode(content))
                block = following
                line = line + content.count("\n")

    def _keeps_mark(self) -> bool:
        target = self.settings.target_encoding
        return text.charset(target).startswith(("utf-8", "utf-16-")) and not charsets.writes_mark(target)
