import json
import re
from pathlib import Path

import pytest

from tests.samples import DIALECTS
from tests.support import (
    CAPITAL,
    FIXTURES,
    cassette,
    chunk,
    completion,
    interaction,
    llama_stack,
    only,
    prompt,
    read,
    reccli,
    record,
    save,
    snapshot,
    sse,
)


def data(path):
    return [item["__data__"] for item in json.loads(path.read_bytes())["response"]["body"]]


def test_the_default_is_the_recorders_rules():
    event = chunk("Six") | {"system_fingerprint": "fp", "created_at": None, "eval_duration": 7, "load_duration": None}
    path = save(f"{'ab' * 32}.json", llama_stack([event]))
    assert reccli("normalize", "--check").status == 1
    assert data(path) == [event]
    assert reccli("normalize").status == 0
    stable = {"id": "rec-abababababab", "created": 0, "created_at": "1970-01-01T00:00:00.000000Z", "eval_duration": 0}
    assert data(path) == [event | stable]
    assert reccli("normalize", "--check").status == 0


def test_model_ids_are_never_rewritten():
    models = llama_stack([{"id": "a", "object": "model", "created": 5}, {"id": "b"}], {}, is_streaming=False)
    models["request"]["endpoint"] = "/v1/models"
    record(models)
    assert reccli("normalize", "--check", "--all").status == 0


def test_two_recordings_of_one_answer_become_identical():
    first, second = save("a.json", CAPITAL), save("b.json", CAPITAL.with_name("capital.135m-f16.rerun.json"))
    reccli("normalize")
    assert first.read_bytes() != second.read_bytes()
    reccli("normalize", "--all")
    assert first.read_bytes() == second.read_bytes()


@pytest.mark.parametrize("dialect", DIALECTS)
def test_so_do_two_cassettes_in_any_dialect(dialect):
    def recording(run):
        body = re.sub(
            rb'(?<=[-_rcg])1"|(?<="p": )"abc"',
            lambda found: found[0][:-1] + b'%d"' % run,
            sse(DIALECTS[dialect](["Six"])),
        )
        headers = {
            "date": [f"Mon, 0{run} Jan 2026"],
            "x-request-id": [f"req_{run}"],
            "set-cookie": [f"session={run}; Secure"],
        }
        return cassette(interaction(body.replace(b"1700000000", b"170000000%d" % run), headers=headers))

    first, second = save("a.yaml", recording(1)), save("b.yaml", recording(2))
    assert reccli("normalize", "--all").status == 0
    assert first.read_bytes() == second.read_bytes()
    assert only(first).choices[0].text == "Six"


@pytest.mark.parametrize("dialect", DIALECTS)
def test_check_foresees_just_what_would_change(dialect):
    path = save("a.yaml", cassette(interaction(sse(DIALECTS[dialect](["Six"])))))
    before, foreseen = path.read_bytes(), reccli("normalize", "--check").status
    reccli("normalize")
    assert foreseen == (path.read_bytes() != before)
    assert reccli("normalize", "--check").status == 0


def test_an_id_that_a_later_request_repeats_is_kept():
    first = DIALECTS["openai-responses"](["Six"])
    path = save(
        "a.yaml", cassette(interaction(sse(first)), interaction(completion("Ok"), {"previous_response_id": "resp_1"}))
    )
    reccli("normalize", "--all")
    response = read(path).documents[0]["response"]["body"][-1]["response"]
    assert response["id"] == "resp_1"
    assert response["created_at"] == 0
    assert re.fullmatch("msg_rec-[0-9a-f]{12}", response["output"][0]["id"])


def two_turns(call_id):
    call = {"id": call_id, "type": "function", "function": {"name": "tides", "arguments": "{}"}}
    messages = [{"role": "assistant", "tool_calls": [call]}, {"role": "tool", "tool_call_id": call_id, "content": "6"}]
    return (completion(None, tool_calls=[call]), prompt()), (
        completion("Six"),
        {"messages": prompt()["messages"] + messages},
    )


def test_tool_ids_are_renumbered_in_the_requests_too_and_those_files_renamed():
    paths = {}
    for folder in ("one", "two"):
        paths[folder] = [record(llama_stack(*turn), folder) for turn in two_turns(f"call_{folder}")]
        reccli("normalize", "--all", paths[folder][0])
        assert f"call_{folder}" in paths[folder][0].read_text()
        assert "renamed" in reccli("normalize", "--all", "--tool-ids", paths[folder][0]).out  # though it was not named
        assert not any(f"call_{folder}".encode() in content for content in snapshot().values())
    assert reccli("normalize", "--all").status == 0
    one, two = ({Path(name).name: content for name, content in snapshot(folder).items()} for folder in paths)
    assert one == two
    assert reccli("check", "--ignore", "unreachable").status == 0
    assert reccli("normalize", "--all", "--tool-ids", "--check").status == 0


def test_tool_ids_that_a_misnamed_file_repeats_are_kept():
    first, second = two_turns("call_abc")
    path = record(llama_stack(*first))
    save(path.with_name(f"{'0' * 64}.json"), llama_stack(*second))
    reccli("normalize", "--tool-ids")
    assert "call_abc" in path.read_text()


def test_tool_ids_in_a_cassette_stay_linked():
    path = save("a.yaml", cassette(*(interaction(*turn) for turn in two_turns("call_abc"))))
    reccli("normalize", "--tool-ids")
    first, second = read(path).exchanges
    assert first.choices[0].tool_calls[0].id == second.request.body["messages"][-1]["tool_call_id"] != "call_abc"


def test_a_read_only_file_fails_only_when_it_is_named():
    path = save("a.txt", FIXTURES / "http/chat-logprobs.curl-v.txt")
    assert reccli("normalize").status == 0
    assert reccli("normalize", path).status == 2


def test_a_cassette_whose_values_the_code_quotes_is_left_alone():
    path = save("tests/cassettes/a.yaml", cassette(interaction(completion("Six") | {"id": "chatcmpl-9xQ4rT7wLm2"})))
    save("tests/test_a.py", "assert reply.id == 'chatcmpl-9xQ4rT7wLm2'")
    before = path.read_bytes()
    assert "test_a.py" in reccli("normalize").err
    assert path.read_bytes() == before
    reccli("normalize", "--force")
    assert path.read_bytes() != before


def test_the_hook_normalises_cassettes_only_by_a_setting():
    path = save("tests/a.yaml", cassette(interaction(completion("Six"))))
    assert reccli("normalize", "--hook", path) == (0, "", "")
    save("reccli.toml", 'normalize = ["tests"]')
    assert "changed" in reccli("normalize", "--hook", path).out


def test_a_rate_limit_never_looks_exhausted():
    headers = {"x-ratelimit-limit-requests": ["500"], "x-ratelimit-remaining-requests": ["498"]}
    path = save("a.yaml", cassette(interaction(completion("Six"), headers=headers)))
    reccli("normalize", "--all")
    assert int(only(path).headers["x-ratelimit-remaining-requests"]) > 0
