import json

from tests.samples import RECORDERS
from tests.support import cassette, chat, completion, interaction, reccli, save, sse


def test_the_other_exchanges_keep_their_bytes():
    one, two, three = (interaction(completion(text)) for text in ("One", "Two", "Three"))
    path = save("a.yaml", cassette(one, two, three))
    assert reccli("drop", path, "-e", 0, "-e", 2).out == "changed a.yaml: dropped exchanges 0, 2\n"
    assert path.read_bytes() == cassette(two)
    assert reccli("drop", path, "-e", 0).status == 2
    assert reccli("drop", path, "-e", 5).status == 2


def test_a_test_proxy_session_keeps_its_variables_without_its_first_exchange():
    session = json.loads(RECORDERS["test-proxy"](sse(chat("Six"))))
    (entry,) = session["Entries"]
    second = entry | {"StatusCode": 201}
    path = save("a.json", {"Entries": [entry, second], "Variables": {"RandomSeed": "7"}})
    assert reccli("drop", path, "-e", 0).status == 0
    assert json.loads(path.read_text()) == {"Entries": [second], "Variables": {"RandomSeed": "7"}}
