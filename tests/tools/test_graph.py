"""The drawing: Spoon's arrangement, and no hop through a label."""

import itertools
import random
import time

from hypothesis import given, settings
from hypothesis import strategies as st

from pykitchen.model.layout import Layout, Link, Place
from pykitchen.tools import labels
from pykitchen.tools.graph import Note, drawn
from pykitchen.tools.labels import Room
from tests.support.browser import chromium

NAMES = [
    "a",
    "Table output",
    "WWWW MMMM mmmm wwww",
    "读取订单并写入数据仓库的明细表",
    "Conexão à réplica ÅÑØ",
    "ЗАГРУЗКА ЩЖШ данных",
    "dim_customer_address_history_scd2_step_2",
    "x" * 200,
    "100% @home #1 <b>&</b> (≥ 5) 0123456789",
]


def layout(points, names, pairs):
    places = [Place(name, "0", "Dummy", x, y, True) for (x, y), name in zip(points, itertools.cycle(names))]
    return Layout(tuple(places), tuple(Link(a % len(points), b % len(points), "plain") for a, b in pairs))


def points_on(x1, y1, x2, y2):
    steps = int(max(abs(x2 - x1), abs(y2 - y1))) + 1
    return [(x1 + (x2 - x1) * n / steps, y1 + (y2 - y1) * n / steps) for n in range(steps + 1)]


def crosses(line, area):
    left, top, right, bottom = area
    return any(left <= x <= right and top <= y <= bottom for x, y in points_on(*line))


coordinates = st.integers(-3, 25).map(lambda n: 16 * n)


@settings(max_examples=60)
@given(
    st.lists(st.tuples(coordinates, coordinates), min_size=1, max_size=14),
    st.lists(st.sampled_from(NAMES) | st.text(max_size=30), min_size=1, max_size=5),
    st.lists(st.tuples(st.integers(0, 13), st.integers(0, 13)), max_size=25),
    st.sampled_from([Room(), Room(80, 2)]),
)
def test_nothing_touches_a_label_and_boxes_keep_their_order(points, names, pairs, room):
    centres, placed, hops = labels.arranged(layout(points, names, pairs), (room,) * len(points))
    areas = [label.area for label in placed]
    assert not any(crosses(hop, area) for hop in hops for area in areas)
    assert not any(one.touches(other) for one, other in itertools.combinations(areas, 2))
    assert not any(labels.box_at(centre).touches(area) for centre in centres for area in areas)
    if len(set(points)) == len(points):
        for axis in (0, 1):
            order = sorted(range(len(points)), key=lambda n: points[n][axis])
            assert order == sorted(range(len(points)), key=lambda n: centres[n][axis])


def test_a_browser_sets_no_text_under_a_hop():
    dice = random.Random(1)
    pictures = []
    for _ in range(8):
        points = [(dice.randrange(600), dice.randrange(400)) for _ in NAMES]
        pairs = [(dice.randrange(9), dice.randrange(9)) for _ in range(12)]
        pictures.append(drawn(layout(points, NAMES, pairs), "flow", [Note("busy", "888M rows\n88.8k/s")] * len(NAMES)))
    measure = """svg => {
        const frame = svg.getBoundingClientRect(), view = svg.viewBox.baseVal;
        const x = view.x - frame.left, y = view.y - frame.top;
        const texts = [...svg.querySelectorAll(".label text")].map(text => text.getBoundingClientRect());
        return [
            texts.map(box => [box.left + x, box.top + y, box.right + x, box.bottom + y]),
            [...svg.querySelectorAll(".hop line")].map(hop => ["x1", "y1", "x2", "y2"].map(n => hop[n].baseVal.value)),
        ];
    }"""
    with chromium() as browser:
        page = browser.new_page()
        page.set_content("".join(pictures))
        measured = [svg.evaluate(measure) for svg in page.query_selector_all("svg")]
    assert len(measured) == 8
    for areas, hops in measured:
        assert len(areas) > 27 and hops
        assert not any(crosses(hop, area) for hop in hops for area in areas)


def test_a_thousand_boxes_on_one_spot_are_drawn_apart_and_quickly():
    began = time.process_time()
    chain = layout([(0, 0)] * 1000, ["step"], [(n, n + 1) for n in range(999)])
    assert len(set(labels.arranged(chain, (Room(),) * 1000).centres)) == 1000
    assert time.process_time() - began < 10


def test_hiding_a_password_leaves_the_markup_whole():
    svg = drawn(layout([(0, 0)], ["db?password=hunter2"], []), "a;pwd=", [Note("")])
    assert "hunter2" not in svg and "<title>a;pwd=***</title>" in svg
