"""`serve --run`, alone and under the commands that trace it. The client is curl, which no probe can see into."""

import json
import shlex
import sys
from pathlib import Path

import pytest

from tests import servers
from tests.serve.support import CHAT, tape
from tests.servers import Reply
from tests.support import (
    cassette,
    commit_all,
    completion,
    interaction,
    llama_stack,
    needs,
    only,
    posix_only,
    prompt,
    reccli,
    record,
    run,
    save,
    snapshot,
)

pytestmark = [posix_only, needs("curl")]


def curl(body, name=None):
    prefix = f"/cassette/{name}" if name else ""
    return f'curl -s -o /dev/null "$RECCLI_URL"{prefix}{CHAT} -d {shlex.quote(json.dumps(body))}'


def serving(command, folder="tapes"):
    return "--run", shlex.join(["reccli", "serve", folder, "--run", command])


def variables(*options, **given):
    result = reccli("serve", "tapes", *options, "--run", "env", env=given)
    return dict(line.partition("=")[::2] for line in result.out.splitlines())


def test_the_sdks_are_pointed_at_the_server():
    tape("a", "Six")
    found = variables(OPENAI_BASE_URL="http://127.0.0.1:9", ANTHROPIC_API_KEY="mine", no_proxy="corp", NO_PROXY="")
    url = found["RECCLI_URL"]
    assert (found["OPENAI_BASE_URL"], found["ANTHROPIC_BASE_URL"], found["OLLAMA_HOST"]) == (f"{url}/v1", url, url)
    assert (found["OPENAI_API_KEY"], found["ANTHROPIC_API_KEY"]) == ("reccli-dummy-key", "mine")
    assert found["NO_PROXY"] == found["no_proxy"] == "corp,127.0.0.1"
    assert (found["GROQ_BASE_URL"], found["CO_API_KEY"]) == (f"{url}/to/groq", "reccli-dummy-key")
    assert "OPENAI_API_KEY" not in variables("--upstream", "http://127.0.0.1:9")


@pytest.mark.parametrize(
    ("command", "status", "said"),
    [
        (curl(prompt()), 0, "1 request: 1 played"),
        (curl(prompt()) + "; exit 7", 7, "1 request: 1 played"),
        (curl(prompt(seed=1)), 1, "the command passed, but not every request has a recording"),
        (curl(prompt(seed=1)) + "; exit 7", 7, "1 missed"),
        ("true", 0, "warning: no request arrived"),
    ],
)
def test_the_exit_status(command, status, said):
    tape("a", "Six")
    result = reccli("serve", "tapes", "--run", command)
    assert (result.status, result.out, said in result.err) == (status, "", True)


@pytest.mark.parametrize(("tries", "status"), [(1, 1), (2, 0)])
def test_a_forwarded_request_fails_the_run_unless_a_retry_is_recorded(tries, status):
    with servers.serving() as upstream:
        upstream.answer = lambda request: servers.echo(request) if upstream.received[1:] else Reply({}, 429)
        command = ";".join([curl(prompt())] * tries)
        assert reccli("serve", "tapes", "--upstream", upstream.url, "--run", command).status == status


def test_with_json_the_commands_output_stays_off_standard_output():
    tape("a", "Six")
    result = reccli("serve", "tapes", "--json", "--run", f"echo noise; {curl(prompt())}")
    assert ([row["result"] for row in result.rows], "noise" in result.err) == (["played"], True)


def test_a_trace_has_what_was_played_and_missed_and_no_key():
    key = "sk-proj-" + "a1B2" * 8
    for name in ("played", "missed", "unplayed", "twin", "rival"):
        tape(name, name, request=prompt({"rival": "twin"}.get(name, name) + " tide"))
    calls = [curl(prompt("played tide")), curl(prompt("missed tide", user=key), "missed"), curl(prompt("twin tide"))]
    assert reccli("trace", "-o", "t.json", "--", "reccli", "serve", "tapes", "--run", ";".join(calls)).status == 1
    assert key not in Path("t.json").read_text()
    missed, ambiguous = reccli("why", "--trace", "t.json", "--json").rows
    assert (missed["cause"], missed["nearest"]["file"]) == ("`user` added", "tapes/missed.yaml")
    assert "hold different replies" in ambiguous["cause"]
    rows = reccli("prune", "--trace", "t.json", "--json").rows
    assert [(row["file"], row["unread"]) for row in rows if row["verdict"] != "used"] == [("tapes/unplayed.yaml", True)]


def test_an_unplayed_file_is_never_deleted_even_if_its_python_test_is_gone():
    save("tests/test_a.py", "def test_a(): ...")
    for name in ("test_a", "test_gone"):
        save(f"tests/cassettes/test_a/{name}.yaml", tape(name, "Six", request=prompt(name)).read_bytes())
    commit_all()
    assert reccli("prune", "tests").status == 1
    result = reccli("prune", "tests", "--delete", "--force", *serving(curl(prompt("test_a")), "tests"))
    assert "test_gone.yaml" in result.out
    assert Path("tests/cassettes/test_a/test_gone.yaml").exists()


def test_unplayed_exchanges_are_listed_and_never_dropped():
    path = save("tapes/a.yaml", cassette(*(interaction(completion("Six"), prompt(text)) for text in ("old", "new"))))
    commit_all()
    before, arguments = path.read_bytes(), ["prune", "tapes", "--exchanges", *serving(curl(prompt("new")))]
    result = reccli(*arguments, "--delete", "--force", "--json")
    assert [(row["exchange"], row["verdict"], row["deleted"]) for row in result.rows[1:]] == [(0, "unknown", False)]
    assert (result.status, path.read_bytes()) == (0, before)


@pytest.mark.parametrize("name", [None, "a", "nothing", "test_a.py::test_b"])
def test_a_miss_that_the_baseline_accepts_does_not_fail_the_run(name):
    tape("a", "Six")
    command = curl(prompt(seed=7), name)
    reccli("why", *serving(command), "--write-baseline")
    result = reccli("serve", "tapes", "--run", command)
    assert (result.status, "1 missed (1 in the baseline)" in result.err) == (0, True)
    assert reccli("serve", "tapes", "--no-baseline", "--run", command).status == 1
    assert reccli("serve", "tapes", "--run", curl(prompt(seed=8), name)).status == 1


@pytest.mark.parametrize(
    ("calls", "said"), [(1, "not played: tapes/a.yaml #1"), (2, ""), (3, "played more than once: tapes/a.yaml #1")]
)
def test_strict_wants_each_exchange_played_once(calls, said):
    tape("a", "one", "two")
    tape("unasked", "three")
    result = reccli("serve", "tapes", "--strict", "--run", ";".join([curl(prompt(), "a")] * calls))
    assert (result.status, result.err.partition("error: ")[2].strip()) == (int(bool(said)), said)


@pytest.mark.parametrize(
    ("name", "then", "is_replaced"),
    [("a", "true", True), (None, "true", True), ("a", "false", False), ("a", curl(prompt("busy"), "a"), False)],
)
def test_rerecord_replaces_a_cassette_only_if_all_went_well(name, then, is_replaced):
    path, other = tape("a", "old", "older"), tape("b", "Six", request=prompt("other"))
    before = snapshot()
    with servers.serving(lambda sent: Reply({}, 429) if sent.question == "busy" else servers.echo(sent)) as upstream:
        command = f"{curl(prompt(), name)}; {then}"
        result = reccli("serve", "tapes", "--upstream", upstream.url, "--rerecord", "--run", command)
    assert (result.status == 0, snapshot() != before, snapshot().keys()) == (is_replaced, is_replaced, before.keys())
    assert only(other).choices[0].text == "Six"
    assert only(path).choices[0].text.startswith("About") if is_replaced else "stays as it was" in result.err


def test_the_command_that_why_prints_is_quoted_plainly_and_works():
    tape("a", "Six")
    save("test.sh", curl(prompt(seed=7)))
    printed = reccli("why", *serving("sh test.sh")).out.splitlines()[-1]
    assert printed == """  reccli adopt --run "reccli serve tapes --run 'sh test.sh'\""""
    assert run(printed, shell=True).status == 0


def test_adopt_mends_a_cassette_and_keeps_its_url():
    path = tape("a", "Six", url="https://api.example.com/openai" + CHAT)
    result = reccli("adopt", *serving(curl(prompt(seed=7))))
    assert (result.status, result.out.splitlines()[-1]) == (0, "1 test mended")
    assert (only(path).request.url, only(path).request.body) == (
        "https://api.example.com/openai" + CHAT,
        prompt(seed=7),
    )


def test_adopt_gives_a_file_that_is_named_by_its_request_a_copy_in_the_recorders_own_form():
    old = record(llama_stack(completion("Six"), prompt(extra_body={"top_k": 3})), "tapes")
    assert reccli("adopt", *serving(curl(prompt(top_k=3, seed=7)))).status == 0
    (new,) = set(Path("tapes").iterdir()) - {old}
    assert (only(new).request.body, old.exists()) == (prompt(extra_body={"top_k": 3}, seed=7), True)


def test_explaining_a_miss_waits_for_no_import():
    def offering(port):
        function = {"name": "tides", "parameters": {"type": "object", "properties": {"port": port}}}
        return prompt(tools=[{"type": "function", "function": function}])

    call = {"id": "c", "function": {"name": "tides", "arguments": '{"port": "Brest"}'}}
    reply = completion(None, tool_calls=[call])
    save("tapes/a.yaml", cassette(interaction(reply, offering({"type": "string"}))))
    client = f"echo ASKING >&2; {curl(offering({'type': 'integer'}))}; echo ANSWERED >&2"
    result = run(sys.executable, "-X", "importtime", "-m", "reccli", "serve", "tapes", "--run", client)
    assert "1 request: 1 missed" in result.err
    assert "import time" not in result.err.partition("ASKING")[2].partition("ANSWERED")[0]
