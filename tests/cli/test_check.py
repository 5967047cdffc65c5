"""check, rekey and mv."""

from pathlib import Path

from reccli.containers.llama_stack import keys
from tests.support import CAPITAL, CASSETTE, chat, llama_stack, prompt, reccli, record, save, sse


def codes(*arguments):
    return {(Path(row["file"]).name[:4], row["code"]) for row in reccli("check", "--json", *arguments).rows}


def test_each_fault_has_its_code():
    record(llama_stack(chat("Fine")))
    reccli("normalize")
    assert reccli("check") == (0, "", "no findings in 1 recording\n")
    stray = record(llama_stack(None, prompt("Lost")), "elsewhere").name[:4]
    save(f"tests/recordings/{'0' * 64}.json", llama_stack(None))
    save("torn.json", CAPITAL.read_bytes()[:300])
    save("half.sse", sse(chat("Half", id="rec-000000000000")[:1], done=False).replace(b"1700000000", b"0"))
    save("open.yaml", CASSETTE.read_bytes().replace(b"test-key", b"8fQz31xL"))
    expected = {("0000", "key-mismatch"), (stray, "unreachable"), ("torn", "unreadable"), ("half", "cut-short")}
    assert codes() == expected | {("open", "credential"), ("open", "not-normalized")}
    assert codes("--ignore", "credential,not-normalized") == expected
    assert codes("--select", "credential") == {("open", "credential")}
    assert reccli("check").status == 1
    assert reccli("check", "--select", "typo").status == 2
    assert "8fQz31xL" not in reccli("check").out
    save("reccli.toml", 'check-select = ["unreachable"]\nshared-folders = ["elsewhere"]')
    assert codes() == set()


def test_an_older_scheme_is_named_and_short_names_use_the_first():
    document = llama_stack(None, prompt("score: 0.5"))
    save(f"tests/recordings/{keys.key(document, keys.FIRST)}.json", document)
    save(f"tests/recordings/{keys.key(document, keys.PROJECT_ID)}.json", document)
    (row,) = reccli("check", "--json").rows
    assert "older scheme (v4" in row["message"]
