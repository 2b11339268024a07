from benchmarks.differential.generator import generate
from benchmarks.differential.rules import UNEXPLAINED, Case, verdict
from benchmarks.differential.sides import Result, run_pykitchen


def test_a_seed_gives_one_transformation_that_runs(tmp_path):
    assert generate(1, tmp_path).steps == generate(1, tmp_path).steps != generate(2, tmp_path).steps
    result = run_pykitchen(tmp_path, 1)
    assert result.ok
    assert any(result.files.values())


def test_a_rule_explains_only_its_own_difference(tmp_path):
    def judged(theirs, ours):
        return verdict(Case(generate(1, tmp_path), Result(True, "", {"a": theirs}), Result(True, "", {"a": ours})))

    assert judged(b"x,1,000", b"x,1,000") == "agree"
    assert judged(b"x,1,000", b'x,"1,000"') == "A number that holds the separator"
    assert judged(b"x,1,000\ny", b'x,"1,000"\nz') == UNEXPLAINED
