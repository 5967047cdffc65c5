import json

import pytest

from tests.samples import DIALECTS
from tests.support import cassette, chat, completion, interaction, llama_stack, only, prompt, reccli, record, save, sse


@pytest.mark.parametrize("dialect", DIALECTS)
def test_text_is_replaced_where_chunks_split_it(dialect):
    path = save("a.yaml", cassette(interaction(sse(DIALECTS[dialect](["In Br", "est now"])), prompt("And Brest?"))))
    assert reccli("replace", "Brest", "Roscoff", path).status == 0
    exchange = only(path)
    assert (exchange.choices[0].text, exchange.problems) == ("In Roscoff now", ())
    assert exchange.prompt.messages[0].text == "And Roscoff?"


def test_only_text_is_replaced():
    path = save("a.yaml", cassette(interaction(completion("A demo"), prompt("The user's demo"))))
    reccli("replace", "demo", "trial", path), reccli("replace", "user", "guest", path)
    assert (only(path).request.body, only(path).model) == (prompt("The guest's trial"), "demo")
    assert reccli("replace", "absent", "x", path).status == 1


def test_arguments_stay_json():
    call = {"id": "c", "function": {"name": "tides", "arguments": json.dumps({"port": "Bréhat"})}}
    path = save("a.yaml", cassette(interaction(completion(None, tool_calls=[call]))))
    reccli("replace", "Bréhat", 'the "isle"', path), reccli("replace", "tides", "almanac", path)
    (changed,) = only(path).choices[0].tool_calls
    assert (changed.name, changed.arguments) == ("almanac", {"port": 'the "isle"'})


def test_a_tests_other_files_keep_in_step():
    first = record(llama_stack(chat("Brest"), prompt()))
    record(llama_stack(chat("Six"), {"messages": [{"role": "assistant", "content": "Brest"}]}))
    assert "renamed" in reccli("replace", "Brest", "Roscoff", first).out
    assert (reccli("ls", "--grep", "Brest", "--paths").out, reccli("rekey", "--check").status) == ("", 0)
