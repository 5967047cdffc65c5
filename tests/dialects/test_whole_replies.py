import pytest

from reccli.model import Usage
from tests.samples import ARGUMENTS, WHOLE
from tests.support import only


@pytest.mark.parametrize("name", WHOLE)
def test_a_whole_reply(name):
    exchange = only(WHOLE[name])
    (choice,) = exchange.choices
    assert (exchange.dialect, exchange.usage, exchange.problems) == (name.split()[0], Usage(3, 2), ())
    assert (choice.reasoning, choice.text, [(call.name, call.arguments) for call in choice.tool_calls]) == (
        "Hm.",
        "Six.",
        [("tides", ARGUMENTS)],
    )
