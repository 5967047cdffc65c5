import json
from pathlib import Path

from tests.journeys.projects import KEY, TEST
from tests.support import commit_all, reccli, snapshot


def why():
    return reccli("why", "--trace", "t.json", "--json").rows


def adopt(*options):
    return reccli("adopt", "--trace", "t.json", *options)


def test_a_new_parameter_and_then_a_new_prompt_are_each_adopted_in_one_run(project):
    project.change(parameters={"service_tier": "flex"})
    is_lax = project.recorder == "vcr-default"
    assert (project.trace().status == 0) == is_lax
    assert {(row["test_id"], row["status"], row["cause"]) for row in why()} == {
        (TEST, "drift" if is_lax else "miss", "`service_tier` added")
    }
    assert "reccli adopt --trace t.json" in reccli("why", "--trace", "t.json").out
    assert adopt().status == 0
    assert project.replays_exactly() is True

    project.change(question="When is the next low tide in Brest?")
    project.trace()
    before = snapshot()
    assert {row["cause"] for row in why()} == {'the prompt changed: "" → "the next "'}
    assert adopt().status == 1
    assert snapshot() == before
    assert adopt("--prompts").status == 0
    assert project.replays_exactly() is True
    kept_on_a_guess = 2 if project.recorder == "ogx" else 0
    assert len(reccli("ls", "--json", "tests").rows) == 2 + kept_on_a_guess


def test_one_command_mends_both_turns_and_leaves_no_dead_file(project):
    project.change(parameters={"service_tier": "flex"})
    result = project.run("adopt")
    assert result.status == 0
    assert result.out.splitlines()[-1] == "1 test mended"
    assert len(reccli("ls", "--json", "tests").rows) == 2


def test_replace_and_edit_keep_the_turns_in_step(project):
    assert reccli("replace", "Brest", "Roscoff", "tests").status == 0
    assert reccli("edit", *project.first_turn, "--text", "One moment.").status == 0
    assert reccli("edit", *project.first_turn, "--name", "almanac", "--arguments", '{"day": 2}').status == 0
    project.change(question="When is low tide in Roscoff?")
    assert project.replays_exactly()
    _, first, _, second, _ = project.heard
    assert first["content"] == "One moment."
    assert second["content"] == "Low tide in Roscoff is at 06:10."
    assert first["tool_calls"][0]["function"] == {"name": "almanac", "arguments": '{"day": 2}'}


def test_an_unplayed_turn_is_pruned(project):
    project.change(turns=1)
    commit_all()
    project.trace()
    assert reccli("prune", "--trace", "t.json", "--exchanges").status == 1
    assert reccli("prune", "--trace", "t.json", "--exchanges", "--delete").status == 0
    assert len(reccli("ls", "--json", "tests").rows) == 1
    assert project.replays_exactly() is True


def test_an_error_is_raised_by_the_client(project):
    assert reccli("edit", *project.first_turn, "--error", 429).status == 0
    assert "RateLimitError" in project.trace().out


def test_no_credential_reaches_a_trace_and_what_was_redacted_is_not_adopted(project):
    project.starts_anew = True
    project.change(parameters={"user": f"holder of {KEY}"})
    project.trace()
    assert KEY not in Path("t.json").read_text()
    assert json.loads(Path("t.json").read_text())["requests"]
    before = snapshot()
    assert "only in part" in adopt("--prompts").err
    assert snapshot() == before
