"""A review shows each change once, and loses none."""

import json
from pathlib import Path

import pytest

from tests.support import cassette, chat, completion, interaction, llama_stack, prompt, reccli, save

RULES = [f"Rule {number}: keep to the tide table of port {number}." for number in range(40)]


def ask(*said, system=None):
    messages = [{"role": ("user", "assistant")[number % 2], "content": text} for number, text in enumerate(said)]
    if system:
        messages.insert(0, {"role": "system", "content": system})
    return {"model": "demo", "messages": messages}


def review(old, new, *options):
    """Compare two folders of cassettes, each given as lists of a request and its reply, by the cassette's name."""
    for folder, files in (("old", old), ("new", new)):
        for name, turns in files.items():
            save(f"{folder}/{name}.yaml", cassette(*(interaction(completion(said), sent) for sent, said in turns)))
    return reccli("diff", "old", "new", *options).out


def compare_replies(old, new, *options):
    return reccli("diff", save("a", completion(old)), save("b", completion(new)), *options).out


@pytest.mark.parametrize(("new", "times"), [("bac", 1), ("cba", 1), ("bc", 0), ("bcd", 0), ("dabc", 0)])
def test_calls_that_change_places_are_one_change(new, times):
    old, new = ({"port": [(ask(letter), letter) for letter in letters]} for letters in ("abc", new))
    rows = [json.loads(line) for line in review(old, new, "--json").splitlines()]
    assert str(rows).count("exchanges 0, 1, 2") == times
    assert reccli("diff", "old", "new").status == 1


def test_calls_with_one_body_pair_by_their_address():
    calls = [interaction(completion(path), url=f"https://api.example/v1/{path}") for path in ("completions", "other")]
    rows = reccli("diff", "--json", save("a.yaml", cassette(*calls)), save("b.yaml", cassette(*calls[::-1]))).rows
    assert [(row["a"]["exchange"], row["b"]["exchange"]) for row in rows] == [(0, 1), (1, 0)]


def test_a_change_is_printed_once_with_a_few_lines_around_it():
    def files(rule):
        system = "\n".join([*RULES[:20], rule, *RULES[21:]])
        return {name: [(ask(f"{name}?", system=f"{system}\nYou serve {name}."), "Six")] for name in ("brest", "cork")}

    out = review(files("Answer in French."), files("Answer in Breton."))
    assert out.count("Breton") == 1
    assert "in brest.yaml, cork.yaml" in out
    assert [rule for rule in RULES if rule in out] == [*RULES[18:20], *RULES[21:23]]


def test_a_pair_keeps_its_own_change_beside_a_shared_one():
    def files(first, last):
        ends = {"brest": "Be brief.", "cork": last}
        return {name: [(ask("When?", system="\n".join([first, *RULES, end])), "Six")] for name, end in ends.items()}

    out = review(files("Answer in French.", "Be brief."), files("Answer in Breton.", "Be thorough."))
    assert out.count("Breton") == 1
    assert "thorough" in out.partition("new/cork.yaml")[2]
    assert "also has 1 change" in out


def test_a_grouped_change_shows_whole_values():
    for folder, model in (("old", "tern-4.1"), ("new", "tern-5.4")):
        for name in "ab":
            save(f"{folder}/{name}.json", completion(name) | {"model": model})
    assert '2 pairs: model  "tern-4.1" → "tern-5.4"' in reccli("diff", "old", "new").out


def test_a_prompt_that_quotes_a_changed_reply_takes_one_line():
    def files(answer, question):
        return {"a": [(ask("When?"), answer), (ask("When?", answer, question), "Yes")]}

    out = review(files("At six", "Are you sure?"), files("Towards noon", "Are you certain?"))
    assert out.count("noon") == 1
    assert "prompt[1]: repeats the change of an earlier reply, in #0" in out
    assert "certain" in out


def test_a_quote_that_differs_from_the_earlier_reply_is_a_change_of_its_own():
    def files(answer, quoted):
        return {"a": [(ask("When?"), answer), (ask("When?", quoted, "Sure?"), "Yes")]}

    out = review(files("At six", "At six"), files("Towards noon", "Never"))
    assert "Never" in out
    assert "earlier reply" not in out


def test_a_quoted_reply_is_found_in_another_file_of_the_test():
    for folder, answer in (("old", "At six"), ("new", "Towards noon")):
        save(f"{folder}/1.json", llama_stack(chat(answer), ask("When?")))
        save(f"{folder}/2.json", llama_stack(chat("Yes"), ask("When?", answer, "Sure?")))
    assert "repeats the change of an earlier reply, in 1.json" in reccli("diff", "old", "new").out


def test_text_that_is_json_is_compared_as_structure():
    old, new = {"ports": ["Brest", "Cork"], "hour": 6}, {"ports": ["Vigo", "Brest", "Cork"], "hour": 7}
    for frame in ("{}", "Here it is:\n```json\n{}\n```"):
        out = compare_replies(*(frame.format(json.dumps(value, indent=2)) for value in (old, new)))
        assert out.splitlines()[3:] == ['text.json.ports[0]  + "Vigo"', "text.json.hour  6 → 7"]


def test_the_prose_around_json_and_its_layout_still_count():
    assert "Voici" in compare_replies('Here:\n```json\n{"a": 1}\n```', 'Voici:\n```json\n{"a": 2}\n```')
    assert "text\n" in compare_replies('{"a": 1}', '{"a":1}')


def test_unrelated_texts_are_two_short_blocks():
    old, new = "\n".join(RULES), "A poem about the sea. " * 90
    out = compare_replies(old, new)
    assert "[-" not in out
    assert out.count("more characters (--full)") == 2
    assert RULES[-1] in compare_replies(old, new, "--full")


def test_markdown_leads_with_a_line_for_each_test_and_folds_the_rest():
    def files(answer):
        return {name: [(prompt(f"Q{turn}"), f"{answer} {name}") for turn in range(3)] for name in ("brest", "cork")}

    lead, _, folded = review(files("Six"), files("Ten"), "--markdown").partition("<details>")
    assert [line for line in lead.splitlines() if ".yaml" in line] == [
        "| 3 changed | `new/brest.yaml` | `demo` | `text` |",
        "| 3 changed | `new/cork.yaml` | `demo` | `text` |",
    ]
    assert "Ten" not in lead
    assert "+ Ten brest" in folded


def test_markdown_marks_only_the_lines_that_changed():
    out = compare_replies("\n".join(RULES[:3]), "\n".join([RULES[0], "Be brief.", RULES[2]]), "--markdown")
    assert f"  {RULES[0]}\n- {RULES[1]}\n+ Be brief.\n  {RULES[2]}\n" in out


def save_a_re_recording():
    """Save pairs whose names sort against their weight. Each also changes in usage, a header and an extra."""
    key = {"authorization": ["Bearer sk-proj-" + "Zq81LkT0aa93MmXw" * 3]}
    for folder, is_new in (("old", False), ("new", True)):
        for number, name in enumerate(("a_words", "b_ending", "c_request", "d_key")):
            reply = completion("Ten" if is_new and name == "a_words" else "Six")
            reply |= {"usage": {"prompt_tokens": 5 + is_new, "completion_tokens": 2 + is_new}, "provider": folder}
            if is_new and name == "b_ending":
                reply["choices"][0]["finish_reason"] = "length"
            request = prompt(f"Q{number}", **({"seed": 7} if name == "c_request" and not is_new else {}))
            sent = key if is_new and name == "d_key" else {}
            entry = interaction(reply, request, headers={"x-gateway": [folder]}, request_headers=sent)
            save(f"{folder}/TestTide.test_{name}[1].yaml", cassette(entry))


@pytest.mark.parametrize("view", [[], ["--markdown"], ["--html", "page.html"]])
def test_a_review_goes_from_credentials_to_a_summary_of_the_extras(view):
    def show(*options):
        out = reccli("diff", "old", "new", *view, *options).out
        return Path("page.html").read_text().partition("<main>")[2] if "--html" in view else out

    save_a_re_recording()
    out = show()
    marks = ["a secret is in", "parameters.seed", "finish_reason", "Ten", "20 → 24", "x-gateway", "--full lists 16"]
    places = [out.index(mark) for mark in marks]
    assert places == sorted(places)
    assert "usage.input" not in out[: places[-1]]
    assert show("--full").count("usage.input") == 4


def test_markdown_names_each_cassettes_test():
    save_a_re_recording()
    rows = [
        line for line in reccli("diff", "old", "new", "--markdown").out.splitlines() if line.startswith("| changed")
    ]
    assert [row.split(" | ")[2] for row in rows][:2] == ["`TestTide::test_d_key[1]`", "`TestTide::test_c_request[1]`"]
