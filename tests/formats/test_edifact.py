import pytest

from pykitchen.core.errors import KettleError
from pykitchen.formats.edifact import as_xml


def test_released_signs_indexes_and_empty_values():
    xml = as_xml("UNA:+.? 'LIN:1+a?+b::??é<'\r\nUNZ'\n")
    assert xml.replace("\t", "").replace("\n", "").partition("?>")[2] == (
        "<edifact><LIN><index>1</index><element><value>a+b</value><value></value><value>?&#233;&lt;</value></element>"
        "</LIN><UNZ></UNZ></edifact>"
    )


@pytest.mark.parametrize("message", ["QTY+1", "QTY+", "+1'", "A+?x'", "<b>+1'"])
def test_malformed_messages(message):
    with pytest.raises(KettleError, match="error parsing edi on line 1"):
        as_xml(message)
