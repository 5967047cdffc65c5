"""An empty field counts in a request, and a volatile field of a reply is noise even if only one side has it."""

import pytest

from tests.support import cassette, completion, interaction, prompt, reccli, save

CALL = {"role": "assistant", "tool_calls": [{"id": "c1", "function": {"name": "tide", "arguments": "{}"}}]}


def paths(old, new, *options):
    files = [save(name, cassette(interaction(completion("Six"), sent))) for name, sent in (("a", old), ("b", new))]
    [row] = reccli("diff", *files, "--json", *options).rows
    return [change["path"] for change in row["changes"]]


def with_call(*more, **fields):
    return {"model": "demo", "messages": [CALL | fields, *more]}


@pytest.mark.parametrize(
    ("old", "new", "changed"),
    [
        (with_call(content=None), with_call(), ["prompt[0].content"]),
        (with_call(content=None), with_call(content=""), ["prompt[0].content"]),
        (with_call(content=None), with_call({"role": "user", "content": "And?"}), ["prompt[1]", "prompt[0].content"]),
        (prompt(seed=None), prompt(), ["parameters.seed"]),
        (prompt(), prompt(tools=[]), ["parameters.tools"]),
        (prompt(options={"seed": None, "top_k": 1}), prompt(options={"top_k": 1}), ["parameters.options.seed"]),
        (prompt(topK=""), prompt(), ["parameters.top_k"]),
        (prompt(tools=[{"name": "a", "strict": None}]), prompt(tools=[{"name": "a"}]), ["parameters.tools[0].strict"]),
    ],
)
def test_an_empty_field_of_a_request_is_one_change(old, new, changed):
    assert paths(old, new) == changed


@pytest.mark.parametrize("ignored", ["$.prompt", "$.prompt[*].content", "$.request.body.messages[*].content"])
def test_it_can_be_ignored(ignored):
    assert paths(with_call(content=None), with_call(), "--ignore", ignored) == []


@pytest.mark.parametrize("old", [{}, {"created_at": None, "eval_duration": None}])
def test_a_time_that_only_one_reply_has_is_noise(old):
    reply = {"model": "demo", "embeddings": [[0.5, 0.25]]}
    new = {"created_at": "1970-01-01T00:00:00Z", "eval_duration": 0}
    url = "http://127.0.0.1:9/api/embed"
    files = [save(name, cassette(interaction(reply | own, url=url))) for name, own in (("a", old), ("b", new))]
    assert reccli("diff", *files).out.startswith("same: they differ only in times")
