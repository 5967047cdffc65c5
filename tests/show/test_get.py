import pytest

from tests.support import (
    CAPITAL,
    CASSETTE,
    FIXTURES,
    llama_stack,
    reccli,
    save,
)


def test_get_addresses_every_container():
    assert reccli("get", "$.request.body.model", CAPITAL).out == '"smollm2-135m-f16"\n'
    assert (
        reccli("get", "-r", "$.response.body[1].choices[0].delta.content", FIXTURES / "http/chat-logprobs.http").out
        == "The\n"
    )
    rows = reccli("get", "--json", "$.request.body.messages[?(@.role == 'assistant')].content", CASSETTE).rows
    assert [(row["exchange"], row["path"]) for row in rows] == [(1, "$.request.body.messages[1].content")]


def test_escapes_in_quoted_keys_and_patterns_mean_what_they_say():
    path = save("a", llama_stack(None, {"top": {"\n": 1, "n": 2}, "list": [{"id": "a1"}, {"id": "ad"}]}))
    assert reccli("get", r"$.request.body.top['\n']", path).out == "1\n"
    assert reccli("get", r"$.request.body.list[?(@.id =~ 'a\d')].id", path).out == '"a1"\n'


@pytest.mark.parametrize("command", [["get"], ["unset"], ["set"]])
def test_no_match_exits_1_and_a_bad_expression_2(command):
    tail = ["1"] * (command == ["set"]) + [save("a", CAPITAL)]
    missing, bad = reccli(*command, "$.nowhere", *tail), reccli(*command, "$.a b", *tail)
    assert missing.status == 1
    assert bad.status == 2
    assert "nothing matches" in missing.err
    assert "bad JSONPath `$.a b`" in bad.err
