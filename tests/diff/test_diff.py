import re
import shutil

import pytest

from tests.support import (
    CAPITAL,
    FIXTURES,
    SKY,
    URL,
    cassette,
    chat,
    commit_all,
    completion,
    git,
    interaction,
    llama_stack,
    prompt,
    reccli,
    record,
    save,
)

MODELS = FIXTURES / "llama-stack"
QUANTISED = MODELS / "sky.135m-q4_0.json"


@pytest.mark.parametrize("twin", ["rerun", "not-streamed"])
def test_a_second_recording_of_one_answer_is_the_same(twin):
    other = MODELS / f"capital.135m-f16.{twin}.json"
    assert reccli("diff", CAPITAL, other).status == 0
    assert reccli("diff", "--raw", CAPITAL, other).status == 1


@pytest.mark.parametrize(("question", "shared"), [("sky", 2), ("capital", 7)])
def test_json_keeps_the_contract(question, shared):
    result = reccli("diff", "--json", MODELS / f"{question}.135m-f16.json", MODELS / f"{question}.135m-q4_0.json")
    (row,) = result.rows
    assert result.status == 1
    assert row["same"] is False
    assert row["shared_tokens"] == shared
    assert row["b"]["exchange"] == 0
    assert row["changes"][0] == {"path": "model", "a": "smollm2-135m-f16", "b": "smollm2-135m-q4_0"}


def test_narrow_is_unified_and_wide_has_two_columns():
    a, b = (save(word, completion(f"The sky {word} blue over the harbour.")) for word in ("appears", "is"))
    narrow, wide = (reccli("diff", a, b, env={"COLUMNS": width}).out for width in ("80", "140"))
    assert "  The sky [-appears-]{+is+} blue" in narrow
    assert re.search(r"- The sky \[-appears-\].* │ \+ The sky \{\+is\+\}", wide)
    assert max(len(line) for line in wide.splitlines()[2:]) <= 140


def test_replies_that_part_are_two_blocks_with_the_odds_at_the_fork():
    out = reccli("diff", SKY, QUANTISED).out
    assert "  - The sky appears blue" in out
    assert "A near tie" in out


def test_three_files_make_a_table():
    result = reccli("diff", *sorted(MODELS.glob("sky.*")))
    assert result.status == 1
    assert result.out.splitlines()[2].split()[:5] == ["smollm2-135m-q4_0", "stop", "24", "2.84", "The"]


def test_trouble_exits_2():
    assert [
        reccli("diff", *names).status for names in ([SKY], [SKY, "missing"], [SKY, save("a", "text")], [SKY, "."])
    ] == [2] * 4


def record_all(folder, **tests):
    for name, (file, question, answer, id_) in tests.items():
        save(f"{folder}/{file}.json", llama_stack(chat(answer, id=id_), prompt(question), f"t.py::test_{name}"))


def before(folder):
    record_all(
        folder,
        same=("a", "Q1", "A", "1"),
        noisy=("b", "Q2", "A", "1"),
        asked=("c", "Q3", "A", "1"),
        gone=("d", "Q4", "A", "1"),
    )


def after(folder):
    shutil.rmtree(folder, ignore_errors=True)
    record_all(
        folder,
        same=("a", "Q1", "A", "1"),
        noisy=("b", "Q2", "A", "2"),
        asked=("e", "Q3?", "B `|`", "1"),
        new=("f", "Q5", "A", "1"),
    )


EXPECTED = {"same": "identical", "noisy": "noise", "asked": "changed", "gone": "removed", "new": "added"}


def statuses(*arguments):
    rows = reccli("diff", "--json", *arguments).rows
    return {(row["a"] or row["b"])["test_id"].partition("test_")[2]: row["status"] for row in rows}


def test_folders_pair_by_name_then_by_test():
    before("old")
    after("new")
    assert statuses("old", "new") == EXPECTED
    lines = reccli("diff", "--stat", "old", "new").out.splitlines()
    assert [line.split()[0] for line in lines[:3]] == ["changed", "removed", "added"]
    assert lines[-1] == "1 changed, 1 added, 1 removed, 1 differs only in noise, 1 identical"


def test_cassettes_pair_by_request():
    turns = [interaction(completion(f"A{n}"), prompt(f"Q{n}")) for n in range(3)]
    rows = reccli("diff", "--json", save("a", cassette(*turns[1:])), save("b", cassette(*turns))).rows
    assert [(row["a"] and row["a"]["exchange"], row["b"]["exchange"], row["same"]) for row in rows] == [
        (0, 1, True),
        (1, 2, True),
        (None, 0, False),
    ]


def test_git_revisions_and_the_working_tree(monkeypatch):
    before("tests/r")
    commit_all()
    after("tests/r")
    changed = {name: status for name, status in EXPECTED.items() if status != "identical"}
    assert statuses("--git", "HEAD") == changed
    assert statuses("HEAD:tests/r", "tests/r") == EXPECTED
    commit_all()
    monkeypatch.chdir("tests")
    assert statuses("--git", "HEAD~1..HEAD", "r") == changed
    assert statuses("HEAD~1:tests/r/b.json", "HEAD:r/b.json") == {"noisy": "noise"}
    assert reccli("diff", "--git", "HEAD").status == 0
    assert reccli("diff", "--git", "nowhere").status == 2


def test_markdown_keeps_recorded_text_inert():
    before("old")
    after("new")
    out = reccli("diff", "--markdown", "old", "new").out
    assert "| changed | `old/c.json → new/e.json` | `test_asked` | `demo` | `prompt, text` |" in out
    assert "```diff\n@@ prompt[0].text @@\n- Q3\n+ Q3?\n```" in out
    assert "```diff\n@@ text @@\n- A\n+ B `|`\n```" in out


def test_models_pair_by_test_and_turn_and_never_guess():
    def call(file, model, test, answer, **parameters):
        test_id = f"t.py::test_{test}[txt=host/{model}-case]"
        save(f"{file}.json", llama_stack(chat(answer), prompt(model=model, **parameters), test_id))

    call(1, "m-1", "agree", "Six")
    call(2, "m-1:b", "agree", "Six")
    call(3, "m-1", "differ", "Six")
    call(4, "m-1:b", "differ", "Ten")
    call(5, "m-1", "tie", "Six", seed=1)
    call(6, "m-1", "tie", "Six", seed=2)
    call(7, "m-1:b", "tie", "Six")
    rows = reccli("diff", "--json", "--models", "m-1", "host/m-1:b").rows
    assert [row.get("agree", {}).get("text", row["status"]) for row in rows] == [True, False, *["ambiguous"] * 3]
    out = reccli("diff", "--models", "m-1", "m-1:b").out
    assert "2 pairs. Where either side has any, they agree on text in 1 of 2 (50%), outcome" in out
    assert "test_tie[case], turn 1: 5.json 6.json 7.json" in out
    assert "host/m-1:b" in reccli("diff", "--models", "m-1", "other").err


def test_git_is_read_through_its_filters():
    git("init", "-q")
    git("config", "filter.packed.clean", "tr 'a-z{}' 'n-za-m}{'")
    git("config", "filter.packed.smudge", "tr 'a-z{}' 'n-za-m}{'")
    save(".gitattributes", "*.json filter=packed\n")
    for text in ("Four", "Seven"):
        save("tests/a.json", completion(text))
        commit_all()
    for operands in (["--git", "HEAD~1..HEAD"], ["HEAD~1:tests", "tests"], ["HEAD~1:tests/a.json", "tests/a.json"]):
        assert reccli("diff", "--json", *operands).rows[0]["changes"] == [
            {"path": "choices[0].text", "a": "Four", "b": "Seven"}
        ]


def test_a_changed_file_that_cannot_be_read_is_trouble():
    for folder, digit in (("old", 1), ("new", 2)):
        save(f"{folder}/a.yaml", f"version https://git-lfs.github.com/spec/v1\noid sha256:{digit}\n")
    result = reccli("diff", "old", "new")
    assert result.status == 2
    assert "Git LFS pointer" in result.err
    assert reccli("diff", "old", "old").status == 0


def test_binary_data_is_told_by_size_and_checksum():
    a, b = (save(name, cassette(interaction(b"\xff\xfb" * count))) for name, count in (("a", 9000), ("b", 9001)))
    out = reccli("diff", a, b).out
    assert "18,002 bytes of binary data" in out
    assert len(out) < 300


def test_many_minor_changes_are_folded():
    a, b = (save(name, completion("Six") | {"scores": {f"k{i}": name for i in range(30)}}) for name in "ab")
    assert "… 26 more in rest (--full)" in reccli("diff", a, b).out
    assert reccli("diff", "--full", a, b).out.count("rest.scores") == 30


def test_models_pair_by_reruns_right_names_and_earlier_turns():
    def call(model, answer, *said, name=None):
        messages = [{"role": ("user", "assistant")[n % 2], "content": text} for n, text in enumerate(said)]
        document = llama_stack(chat(answer), {"model": model, "messages": messages}, f"t.py::test_a[{model}]")
        return save(f"r/{name}.json", document) if name else record(document, "r")

    call("m1", "Red", "Colour?")
    call("m1", "Red", "Colour?", name="rerun")
    call("m1", "Green", "Colour?", name="old")
    call("m2", "Blue", "Colour?")
    following = call("m1", "Warm", "Colour?", "Red", "Why?")
    call("m1", "Calm", "Colour?", "Green", "Why?")
    call("m2", "Cool", "Colour?", "Blue", "Why?")
    rows = reccli("diff", "--json", "--models", "m1", "m2").rows
    assert [row["status"] for row in rows] == ["changed", "changed", "removed", "removed"]
    assert rows[0]["changes"][-1]["a"] == "Red"
    assert rows[1]["a"]["file"] == str(following)


def test_a_new_file_is_set_against_the_one_it_supersedes_and_a_shared_change_is_told_once():
    for tool in ("search", "lookup"):
        for number in range(4):
            answer = "Ten" if (tool, number) == ("lookup", 3) else "Six"
            record(llama_stack(chat(answer), prompt(f"Use {tool} for port {number}"), f"tests/t.py::test_{number}"))
        commit_all()
    out = reccli("diff", "--git", "HEAD~1..HEAD").out
    assert out.count("lookup") == 1
    assert "4 pairs: prompt[*].text" in out
    assert "test_3" in out
    assert "test_2" not in out
    assert out.endswith("4 changed\n")


@pytest.mark.parametrize("name", ["x-auth", "x-password", "x-goog-api-key", "anthropic-workspace-id"])
def test_whatever_redact_removes_is_no_difference(name):
    secret = "8fQz31xLr0Tm"
    recorded = cassette(interaction(completion("Six"), url=f"{URL}?pwd={secret}", request_headers={name: [secret]}))
    original, redacted = save("a.yaml", recorded), save("b.yaml", recorded)
    reccli("redact", redacted)
    assert secret not in redacted.read_text()
    assert reccli("diff", original, redacted).status == 0


def test_a_parameter_that_only_ends_like_a_credential_is_a_difference():
    a, b = (save(name, cassette(interaction(completion("Six"), url=f"{URL}?sort_key={name}"))) for name in "ab")
    assert reccli("diff", a, b).status == 1


@pytest.mark.parametrize("path", ["$.choices[*].text", "$.response.body.choices[*].message.content"])
def test_what_ignore_set_aside_is_called_that(path):
    save("old/a.json", completion("Pears."))
    save("new/a.json", completion("Plums."))
    assert reccli("diff", "old", "new", "--ignore", path).out == "same: they differ only in what --ignore set aside\n"
    assert reccli("diff", "old", "old", "--ignore", path).out == "same\n"
    for folder in ("old", "new"):
        save(f"{folder}/b.json", completion("Figs."))
    assert reccli("diff", "old", "new", "--ignore", path).out == "1 differs in what --ignore set aside, 1 identical\n"


def test_a_volatile_field_that_was_null_is_noise():
    batch = {"object": "batch", "id": "batch_1", "status": "in_progress", "in_progress_at": None}
    changes = {"a": {}, "b": {"in_progress_at": 1700000000}, "c": {"status": None}}
    url = "http://127.0.0.1/v1/batches"
    a, b, c = (save(name, cassette(interaction(batch | change, url=url))) for name, change in changes.items())
    assert reccli("diff", a, b).out.startswith("same: they differ only in times")
    assert reccli("diff", a, c).status == 1
