from reccli.model import Token
from tests.rich_samples import EXCHANGES
from tests.support import only


def test_vllm_scores_the_prompt_too():
    exchange = only(EXCHANGES["openai-completions whole"][1])
    assert exchange.prompt_tokens == [Token("", None, ()), Token("?", -2.5, (("?", -2.5),))]
