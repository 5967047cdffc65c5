from pathlib import Path

import pytest

from tests.support import CAPITAL, chat, llama_stack, reccli, save, sse

HASH = "3f2a9c" + "0" * 58


@pytest.fixture(autouse=True)
def recordings(isolated):
    save(
        f"tests/recordings/{HASH}.json",
        llama_stack(chat("Low t", "ide", logprobs=True, id="rec-77aa00bb11cc"), test_id="t.py::test_low"),
    )
    save(
        f"tests/recordings/3f2b{HASH[4:]}.json",
        llama_stack({"data": [{"embedding": [1.0]}], "model": "embedder"}, {"input": "waves"}),
    )
    save("tests/package.json", {"name": "not a recording"})
    save("node_modules/x/a.json", llama_stack(chat("never entered")))


def kinds(*arguments):
    return [row["kind"] for row in reccli("ls", "--json", *arguments).rows]


def test_a_folder_walk_passes_over_other_files_quietly():
    result = reccli("ls")
    assert result.status == 0
    assert result.err == ""
    assert result.out.splitlines()[1].split()[1:] == ["test_low", "demo", "completion", "3", "2", "Low", "tide"]
    assert len(result.out.splitlines()) == 3


def test_a_damaged_recording_is_reported_in_a_walk():
    save("tests/recordings/cut.json", CAPITAL.read_bytes()[:500])
    result = reccli("ls")
    assert result.status == 2
    assert "cut.json:" in result.err


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (["--model", "EMBED"], ["embeddings"]),
        (["--test", "t.py::"], ["completion"]),
        (["--kind", "embeddings"], ["embeddings"]),
        (["--logprobs"], ["completion"]),
        (["--grep", "Low tide"], ["completion"]),
        (["--grep", "WAVES", "-i"], ["embeddings"]),
        (["--grep", "WAVES"], []),
    ],
)
def test_filters(arguments, expected):
    assert kinds(*arguments) == expected


def test_totals_and_paths():
    assert reccli("ls", "--totals", "--json").rows[0] == {
        "faulty": 0,
        "model": "demo",
        "exchanges": 1,
        "chunks": 3,
        "input_tokens": 0,
        "output_tokens": 2,
    }
    assert Path(reccli("ls", "--paths", "--logprobs").out.strip()).name == f"{HASH}.json"


@pytest.mark.parametrize("name", ["3f2a", "rec-3f2a9c000000", "rec-77aa00bb11cc", "tests/3f2a9"])
def test_a_hash_prefix_or_id_names_a_file(name):
    assert kinds(name) == ["completion"]


def test_an_ambiguous_prefix_lists_the_candidates():
    save(f"other/{HASH}.json", llama_stack(chat("Hi")))
    result = reccli("show", "3f2a")
    assert result.status == 2
    assert result.err.count(HASH) == 2


def test_settings_give_the_default_paths_and_exclusions():
    save("elsewhere/a.sse", sse(chat("Hi")))
    save("pyproject.toml", '[tool.reccli]\npaths = ["tests"]\nexclude = ["3f2a*"]\n')
    assert kinds() == ["embeddings"]
    save("reccli.toml", "pahts = []")
    assert "unknown setting `pahts`" in reccli("ls").err


def test_many_files_come_out_in_order_from_several_cores():
    for number in range(450):
        save(f"many/{number:03}.sse", sse(chat(str(number))))
    save("many/100.sse", CAPITAL.read_bytes()[:500])
    result = reccli("ls", "--json", "many")
    assert [row["reply"] for row in result.rows] == [str(number) for number in range(450) if number != 100]
    assert "100.sse:" in result.err


def test_a_warning_that_many_share_is_given_once():
    for name in "abcd":
        save(f"cut/{name}.sse", sse(chat("Low")[:1], done=False))
    save("cut/e.sse", sse(chat("Low", "er")[:2], done=False))
    assert reccli("ls", "cut").err.splitlines() == [
        "warning: cut/a.sse and 3 more (--json has each): the stream is cut short: it stops after event 1",
        "warning: cut/e.sse: the stream is cut short: it stops after event 2",
    ]
    assert [len(row["warnings"]) for row in reccli("ls", "--json", "cut").rows] == [1] * 5


@pytest.mark.parametrize(
    ("pattern", "cause"),
    [("tide(", "unterminated subpattern at position 4."), ("(?<=a|bc)d", "requires fixed-width pattern.")],
)
def test_a_bad_pattern_is_refused_with_its_position_if_it_has_one(pattern, cause):
    result = reccli("ls", "--grep", pattern)
    assert result.status == 2
    assert cause in result.err
