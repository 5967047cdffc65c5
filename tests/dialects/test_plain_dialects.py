import pytest

from tests.samples import INLINE_BATCH, PLAIN_DIALECTS, aws_frame, b64
from tests.support import cassette, interaction, only, reccli, save, sse

REPLICATE = b"".join(b"event: output\ndata: %s\n\n" % piece for piece in (b"At ", b"6", b"\ndata: ", b"sharp"))
BODIES = {
    **{name: sse(build(["At ", "6\n", "sharp"])) for name, build in PLAIN_DIALECTS.items()},
    "replicate": REPLICATE + b"event: done\ndata: {}\n\n",
    "bedrock-agents": aws_frame("trace", {"step": 1}) + aws_frame("chunk", {"bytes": b64(b"At 6\nsharp")}),
}


@pytest.mark.parametrize("dialect", BODIES)
def test_it_is_read_and_edited(dialect):
    path = save("a.yaml", cassette(interaction(BODIES[dialect])))
    exchange = only(path)
    assert exchange.dialect == dialect
    assert exchange.choices[0].text == "At 6\nsharp"
    assert exchange.problems == ()
    assert reccli("edit", path, "--text", "At 7\nsharp").status == 0
    assert only(path).choices[0].text == "At 7\nsharp"


def test_a_replicate_stream_with_no_end_is_cut_short():
    assert [problem.code for problem in only(cassette(interaction(REPLICATE))).problems] == ["cut-short"]


def test_tgi_gives_logprobs_and_a_list_of_one_is_no_stream():
    body = [{"generated_text": "Six", "details": {"tokens": [{"text": "Six", "logprob": -0.25}]}}]
    exchange = only(cassette(interaction(body)))
    assert exchange.streamed is False
    assert exchange.choices[0].tokens[0].logprob == -0.25


def test_inline_batch_answers_are_choices():
    body = {"results": INLINE_BATCH["results"] * 2}
    assert [choice.text for choice in only(cassette(interaction(body))).choices] == ["Six", "Six"]
