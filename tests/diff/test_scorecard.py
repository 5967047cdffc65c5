"""The scorecard of `diff --summary`, and its gates."""

import re
from pathlib import Path

import pytest

from tests.meaning.test_divergence import A, B
from tests.support import completion, llama_stack, prompt, reccli, save

SCHEMA = {"type": "object", "properties": {"x": {"type": "number"}}, "required": ["x"]}
TOOLS = [{"type": "function", "function": {"name": name, "parameters": SCHEMA}} for name in ("add", "halve")]
FORMAT = {"type": "json_schema", "json_schema": {"name": "sum", "schema": SCHEMA}}


def calling(*calls):
    listed = [{"id": "c", "type": "function", "function": {"name": name, "arguments": text}} for name, text in calls]
    return completion(None, tool_calls=listed)


VALID, INVALID = calling(("add", '{"x": 5}')), calling(("add", '{"x": "5"}'))


def save_pairs(*pairs, **parameters):
    for number, replies in enumerate(pairs):
        for side, reply in zip("ab", replies, strict=True):
            save(f"{side}/{number:02}.json", llama_stack(reply, prompt(f"Question {number}", **parameters)))


def summarised(*options):
    (row,) = reccli("diff", "--summary", "--json", "a", "b", *options).rows
    return row


def test_each_call_is_held_against_the_offered_tools():
    several = calling(("add", '{"x": 1}'), ("add", "{}"), ("add", '{"x": '), ("subtract", '{"x": 1}'))
    save_pairs((VALID, several), tools=TOOLS)
    row = summarised()
    assert [row["a"]["tool_calls"], row["a"]["invalid_tool_calls"]] == [1, 0]
    assert [row["b"]["tool_calls"], row["b"]["invalid_tool_calls"]] == [4, 3]
    assert "subtract, which was not offered" in row["b"]["examples"]["invalid_tool_calls"][2]["reason"]


@pytest.mark.parametrize(
    "parameters",
    [
        {"tools": [{"type": "function", "function": {"name": "add", "parameters": {"$ref": "other.json"}}}]},
        {"toolset": "arithmetic"},
    ],
    ids=["an unusable schema", "an unknown parameter"],
)
def test_a_call_that_cannot_be_judged_is_not_called_invalid(parameters):
    save_pairs((VALID, INVALID), **parameters)
    assert summarised()["b"]["invalid_tool_calls"] == 0


def test_errors_cuts_formats_and_cached_tokens_are_counted_for_their_side():
    good = completion('{"x": 1}')
    cut = completion('{"x": 1}') | {"usage": {"prompt_tokens": 9, "prompt_tokens_details": {"cache_write_tokens": 7}}}
    cut["choices"][0]["finish_reason"] = "length"
    error = {"error": {"message": "Too long."}}
    save_pairs((good, error), (cut, good), (good, completion("One.")), (good, completion("{}")), response_format=FORMAT)
    row = summarised()
    keys = ("errors", "cut_off", "invalid_format", "cache_write_tokens")
    assert [row["a"][key] for key in keys] == [0, 1, 0, 7]
    assert [row["b"][key] for key in keys] == [1, 0, 2, 0]


def test_tool_use_agrees_step_by_step():
    both = (("add", '{"x": 1}'), ("add", '{"x": 2}'))
    others = [completion("Five."), calling(("halve", '{"x": 5}')), calling(("add", '{"x": 6}'))]
    save_pairs(*((VALID, other) for other in others), (calling(*both), calling(*both[::-1])), tools=TOOLS)
    agree = summarised()["agree"]
    assert agree["called_a_tool"] == {"same": 3, "of": 4}
    assert agree["tool_names"] == {"same": 2, "of": 3}
    assert agree["tool_arguments"] == {"same": 1, "of": 2}


def test_pairs_with_different_prompts_count_for_no_agreement():
    for model, result in (("first", "Calm."), ("second", "Rough.")):
        asked = prompt(model=model)
        asked["messages"].append({"role": "tool", "content": result})
        save(f"all/{model}.json", llama_stack(completion(result), asked, test_id=f"test_a.py::test_a[txt={model}]"))
    sides = ("--models", "first", "second", "all")
    (row,) = reccli("diff", "--summary", "--json", *sides).rows
    assert row["agree"]["text"] == {"same": 0, "of": 0}
    assert row["prompts_differ"] == 1
    listed = reccli("diff", *sides).out
    assert "The prompts differ in 1 pair" in listed
    assert "0 of 1" not in listed


def test_every_view_opens_with_the_verdict_and_leads_to_the_examples():
    save_pairs(*[(VALID, VALID)] * 2, *[(VALID, INVALID)] * 6, tools=TOOLS)
    verdict = "B breaks its tool schemas in 6 of 8 calls; A in none."
    for options in ([], ["--markdown"]):
        shown = reccli("diff", "--summary", "a", "b", *options).out
        assert shown.strip("*").startswith(verdict)
        assert "b/02.json" in shown
    assert "b/07.json" in reccli("diff", "--summary", "a", "b", "--full").out

    reccli("diff", "--summary", "a", "b", "--html", "page.html")
    page = Path("page.html").read_text("utf-8")
    assert re.search("<h1>(.*?)</h1>", page)[1] == verdict
    target = re.search('href="#([^"]*)">b/07.json', page)[1]
    assert re.search(f'<b>Question 7</b> <span>tool[^<]*</span></summary><div id="{target}"', page)


@pytest.mark.parametrize(
    ("only_a", "only_b", "both", "status"),
    [(0, 4, 0, 0), (0, 5, 0, 1), (0, 5, 20, 1), (1, 6, 0, 0), (1, 7, 0, 1), (9, 0, 0, 0)],
)
def test_no_worse_is_the_exact_test_of_the_pairs_that_differ(only_a, only_b, both, status):
    sound = [(VALID, VALID)] * 50  # so that no gap is over a tenth
    faulty = [(INVALID, VALID)] * only_a + [(VALID, INVALID)] * only_b + [(INVALID, INVALID)] * both
    save_pairs(*faulty, *sound, tools=TOOLS)
    result = reccli("diff", "--no-worse", "a", "b")
    assert result.status == status
    assert ("--no-worse fails: invalid tool calls" in result.out) == bool(status)
    assert ("may be chance" in result.out) == (only_b > only_a and not status)


def test_max_kl_names_the_prompts_above_it():
    save_pairs((A, A), (A, B))
    kl = summarised()["logprobs"]["kl_lower_bound"]
    assert reccli("diff", "a", "b", "--max-kl", kl * 1.01).status == 0
    failed = reccli("diff", "a", "b", "--max-kl", kl * 0.99)
    assert failed.status == 1
    assert re.findall(r"b/\d+", failed.out.partition("--max-kl fails")[2]) == ["b/01"]


@pytest.mark.parametrize("gate", [["--no-worse"], ["--max-kl", "9"], ["--close"]])
def test_a_gate_with_nothing_to_judge_fails_and_says_so_in_every_view(gate):
    save("a/1.json", llama_stack(VALID))
    Path("b").mkdir()
    for view in ([], ["--markdown"], ["--html", "page.html"]):
        result = reccli("diff", "--summary", "a", "b", *gate, *view)
        assert result.status == 1
        assert f"{gate[0]} fails" in result.out + result.err
    assert summarised(*gate)["gates"][0]["holds"] is False


def test_close_reports_the_same_with_and_without_a_summary():
    save_pairs((VALID, VALID), (completion("Six"), completion("Ten")))
    alone = reccli("diff", "--close", "a", "b")
    assert alone.status == 1
    assert alone.out.startswith("--close fails: 1 of 2 pairs close\n  b/01.json\n")
    assert reccli("diff", "--summary", "--close", "a", "b").out.endswith(alone.out)
    rows = reccli("diff", "--close", "--json", "a", "b").rows
    assert [row["close"] for row in rows] == [True, False]
    assert rows[1]["objection"] == "the replies differ, and have no logprobs"
