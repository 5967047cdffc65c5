import pytest

from reccli.model import ProviderTool, Reasoning, ToolResult, Usage
from tests.rich_samples import ANTHROPIC_REQUEST, ANTHROPIC_STREAM, ANTHROPIC_WHOLE, SOURCE
from tests.support import llama_stack, only, read


@pytest.mark.parametrize("reply", [ANTHROPIC_WHOLE, ANTHROPIC_STREAM])
def test_searches_citations_and_cached_tokens_are_read(reply):
    exchange = only(llama_stack(reply))
    (choice,) = exchange.choices
    assert choice.provider_tools == (ProviderTool("web_search", {"query": "tides"}, [SOURCE]),)
    assert [(each.url, each.title, each.quote) for each in choice.citations] == [(SOURCE["url"], "Oban", "six")]
    assert exchange.usage == Usage(input=4, output=7, cached=900, cache_write=4)


def test_what_is_not_read_is_the_rest():
    assert only(ANTHROPIC_WHOLE).rest.fields == {
        "content": [{"signature": "sig"}],
        "stop_sequence": "END",
    }


def test_each_part_of_a_prompt_keeps_its_place_and_its_other_fields():
    recording = read(llama_stack(ANTHROPIC_WHOLE, ANTHROPIC_REQUEST))
    system, _, assistant, tool = recording.exchanges[0].prompt.messages
    assert system.parts[0].rest == {"cache_control": {"type": "ephemeral"}}
    assert assistant.parts[0] == Reasoning("Hm.", rest={"signature": "sig"})
    assert assistant.parts[0].location == ("request", "body", "messages", 1, "content", 0, "thinking")
    assert isinstance(tool.parts[0], ToolResult)
    assert tool.role == "tool"
    assert tool.text == "x"
    assert tool.parts[0].call_id == "toolu_a"
    assert tool.parts[0].rest == {"is_error": True}
