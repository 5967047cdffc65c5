import pytest

from tests.support import cassette, completion, interaction, jsonl, only

OPENAI_BATCH = [
    {"custom_id": "a", "response": {"status_code": 200, "body": completion("Six.")}, "error": None},
    {"custom_id": "b", "response": None, "error": {"code": "batch_expired", "message": "Too late"}},
]


ANTHROPIC_BATCH = [
    {
        "custom_id": "a",
        "result": {
            "type": "succeeded",
            "message": {"content": [{"type": "text", "text": "Six."}], "stop_reason": "end_turn"},
        },
    },
    {"custom_id": "b", "result": {"type": "errored", "error": {"type": "error", "error": {"message": "Too late"}}}},
]


@pytest.mark.parametrize("results", [OPENAI_BATCH, ANTHROPIC_BATCH])
def test_a_downloaded_batch_is_one_exchange_with_several_answers(results):
    exchange = only(cassette(interaction(jsonl([results[0], results[0]]))))
    assert ([choice.text for choice in exchange.choices], exchange.problems) == (["Six.", "Six."], ())
