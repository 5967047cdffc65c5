import re
import shutil
import sys

import pytest

from reccli.diff.textconv import convert
from tests.support import (
    CAPITAL,
    FIXTURES,
    SKY,
    commit_all,
    completion,
    git,
    llama_stack,
    prompt,
    reccli,
    run,
    save,
)

MODELS = FIXTURES / "llama-stack"


QUANTISED = MODELS / "sky.135m-q4_0.json"


def test_git_diff_shows_meaning_through_textconv():
    save("recordings/a.json", CAPITAL)
    save("recordings/b.json", SKY)
    save("recordings/c.json", "{broken\n")
    save(".gitattributes", "**/recordings/*.json diff=reccli\n")
    commit_all()
    git("config", "diff.reccli.textconv", "reccli-textconv")
    save("recordings/a.json", MODELS / "capital.135m-f16.rerun.json")
    save("recordings/b.json", QUANTISED)
    save("recordings/c.json", "{still broken\n")
    shown, raw = git("diff"), git("diff", "--no-textconv")
    assert "a.json" not in shown
    assert "+  The sky is blue because" in shown
    assert "+{still broken" in shown
    assert shown.count("\n") * 10 <= raw.count("\n")
    assert "+  The capital of France is Paris." in git("log", "-p")


def test_textconv_imports_nothing_heavy():
    imports = run(sys.executable, "-X", "importtime", shutil.which("reccli-textconv"), SKY).err
    assert "reccli.diff.textconv_view" in imports
    assert not re.search(r"\| +(typer|rich|yaml|deepdiff|rapidfuzz|jsonpath_ng)\b", imports)


@pytest.mark.parametrize(
    ("fields", "line"),
    [
        ({"seed": None}, 'empty in request: {"seed": null}'),
        ({"tools": []}, 'empty in request: {"tools": []}'),
        (
            {"messages": [{"role": "user", "content": "Hi", "name": None}]},
            'empty in request.messages.0: {"name": null}',
        ),
    ],
)
def test_an_empty_field_of_a_request_shows_as_it_does_in_diff(fields, line):
    old = save("old.json", llama_stack(completion("Six."), prompt("Hi") | fields))
    new = save("new.json", llama_stack(completion("Six."), prompt("Hi")))
    assert reccli("diff", old, new).status == 1
    assert line in convert(old.read_bytes()).decode()
    assert b"empty in" not in convert(new.read_bytes())
