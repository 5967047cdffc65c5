"""The workspace as a library: it reads files again after they change, and works from any thread."""

import gc
import json
import os
import sys
import weakref
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import pytest

from reccli.diff.revision_comparisons import compare_revisions
from reccli.edit import redact_plans
from reccli.evidence.source import quotes
from reccli.evidence.source.quoted_values import QuotedValues
from reccli.meaning.operands import Rules
from reccli.model.node_ids import NodeId
from reccli.project.workspace import Workspace
from reccli.prune.gathering import Sources
from reccli.prune.pruner import Pruner
from reccli.rewrite import replace
from tests.support import CASSETTE, Listener, commit_all, completion, only, run, save


def replace_text(workspace, old, new):
    work = partial(replace.in_conversation, replace.Substitution(old, new))
    return workspace.apply(planned.changes for planned in workspace.each_conversation(work))


def unused(workspace):
    return [Path(verdict.candidate.path).stem for verdict in Pruner(workspace, Sources()).unused]


def test_changed_settings_are_read_after_a_refresh():
    save("a.json", completion("Six"))
    workspace = Workspace(None, Listener())
    assert workspace.find_files() == ["a.json"]
    save("reccli.toml", 'exclude = ["*.json"]')
    workspace.refresh()
    assert workspace.find_files() == ["reccli.toml"]


def test_changed_source_is_read_after_a_plan_is_applied():
    save("tests/test_x.py", "def test_low(): ...")
    save("tests/cassettes/test_x/test_low.yaml", CASSETTE)
    workspace = Workspace(None, Listener())
    assert unused(workspace) == []
    save("tests/test_x.py", "def test_high(): ...")
    assert replace_text(workspace, "France", "Italy")
    assert unused(workspace) == ["test_low"]


def test_what_was_read_is_freed_by_a_refresh():
    save("tests/test_x.py", "def test_high(): ...")
    save("tests/cassettes/test_x/test_low.yaml", CASSETTE)
    workspace = Workspace(None, Listener())
    assert unused(workspace) == ["test_low"]
    project = weakref.ref(workspace.project)
    syntax_tree = weakref.ref(workspace.project.tree(workspace.root / "tests/test_x.py"))
    workspace.refresh()
    gc.collect()
    assert project() is None
    assert syntax_tree() is None


def test_each_workspace_asks_its_own_repository(monkeypatch, tmp_path):
    for name in ("one", "two"):
        save(tmp_path / name / "a.json", completion(name))
        monkeypatch.chdir(tmp_path / name)
        commit_all()
        save("a.json", completion("new"))
        (comparison,) = compare_revisions(Workspace(None, Listener()), "HEAD", Rules()).results
        assert comparison.a.exchange.choices[0].text == name


def test_threads_save_files():
    paths = [save(f"{number}.json", completion("Six")) for number in range(4)]
    with ThreadPoolExecutor() as threads:
        list(threads.map(lambda path: replace_text(Workspace([str(path)], Listener()), "Six", "Ten"), paths))
    assert [only(path).choices[0].text for path in paths] == ["Ten"] * 4


def test_a_thread_hands_its_settings_to_worker_processes():
    for number in range(400):  # enough for workers, which a thread cannot start by forking
        save(f"{number}.json", completion("Six" if number else "Room 101"))
    save("reccli.toml", f"redact = [{json.dumps('Room [0-9]+')}]")
    workspace = Workspace(None, Listener())
    with ThreadPoolExecutor() as threads:
        plans = redact_plans.plan_redact(workspace, [], is_gate=False, only_check=False)
        changes = threads.submit(workspace.apply, (plan.changes for plan in plans)).result()
    assert [change.path for change in changes] == ["0.json"]
    assert workspace.reporter.heard == []


@pytest.mark.skipif(sys.platform != "linux" or len(os.sched_getaffinity(0)) < 2, reason="needs forked workers")
@pytest.mark.parametrize(("words", "is_shared"), [(1, False), (60_000, True)])
def test_a_few_files_go_to_workers_if_they_are_large(words, is_shared):
    for number in range(10):
        save(f"{number}.json", completion("tide " * words))
    script = (
        "import os; from reccli.project import find, load\n"
        "targets = [find.Target(name, named=True) for name in os.listdir()]\n"
        "print(os.getpid() not in load.each(targets, lambda _: os.getpid()))"
    )
    assert run(sys.executable, "-c", script).out == f"{is_shared}\n"


def test_a_large_project_is_searched_to_its_last_file():
    for number in range(400):
        save(f"docs/{number}.md", f"Page {number}.")
    save("tests/test_tides.py", 'assert reply.id == "chatcmpl-9aB3"  # see tests/test_ports.py::test_all\n')
    save("tests/slow.cfg", "tests/test_ports.py::test_all\n")
    project = Workspace(None, Listener()).project
    assert QuotedValues(project).find(["chatcmpl-9aB3"]) == "tests/test_tides.py quotes chatcmpl-9aB3"
    quote = quotes.quote_test(NodeId.parse("tests/test_ports.py::test_all"))
    assert quotes.search(project, [quote]) == {quote: [Path("tests/slow.cfg").absolute()]}
