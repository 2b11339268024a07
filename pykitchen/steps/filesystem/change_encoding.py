"""Change file encoding."""

import codecs

from pykitchen.api import File, tag
from pykitchen.steps.files import charsets
from pykitchen.steps.files.each_row import Row
from pykitchen.steps.files.lines import BLOCK_BYTES
from pykitchen.steps.filesystem.transfer import Transfer, TransferSettings
from pykitchen.values import text


class Settings(TransferSettings):
    source_encoding: str = tag("sourceencoding", "The source's charset; blank for the default.", variables=True)
    target_encoding: str = tag("targetencoding", "The target's charset.", variables=True, required=True)
    source_to_result: bool = tag("addsourceresultfilenames", "Add the source to the result.")
    target_to_result: bool = tag("addtargetresultfilenames", "Add the target to the result.")


class ChangeFileEncoding(Transfer[Settings]):
    error_code = "ChangeFileEncoding001"

    def handle(self, row: Row) -> tuple[()]:
        s, source, target = self.settings, self.source(row), self.target(row)
        self._convert(source, target)
        for file in [source] * s.source_to_result + [target] * s.target_to_result:
            self.add_result_file(file, comment="File was converted by a Change file encoding step")
        return ()

    def _convert(self, source: File, target: File) -> None:
        """The target appears only when it is whole, so it may be the source. A UTF-8 mark stays if it can."""
        s, line = self.settings, 1
        encode = charsets.encoder(s.target_encoding, target)
        with target.replace() as written, source.read() as stream:
            head = stream.read(BLOCK_BYTES)
            block, charset = charsets.without_mark(head, s.source_encoding)
            if head.startswith(codecs.BOM_UTF8) and text.charset(s.target_encoding).startswith(("utf-8", "utf-16-")):
                written.write(encode("\ufeff"))
            decoder = codecs.getincrementaldecoder(charset)(text.bad_character_rule())
            while block:
                self.stop.check()
                following = stream.read(BLOCK_BYTES)
                try:
                    content = decoder.decode(block, not following)
                except UnicodeDecodeError as error:
                    raise charsets.undecodable(error, charset, source, line) from None
                written.write(encode(content if source.url == target.url else self._fitting(content, target)))
                block, line = following, line + content.count("\n")

    def _fitting(self, content: str, target: File) -> str:
        """As long as the source keeps them, characters that the target's charset lacks become `?`, as in Kettle."""
        charset = text.charset(self.settings.target_encoding)
        try:
            content.encode(charset)
        except UnicodeEncodeError as error:
            self.log.minimal(f"{target}: {content[error.start]!r} and others that {charset} lacks are written as ?")
            return content.encode(charset, "replace").decode(charset)
        return content
