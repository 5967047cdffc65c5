import pytest

from reccli.model import Usage
from tests.samples import ARGUMENTS, WHOLE
from tests.support import only


@pytest.mark.parametrize("name", WHOLE)
def test_a_whole_reply(name):
    exchange = only(WHOLE[name])
    (choice,) = exchange.choices
    assert exchange.dialect == name.split()[0]
    assert exchange.usage == Usage(3, 2)
    assert exchange.problems == ()
    assert choice.reasoning == "Hm."
    assert choice.text == "Six."
    assert [(call.name, call.arguments) for call in choice.tool_calls] == [("tides", ARGUMENTS)]
