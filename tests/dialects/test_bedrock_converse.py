from reccli.model import ProviderTool
from tests.rich_samples import CONVERSE_REQUEST
from tests.samples import WHOLE
from tests.support import llama_stack, only


def test_a_tool_that_the_provider_ran_has_its_result():
    content = [
        {"toolUse": {"toolUseId": "t1", "name": "interpreter", "type": "server_tool_use", "input": {"code": "6*7"}}},
        {"toolResult": {"toolUseId": "t1", "content": [{"text": "42"}]}},
    ]
    (choice,) = only({"output": {"message": {"content": content}}, "stopReason": "end_turn"}).choices
    assert choice.provider_tools == (ProviderTool("interpreter", {"code": "6*7"}, [{"text": "42"}]),)


def test_a_prompt_has_its_tools_and_results():
    prompt = only(llama_stack(WHOLE["bedrock-converse"], CONVERSE_REQUEST)).prompt
    assert [(message.role, message.text) for message in prompt.messages][-1] == ("tool", '{"a": 1}')
    assert [tool.name for tool in prompt.tools] == ["tides"]
    assert list(prompt.parameters["toolConfig"]) == ["toolChoice"]
