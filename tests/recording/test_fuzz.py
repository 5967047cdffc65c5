"""Damaged bytes and wrongly typed fields give a result or a named error. FUZZ_ROUNDS makes it look harder."""

import contextlib
import json
import os
import random
import re

import pytest
import yaml

from reccli.check import findings
from reccli.diff import textconv_view
from reccli.diff.review import change_blocks, html_view, terminal_view
from reccli.diff.review.json_view import comparison_as_json
from reccli.edit import reply, set_unset
from reccli.errors import ReccliError
from reccli.evidence.source import owners
from reccli.meaning import compare, normalize
from reccli.meaning.operands import Rules, operand
from reccli.output import markdown
from reccli.output.html import exchanges, writer
from reccli.output.json_lines import encode_rows
from reccli.output.screen import Screen
from reccli.recording.turns import Conversation
from reccli.secrets import redaction
from reccli.secrets.search import Policy
from reccli.show import exchange_view, json_view, listing
from reccli.wire.patches import REMOVE, Put, apply, gather, walk
from tests.samples import CONTAINERS, DIALECTS, FRAMINGS, PACKINGS, WHOLE
from tests.support import as_bytes, chat, chunk, llama_stack, read, save, sse, token, with_text

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", 8))
WRONG = [
    None,
    True,
    -1,
    1.5,
    float("nan"),
    float("inf"),
    10**400,
    "",
    "x",
    "\ud800",
    [],
    [None],
    [[1]],
    {},
    {"a": []},
    [{"type": 1}],
]
DEBRIS = [
    b"\n",
    b"\r\n",
    b"\n\n",
    b'"',
    b"{",
    b"}",
    b"[",
    b": ",
    b"- ",
    b"&a ",
    b"*a",
    b"\\",
    b"\0",
    b"\xff",
    b"0\r\n",
    b"data:",
    b"!!int ",
]

REQUEST = {
    "system": "Hm",
    "messages": [{"role": "user", "content": [{"type": "image_url", "image_url": {"url": "data:,"}}]}],
}
CALL = {"index": 0, "id": "c1", "function": {"name": "f", "arguments": "{}"}}
BODIES = {name: build(["Low ", "tide"]) for name, build in DIALECTS.items()} | {
    f"whole {name}": body for name, body in WHOLE.items()
}
BODIES["rich chat"] = [
    chunk("a", logprobs=[token("a", -1, [("b", -2)])], tool_calls=[CALL], reasoning="r")
    | {"usage": {"prompt_tokens": 1}, "timings": {"cache_n": 1}}
]
BODIES["embeddings"] = {"data": [{"embedding": [0.5, 1]}], "usage": {"prompt_tokens": 1}}
BODIES["models"] = {"data": [{"id": "a", "object": "model"}]}
BODIES["error"] = {"error": {"message": "No", "code": 500}}


def exercise(data, original):
    """Everything that any command does with a recording."""
    with contextlib.suppress(ReccliError):
        recording, screen, rules = read(data), Screen(len, width=80, color=True, fit=True), Rules()
        listing.rows(listing.Filter(), recording)
        textconv_view.text(recording)
        findings.examine(findings.Checks(frozenset(findings.CODES)), recording)
        owners.make_candidate(recording)
        for number, reading in enumerate(recording.located):
            json.loads(encode_rows([json_view.exchange(reading.exchange)]), parse_constant=pytest.fail)
            for detailed in (False, True):
                exchange_view.show(screen, reading, "", full=False, tokens=detailed, chunks=detailed)
            comparison = compare.compare(operand(original, 0, rules), operand(recording, number, rules), rules)
            terminal_view.comparison(screen, comparison, full=False)
            markdown.write(change_blocks.describe_pair(comparison))
            encode_rows([comparison_as_json(comparison)])
            exchanges.exchange(reading.exchange, "")
            writer.write([html_view.pair(comparison)])
        for write in (
            lambda: (
                normalize.plan_conversation(normalize.Level(True, True), Conversation.from_recording(recording)).changes
            ),
            lambda: redaction.redact(lambda _: Policy(patterns=[re.compile("w t")]), recording),
            lambda: set_unset.unset_values("$.response.*.*", None, recording),
            lambda: set_unset.set_values("$.request.headers.a", "b", True, None, recording),
            lambda: with_text(recording, *reply.choose(recording, 0, 0), "High tide"),
        ):
            with contextlib.suppress(ReccliError):
                write()


@pytest.fixture(autouse=True)
def on_disk(isolated):
    save("recording", "")  # pruning looks at the file's size


def damaged(data, rng):
    for _ in range(rng.randint(1, 3)):
        start = rng.randrange(len(data) + 1)
        end = rng.choice([start, start + 1, start + rng.randrange(40), len(data)])
        data = (
            data[:start] + rng.choice([b"", rng.choice(DEBRIS), data[rng.randrange(len(data) + 1) :][:30]]) + data[end:]
        )
    return data


def mistyped(value, rng):
    places = [location for location, _ in walk(value) if location]
    return apply(
        value, gather((rng.choice(places), rng.choice([REMOVE, *map(Put, WRONG)])) for _ in range(rng.randint(1, 2)))
    )


@pytest.mark.parametrize("container", CONTAINERS)
def test_damaged_bytes(container):
    rng = random.Random(container)
    for _ in range(ROUNDS):
        framed = rng.choice(list(FRAMINGS.values()))(rng.choice(list(DIALECTS.values()))(["Low ", "tide"]))
        pack, wrap = rng.choice([bytes, *PACKINGS.values()][: rng.choice([1, 99])]), CONTAINERS[container]
        original = read(wrap(pack(framed)))
        for data in (wrap(pack(damaged(framed, rng))), wrap(damaged(pack(framed), rng)), damaged(original.data, rng)):
            exercise(data, original)


@pytest.mark.parametrize("name", BODIES)
def test_wrongly_typed_fields_in_a_dialect(name):
    rng, document = random.Random(name), llama_stack(BODIES[name], REQUEST)
    for _ in range(ROUNDS):
        exercise(as_bytes(mistyped(document, rng)), read(document))


@pytest.mark.parametrize(
    "container", ["vcrpy", "vcrpy content", "ruby-vcr", "go-vcr", "har", "nock", "status-headers-body"]
)
def test_wrongly_typed_fields_in_a_container(container):
    rng, original = random.Random(container), read(CONTAINERS[container](sse(chat("Low ", "tide"))))
    tree = yaml.load(original.data.replace(b"!binary", b"!!binary").replace(b"!!!", b"!!"), yaml.SafeLoader)
    dump = as_bytes if original.data[:1] in b"[{" else lambda value: yaml.safe_dump(value).encode()
    for _ in range(ROUNDS):
        exercise(dump(mistyped(tree, rng)), original)
