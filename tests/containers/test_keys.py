import hashlib
import json

import pytest

from reccli.containers.llama_stack import keys
from tests.support import llama_stack


def sha(value):
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


def test_the_key_covers_the_method_the_urls_path_the_body_and_the_test():
    document = llama_stack(None, {"n": 1}, "t.py::test_a", "https://host/v1/v1/chat")
    hashed = {"method": "POST", "endpoint": "/v1/v1/chat", "body": {"n": 1}}
    assert keys.key(document) == sha(hashed | {"test_id": "t.py::test_a"})
    assert keys.key(document, keys.FIRST) == sha(hashed)[:12]


UUID = "3f6c1a52-7d0e-4b8a-9c41-5e2f8b7a0d13"


@pytest.mark.parametrize(
    ("since", "body", "same_as"),
    [
        (keys.ROUNDING, {"t": 0.1234567, "s": "at 1.234567"}, {"t": 0.12346, "s": "at 1.23457"}),
        (keys.BEDROCK, {"stream_options": {}}, {}),
        (keys.PROJECT_ID, {"extra_body": {"project_id": "p"}}, {"extra_body": {}}),
        (keys.SEARCH_RESULTS, ["score: 0.5, attributes: {a: 1}"], ["score: __NORMALIZED__"]),
        (keys.SEARCH_RESULTS, [f"document_id: {UUID} <|{UUID}|>"], ["document_id: __NORMALIZED__ <|__NORMALIZED__|>"]),
    ],
)
def test_each_scheme_adds_its_rule(since, body, same_as):
    a, b = (llama_stack(None, request, url="https://bedrock.example/v1") for request in (body, same_as))
    assert [keys.key(a, scheme) == keys.key(b, scheme) for scheme in keys.SCHEMES] == [
        scheme >= since for scheme in keys.SCHEMES
    ]


def test_tool_calls_and_plain_model_lists_are_keyed_without_a_test():
    call = {"provider": "search", "tool_name": "web_search", "kwargs": {"query": "tides"}}
    assert keys.key({"test_id": "t", "request": call | {"test_id": "t"}}) == sha(call)
    models = llama_stack([{"id": "b"}, {"id": "a"}], {}, url="http://host/v1/models")
    models["request"]["endpoint"] = "/v1/models"
    key = sha({"method": "POST", "endpoint": "/v1/models", "body": {}})
    assert keys.right_name("", models) == f"models-{key}-{hashlib.sha256(b'a|b').hexdigest()[:8]}.json"
