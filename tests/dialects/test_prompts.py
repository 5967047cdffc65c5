import pytest

from reccli.model import ToolCall
from tests.samples import ARGUMENTS
from tests.support import completion, llama_stack, only


@pytest.mark.parametrize(
    "request_",
    [
        {
            "messages": [
                {"role": "system", "content": "Be brief."},
                {"role": "user", "content": [{"type": "text", "text": "When?"}]},
                {"role": "assistant", "tool_calls": [{"function": {"name": "tides", "arguments": '{"port": "Oban"}'}}]},
                {"role": "tool", "content": "Six."},
            ]
        },
        {
            "system": [{"type": "text", "text": "Be brief."}],
            "messages": [
                {"role": "user", "content": "When?"},
                {"role": "assistant", "content": [{"type": "tool_use", "name": "tides", "input": ARGUMENTS}]},
                {"role": "user", "content": [{"type": "tool_result", "content": "Six."}]},
            ],
        },
        {
            "instructions": "Be brief.",
            "input": [
                {"role": "user", "content": [{"type": "input_text", "text": "When?"}]},
                {"type": "function_call", "name": "tides", "arguments": '{"port": "Oban"}'},
                {"type": "function_call_output", "output": "Six."},
            ],
        },
        {
            "config": {"system_instruction": {"parts": [{"text": "Be brief."}]}},
            "contents": [
                {"parts": [{"text": "When?"}]},
                {"role": "model", "parts": [{"functionCall": {"name": "tides", "args": ARGUMENTS}}]},
                {"role": "user", "parts": [{"functionResponse": {"name": "tides", "response": "Six."}}]},
            ],
        },
    ],
)
def test_one_conversation_in_four_apis(request_):
    messages = only(llama_stack(completion("Six."), request_)).prompt.messages
    assert [(message.role, message.text, message.tool_calls) for message in messages] == [
        ("system", "Be brief.", []),
        ("user", "When?", []),
        ("assistant", "", [ToolCall(None, "tides", ARGUMENTS)]),
        ("tool", "Six.", []),
    ]
