import codecs
import random

import pytest

from pykitchen.values import text

AS_IN_JAVA = [
    ("GBK", "a2e3 fe9f aaa1 cdf5 a892", "€\ue863\ue000王♁"),
    ("MS936", "80", "€"),
    ("MS932", "fa40 8740", "ⅰ①"),
    ("Shift_JIS", "815c", "—"),
    ("EUC-KR", "a2e8", "㉾"),
    ("MS950", "fa40", "\ue000"),
    ("IBM037", "c1 15", "A\n"),
    ("Cp1047", "ad bd 15", "[]\n"),
    ("IBM01141", "4a 9f", "Ä€"),
    ("8859_15", "a4", "€"),
    ("UnicodeLittleUnmarked", "4100", "A"),
]


@pytest.mark.parametrize(("name", "content", "characters"), AS_IN_JAVA)
def test_tables_are_javas(name, content, characters):
    assert bytes.fromhex(content).decode(text.charset(name)) == characters
    assert characters.encode(text.charset(name)) == bytes.fromhex(content)


@pytest.mark.parametrize(("name", "content", "characters"), AS_IN_JAVA)
def test_blocks_may_end_anywhere(name, content, characters):
    rest = bytes.fromhex(content) * 30
    decoder = codecs.getincrementaldecoder(text.charset(name))()
    sizes = random.Random(1)
    pieces = []
    while rest:
        size = sizes.randint(1, 5)
        pieces.append(decoder.decode(rest[:size], size >= len(rest)))
        rest = rest[size:]
    assert "".join(pieces) == characters * 30


def test_what_java_lacks_too_follows_the_rule_for_errors():
    charset = text.charset("GBK")
    with pytest.raises(UnicodeEncodeError):
        "€😀".encode(charset)
    with pytest.raises(UnicodeDecodeError):
        b"a\xff".decode(charset)
    assert "😀€".encode(charset, "replace") == b"?\xa2\xe3"
    assert b"\xff,\xa2\xe3".decode(charset, "replace") == "\ufffd,€"
