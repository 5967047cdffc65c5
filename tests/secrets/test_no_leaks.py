"""Every kind of secret against every way in which reccli stores or reports a live exchange."""

import json
import os
import shlex
import sys
from pathlib import Path

import pytest

from reccli.secrets.scrubber import Scrubber
from reccli.secrets.search import Policy
from tests import servers
from tests.serve.support import CHAT, needs_a_fork, served
from tests.servers import Reply
from tests.suites import LOOPBACK
from tests.support import cassette, chat, completion, interaction, prompt, read, reccli, save, snapshot, sse

pytestmark = needs_a_fork

SECRETS = {
    "a bearer token": "tok4f9a2c71d8e05b63",
    "a key in the query": "q7Zk2Lw9Rt4Vb8Nm",
    "a cookie": "Hj1Pd5Fg0Ys3Xc6Lw9Rt",
    "a field of the body": "body8Nm3Xc6Hj1",
    "a well-known shape": "sk-proj-" + "a1B2" * 8,
    "a variable": "env5Fg0Ys7Zk2Lw9Rt4Vb",
    "a signed link": "Hj3k" * 4 + "Lw8p" * 4,
    "the user's pattern": "door-40412",
}
TOKEN, IN_QUERY, COOKIE, FIELD, SHAPED, VARIABLE, SIGNATURE, PATTERN = SECRETS.values()
QUERY = f"?key={IN_QUERY}"
HEADERS = {"authorization": f"Bearer {TOKEN}", "cookie": f"session={COOKIE}", "content-type": "application/json"}
SAID = " ".join([TOKEN, IN_QUERY, COOKIE, FIELD, SHAPED, VARIABLE, PATTERN])
SAID += f" https://files.example.org/a.png?X-Amz-Signature={SIGNATURE}"
REQUEST = prompt(f"About the tides: {SAID}", api_key=FIELD)
NEAR = prompt(f"About the tides: {'REDACTED ' * 7}and moons")
TEXT = f"About the tides: {SAID}"
IN_PIECES = sse(chat(*(TEXT[start : start + 7] for start in range(0, len(TEXT), 7))))

CLIENT = f"""
import contextlib, glob, json, os, urllib.request, vcr
filters = dict(filter_headers=["authorization", "cookie"], filter_query_parameters=["key"])
with vcr.use_cassette("tapes/a.yaml", record_mode="none", match_on=["body"], **filters), contextlib.suppress(Exception):
    body, headers = json.loads(os.environ["SENT"])
    urllib.request.urlopen(urllib.request.Request({LOOPBACK!r} + os.environ["Q"], json.dumps(body).encode(), headers))
for path in glob.glob(os.path.join(os.environ["PYTHONPATH"].split(os.pathsep)[0], "*.log")):
    print(open(path).read(), file=open("probe.txt", "a"))
"""


@pytest.fixture(autouse=True)
def private_values(isolated, monkeypatch):
    monkeypatch.setenv("TIDE_API_KEY", VARIABLE)
    save("reccli.toml", r"redact = ['door-\d+']")


def as_text(*paths):
    """What some cassettes hold, with their streams joined."""
    replies = [choice.text for path in paths for each in read(Path(path)).exchanges for choice in each.choices]
    return "".join([*replies, *(Path(path).read_text() for path in paths)])


def save_with_secrets():
    headers = {name: [value] for name, value in HEADERS.items()}
    save(
        "tapes/a.yaml", cassette(interaction(completion("Six"), REQUEST, url=LOOPBACK + QUERY, request_headers=headers))
    )


def save_without_secrets():
    save("tapes/a.yaml", cassette(interaction(completion("Six"), NEAR, url=LOOPBACK)))


def run_client(*words):
    save("client.py", CLIENT)
    command = [sys.executable, "client.py"]
    ending = ["--", *command] if words[0] == "trace" else ["--run", shlex.join(command)]
    result = reccli(*words, *ending, env={"SENT": json.dumps([REQUEST, HEADERS]), "Q": QUERY})
    return result.out + result.err


def forward(reply):
    with servers.serving(lambda _: reply) as upstream, served("tapes", "--upstream", f"any={upstream.url}") as server:
        server.ask(REQUEST, f"/to/any{CHAT}{QUERY}", headers=HEADERS | {"x-session-token": COOKIE})
        return server.stop().err


def send_again(reply):
    save_with_secrets()
    with servers.serving(lambda _: reply) as server:
        options = ("--url", server.url, "-o", "new", "--retries", "0", "--key-env", "K")
        result = reccli("rerun", "tapes", *options, env={"K": TOKEN})
    return result.out + result.err + json.dumps(server.received[0].body)


def cassette_of_serve():
    return forward(Reply(IN_PIECES)) + as_text("tapes/recorded.yaml")


def trouble_of_serve():
    return forward(Reply({"error": {"message": TEXT}}, 500))


def miss_of_serve():
    save_without_secrets()
    with served("tapes", "--json") as server:
        answers = [server.ask(REQUEST, path + QUERY, headers=HEADERS).text for path in (CHAT, f"{CHAT}/{SHAPED}")]
        return "".join(answers) + server.stop().out


def result_of_rerun():
    return send_again(Reply(IN_PIECES)) + as_text("new/a.yaml")


def trouble_of_rerun():
    return send_again(Reply({"error": {"message": TEXT}}, 500))


def trace():
    save_without_secrets()
    return run_client("trace", "-o", "t.json") + Path("t.json").read_text()


def logs_of_the_probe():
    assert "tides" in trace()
    return "tides" + Path("probe.txt").read_text()


def live_side_of_why():
    save_without_secrets()
    return run_client("why", "--full")


def recorded_side_of_why():
    save_with_secrets()
    save("live.json", NEAR)
    return "".join(reccli("why", "--request", "live.json", view).out for view in ("--full", "--json"))


def adopted_request():
    save_without_secrets()
    return run_client("adopt", "--prompts", "--force") + as_text("tapes/a.yaml")


WAYS_OUT = [
    *(cassette_of_serve, trouble_of_serve, miss_of_serve, result_of_rerun, trouble_of_rerun, trace),
    *(logs_of_the_probe, live_side_of_why, recorded_side_of_why, adopted_request),
]


@pytest.mark.parametrize("way_out", WAYS_OUT, ids=lambda way_out: way_out.__name__)
def test_no_secret_gets_out(way_out):
    text = way_out()
    assert "tides" in text
    assert [kind for kind, secret in SECRETS.items() if secret[:-3] in text] == []


@pytest.mark.parametrize("body", [{"metadata": {SHAPED: 1}}, {"metadata": {"room": "door-", "door-40412": 1}}])
def test_a_body_is_dropped_from_a_trace_if_a_secret_is_one_of_its_keys(body):
    save_without_secrets()
    save("client.py", CLIENT)
    environment = {"SENT": json.dumps([prompt() | body, {}]), "Q": ""}
    reccli("trace", "-o", "t.json", "--", sys.executable, "client.py", env=environment)
    (request,) = json.loads(Path("t.json").read_text())["requests"]
    assert (request["body"], request["is_whole"]) == (None, False)


def test_an_exchange_whose_credential_survives_is_not_stored():
    save("reccli.toml", "redact = ['40412999']")
    printed = forward(Reply(completion("Six") | {"door": 40412999}))
    assert "a credential could not be taken out" in printed
    assert list(snapshot()) == ["reccli.toml"]


def test_a_key_that_an_earlier_request_carried_is_not_stored():
    with servers.serving() as upstream, served("tapes", "--upstream", upstream.url) as server:
        server.ask(headers=HEADERS)
        assert TOKEN in server.ask(prompt(f"Is {TOKEN} mine?")).text
    assert TOKEN not in as_text("tapes/recorded.yaml")


@pytest.mark.parametrize(
    ("name", "value", "is_secret"),
    [
        *((name, "Ty65Kq8Lm2Zt", True) for name in ("HF_TOKEN", "GH_PAT", "DB_PASS", "OPENAI_API_KEY_PROD")),
        *(("TOKEN_ENCODING", "cl100k_base", False), ("SSH_KEY", "/a/id_ed25519", False), ("API_KEY", "my-key", False)),
    ],
)
def test_which_variables_hold_a_secret(name, value, is_secret):
    assert (Scrubber.for_run(Policy(), {name: value}).clean_text(f"It is {value}") == "It is REDACTED") == is_secret


def test_the_current_folder_is_no_password():
    save_without_secrets()
    save("live.json", prompt(f"About the tides: {os.getcwd()}"))
    assert os.getcwd() in reccli("why", "--request", "live.json", "--json", env={"PWD": os.getcwd()}).out
