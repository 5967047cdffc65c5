import pytest

from tests.samples import ANTHROPIC_BATCH, OPENAI_BATCH
from tests.support import cassette, interaction, jsonl, only


@pytest.mark.parametrize("results", [OPENAI_BATCH, ANTHROPIC_BATCH])
def test_a_downloaded_batch_is_one_exchange_with_several_answers(results):
    exchange = only(cassette(interaction(jsonl([results[0], results[0]]))))
    assert [choice.text for choice in exchange.choices] == ["Six.", "Six."]
    assert exchange.problems == ()
