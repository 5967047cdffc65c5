"""The expected figures are worked out here from their definitions, or taken from a table of Student's t."""

from math import exp, log, sqrt
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reccli.diff.summary import totals
from reccli.meaning import kl_bound
from reccli.model import Token
from tests.support import chunk, llama_stack, prompt, reccli, save, token


def reply(*steps, finish="stop"):
    """Each step is the chosen token, and the probability of each alternative."""
    events = []
    for chosen, chances in steps:
        top = [(text, log(chance)) for text, chance in chances.items()]
        events.append(chunk(chosen, logprobs=[token(chosen, log(chances[chosen]), top)]))
    return [*events, chunk(finish=finish)]


A = reply(("a", {"a": 0.8, "b": 0.1}), ("c", {"c": 0.5, "d": 0.3, "e": 0.1}), ("x", {"x": 1.0}))
B = reply(("a", {"a": 0.6, "b": 0.2}), ("d", {"d": 0.6, "c": 0.2, "f": 0.1}), ("y", {"y": 1.0}))
FIRST = 0.8 * log(0.8 / 0.6) + 0.1 * log(0.1 / 0.2) + 0.1 * log(0.1 / 0.2)
SECOND = 0.5 * log(0.5 / 0.2) + 0.3 * log(0.3 / 0.6) + 0.2 * log(0.2 / 0.2)


def saved(a, b, question="When is low tide?", name="1.json", **parameters):
    save(f"a/{name}", llama_stack(a, prompt(question)))
    save(f"b/{name}", llama_stack(b, prompt(question) | parameters))


def summarised():
    (row,) = reccli("diff", "--summary", "--json", "a", "b").rows
    return row


def test_one_pair_over_the_positions_with_the_same_context():
    saved(A, B)
    found = reccli("diff", "--json", "a", "b").rows[0]["divergence"]
    assert found.pop("shared_perplexity") == pytest.approx({"a": 1 / 0.8, "b": 1 / 0.6})
    assert found == pytest.approx(
        {
            "positions": 2,
            "ranked": 2,
            "same_top": 1,
            "kl_lower_bound": (FIRST + SECOND) / 2,
            "coverage": (0.9 + 0.8) / 2,
            "mean_change": (-0.2 - 0.3) / 2,
            "rms_change": sqrt((0.2**2 + 0.3**2) / 2),
        }
    )
    assert '2 "c" 50.0% "d" 60.0% -30.0%' in " ".join(reccli("diff", "--tokens", "a", "b").out.split())


def test_no_verdict_is_passed_when_the_prompts_differ():
    saved(A, B, **prompt("When is high tide?"))
    assert summarised()["logprobs"] is None
    assert "near tie" not in reccli("diff", "a", "b").out.lower()
    assert reccli("diff", "--close", "a", "b").status == 1


def test_a_scored_prompt_counts():
    for name, chance in (("a", 0.5), ("b", 0.25)):
        scores = [None, {"7": {"logprob": log(chance), "rank": 1, "decoded_token": " tide"}}]
        save(f"{name}/1.json", llama_stack([chunk("Six", finish="stop") | {"prompt_logprobs": scores}]))
    assert summarised()["logprobs"]["shared_perplexity"] == pytest.approx({"a": 2, "b": 4})


def test_a_summary_counts_agreement_only_where_there_is_any_and_puts_the_worst_first():
    saved(A, A, "Calm?", "1.json")
    saved(A, B, "Rough?", "2.json")
    saved(A, B, "Rough?", "3.json")
    row = summarised()
    assert row["agree"]["text"] == {"same": 1, "of": 3}
    assert row["agree"]["tool_calls"] == {"same": 0, "of": 0}
    found = row["logprobs"]
    assert found["prompts"] == 2
    assert found["positions"] == 7
    assert found["too_few"] is True
    assert [each["prompt"] for each in found["worst"]] == ["Rough?", "Calm?"]
    assert found["noise_floor"]["kl_lower_bound"] == 0


def test_a_recorded_prompt_is_inert_in_a_summary():
    saved(A, B, "<script>`x`|")
    reccli("diff", "--summary", "a", "b", "--html", "page.html")
    assert "<script>" not in Path("page.html").read_text("utf-8")
    assert "`` <script>`x`\\| ``" in reccli("diff", "--summary", "a", "b", "--markdown").out


@pytest.mark.parametrize(("count", "t"), [(3, 4.303), (13, 2.179), (31, 2.042)])
def test_the_interval_is_students_on_the_prompts_means(count, t):
    values = [10.0 + number for number in range(count)]
    mean = sum(values) / count
    margin = t * sqrt(sum((value - mean) ** 2 for value in values) / (count - 1) / count)
    for tokens_each in (1, 50):  # more tokens of one prompt are no more evidence
        interval = totals.clustered_interval([[value] * tokens_each for value in values])
        assert interval == pytest.approx((mean - margin, mean + margin), rel=1e-3)


@pytest.mark.parametrize(
    ("other", "status"),
    [
        (B, 0),
        (reply(("a", {"a": 0.8}), ("f", {"f": 0.6, "c": 0.2})), 1),
        (reply(("a", {"a": 0.8}), ("d", {"d": 0.6, "f": 0.2})), 1),
        (reply(("a", {"a": 0.8}), finish="length"), 0),
        ([chunk("other"), chunk(finish="stop")], 1),
    ],
)
def test_close_needs_each_choice_among_the_others_alternatives(other, status):
    saved(A, other)
    assert reccli("diff", "--close", "a", "b").status == status


def test_slack_is_for_logprobs_alone():
    first, second = reply(("a", {"a": 0.8, "b": 0.1})), reply(("a", {"a": 0.78, "c": 0.101}))
    saved(first, second)
    assert [reccli("diff", "a", "b", "--logprob-tolerance", slack).status for slack in (0.01, 0.05)] == [1, 0]
    saved(first, second, temperature=0.01)
    assert reccli("diff", "a", "b", "--logprob-tolerance", 0.05).status == 1


@pytest.mark.parametrize(
    ("chosen", "top", "is_warned"),
    [
        (("a", -0.1), [("a", -0.1), ("b", -0.2)], True),
        (("c", -0.2), [("a", -0.1), ("b", -2.5)], True),
        (("a", 900), [("a", 900)], True),
        (("a", -0.1), [("a", -0.1), ("b", -2.5), ("a", -0.1)], False),
        (("a", 0), [("a", 0), ("b", -5.3)], False),
    ],
    ids=["the alternatives", "with the chosen token", "logits", "listed twice", "rounded"],
)
def test_alternatives_that_are_more_than_certain_get_a_warning(chosen, top, is_warned):
    events = [chunk(chosen[0], logprobs=[token(*chosen, top)], finish="stop")]
    assert ("more than 100%" in reccli("show", save("a.json", llama_stack(events))).err) == is_warned


def listing(chances, most, chosen):
    logprobs = {str(number): log(chance / sum(chances)) for number, chance in enumerate(chances)}
    top = sorted(logprobs.items(), key=lambda item: -item[1])[:most]
    return Token(str(chosen), logprobs[str(chosen)], tuple(top))


weights = st.lists(st.floats(-9, 0).map(exp), min_size=8, max_size=8)


@given(weights, weights, st.integers(0, 8), st.integers(0, 7), st.integers(0, 7), st.booleans())
def test_the_bound_is_never_above_the_true_divergence(p, q, most, own, other, lists_the_chosen):
    a, b = listing(p, most, own), listing(q, most, other)
    if lists_the_chosen:
        b = b._replace(top=(*b.top, (b.text, b.logprob)))
    truth = sum(x / sum(p) * log(x / sum(p) / (y / sum(q))) for x, y in zip(p, q, strict=True))
    bound = kl_bound.find_bound(a, b).kl
    assert bound <= truth + 1e-5
    assert most < 8 or bound == pytest.approx(truth, abs=1e-5)


def test_the_chosen_tokens_own_logprob_counts():
    a = Token("Yes", log(0.99), (("Yes", log(0.99)), ("Sure", log(0.005))))
    b = Token("Yes", log(0.0001), (("No", log(0.99)), ("Never", log(0.005))))
    assert kl_bound.find_bound(a, b).kl > 0.99 * log(0.99 / 0.0001) - 0.1


def test_lists_that_share_nothing_prove_a_large_divergence():
    a = Token("Yes", log(0.9), (("Yes", log(0.9)), ("Sure", log(0.08))))
    b = Token("No", log(0.9), (("No", log(0.9)), ("Never", log(0.08))))
    assert kl_bound.find_bound(a, b).kl > 0.9 * log(0.9 / 0.02) - 0.1


def test_a_small_divergence_keeps_two_digits():
    saved(reply(("a", {"a": 0.6, "b": 0.4})), reply(("a", {"a": 0.61, "b": 0.39})))
    assert "at least 0.00021 nats" in reccli("diff", "--summary", "a", "b").out


@pytest.mark.parametrize(
    ("hosts", "sides"), [(("one", "one"), ("--models", "one/demo", "two/demo")), (("one", "two"), ("all", "all"))]
)
def test_another_providers_reply_is_no_rerun(hosts, sides):
    for provider, host, events in zip(("one", "two"), hosts, (A, B), strict=True):
        test_id, url = f"test_a.py::test_a[txt={provider}/demo]", f"http://{host}.example/v1/chat/completions"
        save(f"all/{provider}.json", llama_stack(events, test_id=test_id, url=url))
    (row,) = reccli("diff", "--summary", "--json", *sides).rows
    assert row["logprobs"]["noise_floor"] is None
