from reccli.model import Token
from tests.support import jsonl, only


def test_gemini_arguments_may_stream_as_paths():
    calls = [
        {"name": "tides", "willContinue": True},
        {"partialArgs": [{"jsonPath": "$.ports[0].name", "stringValue": "Ob"}]},
        {
            "partialArgs": [
                {"jsonPath": "$.ports[0].name", "stringValue": "an"},
                {"jsonPath": "$.day", "numberValue": 0},
            ]
        },
    ]
    exchange = only(jsonl({"candidates": [{"content": {"parts": [{"functionCall": call}]}}]} for call in calls))
    assert exchange.choices[0].tool_calls[0].arguments == {"ports": [{"name": "Oban"}], "day": 0}


def test_gemini_leaves_out_a_logprob_of_zero():
    result = {
        "chosenCandidates": [{"token": "Hi"}],
        "topCandidates": [{"candidates": [{"token": "Yo", "logProbability": -9}]}],
    }
    exchange = only(
        {"candidates": [{"content": {"parts": [{"text": "Hi"}]}, "finishReason": 1, "logprobsResult": result}]}
    )
    assert exchange.choices[0].tokens == [Token("Hi", 0.0, (("Yo", -9.0),))]
    assert exchange.choices[0].finish_reason == 1


def test_a_blocked_gemini_prompt_is_an_error():
    assert only({"promptFeedback": {"blockReason": "SAFETY"}}).error.type == "SAFETY"
