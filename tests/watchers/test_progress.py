import threading

from pykitchen.core.stop import Stop
from pykitchen.engine.execution import Run
from pykitchen.watchers.progress import Progress
from tests.engine.test_events import NUMBERS, events_of
from tests.support.kettle import step, transformation


def test_progress_shows_the_steps_of_a_running_mapping_and_forgets_them_afterwards():
    slow = step("Delay", timeout=60, scaletime="seconds")
    inner = transformation(step("MappingInput"), slow, step("MappingOutput"), path="inner.ktr")
    run, stop, seen = Run(), Stop(), {}
    progress = Progress(run.events)

    def watch():
        while not seen.get(("inner", "MappingInput"), (0,))[0]:
            stop.sleep(0.01)
            seen.update({(file.name, s.name): (s.rows, s.state) for file in progress.now() for s in file.steps})
        stop.set()

    threading.Thread(target=watch, daemon=True).start()
    events_of(transformation(NUMBERS, step("Mapping", filename=str(inner))), run, stop)
    assert seen["inner", "MappingInput"][0] == 5
    assert seen["inner", "Delay"][1] == seen["main", "Mapping"][1] == "running"
    assert progress.now() == []
