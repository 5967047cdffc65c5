from reccli.model import Failure
from tests.samples import DIALECTS
from tests.support import chat, completion, llama_stack, only, prompt, sse


def test_the_envelope_gives_the_test_and_the_request():
    exchange = only(llama_stack(chat("Six."), prompt(model="asked-for")))
    assert exchange.test_id == "tests/test_tides.py::test_low"
    assert exchange.model == "demo"
    assert exchange.request.model == "asked-for"
    assert exchange.streamed is True
    assert exchange.chunks == 2


def test_early_files_have_no_test_id():
    recording = llama_stack({"model": "demo", "response": "Six.", "done": True})
    del recording["test_id"], recording["id_normalization_mapping"]
    exchange = only(recording)
    assert exchange.test_id is None
    assert exchange.dialect == "ollama"
    assert exchange.choices[0].text == "Six."


def test_the_id_mapping_is_applied_on_load():
    recording = llama_stack(completion("See file-abc123."), prompt("Read file-abc123"))
    exchange = only(recording | {"id_normalization_mapping": {"file-1": "file-abc123"}})
    assert exchange.choices[0].text == "See file-1."
    assert exchange.request.body == prompt("Read file-1")


def test_raw_http_streams_are_stored_as_lines():
    lines = sse(DIALECTS["anthropic-messages"](["Six", "."]), done=False).decode().splitlines()
    request = {"test_id": "t.py::test_a", "url": "http://localhost/v1/messages", "method": "POST", "payload": prompt()}
    exchange = only({"request": request, "response": {"body": lines, "is_streaming": True}})
    assert exchange.choices[0].text == "Six."
    assert exchange.test_id == "t.py::test_a"
    assert exchange.request.body == prompt()


def test_a_list_is_not_always_a_stream():
    exchange = only(llama_stack([{"id": "a", "object": "model"}, {"id": "b", "object": "model"}], is_streaming=False))
    assert exchange.kind == "models"
    assert exchange.streamed is False
    assert exchange.summary.details == ("a", "b")


def test_a_recorded_exception_keeps_the_chunks_before_it():
    failure = {"is_exception": True, "exception_data": {"type": "APIError", "message": "Gone", "status_code": 503}}
    assert only(llama_stack(None, **failure)).error == Failure("Gone", "APIError", 503)
    interrupted = only(llama_stack(chat("Low")[:1], **failure))
    assert interrupted.choices[0].text == "Low"
    assert interrupted.error.message == "Gone"


def test_a_tool_result_lists_its_hits():
    recording = llama_stack({"content": '{"top_k": [{"title": "Tides", "url": "https://example.com"}]}'})
    recording["request"] = {"provider": "search", "tool_name": "web_search", "kwargs": {"query": "tides"}}
    summary = only(recording).summary
    assert summary.kind == "tool-result"
    assert summary.headline == 'web_search({"query": "tides"})'
    assert summary.details == ("Tides <https://example.com>",)
