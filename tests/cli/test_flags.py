"""A flag is applied or refused, and never ignored."""

import pytest

from tests.support import CASSETTE, SKY, chat, commit_all, llama_stack, reccli, save, snapshot

QUANTISED = SKY.with_name("sky.135m-q4_0.json")


@pytest.mark.parametrize(
    ("command", "flag"),
    [
        ("diff old new", "--exchange 0"),
        ("diff --git HEAD", "--exchange 0"),
        ("diff --models f16 q4_0", "--exchange 0"),
        ("diff old new", "--trace t.json"),
        ("diff old new --json", "--tokens"),
        ("diff old new --markdown", "--tokens"),
        ("diff old new --markdown", "--full"),
        ("diff old new --raw", "--logprob-tolerance 1"),
        ("ls", "--ignore-case"),
        ("get $.request old --json", "--no-filename"),
        ("edit old/a.yaml -e 0 --error 429", "--choice 0"),
        ("edit old/a.yaml -e 0 --cut-after 1", "--choice 0"),
        ("edit old/a.yaml -e 0 --text Six", "--call 0"),
        ("prune", "--force"),
        ("prune --hook", "--json"),
        ("prune --hook", "--verbose"),
    ],
)
def test_a_flag_that_cannot_apply_is_refused(command, flag):
    for folder in ("old", "new"):
        save(f"{folder}/a.yaml", CASSETTE)
    save("f16.json", SKY)
    save("q4.json", QUANTISED)
    commit_all()
    before = snapshot()
    refused = reccli(*command.split(), *flag.split())
    assert refused.status == 2
    assert flag.split()[0] in refused.err
    assert snapshot() == before
    assert flag.split()[0] not in reccli(*command.split()).err


def test_an_exchange_that_neither_file_has_is_an_error():
    assert "there is no exchange 5" in reccli("diff", SKY, QUANTISED, "--exchange", 5).err
    assert reccli("diff", SKY, CASSETTE, "--exchange", 1).status == 1


@pytest.mark.parametrize("more", [[SKY], ["--html", "page.html"]])
def test_tokens_are_listed_for_three_files_and_beside_a_page(more):
    assert '" appears"  31.1%' in reccli("diff", SKY, QUANTISED, *more, "--tokens").out


@pytest.mark.parametrize("more", [[SKY], ["--stat"]])
def test_full_cuts_no_table(more):
    arguments = ["diff", SKY, QUANTISED, *more]
    assert "…" in reccli(*arguments, env={"COLUMNS": "50"}).out
    assert "…" not in reccli(*arguments, "--full", env={"COLUMNS": "50"}).out


def test_full_lists_every_prompt_of_a_summary():
    for number in range(7):
        for folder, recording in (("a", SKY), ("b", QUANTISED)):
            save(f"{folder}/{number}.json", recording.read_text().replace("Why is", f"{number}. Why is"))
    summaries = [reccli("diff", "--summary", "--json", "a", "b", *full).rows[0] for full in ([], ["--full"])]
    assert [len(summary["logprobs"]["worst"]) for summary in summaries] == [5, 7]


def test_a_baseline_is_written_with_its_findings_as_json():
    save("a.json", llama_stack(chat("Six")[:-1]))
    findings = reccli("check", "--json").rows
    assert findings
    assert reccli("check", "--write-baseline", "--json").rows == findings
