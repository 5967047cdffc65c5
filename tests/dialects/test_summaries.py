import base64
import struct

import pytest

from tests.support import FIXTURES, cassette, interaction, only, read


def test_llm_engines_other_calls_are_summed_up():
    summaries = [exchange.summary for exchange in read(FIXTURES / "llm-engine/management.http").exchanges]
    assert {summary.kind for summary in summaries} == {"file", "fine-tune", "endpoint", "download", "batch"}
    assert summaries[5].headline == "fine-tune ft-tides01 (llama-2-7b.tides, SUCCESS)"
    assert summaries[7].headline == "fine-tune ft-tides01 cancelled"


@pytest.mark.parametrize(
    "body",
    [
        {"data": [{"embedding": [0.5, 0.25]}]},
        {"data": [{"embedding": base64.b64encode(struct.pack("<2f", 0.5, 0.25)).decode()}]},
        {"embeddings": [[0.5, 0.25]]},
        {"embeddings": {"float": [[0.5, 0.25]]}},
        {"embedding": {"values": [0.5, 0.25]}, "usageMetadata": {"promptTokenCount": 3}},
    ],
)
def test_embeddings_in_every_shape(body):
    summary = only(body).summary
    assert summary.headline == "1 embedding of 2 dimensions"
    assert summary.value == [[0.5, 0.25]]


def test_an_empty_list_is_no_rerank():
    assert (
        only(cassette(interaction({"status": "scraping", "data": []}, url="https://a.example/crawl"))).kind == "unknown"
    )
