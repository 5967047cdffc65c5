"""The manual says what the product does."""

import os
import re
import shlex
import shutil
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
import yaml

from reccli import containers, dialects
from reccli.check import findings
from reccli.edit import reply
from reccli.model import Choice
from reccli.project import settings
from reccli.recording.turns import Turn
from tests import forking
from tests.regenerate import GENERATED
from tests.support import FIXTURES, ROOT, URL, commit_all, completion, needs, only, read, reccli, run, save, sse

PAGES = {
    path.relative_to(ROOT).as_posix(): path.read_text("utf-8")
    for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
}


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", PAGES[page], re.DOTALL | re.MULTILINE)


def print_of(command, variables):
    """Return all that a command prints. One that needs no shell runs in a fork, which is ten times as fast."""
    if forking.IS_AVAILABLE and re.fullmatch(r"reccli (?:[\w ./:=,-]|'[^']*')*", command):
        environment = os.environ | variables
        done = forking.run(
            shlex.split(command)[1:], stdin=b"", environment=environment, folder=os.getcwd(), merged=True
        )
        return done[1].decode()
    return run("bash", "-c", f"exec 2>&1; {command}", env=variables).out


def check_examples(block, **variables):
    """Run each command of a block, and compare what it prints. `...` stands for lines left out."""
    for example in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]:
        command, *expected = example.splitlines()
        if command.startswith("cd "):
            os.chdir(command.removeprefix("cd "))
            continue
        output = print_of(command, {"COLUMNS": "80", **variables})
        pattern = "".join("(?:.*\n)*?" if line == "..." else re.escape(line) + "\n" for line in expected)
        assert re.fullmatch(pattern, output.removesuffix("\n") + "\n" if output else ""), f"{command}\n{output}"


@pytest.mark.parametrize("path", GENERATED)
def test_generated_files_are_current(path):
    assert (ROOT / path).read_text("utf-8") == GENERATED[path](), "run `python -m tests.regenerate`"


@needs("bash")
@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "console")])
def test_the_examples_print_what_they_show(page):
    """A page's examples run in order, in a repository with the fixtures."""
    shutil.copytree(FIXTURES, "fixtures")
    commit_all()
    for block in blocks(page, "console"):
        check_examples(block)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    for link in re.findall(r"\]\(([^)]+)", PAGES[page]):
        file, _, anchor = link.partition("#")
        target = (ROOT / page).parent / file if file else ROOT / page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link
    assert page == "README.md" or f"({page})" in PAGES["README.md"]


def test_the_patterns_for_private_values_remove_just_those():
    save("pyproject.toml", blocks("docs/redacting.md", "toml")[0])
    text = r"Mail {} from /home/{}/a.txt, /Users/{}/b.txt or C:\Users\{}\c.txt."
    save("reply.json", completion(text.format("first.last+ci@mail.example.org", "dev", "dev.two", "dev-3")))
    assert reccli("redact", "reply.json").status == 0
    assert reccli("show", "--text", "reply.json").out == text.format(*["REDACTED"] * 4)


def test_the_pre_commit_block_names_every_hook():
    (repository,) = yaml.safe_load(blocks("README.md", "yaml")[0])["repos"]
    manifest = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text())
    assert {hook["id"] for hook in repository["hooks"]} == {hook["id"] for hook in manifest}


def test_every_setting_code_and_dialect_is_documented():
    save("pyproject.toml", blocks("docs/settings.md", "toml")[0])
    assert all(vars(settings.SettingsFinder().for_current_folder()).values())
    assert settings.SettingsFinder().for_current_folder().folder == str(Path.cwd())
    assert [code for code in findings.CODES if f"`{code}`" not in PAGES["docs/hooks.md"]] == []
    assert [dialect.NAME for dialect in dialects.DIALECTS if f"`{dialect.NAME}`" not in PAGES["docs/formats.md"]] == []


def test_one_module_and_one_row_add_a_container_and_a_dialect(monkeypatch):
    container, dialect = {}, {}
    for source, namespace in zip(blocks("docs/extending.md", "python"), (container, dialect), strict=True):
        exec(source, namespace)
    monkeypatch.setitem(sys.modules, "reccli.containers.tape", SimpleNamespace(**container))
    monkeypatch.setattr(containers, "CONTAINERS", ("tape", *containers.CONTAINERS))
    monkeypatch.setattr(dialects, "DIALECTS", (*dialects.DIALECTS, SimpleNamespace(**dialect)))
    stream = sse([{"say": "Low "}, {"say": "tide", "why": "done"}]).decode()
    recording = read({"tape": [{"url": URL, "sent": '{"prompt": "Tide?"}', "status": 200, "reply": stream}]})
    revision = reply.with_text(Turn(recording, recording.located[0]), 0, "High tide")
    assert only(revision.rewritten.data).choices == (Choice(0, "High tide", finish_reason="done", tokens=[]),)


@pytest.mark.parametrize("page", ["architecture.md", "extending.md"])
def test_the_pages_for_contributors_name_only_files_that_exist(page):
    paths = [path.as_posix() for folder in ("reccli", "tests") for path in (ROOT / folder).rglob("*.py")]
    named = re.findall(r"`([\w/]+\.py)`", (ROOT / "docs" / page).read_text("utf-8"))
    assert named
    assert [name for name in named if not any(path.endswith(f"/{name}") for path in paths)] == []
