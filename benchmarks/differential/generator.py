"""Makes the transformation of a seed."""

from benchmarks.differential import field_steps, row_steps
from benchmarks.differential.flow import VALUES, Flow
from tests.support.kettle import transformation

RECIPES = field_steps.RECIPES + row_steps.RECIPES


def generate(seed, folder):
    """A grid, one to four recipes and a Text file output. Its files go below the folder in the parameter OUT."""
    flow = Flow(seed)
    flow.grid([*VALUES, "String", flow.choice(list(VALUES))], rows=flow.randint(20, 60))
    for _ in flow.times(4):
        while not _extended(flow):
            pass
    flow.write()
    path = folder / f"{seed}.ktr"
    transformation(*flow.steps, hops=flow.hops, parameters={"OUT": folder / "kettle"}, path=path, size_rowset=10_000)
    return flow


def _extended(flow):
    """A recipe that finds no field of the type that it needs is taken back."""
    before = list(flow.steps), list(flow.hops), dict(flow.fields), flow.last
    try:
        flow.choice(RECIPES)(flow)
    except IndexError:
        flow.steps, flow.hops, flow.fields, flow.last = before
        return False
    return True
