"""Logs with a request and a response on each line, in the shapes that people keep."""

import codecs
import json

import pytest
import yaml

from tests.rerun.support import rerun, summarised
from tests.samples import DIALECTS
from tests.serve.support import needs_a_fork, served
from tests.servers import serving
from tests.support import URL, chat, completion, jsonl, prompt, read, reccli, save, sse

PATH = "/v1/chat/completions"
SHAPES = {
    "http": lambda sent, got: {
        "request": {"method": "POST", "url": URL, "headers": {}, "body": sent},
        "response": {"status_code": 200, "headers": {}, "body": got},
    },
    "bodies": lambda sent, got: {"at": 1, "request": sent, "response": got},
    "strings": lambda sent, got: {"request": json.dumps(sent), "response": json.dumps(got), "status": 200},
    "no url": lambda sent, got: {"request": {"body": sent}, "response": {"status": 200, "json": got}},
    "helicone": lambda sent, got: {
        "request_path": URL,
        "request_body": sent,
        "response_status": 200,
        "response_body": got,
    },
    "litellm": lambda sent, got: {**sent, "status": "success", "model_parameters": {"seed": 7}, "response": got},
    "openai batch": lambda sent, got: {
        "custom_id": "a",
        "method": "POST",
        "url": PATH,
        "body": sent,
        "response": {"status_code": 200, "body": got},
    },
    "bedrock": lambda sent, got: {"input": {"inputBodyJson": sent}, "output": {"outputBodyJson": got}},
    "wrapped": lambda sent, got: {"level": "info", "data": {"req": sent, "res": got}},
    "as text": lambda sent, got: {"message": "call " + json.dumps({"request": sent, "response": got})},
    "pair": lambda sent, got: [sent, got],
}


def calls(shape="bodies"):
    return [SHAPES[shape](prompt(f"When at {port}?"), completion(f"Six at {port}")) for port in ("Oban", "Mull")]


def texts(path):
    return [choice.text for exchange in read(path).exchanges for choice in exchange.choices]


@pytest.mark.parametrize("shape", SHAPES)
def test_each_shape_is_read_and_edited(shape):
    path = save("old/calls.jsonl", jsonl(calls(shape)))
    before = path.read_bytes()
    assert reccli("replace", "Mull", "Iona", "old").status == 0
    assert path.read_bytes() == before.replace(b"Mull", b"Iona")
    assert reccli("drop", path, "--exchange", 0).status == 0
    assert path.read_bytes() == before.replace(b"Mull", b"Iona").splitlines(keepends=True)[1]
    (exchange,) = read(path).exchanges
    assert (exchange.prompt.messages[0].parts[0].text, texts(path)) == ("When at Iona?", ["Six at Iona"])
    assert not exchange.problems


@pytest.mark.parametrize("dump", [json.dumps, yaml.safe_dump, lambda each: json.dumps({"data": each})])
@pytest.mark.parametrize("shape", ["bodies", "helicone", "litellm", "wrapped"])
def test_a_list_of_calls_is_the_same_log(shape, dump):
    assert read(dump(calls(shape))).documents == read(jsonl(calls(shape))).documents


def test_a_log_is_read_as_it_was_saved_and_odd_lines_are_named():
    first, second = jsonl(calls()).splitlines()
    data = codecs.BOM_UTF8 + b"\r\n".join([b"Starting", first, b"", b'{"level": "info"}', second, second[:90]])
    path = save("logs/calls.log", data)
    assert [problem for exchange in read(path).exchanges for problem in exchange.problems] == [
        ("unknown-dialect", "line 1 is no request with its response, so it is kept as data"),
        ("unknown-dialect", "line 4 is no request with its response, so it is kept as data"),
        ("cut-short", "line 6, the last, is cut short"),
    ]
    assert [row["code"] for row in reccli("check", "--json", "logs").rows] == ["cut-short"]
    assert reccli("edit", path, "--exchange", 1, "--text", "Ten at Oban").status == 0
    assert path.read_bytes() == data.replace(b"Six at Oban", b"Ten at Oban")


def test_a_finished_last_line_with_a_fault_is_not_said_to_be_cut_short():
    (problem,) = read(jsonl(calls()).rstrip()[:-1] + b",}\n").exchanges[-1].problems
    assert problem.message == "line 2 is broken JSON, so it is kept as text"


def test_logs_that_were_joined_with_their_byte_order_marks_are_one_log():
    data = b"".join(codecs.BOM_UTF8 + jsonl([call]) for call in calls())
    path = save("calls.jsonl", data)
    assert (texts(path), reccli("check").status) == (["Six at Oban", "Six at Mull"], 0)
    assert reccli("replace", "Mull", "Iona").status == 0
    assert path.read_bytes() == data.replace(b"Mull", b"Iona")


@pytest.mark.parametrize(
    ("name", "status"),
    [
        *((name, 1) for name in ("cache_hit", "format", "params", "timeout_ms", "user_id")),
        *((name, 0) for name in ("id", "trace_id", "startTime", "latency-ms", "at")),
    ],
)
def test_a_field_beside_the_exchange_counts_unless_it_is_new_in_every_call(name, status):
    for side, value in (("a", 1), ("b", 2)):
        save(f"{side}.jsonl", jsonl([call | {"meta": {name: value}} for call in calls()]))
    result = reccli("diff", "a.jsonl", "b.jsonl")
    assert (result.status, f"meta.{name}" in result.out) == (status, bool(status))


@pytest.mark.parametrize("shape", ["bodies", "wrapped", "as text"])
def test_a_key_is_found_in_any_field_of_a_line(shape):
    key = "7Qm2xV9pLk4Tz8Rw3NbY6cHd"
    path = save("calls.jsonl", jsonl([call | {"caller": {"api_key": key}} for call in calls(shape)]))
    before = path.read_bytes()
    assert (reccli("check").status, reccli("redact", path).status) == (1, 0)
    assert path.read_bytes() == before.replace(key.encode(), b"REDACTED")


@pytest.mark.parametrize("failure", [{"response": None}, {"response": {}, "error_information": {"error_code": "429"}}])
def test_a_logged_call_without_a_reply_is_a_fault_of_its_model(failure):
    lines = []
    for port in ("Oban", "Mull"):
        lines += [{"request": prompt(port, "large"), "response": completion("Six") | {"model": "large"}}]
        lines += [{"request": prompt(port, "small"), **failure}]
    save("calls.jsonl", jsonl(lines))
    (row,) = reccli("diff", "--no-worse", "--json", "--models", "large", "small").rows
    assert (row["b"]["faulty"], row["gates"][0]["holds"]) == (2, False)


def test_a_failure_in_place_of_a_response_is_an_error():
    failed = read(jsonl([*calls(), {"request": prompt(), "response": None, "error": "Timed out"}])).exchanges[-1]
    assert (failed.kind, failed.error.message) == ("error", "Timed out")
    refused = read(jsonl([{"request": prompt(), "response": {"status": 429, "error": {"message": "Slow down"}}}] * 2))
    assert (refused.exchanges[0].status, refused.exchanges[0].error.message) == (429, "Slow down")


@pytest.mark.parametrize(
    "row",
    [
        {"prompt": "When?", "response": "Six"},
        {"input": prompt(), "output": "Six"},
        {"request": {"input": 1}, "response": {}},
    ],
)
def test_a_data_set_is_no_log(row):
    save("rows.jsonl", jsonl([row, row]))
    assert not reccli("ls", "--json").rows


@pytest.mark.parametrize("shape", ["http", "strings", "litellm"])
def test_a_log_is_rerun_and_compared(shape):
    save("old/calls.jsonl", jsonl(calls(shape)))
    with serving() as server:
        assert rerun(server).status == 0
    assert sorted((each.path, each.question) for each in server.received) == [
        (PATH, "When at Mull?"),
        (PATH, "When at Oban?"),
    ]
    assert server.received[0].body == read(jsonl(calls(shape))).exchanges[0].request.body | prompt(
        server.received[0].question
    )
    assert summarised()["pairs"] == 2


@pytest.mark.parametrize(
    ("sent", "got", "path"),
    [
        (prompt(max_tokens=9), DIALECTS["anthropic-messages"](["Six"]), "/v1/messages"),
        ({"model": "demo", "input": "When?"}, DIALECTS["openai-responses"](["Six"]), "/v1/responses"),
        (prompt(), DIALECTS["ollama"](["Six"]), "/api/chat"),
        (prompt(system="Be brief."), completion("Six"), None),
        (prompt(tools=[{"function": {"name": "tides"}}]), DIALECTS["anthropic-messages"](["Six"]), None),
        (prompt(), {"said": "Six"}, None),
        (prompt(), {"error": {"message": "No"}}, None),
    ],
)
def test_a_call_with_no_url_has_an_endpoint_only_if_both_sides_show_it(sent, got, path):
    recording = read(jsonl([{"request": sent, "response": got}] * 2))
    assert recording.request_as_sent(recording.exchanges[0]).url == path


@needs_a_fork
def test_a_log_is_served_unless_its_stream_was_joined():
    streamed = {"request": prompt("Now?", stream=True), "response": sse(chat("Ten")).decode()}
    save("calls.jsonl", jsonl([*calls(), streamed, {"request": prompt(stream=True), "response": completion("Six")}]))
    with served("calls.jsonl") as server:
        assert server.ask(prompt("When at Mull?")).text == "Six at Mull"
        assert server.ask(streamed["request"]).body == sse(chat("Ten"))
        assert server.ask(prompt(stream=True)).status != 200
