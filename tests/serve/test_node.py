"""A Node project with the real `openai` package is recorded, replayed, mended and pruned."""

import os
import shlex
from pathlib import Path

import pytest

from tests import servers
from tests.support import FIXTURES, commit_all, needs, read, reccli, save, snapshot

NODE_MODULES = os.environ.get("NODE_MODULES")

pytestmark = [needs("node"), pytest.mark.skipif(not NODE_MODULES, reason="needs NODE_MODULES, with the openai package")]

KEY = "sk-proj-" + "a1B2" * 8
TESTS = Path("chat.test.mjs")
NODE = "node --test"
SERVED = ("--run", shlex.join(["reccli", "serve", "tapes", "--run", NODE]))


def test_the_journey():
    os.symlink(NODE_MODULES, "node_modules")
    source = (FIXTURES / "node" / TESTS).read_text()
    save(TESTS, source)
    with servers.serving() as upstream:
        recorded = reccli("serve", "tapes", "--upstream", upstream.url, "--run", NODE, env={"OPENAI_API_KEY": KEY})
    assert (recorded.status, recorded.err.splitlines()[-1]) == (0, "3 requests: 3 recorded")
    assert sorted(snapshot("tapes")) == ["tapes/streams.yaml", "tapes/talks.yaml"]
    assert KEY.encode() not in b"".join(snapshot("tapes").values())
    commit_all()

    assert reccli("serve", "tapes", "--run", NODE).err.endswith("3 requests: 3 played\n")

    source = source.replace('model: "demo"', 'model: "demo", seed: 7')
    save(TESTS, source)
    failed = reccli("serve", "tapes", "--run", NODE)
    assert (failed.status, "`seed` added" in failed.out) == (1, True)
    mended = reccli("adopt", *SERVED)
    assert (mended.status, mended.out.splitlines()[-1]) == (0, "2 tests mended")
    assert [exchange.request.body["seed"] for exchange in read(Path("tapes/talks.yaml")).exchanges] == [7, 7]

    save(TESTS, source.partition('test("streams"')[0])
    rows = reccli("prune", *SERVED, "--json", "--delete").rows
    assert [(row["file"], row["verdict"], row["unread"]) for row in rows] == [
        ("tapes/streams.yaml", "unknown", True),
        ("tapes/talks.yaml", "used", False),
    ]
    assert Path("tapes/streams.yaml").exists()
