"""Each container knows its own files when they are damaged, and reads YAML as its recorder does."""

import pytest

from tests.samples import RECORDERS
from tests.support import chat, only, reccli, save, sse

BODY = sse(chat(*["Low tide. "] * 20))


@pytest.mark.parametrize("recorder", sorted(RECORDERS.keys() - {"request-response yaml"}))  # which has no marks
def test_check_names_a_recording_that_was_cut_off(recorder):
    data = RECORDERS[recorder](BODY)
    save("fixtures/tide", data[: len(data) // 2])
    result = reccli("check", "--select", "unreadable,cut-short", "fixtures")
    assert result.status == 1
    assert "tide" in result.out


@pytest.mark.parametrize("last_key", [b"    method:", b"    status:"])
def test_yaml_that_stops_between_two_lines_is_named(last_key):
    save("a.yaml", RECORDERS["vcrpy"](BODY).partition(last_key)[0])
    assert reccli("check", "--select", "unreadable,cut-short").status == 1


@pytest.mark.parametrize(
    "content",
    [
        "when:\n  path: src/*\nsteps: {{ broken",
        "request:\n  method: GET\n  query: {{ template",
        "interactions:\n- user: hello\n  bot: hi\n",
        '[{"scope": "read:user", "granted": ',
        '{"log": {"level": "debug", ',
    ],
)
def test_other_peoples_files_are_passed_over(content):
    save("config", content)
    assert reccli("ls") == (0, "", "no recordings found\n")


def cassetter_with(scalar):
    return RECORDERS["cassetter"](BODY).replace(b"content: When is low tide?", b"content: " + scalar.encode())


@pytest.mark.parametrize(
    ("scalar", "value"),
    [
        *[(text, text) for text in ("12:30", "1:2.5", "no", "off", "007", "1_000")],
        *[("1e3", 1000.0), ("-5", -5), ("0.5", 0.5), ("true", True), ("null", None)],
    ],
)
def test_cassetter_writes_yaml_1_2(scalar, value):
    content = only(cassetter_with(scalar)).request.body["messages"][0]["content"]
    assert content == value
    assert type(content) is type(value)


def test_httpmock_writes_yaml_1_2():
    data = RECORDERS["httpmock"](BODY).replace(b"value: Bearer abcdef0123456789", b"value: off")
    assert only(data).request.headers["authorization"] == "off"


def test_vcrpy_writes_yaml_1_1():
    data = RECORDERS["vcrpy"](BODY).replace(b"method: POST", b"parsed_body: {stream: no}\n    method: POST")
    assert only(data).request.body == {"stream": False}


def test_an_edit_of_yaml_1_2_finds_its_keys_and_quotes_its_strings():
    path = save("a.yaml", cassetter_with("{on: 1}"))
    assert reccli("set", "$..on", "2", path).status == 0
    assert reccli("set", "--create", "$.request.body.stop", '["1e3", "0o7"]', path).status == 0
    assert b"{on: 2}" in path.read_bytes()
    assert b"'1e3'" in path.read_bytes()
    assert b"'0o7'" in path.read_bytes()
