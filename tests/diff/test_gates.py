"""The evidence that the gates of `diff` need, the agreement of answers, and summaries of several sides."""

import json
import re
import shlex
import shutil
import sys
from pathlib import Path

import pytest
import yaml

from tests import servers
from tests.diff.test_scorecard import INVALID, SCHEMA, TOOLS, VALID, calling, save_pairs, summarised
from tests.support import ROOT, cassette, chunk, completion, interaction, llama_stack, prompt, reccli, save, token

GOOD, EMPTY = completion("Six."), completion("")


def save_sides(**replies):
    for side, its_replies in replies.items():
        for number, reply in enumerate(its_replies):
            save(f"{side}/{number}.json", llama_stack(reply, prompt(f"Question {number}", side), test_id=None))


@pytest.fixture
def rerun():
    def run(source, output, *options, failing=()):
        down = servers.Reply({"error": {"message": "Down."}}, 500)
        server.answer = lambda request: down if request.question in failing else servers.Reply(GOOD)
        return reccli("rerun", source, "--url", server.url, "--output", output, "--retries", 0, *options)

    with servers.serving() as server:
        yield run


@pytest.mark.parametrize(("prompts", "status"), [(9, 1), (10, 0)])
def test_a_gap_of_over_a_tenth_needs_no_test(prompts, status):
    save_pairs((GOOD, EMPTY), *[(GOOD, GOOD)] * (prompts - 1))
    assert reccli("diff", "--no-worse", "a", "b").status == status


def test_faults_of_several_kinds_add_up():
    broken = [EMPTY, completion(None, refusal="No."), INVALID] * 2
    save_pairs(*((VALID, reply) for reply in broken), *[(VALID, VALID)] * 60, tools=TOOLS)
    row = summarised("--no-worse")
    assert [row["b"][key] for key in ("empty", "refused", "invalid_tool_calls", "faulty")] == [2, 2, 2, 6]
    assert row["verdict"] == "B has a fault in 6 of 66 replies; A in none."
    assert not row["gates"][0]["holds"]
    assert sum(total["faulty"] for total in reccli("ls", "--totals", "--json", "b").rows) == 6


@pytest.mark.parametrize("gate", [["--no-worse"], ["--min-agree", "0"], ["--close"]])
def test_equal_errors_are_no_evidence(gate):
    save_pairs([{"error": {"message": "Down."}}] * 2)
    assert reccli("diff", "a", "b", *gate).status == 1


def test_max_kl_needs_alternatives():
    save_pairs([[chunk("Six", logprobs=[token("Six", -0.1, [("Six", -0.1)])], finish="stop")]] * 2)
    assert "--max-kl fails: the logprobs list no alternatives" in reccli("diff", "a", "b", "--max-kl", 9).out


def test_only_what_rerun_meant_to_send_is_missing(rerun):
    save_sides(a=[GOOD] * 4)
    rerun("a", "b", "--limit", 2, failing=[f"Question {number}" for number in range(4)])
    assert "Question" not in Path("b/.reccli-rerun").read_text("utf-8")
    row = summarised("--no-worse")
    assert [row["b"]["missing"], row["b"]["faulty"], row["unpaired"]] == [2, 2, 2]
    assert "rests on 2 of 4 prompts" in row["verdict"]
    assert not row["gates"][0]["holds"]

    rerun("a", "b", "--limit", 1)  # the earlier sample stays listed
    assert summarised()["b"]["missing"] == 1
    assert summarised()["agree"]["answer"] == {"same": 1, "of": 2}


def test_missing_results_are_found_from_any_folder_and_in_a_rerun_of_a_rerun(rerun):
    save_sides(a=[GOOD] * 3)
    shutil.copytree("a", "top/a")
    rerun("a", "first", failing=["Question 0"])
    rerun("first", "b", failing=["Question 1"])
    for sides, counts in {
        ("a", "b"): [0, 1, 1],
        ("top", "b"): [0, 1, 1],
        ("first", "b"): [0, 1, 0],
        ("b", "first"): [1, 0, 0],
        ("a/1.json", "b"): [0, 1, 1],
    }.items():
        (row,) = reccli("diff", "--summary", "--json", *sides).rows
        assert [row["a"]["missing"], row["b"]["missing"], row["unpaired"]] == counts, sides
    Path("b/.reccli-rerun").unlink()
    assert summarised()["b"]["missing"] == 0


def test_an_outdated_result_hides_no_missing_one(rerun):
    save_sides(a=[GOOD])
    rerun("a", "b")
    save("a/0.json", llama_stack(GOOD, prompt("Changed")))
    rerun("a", "b", failing=["Changed"])
    assert summarised()["b"]["missing"] == 1


def test_a_result_pairs_with_its_origin_whatever_was_set(rerun):
    save("a/sub/c.yaml", cassette(*(interaction(GOOD, prompt(f"Question {number}")) for number in range(2))))
    rerun("a", "b", "--set", "$.messages[0].content", "Other", "--set", "$.response_format", '{"type": "json_object"}')
    for side in ("a", "a/sub/c.yaml"):
        (row,) = reccli("diff", "--summary", "--json", side, "b").rows
        assert [row["pairs"], row["a"]["faulty"], row["b"]["invalid_format"]] == [2, 0, 2]


def test_results_of_one_request_pair_by_their_origin_and_not_by_position(rerun):
    save("a/c.yaml", cassette(interaction(GOOD), interaction(GOOD)))
    rerun("a", "b")
    save("reversed/c.yaml", cassette(*yaml.safe_load(Path("b/c.yaml").read_text())["interactions"][::-1]))
    rows = reccli("diff", "--json", "b", "reversed").rows
    assert sorted((row["a"]["exchange"], row["b"]["exchange"]) for row in rows) == [(0, 1), (1, 0)]


def test_answers_agree_by_value():
    calls = ("add", '{"x": 1}'), ("halve", '{"x": 2}')
    save_pairs(
        (completion('{"a": 1, "b": [2]}'), completion('{"b":[2.0],"a":1}')),
        (completion("Six"), completion(" Six\n")),
        (calling(*calls), calling(*calls[::-1])),
        (completion('{"a": 1}'), completion('{"a": true}')),
        (calling(calls[0]), calling(calls[0], calls[0])),
        (GOOD, EMPTY),
    )
    assert [each["file"] for each in summarised()["examples"]["answer"]] == ["b/03.json", "b/04.json", "b/05.json"]
    assert [reccli("diff", "a", "b", "--min-agree", rate).status for rate in (0.5, 0.51)] == [0, 1]


def test_embeddings_agree_by_their_cosine():
    for side, vectors in {"a": [[1.0, 0.0]] * 3, "b": [[2.0, 0.0], [1.0, 0.01], [0.6, 0.8]]}.items():
        for number, vector in enumerate(vectors):
            reply = {"object": "list", "data": [{"object": "embedding", "index": 0, "embedding": vector}]}
            asked = {"model": "e", "input": f"text {number}"}
            save(f"{side}/{number}.yaml", cassette(interaction(reply, asked, url="http://localhost/v1/embeddings")))
    row = summarised()
    assert row["agree"]["answer"] == {"same": 2, "of": 3}
    assert row["cosine"] == pytest.approx({"lowest": 0.6, "median": 0.99995})


def test_the_judge_of_the_manual_decides_the_answers_that_differ():
    manual = (ROOT / "docs/comparing.md").read_text("utf-8")
    Path("judge.py").write_text(re.search("```python\n(.*?)```", manual, re.DOTALL)[1], "utf-8")
    save_pairs(
        (completion("At 6."), completion("6 o'clock")), (completion("At 6."), completion("At 7.")), (GOOD, EMPTY)
    )
    assert summarised("--judge", f"{shlex.quote(sys.executable)} judge.py")["agree"]["answer"] == {"same": 1, "of": 3}
    troubled = reccli("diff", "a", "b", "--judge", "echo no key; exit 3")
    assert troubled.status == 2
    assert "the judge exited with 3: no key" in troubled.err
    assert reccli("diff", "a", "b", "--judge", " ").status == 2


@pytest.mark.parametrize(
    ("code", "status"),
    [
        ("{}['key']", 2),
        ("not python (", 2),
        ("print('Error: no key\\n    at main (/judge.js:3:9)'); raise SystemExit(1)", 2),
        ("print('judge.rb:3:in `fetch`: no key (KeyError)'); raise SystemExit(1)", 2),
        ("raise SystemExit('B is wrong:\\n  at noon, not at 6:30')", 0),
    ],
)
def test_a_judge_that_crashes_gives_no_verdict(code, status):
    save_pairs((GOOD, completion("Ten.")))
    save("judge.py", code)
    result = reccli("diff", "a", "b", "--min-agree", 0, "--judge", f"{shlex.quote(sys.executable)} judge.py")
    assert (result.status, "the judge crashed" in result.err) == (status, status == 2)


def test_few_input_tokens_are_named_and_one_token_gives_no_speed():
    def costing(tokens_in, tokens_out, speed):
        usage = {"prompt_tokens": tokens_in, "completion_tokens": tokens_out}
        return GOOD | {"usage": usage, "timings": {"predicted_per_second": speed}}

    save_pairs((costing(400, 30, 50), costing(20, 1, 1e6)))
    row = summarised()
    assert [row["a"]["speed"], row["b"]["speed"]] == [50, None]
    assert "B read far fewer input tokens than A in 1 pair" in " ".join(row["caveats"])


def test_several_sides_share_one_table_and_a_gate_must_hold_for_each():
    save_sides(base=[GOOD] * 6, one=[GOOD] * 6, q4=[EMPTY] * 6, q8=[GOOD] * 6, two=[GOOD] * 6)
    by_folder = ["base", "two", "q4", "q8", "one"]
    for sides in (by_folder, ["--models", "base", "two,q*,one", "."], [f"{side}/0.json" for side in by_folder]):
        result = reccli("diff", "--no-worse", "--json", *sides)
        assert result.status == 1
        assert [row["gates"][0]["holds"] for row in result.rows] == [True, False, True, True]
    shown = reccli("diff", "--no-worse", *by_folder, env={"COLUMNS": "80"}).out
    assert "q4: C gives no answer in 6 of 6 replies" in shown
    assert re.search("empty replies +0/6 +0/6 +6/6 +0/6 +0/6", shown)
    assert max(map(len, shown.splitlines())) <= 80


@pytest.mark.parametrize(("schema", "differing"), [(SCHEMA, 0), (SCHEMA | {"required": []}, 1)])
def test_the_same_tool_through_two_apis_is_the_same_prompt(schema, differing):
    save("a/c.yaml", cassette(interaction(GOOD, prompt(tools=TOOLS[:1]))))
    reply = {"type": "message", "role": "assistant", "content": [{"type": "text", "text": "Six."}]}
    asked = prompt(tools=[{"name": "add", "input_schema": schema}])
    save("b/c.yaml", cassette(interaction(reply, asked, url="http://localhost/v1/messages")))
    assert summarised()["prompts_differ"] == differing


def test_models_pair_in_cassettes_of_any_file_type():
    for model in ("alpha", "beta"):
        for mode in ("sync", "async"):
            turn = interaction(completion(f"{model} {mode}"), prompt(model=model))
            save(f"all/test_{mode}[{model}].json", json.dumps({"version": 1, "interactions": [turn]}).encode())
    assert reccli("diff", "--summary", "--json", "--models", "alpha", "beta", "all").rows[0]["pairs"] == 2


def test_three_files_are_compared_with_the_first():
    save_sides(a=[GOOD], b=[completion("Ten.")])
    shown = reccli("diff", "a/0.json", "b/0.json", "a/0.json").out.partition("Against the first")[2]
    assert re.search("a/0.json +none", shown)
    assert not re.search("b/0.json +none", shown)


def test_a_mild_fault_of_a_hides_no_grave_one_of_b():
    cut = [chunk("Si", finish="length")]
    save_sides(a=[cut] * 2 + [GOOD] * 4, b=[[chunk("<think>Hm", finish="length")]] * 2 + [GOOD] * 4)
    row = summarised("--no-worse")
    assert [row["b"]["empty"], row["gates"][0]["holds"]] == [2, False]


@pytest.mark.parametrize(("lacking", "status"), [(1, 0), (2, 1)])
def test_max_kl_needs_most_of_the_prompts(lacking, status):
    listed = [chunk("Six", logprobs=[token("Six", -0.5, [("Six", -0.5), ("Ten", -1.5)])], finish="stop")]
    save_sides(a=[listed] * 3, b=[GOOD] * lacking + [listed] * (3 - lacking))
    assert reccli("diff", "a", "b", "--max-kl", 9).status == status


def test_answers_to_an_edited_prompt_must_agree_too(rerun):
    save_sides(a=[completion("Ten.")])
    rerun("a", "b", "--set", "$.messages[0].content", "Be brief.")
    assert summarised()["agree"]["answer"] == {"same": 0, "of": 1}


def test_models_pairs_results_with_their_recordings(rerun):
    save("tests/one.json", llama_stack(GOOD, prompt("Question", "large")))
    rerun("tests", "small", "--model", "small")
    (row,) = reccli("diff", "--summary", "--json", "--models", "large", "small").rows
    assert row["agree"]["answer"] == {"same": 1, "of": 1}


def test_models_counts_missing_results_even_of_a_model_that_gave_none(rerun):
    questions = [f"Question {number}" for number in range(4)]
    for number, question in enumerate(questions):
        save(f"tests/{number}.json", llama_stack(GOOD, prompt(question, "large"), test_id=f"t.py::test_{number}"))
    for model, failing in (("small-1", []), ("small-2", questions[:3]), ("small-3", questions)):
        rerun("tests", model, "--model", model, failing=failing)
    result = reccli("diff", "--no-worse", "--json", "--models", "large", "small-*")
    assert [row["b"]["missing"] for row in result.rows] == [0, 3, 4]
    assert [row["gates"][0]["holds"] for row in result.rows] == [True, False, False]
    assert reccli("diff", "--no-worse", "--models", "large", "small-3").status == 1


def test_copies_of_one_answer_do_not_carry_a_gate(rerun):
    for number, (question, reply) in enumerate([("Again", GOOD)] * 9 + [("Once", completion("Ten."))]):
        save(f"a/{number}.json", llama_stack(reply, prompt(question), test_id=None))
    rerun("a", "b")
    result = reccli("diff", "--no-worse", "--min-agree", 0.9, "a", "b")
    assert result.status == 1
    assert "in 10 pairs of 2 distinct requests" in result.out
    assert "9 of 10 answers agree (90.0%), but 50.0%" in result.out


def test_embeddings_go_by_their_index():
    data = [{"object": "embedding", "index": index, "embedding": [1.0 - index, 1.0 * index]} for index in (0, 1)]
    save_sides(a=[{"object": "list", "data": data}], b=[{"object": "list", "data": data[::-1]}])
    assert summarised()["agree"]["answer"] == {"same": 1, "of": 1}


def test_many_files_give_the_same_rows_together_as_alone():
    save_sides(a=[GOOD] * 50, b=[EMPTY] * 3 + [GOOD] * 47, c=[completion("Ten.")] * 50)
    save("c/cut.json", llama_stack([chunk("Si")], prompt("Other", "c")))
    together = reccli("diff", "--summary", "--json", "a", "b", "c")
    assert together.rows == [reccli("diff", "--summary", "--json", "a", side).rows[0] for side in "bc"]
    assert "cut.json" in together.err
    assert re.search(r"faulty replies +0/50 +3/50 +0/50", reccli("diff", "--summary", "a", "b", "c").out)
