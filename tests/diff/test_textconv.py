import re
import shutil
import sys

from tests.support import (
    CAPITAL,
    FIXTURES,
    SKY,
    commit_all,
    git,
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
