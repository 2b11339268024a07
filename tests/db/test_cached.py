import threading
from concurrent.futures import ThreadPoolExecutor

from pykitchen.db.cached import cached_property


def test_a_value_is_computed_once_and_holds_up_no_other_instance():
    both = threading.Barrier(2, timeout=10)

    class Step:
        @cached_property
        def place(self):
            return both.wait()

    steps = [Step(), Step()]
    with ThreadPoolExecutor(2) as pool:
        places = list(pool.map(lambda each: each.place, steps))
    assert sorted(places) == [0, 1]
    assert [each.place for each in steps] == places
