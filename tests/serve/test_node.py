"""The manual's journey: a Node project with the real `openai` package is recorded, replayed, mended and pruned."""

import os
from pathlib import Path

import pytest

from tests import servers
from tests.support import FIXTURES, needs, read, save, snapshot
from tests.test_docs import blocks, check_examples

NODE_MODULES = os.environ.get("NODE_MODULES")

pytestmark = [needs("node"), pytest.mark.skipif(not NODE_MODULES, reason="needs NODE_MODULES, with the openai package")]

KEY = "sk-proj-" + "a1B2" * 8


def test_the_journey():
    record, replay, miss, mend, prune = blocks("docs/serving.md", "shell-session")
    os.symlink(NODE_MODULES, "node_modules")
    save("chat.test.mjs", FIXTURES / "node/chat.test.mjs")
    with servers.serving() as upstream:
        check_examples(record, UPSTREAM=upstream.url, OPENAI_API_KEY=KEY)
    recorded = snapshot("tapes")
    assert [request.headers["authorization"] for request in upstream.received] == [f"Bearer {KEY}"] * 3
    assert KEY.encode() not in b"".join(recorded.values())

    check_examples(replay + miss)
    assert "reccli has no answer to POST /v1/chat/completions: `seed` added" in Path("test.log").read_text()
    assert snapshot("tapes") == recorded

    check_examples(mend + replay)
    assert [exchange.request.body["seed"] for exchange in read(Path("tapes/talks.yaml")).exchanges] == [7, 7]

    check_examples(prune)
    assert snapshot("tapes").keys() == recorded.keys()
