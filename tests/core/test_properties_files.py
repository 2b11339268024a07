import random

import javaproperties

from pykitchen.core.properties_files import entries


def test_files_without_escapes_are_read_as_the_library_reads_them():
    chance = random.Random(1)
    for _ in range(5000):
        content = "".join(chance.choices("abé==:  \t\f\v\x85#!\n\n\r", k=chance.randrange(16)))
        assert entries(content) == javaproperties.loads(content), repr(content)


def test_escapes():
    assert entries("a=C:\\\\x\\\n  \\u00e9") == {"a": "C:\\xé"}
