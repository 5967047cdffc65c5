import json

import pytest

from tests.samples import DIALECTS
from tests.support import (
    cassette,
    chat,
    completion,
    interaction,
    llama_stack,
    only,
    prompt,
    read,
    reccli,
    record,
    save,
    sse,
)


@pytest.mark.parametrize("dialect", DIALECTS)
def test_text_is_replaced_where_chunks_split_it(dialect):
    path = save("a.yaml", cassette(interaction(sse(DIALECTS[dialect](["In Br", "est now"])), prompt("And Brest?"))))
    assert reccli("replace", "Brest", "Roscoff", path).status == 0
    exchange = only(path)
    assert exchange.choices[0].text == "In Roscoff now"
    assert exchange.problems == ()
    assert exchange.prompt.messages[0].text == "And Roscoff?"


def test_only_text_is_replaced():
    path = save("a.yaml", cassette(interaction(completion("A demo"), prompt("The user's demo"))))
    reccli("replace", "demo", "trial", path)
    reccli("replace", "user", "guest", path)
    assert only(path).request.body == prompt("The guest's trial")
    assert only(path).model == "demo"
    assert reccli("replace", "absent", "x", path).status == 1


def test_arguments_stay_json():
    call = {"id": "c", "function": {"name": "tides", "arguments": json.dumps({"port": "Bréhat"})}}
    path = save("a.yaml", cassette(interaction(completion(None, tool_calls=[call]))))
    reccli("replace", "Bréhat", 'the "isle"', path)
    reccli("replace", "tides", "almanac", path)
    (changed,) = only(path).choices[0].tool_calls
    assert changed.name == "almanac"
    assert changed.arguments == {"port": 'the "isle"'}


def test_a_tests_other_files_keep_in_step():
    first = record(llama_stack(chat("Brest"), prompt()))
    record(llama_stack(chat("Six"), {"messages": [{"role": "assistant", "content": "Brest"}]}))
    assert "renamed" in reccli("replace", "Brest", "Roscoff", first).out
    assert reccli("ls", "--grep", "Brest", "--paths").out == ""
    assert reccli("rekey", "--check").status == 0


def test_the_types_in_a_tools_definition_are_spared():
    def tools(description):
        schema = {"type": "object", "properties": {"port": {"type": "string", "description": description}}}
        return [{"type": "function", "function": {"name": "tides", "parameters": schema}}]

    path = save("a.yaml", cassette(interaction(completion("Six"), prompt(tools=tools("A string")))))
    assert reccli("replace", "string", "name", path).status == 0
    assert only(path).request.body["tools"] == tools("A name")


def test_the_settings_of_a_request_without_messages_are_spared():
    request = {"model": "float", "encoding_format": "float", "query": "float"}
    path = save("a.yaml", cassette(interaction({"data": [{"embedding": [0.5]}]}, request)))
    assert reccli("replace", "float", "buoy", path).status == 0
    assert only(path).request.body == request | {"query": "buoy"}


def tool_recording(word):
    request = {"provider": "tide", "tool_name": "search", "test_id": "t.py::test_tide", "kwargs": {"model": word}}
    response = {"body": {"__type__": "tide.Result", "__data__": {"content": word}}, "is_streaming": False}
    return {"test_id": "t.py::test_tide", "request": request, "response": response}


def test_the_labels_that_a_recorder_adds_are_spared():
    path = save("a.json", tool_recording("tide"))
    assert reccli("replace", "tide", "ebb", path).status == 0
    assert json.loads(path.read_text()) == tool_recording("ebb")


def test_every_argument_and_result_is_text_whatever_its_key():
    def exchange(word):
        data = {"model": word, "type": word, "provider": word}
        call = {"functionCall": {"name": "price", "args": data}}
        result = {"functionResponse": {"name": "price", "response": data}}
        request = {"contents": [{"role": "model", "parts": [call]}, {"role": "user", "parts": [result]}]}
        return cassette(interaction({"candidates": [{"content": {"parts": [call]}, "finishReason": "STOP"}]}, request))

    path = save("a.yaml", exchange("Roadster"))
    assert reccli("replace", "Roadster", "Wagon", path).status == 0
    assert read(path).documents[0]["request"] == read(exchange("Wagon")).documents[0]["request"]
    assert set(only(path).choices[0].tool_calls[0].arguments.values()) == {"Wagon"}


def test_the_type_of_a_built_in_action_is_spared():
    item = {"type": "web_search_call", "id": "ws_1", "action": {"type": "search", "query": "a search"}}
    path = save("a.json", {"object": "response", "status": "completed", "output": [item]})
    assert reccli("replace", "search", "hunt", path).status == 0
    assert only(path).choices[0].provider_tools[0].input == {"type": "search", "query": "a hunt"}
