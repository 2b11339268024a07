"""What File compare and Compare folders share."""

from pykitchen.api import File, locate, tag
from pykitchen.core.stop import Stop
from pykitchen.toolkit.files.finding import FileName, FileTags, existing


class TwoFiles(FileTags):
    first: FileName = tag("filename1", "The first.", variables=True)
    second: FileName = tag("filename2", "The second.", variables=True)

    def both(self) -> tuple[File, File]:
        return existing(locate(self.first)), existing(locate(self.second))


def have_equal_content(one: File, other: File, stop: Stop) -> bool:
    with one.read() as ours, other.read() as theirs:
        while (chunk := ours.read(1 << 20)) == theirs.read(1 << 20):
            stop.check()
            if not chunk:
                return True
    return False
