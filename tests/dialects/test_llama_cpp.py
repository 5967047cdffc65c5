import math

from reccli.model import Token
from tests.support import jsonl, only


def test_old_llama_cpp_gives_probabilities_and_repeats_them_at_the_end():
    entries = [{"content": "Hi", "probs": [{"tok_str": "Hi", "prob": 0.5}, {"tok_str": "Yo", "prob": 0}]}]
    events = [{"content": "Hi", "stop": False}, {"content": "", "stop": True, "stopped_eos": True}]
    (choice,) = only(jsonl(event | {"completion_probabilities": entries} for event in events)).choices
    assert choice.tokens == [Token("Hi", math.log(0.5), (("Hi", math.log(0.5)), ("Yo", -math.inf)))]
    assert choice.finish_reason == "eos"
