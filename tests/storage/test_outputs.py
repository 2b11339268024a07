"""Whatever a step writes and however it ends, its files hold either all of that or what they held before."""

import random
from pathlib import Path

import pytest

from pykitchen.storage import locate
from pykitchen.storage.outputs import OutputFiles


@pytest.mark.parametrize("seed", range(40))
def test_files_change_together_or_not_at_all(seed):
    chance = random.Random(seed)
    Path("out").mkdir()
    before = {name: chance.randbytes(chance.randrange(9)) for name in chance.sample("abcd", 2)}
    for name, content in before.items():
        Path("out", name).write_bytes(content)
    files = OutputFiles(object(), in_sight=chance.random() < 0.5, leaves_part=False)
    written = {}
    for name in chance.choices("abcd", k=6):
        content = chance.randbytes(chance.randrange(9))
        with files.open(locate(f"out/{name}"), append=name in written) as stream:
            stream.write(content)
        written[name] = written.get(name, b"") + content
    succeeds = chance.random() < 0.5
    if succeeds:
        files.publish()
    withheld = {file.name for file in files.discard()}
    assert {file.name: file.read_bytes() for file in Path("out").iterdir()} == before | (written if succeeds else {})
    assert withheld == (set() if succeeds else set(written))
