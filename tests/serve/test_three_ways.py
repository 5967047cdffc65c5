"""A program sees the same from its provider, through `serve --upstream`, and on replay."""

import json
import os
from urllib.parse import quote

import pytest

from tests import servers
from tests.serve import programs
from tests.serve.stand_in import StandIn
from tests.serve.support import needs_a_fork, served
from tests.support import FIXTURES, needs, run, save, snapshot

pytestmark = needs_a_fork

NODE_MODULES = os.environ.get("NODE_MODULES")
PREFIXES = "/session/1/cassette/NAME"


def check_three_ways(api, run_programs):
    save("reccli.toml", r"mask = ['/job-\w+']")
    with servers.serving(StandIn()) as provider:
        direct = run_programs(provider.url)
        assert (len(set(direct["vote"])), len(direct["json"])) == (3, 3)
        assert direct["tool"] == "Answer 1 to tool!contents"
        calls, provider.answer = len(provider.received), StandIn()
        with served("tapes", "--upstream", f"{api}={provider.url}") as server:
            assert run_programs(server.url + PREFIXES) == direct
            assert server.stop().err.endswith(f"{calls} requests: {calls} recorded\n")
        assert programs.KEY.encode() not in b"".join(snapshot("tapes").values())
        provider.received.clear()
        with served("tapes", "--strict") as server:
            assert run_programs(server.url + PREFIXES) == direct
            result = server.stop()
        assert (result.status, result.err.splitlines()[-1]) == (0, f"{calls} requests: {calls} played")
        assert provider.received == []


@pytest.mark.parametrize("client", [programs.OpenAI, programs.Anthropic, programs.Gemini, programs.Ollama])
def test_python(client):
    def run_programs(url):
        return programs.run_all(lambda name: client(url.replace("NAME", quote(name))))

    check_three_ways(client.__name__.lower(), run_programs)


@needs("node")
@pytest.mark.skipif(not NODE_MODULES, reason="needs NODE_MODULES, with openai, ai and @ai-sdk/openai")
@pytest.mark.parametrize("sdk", ["openai", "ai"])
def test_node(sdk):
    os.symlink(NODE_MODULES, "node_modules")
    save("programs.mjs", FIXTURES / "node/programs.mjs")

    def run_programs(url):
        result = run("node", "programs.mjs", sdk, url)
        assert result.status == 0, result.err
        return json.loads(result.out)

    check_three_ways("openai", run_programs)
