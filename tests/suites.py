"""A small pytest suite that replays through the real VCR.py. What each test asks is in a data file."""

import json
import shlex
import sys
from pathlib import Path

from tests import warm_pytest
from tests.support import cassette, completion, interaction, only, prompt, read, save

LOOPBACK = "http://127.0.0.1:9/v1/chat/completions"
LEAN = ("-p", "no:cacheprovider", "-p", "no:unraisableexception")  # the second collects all garbage at the end
PYTEST = [*warm_pytest.command(), "-q", *LEAN]
NEW_PYTEST = [sys.executable, "-m", "pytest", "-q", *LEAN]  # for tests of start-up
RUN = ("--run", shlex.join([*PYTEST, "--tb=no"]))
BY_BODY = ["method", "uri", "body"]

_MODULE = """
import atexit, gc, json, os, sys, urllib.request, uuid
gc.disable()
atexit.register(gc.freeze)
sys.modules.update(dict.fromkeys(["botocore", "httpx", "httpx2", "requests"]))  # VCR.py would import each to patch it
import vcr

def ask(body, query=""):
    data = json.dumps(body).replace("FRESH", str(uuid.uuid4())).replace("NOISE", os.urandom(4).hex()).encode()
    request = urllib.request.Request({url!r} + query, data, {{"Content-Type": "application/json"}})
    return json.load(urllib.request.urlopen(request))["choices"][0]["message"]["content"]

def converse(name):
    plan = json.load(open("plan.json"))[name]
    with vcr.use_cassette(f"cassettes/test_a/{{name}}.yaml", record_mode="none", match_on=plan["match_on"]):
        heard = [ask(body, plan["query"]) for body in plan["requests"]]
    exec(plan["then"])
"""


def tape(name):
    return Path(f"cassettes/test_a/{name}.yaml")


def add_test(name, recorded, sent, *, match_on=("method", "uri"), query="", then=""):
    """Add a test that sends some requests. `recorded` has a request and the text of its reply for each exchange."""
    headers = {"Content-Type": ["application/json"]}
    entries = [interaction(completion(text), body, url=LOOPBACK, request_headers=headers) for body, text in recorded]
    save(tape(name), cassette(*entries))
    plans = json.loads(Path("plan.json").read_text()) if Path("plan.json").exists() else {}
    plans[name] = {"requests": sent, "match_on": match_on, "query": query, "then": then}
    save("plan.json", plans)
    tests = "".join(f"\ndef {each}():\n    converse({each!r})\n" for each in plans)
    save("test_a.py", _MODULE.format(url=LOOPBACK) + tests)


def add_changed_test(name, change, **options):
    add_test(name, [(prompt(), "Six.")], [prompt() | change], **options)


def stored_request(name):
    return only(tape(name)).request.body


def questions_and_answers(name):
    return [(each.prompt.messages[-1].text, each.choices[0].text) for each in read(tape(name)).exchanges]


def going_on(request, answer, question, **parameters):
    turns = [{"role": "assistant", "content": answer}, {"role": "user", "content": question}]
    return prompt(**parameters) | {"messages": request["messages"] + turns}
