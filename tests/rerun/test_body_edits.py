"""`rerun --set` and `--unset`."""

import pytest

from tests.rerun.support import asked, rerun, save_questions
from tests.support import cassette, save, snapshot

REMOTE = [{"type": "mcp", "server_url": "http://127.0.0.1:9/mcp"}]


def test_fields_are_set_added_and_removed(server):
    save("old/a.yaml", cassette(asked("one", temperature=0.2, max_tokens=5), asked("two")))
    options = ["--unset", "$.temperature", "--set", "max_tokens", "-1", "--set", "$.request.body.thinking.type", "off"]
    assert rerun(server, *options, "--jobs", 1).status == 0
    for request in server.received:
        assert "temperature" not in request.body
        assert (request.body["max_tokens"], request.body["thinking"]) == (-1, {"type": "off"})
    assert rerun(server, *options).status == 0
    assert len(server.received) == 2


def test_a_folder_holds_the_results_of_one_set_of_edits(server):
    save_questions(1)
    rerun(server, "--set", "seed", "1")
    for options in ([], ["--set", "seed", "2"]):
        refused = rerun(server, *options)
        assert refused.status == 2
        assert "--set seed" in refused.err
    assert len(server.received) == 1


def test_a_key_that_is_set_is_sent_and_not_stored(server):
    save_questions(1)
    key = "sk-proj-" + "Xw82Lq0pZ7" * 4
    result = rerun(server, "--set", "api_key", key)
    assert server.received[0].body["api_key"] == key
    assert key not in result.out + result.err + str(snapshot("new"))


def test_what_may_act_is_judged_after_the_edits(server):
    save("old/a.yaml", cassette(asked("one", tools=REMOTE)))
    assert rerun(server, "--unset", "tools").status == 0
    assert rerun(server, "--unset", "tools", "--set", "background", "true", output="other").status == 1
    assert len(server.received) == 1


@pytest.mark.parametrize("options", [["--set", "$.messages[7].name", "x"], ["--set", "$", "1"], ["--unset", "$.["]])
def test_an_edit_that_cannot_apply_sends_nothing(server, options):
    save_questions(1)
    assert rerun(server, *options).status == 2
    assert server.received == []
