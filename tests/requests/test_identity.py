"""Every command has the same idea of which requests are the same."""

import pytest

from reccli.requests import addresses
from reccli.requests.identity import Part, RequestIdentity
from tests import servers
from tests.serve.support import needs_a_fork, served
from tests.support import URL, cassette, completion, interaction, prompt, reccli, save


def with_a_call(call_id, temperature):
    call = {"id": call_id, "type": "function", "function": {"name": "tides", "arguments": "{}"}}
    request = prompt(temperature=temperature)
    request["messages"] += [{"role": "assistant", "tool_calls": [call]}]
    request["messages"] += [{"role": "tool", "tool_call_id": call_id, "content": "Six"}]
    return request


FIRST, TWIN = with_a_call("call_a", 1.0), dict(reversed(with_a_call("call_b", 1).items()))


@pytest.mark.parametrize(
    ("url", "body", "part"),
    [
        (URL.replace("chat/", "other/"), FIRST, Part.ADDRESS),
        (URL, FIRST | {"model": "other"}, Part.MODEL),
        (URL, FIRST | {"temperature": 0}, Part.PARAMETERS),
        (URL, FIRST | {"stream": True}, Part.DELIVERY | Part.PARAMETER_NAMES),
    ],
)
def test_a_difference_counts_unless_its_part_is_left_out(url, body, part):
    first, other = RequestIdentity("POST", URL, FIRST), RequestIdentity("POST", url, body)
    assert not first.is_same(other)
    assert first.is_same(other, without=part)


@needs_a_fork
def test_serve_why_rerun_and_diff_agree_on_two_spellings_of_one_request():
    other_url = URL.replace("/v1/", "/openai/v2/") + "?api-version=2"
    save("old/a.yaml", cassette(interaction(completion("Six"), FIRST)))
    twin = save("new/b.yaml", cassette(interaction(completion("Six"), TWIN, url=other_url)))
    with served("old") as server:
        assert server.ask(TWIN, addresses.without_origin(other_url)).text == "Six"
    assert [row["remedy"] for row in reccli("why", "--request", twin, "old", "--json").rows] == ["adopt"]
    assert [bool(row["a"] and row["b"]) for row in reccli("diff", "old", "new", "--json").rows] == [True]
    with servers.serving() as provider:
        assert reccli("rerun", "old", "new", "--url", provider.url, "-o", "results").status == 0
    assert len(provider.received) == 1


@pytest.mark.parametrize(
    "url",
    [
        URL.replace("example.com", "example.org"),
        URL.replace("/v1/", "/openai/deployments/small/"),
        URL + "?alt=sse",
        URL + "?region=west",
    ],
)
def test_another_host_deployment_or_query_is_more_than_a_new_spelling(url):
    assert not addresses.is_only_respelled(URL, url)
