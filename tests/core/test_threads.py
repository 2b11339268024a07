import threading

import pytest

from pykitchen.core import machine, threads


@pytest.fixture(autouse=True, params=[1, 2, 64])
def cores(request, monkeypatch):
    monkeypatch.setattr(machine, "cores", lambda: request.param)
    return request.param


@pytest.mark.parametrize("count", [0, 1, 2, 3, 50])
def test_work_side_by_side_keeps_its_order(count):
    assert list(threads.side_by_side(str, range(count))) == list(map(str, range(count)))


@pytest.mark.parametrize("failing", ["work", "items"])
def test_a_failure_comes_after_the_results_before_it(failing):
    def share(number):
        return 12 // number

    numbers = range(4, -9, -1)
    work, items = (share, numbers) if failing == "work" else (int, map(share, numbers))
    seen = []
    with pytest.raises(ZeroDivisionError):
        seen.extend(threads.side_by_side(work, items))
    assert seen == [3, 4, 6, 12]


def test_as_many_items_are_worked_on_at_once_as_the_machine_allows(cores):
    width = min(cores, threads.MOST_AT_ONCE)
    barrier = threading.Barrier(width, timeout=30)
    items = iter(range(100))
    results = threads.side_by_side(lambda item: barrier.wait() if 2 <= item < 2 + width else None, items)
    assert [next(results) for _ in range(3)][2] in range(width)
    assert next(items) <= 3 + width
