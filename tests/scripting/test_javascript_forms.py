"""The runtime's own forms of masks and regular expressions give what `pykitchen.values` gives."""

import hashlib
import json
import random
from decimal import Decimal

import pytest

from pykitchen.scripting.java.formatter import formatted
from pykitchen.scripting.java.text_functions import url_encoded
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
    "pattern", ["yyyy-MM-dd HH:mm:ss.SSS", "yyyyMMddHHmm", "d MMM yyyy", "EEEE yy/M/d h a z Z w D k", "Y ww W F u K"]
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


@pytest.mark.parametrize("lenient", [False, True])
@pytest.mark.parametrize(
    "pattern", ["yyyy-MM-dd HH:mm:ss.SSS", "EEE, d MMM yy hh:mm a Z", "yyMMddHHmmXXX", "M/d/y h", "dd.MM.yyyy HHX"]
)
def test_reading_dates_strictly_or_not(pattern, lenient):
    chance = random.Random(4)
    mask = date_mask(pattern, "en", "America/Sao_Paulo")
    texts = [mask.format(chance.randrange(2 * 10**12) * 10**6) for _ in range(150)]
    for text in texts * 3:
        at = chance.randrange(len(text))
        texts.append(text[:at] + chance.choice("01239+ ") + text[at + 1 :])
    texts += ["2017-10-15 00:30:00.000", "2023-02-29 01:00:00.000", "1582-10-10 01:00:00.000", "2403011200Z"]
    script = f"""(f = new java.text.SimpleDateFormat("{pattern}", java.util.Locale.ENGLISH),
        f.setLenient({json.dumps(lenient)}), f.setTimeZone(java.util.TimeZone.getTimeZone("America/Sao_Paulo")),
        f.parse(x).getTime())"""
    assert mapped(script, texts) == [or_none(lambda text: mask.parse(text, lenient) // 10**6, text) for text in texts]


@pytest.mark.parametrize(("name", "own"), [("MD5", "md5"), ("SHA-1", "sha1"), ("sha-256", "sha256")])
def test_digests(name, own):
    chance = random.Random(5)
    texts = ["".join(chance.choices("ab", k=size)) + end for size in (*range(130), 4094, 4096) for end in ("", "é")]
    digest = f"java.security.MessageDigest.getInstance('{name}').digest(new java.lang.String(x).getBytes('UTF-8'))"
    expected = [hashlib.new(own, text.encode()).hexdigest() for text in texts]
    assert mapped(f"org.apache.commons.codec.binary.Hex.encodeHexString({digest})", texts) == expected


def decimal_texts():
    chance = random.Random(6)
    numbers = [Decimal(chance.randrange(-(10**size), 10**size)) for size in (1, 3, 6, 20) for _ in range(80)]
    return [format(number.scaleb(-chance.randrange(7)), "f") for number in numbers]


@pytest.mark.parametrize("pattern", ["0", "#.##", "#,##0.00", "0.0%", "$#;(#)", ".000"])
def test_exact_numbers(pattern):
    texts = decimal_texts()
    expected = [number_mask(pattern).format(Decimal(text)) for text in texts]
    assert mapped(f"new java.text.DecimalFormat('{pattern}').format(new java.math.BigDecimal(x))", texts) == expected


@pytest.mark.parametrize(
    "pattern", ["#.#", "€#,###.##", "0.00 EUR", "$#;(#)", "#,##0.0;#,##0.0-", "#;#", "0%", "'1'0.0", "0'.'", "0;','0"]
)
def test_reading_numbers(pattern):
    chance, mask = random.Random(7), number_mask(pattern)
    texts = [mask.format(Decimal(text)) for text in decimal_texts()]
    for text in texts * 2:
        at = chance.randrange(len(text) + 1)
        texts.append(text[:at] + chance.choice(["", *"01.,-E( "]) + text[at + chance.randrange(2) :])
    expected = [or_none(lambda text: float(mask.parse(text, lenient=True)), text) for text in texts]
    read = mapped(f"String(str2num(x, {json.dumps(pattern)}))", texts)
    assert [text and float(text) for text in read] == expected


@pytest.mark.parametrize(
    "pattern", ["%-9.4s|%,12.2f|%010.0f|%,d%%", "%9s %f %-,9.1f %05d", "%2$.3f %1$s", "%d", "%5$s"]
)
def test_string_format(pattern):
    texts = decimal_texts()
    values = "x, new java.lang.Double(+x), new java.math.BigDecimal(x), new java.lang.Long(parseInt(x.slice(0, 8)))"

    def exact(text):
        return formatted(pattern, [text, float(text), Decimal(text), int(float(text[:8]))], "de")

    expected = [or_none(exact, text) for text in texts]
    assert mapped(f"java.lang.String.format(java.util.Locale.GERMAN, '{pattern}', {values})", texts) == expected


def test_url_encoding():
    texts = [*map(chr, range(1, 200)), "a b%20😀"]
    assert mapped("java.net.URLEncoder.encode(x, 'UTF-8')", texts) == [url_encoded(text, "UTF-8") for text in texts]


def test_random_uuids_do_not_repeat():
    assert len(set(mapped("java.util.UUID.randomUUID()", [0] * 200))) == 200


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
