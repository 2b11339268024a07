import pytest

from pykitchen.core.errors import Unsupported
from pykitchen.engine import left_out, registry


@pytest.mark.parametrize(
    ("type_id", "kind"),
    [
        ("PentahoReportingOutput", "it makes a report"),
        ("HadoopEnterPlugin", "it is part of MapReduce"),
        ("SAPINPUT", "it ships with Kettle"),
        ("CiviCrmInput", "it comes from a third-party plug-in"),
    ],
)
def test_a_refusal_says_what_kind_of_type_it_is(type_id, kind):
    with pytest.raises(Unsupported, match=f"is not supported: {kind}"):
        registry.find(registry.STEPS, type_id)


def test_no_type_that_is_built_is_listed():
    built = [*registry.built_in(registry.STEPS), *registry.built_in(registry.ENTRIES)]
    assert [type_id for type_id in built if "plug-in" not in left_out.reason(type_id)] == []
