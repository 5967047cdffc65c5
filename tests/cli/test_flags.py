"""A flag is applied or refused, and never ignored."""

import re
import sys
from types import SimpleNamespace
from typing import Annotated

import pytest
import typer
from typer.testing import CliRunner

from reccli.cli import app
from tests.support import (
    CASSETTE,
    SKY,
    cassette,
    chat,
    commit_all,
    completion,
    interaction,
    llama_stack,
    reccli,
    record,
    run,
    save,
    snapshot,
)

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


@pytest.mark.parametrize("test", ["tests/test_a.py::test_low", "tests/test_a.py::test_low[a/b]", "test_low["])
@pytest.mark.parametrize("command", ["show", "ls"])
def test_a_test_is_named_by_its_id_or_by_a_part(command, test):
    save("tests/test_a.py", "def test_low(): ...\ndef test_high(): ...")
    for name in ("test_low[a-b]", "test_high"):
        save(f"tests/cassettes/test_a/{name}.yaml", cassette(interaction(completion(f"From {name}"))))
    assert re.findall(r"From \S+", reccli(command, "--test", test).out) == ["From test_low[a-b]"]


def test_a_whole_id_does_not_show_the_tests_whose_names_go_on():
    for name in ("test_low", "test_lower"):
        record(llama_stack(completion(f"From {name}"), test_id=f"tests/test_a.py::{name}"))
    assert re.findall(r"From \S+", reccli("show", "--test", "tests/test_a.py::test_low").out) == ["From test_low"]


AS_ON_WINDOWS = """
import os, types, typer.core
from reccli.cli import app, main
app.os = typer.core.os = types.SimpleNamespace(**vars(os) | {"name": "nt"})
main.main()
"""


def test_on_windows_only_paths_are_expanded():
    for name in ("a[1].json", "a1.json", "b.txt"):
        save(name, completion("*.json costs $HOME"))
    windows = [sys.executable, "-c", AS_ON_WINDOWS]
    assert run(*windows, "replace", "*.json costs $HOME", "~", "*.json").status == 0
    assert run(*windows, "show", "--text", "a[1].json").out == run(*windows, "show", "--text", "a1.*").out == "~"
    assert run(*windows, "edit", "b.*", "--text", "b.*").status == 0
    assert run(*windows, "get", "--raw", "$..content", "b.txt").out == "b.*\n"


def test_a_value_is_validated_by_its_type_whatever_its_label(monkeypatch):
    received = []

    def command(
        count: Annotated[int, typer.Option(metavar="FILE")] = 0,
        words: Annotated[list[str] | None, typer.Argument(metavar="WORD")] = None,
    ):
        received.append((count, words))

    monkeypatch.setattr(app, "import_command", lambda name: SimpleNamespace(command=command, EXAMPLES=()))
    built = app.build(["show"])
    assert CliRunner().invoke(built, ["show", "--count", "many"]).exit_code == 2
    assert CliRunner().invoke(built, ["show", "--count", "3", "low", "tide"]).exit_code == 0
    assert received == [(3, ["low", "tide"])]
