"""Which recording answers a request, and what is said when none does."""

import pytest

from reccli.requests.addresses import read_address
from tests.serve.support import CHAT, needs_a_fork, served, tape
from tests.support import cassette, completion, interaction, llama_stack, prompt, reccli, record, save

pytestmark = needs_a_fork

UUID = "[0-9a-f]{8}-[0-9a-f-]{27}"
FIRST, SECOND, THIRD = (f"{digit * 8}-55d3-4b1f-9a0e-3f6b8d2c4e71" for digit in "123")


@pytest.mark.parametrize(
    ("recorded", "asked", "with_a_body", "without"),
    [
        ("https://h/v1/v1/models", "/v1/models", True, True),
        ("<API_BASE>/models", "/v1/models", True, True),
        ("https://h/openai/v1/models", "/models", True, True),
        ("https://h/v1beta/models/m:go?key=1&alt=sse", "/v1/models/m%3Ago?key=2", True, True),
        ("https://h/openai/deployments/d/embeddings?api-version=1", "/v1/embeddings", True, False),
        ("https://h/v1/vector_stores/1/files", "/v1/files", True, False),
        ("https://h/v1/files?a=1&b=2", "/v1/files?b=2&a=1", True, True),
        ("https://h/v1/files?after=1", "/v1/files?after=2", False, False),
        ("https://h/model/a/converse", "/model/b/converse", False, False),
        ("https://h/v1/messages", "/v1/messages/count_tokens", False, False),
        ("https://h/v1/models", "/", False, False),
    ],
)
def test_the_path_rule(recorded, asked, with_a_body, without):
    for a, b in ((recorded, asked), (asked, recorded)):
        assert read_address(a).agrees_with(read_address(b), has_body=True) == with_a_body
        assert read_address(a).agrees_with(read_address(b), has_body=False) == without


def test_spelling_does_not_count_and_every_field_does():
    request = prompt(temperature=1.0, previous_response_id="resp_1", unheard_of={"a": [1]})
    tape("a", "Six", request=request)
    changes = [
        {"temperature": True},
        {"temperature": 0.9},
        {"model": "other"},
        {"stream": True},
        {"unheard_of": {"a": [2]}},
        {"previous_response_id": "resp_2"},
        prompt("When is high tide?"),
    ]
    with served("tapes") as server:
        assert server.ask(dict(reversed(request.items())) | {"temperature": 1}, "/openai" + CHAT).text == "Six"
        assert [server.ask(request | change).status for change in changes] == [400] * len(changes)
        assert "the URL changed" in server.ask(request, "/v1/responses").text
        assert server.ask(path=CHAT, method="GET").status == 400


def test_an_upload_matches_whatever_its_boundary_and_may_come_in_chunks():
    def form(boundary, content):
        head = 'Content-Disposition: form-data; name="file"; filename="a.txt"'
        return f"--{boundary}\r\n{head}\r\n\r\n{content}\r\n--{boundary}--\r\n"

    entry = interaction({"id": "file-1", "object": "file"}, url="https://h/v1/files")
    entry["request"]["body"] = form("recorded", "tides")
    save("tapes/a.yaml", cassette(entry))
    with served("tapes") as server, server.connect() as connection:
        connection.request("POST", "/v1/files", (line.encode() for line in form("new", "tides").splitlines(True)))
        assert connection.getresponse().status == 200
        assert server.ask(form("new", "waves"), "/v1/files").status == 400


def test_a_mask_is_honoured_and_an_exact_match_wins():
    save("reccli.toml", f"mask = ['{UUID}', '$.user']")
    entries = [interaction(completion(id_[:8]), prompt(f"Find {id_}", top_p=1.0)) for id_ in (FIRST, SECOND)]
    save("tapes/a.yaml", cassette(*entries))
    with served("tapes") as server:
        assert server.ask(prompt(f"Find {SECOND}", top_p=1.0)).text == SECOND[:8]
        assert server.ask(prompt(f"Find {SECOND}", top_p=1)).text == SECOND[:8]
        assert server.ask(prompt(f"Find {THIRD}", top_p=1, user="crew")).text == FIRST[:8]
        assert server.ask(prompt(f"Lose {THIRD}", top_p=1)).status == 400


def test_the_recorders_own_masks_count():
    record(llama_stack(completion("Six"), prompt("Found it (score: 0.81)")))
    with served("tests") as server:
        assert server.ask(prompt("Found it (score: 0.79)")).text == "Six"


def test_a_redacted_recording_still_answers():
    key = "sk-proj-" + "a1B2" * 8
    assert reccli("redact", tape("a", "Six", request=prompt(f"Is {key} valid?"))).status == 0
    with served("tapes") as server:
        assert server.ask(prompt(f"Is {key} valid?")).text == "Six"
        assert key not in server.ask(prompt(f"Is {key} still valid?")).text + server.stop().err


def test_equal_requests_get_their_replies_in_order_and_then_the_last():
    tape("a", "one", "two")
    with served("tapes") as server:
        assert [server.ask().text for _ in range(3)] == ["one", "two", "two"]


def test_a_prefix_narrows_the_search_to_a_file_or_a_test():
    tape("deep/a b", "by path")
    tape("tests/cassettes/test_a/TestX.test_y[a-b]", "by cassette")
    record(llama_stack(completion("by id"), test_id="tests/test_a.py::test_z"), "tapes")
    with served("tapes") as server:
        assert server.ask(name="deep/a b").text == "by path"
        assert server.ask(name="tests/test_a.py::TestX::test_y[a/b]").text == "by cassette"
        assert server.ask(name="tests/test_a.py::test_z").text == "by id"
        for name in ("deep", "", "tests/test_b.py::TestX::test_y[a/b]", "other/test_a.py::TestX::test_y[a/b]"):
            assert f"no file or test is named {name}" in server.ask(name=name).text


def test_tests_that_disagree_are_refused_and_named():
    tape("a", "Six")
    tape("b", "Seven")
    tape("c", "Six", url="https://elsewhere.example/openai" + CHAT)
    with served("tapes") as server:
        for _ in range(2):
            answer = server.ask()
            assert answer.status == 400
            assert "tapes/a.yaml, tapes/b.yaml and tapes/c.yaml hold different replies" in answer.text
        assert server.ask(name="b").text == "Seven"


def test_replies_that_differ_only_in_ids_agree():
    tape("a", "Six")
    save("tapes/b.yaml", cassette(interaction(completion("Six") | {"id": "chatcmpl-2", "created": 5})))
    with served("tapes") as server:
        assert server.ask().text == "Six"


def test_a_file_that_an_earlier_recording_left_behind_is_not_played():
    save(f"tests/recordings/{'0' * 64}.json", llama_stack(completion("dead")))
    record(llama_stack(completion("live")))
    with served("tests") as server:
        assert [server.ask().text for _ in range(2)] == ["live", "live"]


def test_a_miss_names_the_nearest_recording_and_what_changed():
    tape("far", "No", request=prompt("What is the capital of France, and why?"))
    tape("other", "No", request=prompt(temperature=1, top_p=1))
    tape("near", "Six", request=prompt(temperature=0), url="https://h/v1/v1/chat/completions")
    with served("tapes") as server:
        answer = server.ask(prompt(temperature=0, seed=7))
        assert "no recording is near" in server.ask(prompt("Quite \x1b[2Janother matter"), "/v1/\x7e").text
        result = server.stop()
    explanation = "`seed` added\n    nearest: tapes/near.yaml\n    + seed: 7"
    assert answer.text == f"reccli has no answer to POST {CHAT}: {explanation}"
    assert (answer.status, answer.json["error"]["message"]) == (400, answer.text)
    assert f"missed   400 POST {CHAT}  {explanation}\n" in result.err
    assert result.err.endswith("2 requests: 2 missed\n")


def test_json_has_a_row_for_each_request():
    tape("a", "Six")
    with served("tapes", "--json") as server:
        server.ask(name="a")
        server.ask(prompt(seed=7), CHAT + "?key=abc123abc123")
        result = server.stop()
    address, played, missed = result.rows
    assert address == {"address": server.url}
    assert (played["result"], played["name"], played["file"], played["exchange"]) == ("played", "a", "tapes/a.yaml", 0)
    assert (missed["result"], missed["cause"], missed["changes"][0]["field"]) == ("missed", "`seed` added", "seed")
    assert "abc123" not in result.out
