import base64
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


def tool(parameter):
    schema = {"type": "object", "properties": {parameter: {"type": "string"}}, "required": [parameter]}
    return {"type": "function", "function": {"name": "tides", "parameters": schema}}


@pytest.mark.parametrize("parameter", ["harbour", "query"])
def test_a_parameter_is_renamed_in_the_schema_and_in_every_call(parameter):
    def turn(name):
        call = {"id": "c", "function": {"name": "tides", "arguments": json.dumps({name: "Brest"})}}
        earlier = {
            "role": "assistant",
            "content": [{"type": "tool_use", "id": "b", "name": "tides", "input": {name: "Sein"}}],
        }
        request = prompt(tools=[tool(name)])
        request["messages"].append(earlier)
        return cassette(interaction(completion(None, tool_calls=[call]), request))

    path = save("a.yaml", turn(parameter))
    assert reccli("replace", parameter, "port", path).status == 0
    assert read(path).documents == read(turn("port")).documents


def test_a_key_is_not_given_a_name_that_is_taken():
    request = prompt(tools=[tool("harbour")])
    request["tools"][0]["function"]["parameters"]["properties"]["port"] = {"type": "integer"}
    path = save("a.yaml", cassette(interaction(completion("Six"), request)))
    result = reccli("replace", "harbour", "port", path)
    assert result.status == 1
    assert "request.body.tools[*].function.parameters.properties.harbour" in result.err
    assert list(only(path).request.body["tools"][0]["function"]["parameters"]["properties"]) == ["harbour", "port"]


def test_a_stream_of_an_unknown_event_type_is_joined_and_changed():
    notes = [{"type": "aside.delta", "aside": piece} for piece in ("Mind Br", "est at", " dusk")]
    path = save("a.yaml", cassette(interaction(sse([*notes, *chat("Six")]))))
    assert reccli("replace", "Brest", "Roscoff", path).status == 0
    events = read(path).documents[0]["response"]["body"]
    assert "".join(event.get("aside", "") for event in events[:3]) == "Mind Roscoff at dusk"


def test_a_field_that_no_dialect_reads_is_changed():
    path = save("a.yaml", cassette(interaction(completion("Six") | {"trace": {"note": "Asked about Brest"}})))
    assert reccli("replace", "Brest", "Roscoff", path).status == 0
    assert b"Brest" not in path.read_bytes()


def test_what_could_be_a_constant_is_named_and_not_changed():
    path = save("a.yaml", cassette(interaction(completion("At the quay") | {"routing": {"pool": "quay"}})))
    result = reccli("replace", "quay", "pier", path)
    assert result.status == 1
    assert "a.yaml: the old text is still in response.body.routing.pool" in result.err
    assert only(path).choices[0].text == "At the pier"


def test_a_binary_body_is_named_and_keeps_its_length():
    body = b"\x0a\x05Brest\x10\xff"
    path = save("a.yaml", cassette(interaction(body, prompt("Brest?"))))
    result = reccli("replace", "Brest", "Roscoff", path)
    assert result.status == 1
    assert "still in response.body" in result.err
    assert read(path).stored.exchanges[0].response.data == body


def test_ids_urls_and_headers_are_no_leftovers():
    reply = completion("Brest") | {"id": "Brest-1", "link": "https://a.example/Brest"}
    path = save("a.yaml", cassette(interaction(reply, headers={"x-site": ["Brest"]})))
    assert reccli("replace", "Brest", "Roscoff", path).status == 0
    assert path.read_text().count("Brest") == 3


def cited(text, word):
    start = text.index(word)
    citation = {"url": "https://a.example/", "title": "Tides", "start_index": start, "end_index": start + len(word)}
    return cassette(interaction(completion(text, annotations=[{"type": "url_citation", "url_citation": citation}])))


def test_a_citation_goes_on_marking_the_same_words():
    path = save("a.yaml", cited("In Brest it is at six, says the almanac.", "the almanac"))
    assert reccli("replace", "Brest", "Roscoff", path).status == 0
    assert read(path).documents == read(cited("In Roscoff it is at six, says the almanac.", "the almanac")).documents
    assert reccli("edit", path, "--text", "Six, says the almanac.").status == 0
    assert read(path).documents == read(cited("Six, says the almanac.", "the almanac")).documents


def test_offsets_that_count_bytes_follow_in_bytes():
    def grounded(town):
        text = f"In {town}: six."
        segment = {"startIndex": len(f"In {town}: ".encode()), "endIndex": len(text.encode()), "text": "six."}
        candidate = {"content": {"role": "model", "parts": [{"text": text}]}, "finishReason": "STOP"}
        candidate["groundingMetadata"] = {"groundingSupports": [{"segment": segment}]}
        return cassette(interaction({"candidates": [candidate]}))

    path = save("a.yaml", grounded("Brest"))
    assert reccli("replace", "Brest", "Bréhat", path).status == 0
    assert read(path).documents[0]["response"]["body"] == read(grounded("Bréhat")).documents[0]["response"]["body"]


@pytest.mark.parametrize(
    "stored",
    [
        "!!python/object/new:_io.StringIO {{state: !!python/tuple ['{text}', \"\\n\", 0, null]}}",
        "!!python/object/apply:builtins.iter {{args: [[!!binary '{head}', !!binary '{tail}']], state: 0}}",
    ],
    ids=["file-like", "iterator"],
)
def test_a_request_that_was_sent_from_a_python_object_is_read_and_edited(stored):
    text = json.dumps(prompt("And Brest?"))
    cut = text.index("est?")
    head, tail = (base64.b64encode(piece.encode()).decode() for piece in (text[:cut], text[cut:]))
    entry = interaction(completion("Six"))
    entry["request"]["body"] = "BODY"
    path = save("a.yaml", cassette(entry).replace(b"BODY", stored.format(text=text, head=head, tail=tail).encode()))
    assert reccli("replace", "Brest", "Roscoff", path).status == 0
    assert only(path).prompt.messages[0].text == "And Roscoff?"


@pytest.mark.parametrize("width", [76, 10_000])
def test_a_base64_body_keeps_its_folding(width):
    def folded(town):
        encoded = base64.b64encode(json.dumps(completion(f"In {town}")).encode()).decode()
        lines = "".join(f"\n        {encoded[start : start + width]}" for start in range(0, len(encoded), width))
        entry = interaction("BODY")
        del entry["response"]["headers"]["Content-Length"]
        return cassette(entry).replace(b"BODY", f"!!binary |{lines}".encode())

    path = save("a.yaml", folded("Brest"))
    assert reccli("replace", "Brest", "Roscoff", path).status == 0
    assert path.read_bytes() == folded("Roscoff")
