from benchmarks.differential.jobs.entries import write_main
from benchmarks.differential.jobs.nest import Nest, Place
from benchmarks.differential.jobs.rules import FAULTS, verdict, with_faults
from benchmarks.differential.jobs.sides import run_pykitchen
from benchmarks.differential.rules import UNEXPLAINED


def test_a_nest_runs_alike_each_time_and_one_other_value_is_unexplained(tmp_path):
    nest = Nest(0, tmp_path)
    write_main(nest, Place(depth=2))
    ours = run_pykitchen(nest)
    assert verdict(nest, run_pykitchen(nest), ours) == "agree"
    assert verdict(nest, ours._replace(log=ours.log.replace(" A=[", " A=[x", 1)), ours) == UNEXPLAINED
    assert with_faults(nest, FAULTS).seen(in_any_order=True)[1:]
