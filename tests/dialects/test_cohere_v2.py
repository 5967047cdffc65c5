from reccli.model import Token
from tests.support import only


def test_a_stretch_of_text_has_the_sum_of_its_logprobs():
    logprobs = [{"text": "Six.", "logprobs": [-0.25, -0.5], "token_ids": [7, 8]}]
    exchange = only({"message": {"content": [{"text": "Six."}]}, "finish_reason": "COMPLETE", "logprobs": logprobs})
    assert exchange.choices[0].tokens == [Token("Six.", -0.75, ())]
    assert exchange.rest.token_details == {"token_ids": [7, 8]}
