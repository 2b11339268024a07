"""The runtime's own forms of masks and regular expressions give what `pykitchen.values` gives."""

import json
import random

import pytest

from pykitchen.values import java_regex
from pykitchen.values.date_mask import date_mask
from pykitchen.values.number_mask import number_mask
from tests.support.kettle import grid, rows
from tests.support.scripts import javascript


def mapped(expression, inputs):
    script = f"""var r = JSON.stringify({json.dumps(inputs)}.map(function (x) {{
        try {{ return {expression} }} catch (e) {{ return null }} }}))"""
    return json.loads(rows(grid("id", ["1"]), javascript(script, "r"), batch_sizes=[1])[0][1])


def or_none(function, value):
    try:
        return function(value)
    except ValueError:
        return None


@pytest.mark.parametrize("zone", ["UTC", "America/Sao_Paulo", "Asia/Shanghai"])
@pytest.mark.parametrize(
    "pattern", ["yyyy-MM-dd HH:mm:ss.SSS", "yyyyMMddHHmm", "d MMM yyyy", "EEEE yy/M/d h a z Z w D k"]
)
def test_dates(pattern, zone):
    chance, mask = random.Random(1), date_mask(pattern, "de", zone)
    instants = [chance.randrange(-(10**size), 10**size) for size in (12, 13, 14) for _ in range(100)]
    texts = [mask.format(instant * 10**6) for instant in instants]
    where = f"{json.dumps(pattern)}, 'de', '{zone}'"
    assert mapped(f"date2str(new java.util.Date(x), {where})", instants) == texts
    texts += [
        text[:at] + chance.choice("019 x") + text[at + 1 :] for text in texts for at in [chance.randrange(len(text))]
    ]
    expected = [or_none(lambda text: mask.parse(text, True) // 10**6, text) for text in texts]
    assert mapped(f"str2date(x, {where}).getTime()", texts) == expected


@pytest.mark.parametrize("pattern", ["0", "#.##", "#,##0.00", "000.0%", "$#;(#)", ".000", "0.#########", "0.0E0"])
def test_numbers(pattern):
    chance, mask = random.Random(2), number_mask(pattern, language="de")
    numbers = [round(chance.uniform(-1, 1) * 10 ** chance.randrange(-7, 17), chance.randrange(12)) for _ in range(500)]
    numbers += [n / 16 for n in range(-40, 40)] + [n / 1000 for n in range(100)]
    texts = [mask.format(number) for number in numbers]
    assert mapped(f"num2str(x, '{pattern}', 'de')", numbers) == texts
    texts += ["1.234", "1,5,6", "-", "12abc", "1.2.3,4"]
    assert mapped(f"str2num(x, '{pattern}', 'de')", texts) == [
        or_none(lambda t: float(mask.parse(t, True)), t) for t in texts
    ]


@pytest.mark.parametrize(
    "pattern",
    [
        r"(a|b)*",
        r"(?i)([A-b]+)$",
        r"(\s)|^",
        r"(\b)",
        r"((a)|b)+",
        r"(.)\1",
        r"([^\w&&[^é]])",
        r"(a++)b",
        r"(?m)(^.)",
        r"(?<=a)(.?)",
    ],
)
def test_regular_expressions(pattern):
    chance = random.Random(3)
    texts = ["".join(chance.choices("aabAB é\n\r😀-", k=chance.randrange(7))) for _ in range(300)]
    expected = [
        [java_regex.replace_text(text, pattern, "<$1>"), java_regex.split_text(text, pattern)] for text in texts
    ]
    quoted = json.dumps(pattern)
    assert mapped(f"[replace(x, {quoted}, '<$1>'), new java.lang.String(x).split({quoted})]", texts) == expected
