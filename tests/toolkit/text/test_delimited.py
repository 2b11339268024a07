import random
from pathlib import Path

import pytest

from pykitchen.toolkit.text.delimited import Delimited
from tests.support.kettle import grid, rows, step

MASKS = {
    "amount": ["", "0.00", "#,##0.0", "0.0E0", "0;(0)", "0'S'", "0;'S'0", "¤0"],
    "day": ["", "yyyyMMdd", "d MMMM'S' yyyy", "EEEE G a zzzz"],
}


@pytest.mark.parametrize("separator", [",", ";", "|", "\t", ".", "-", " "])
def test_a_number_or_date_is_enclosed_as_if_every_one_were_searched(separator, monkeypatch):
    chance = random.Random(separator)
    listed = []
    for name in chance.choices(list(MASKS), k=60):
        signs = {tag: chance.choice(["", "", separator]) for tag in ("decimal", "group", "currency", "nullif")}
        listed.append({"name": name, "format": chance.choice(MASKS[name]).replace("S", separator), **signs})
    source = grid("amount:Number, day:Date:yyyy-MM-dd", [("-12345.5", "2024-02-29"), ("7", None), (None, None)])
    layout = {"separator": separator, "enclosure": '"', "enclosure_fix_disabled": False, "fields": {"field": listed}}
    output = step("TextFileOutput", file={"name": "out", "extention": "txt"}, **layout)

    def written():
        rows(source, output, batch_sizes=[7])
        return Path("out.txt").read_text()

    quick = written()
    monkeypatch.setattr(Delimited, "_may_hold_separator", lambda *_: True)
    assert '"' in quick
    assert quick == written()
