"""A changed string keeps the spelling of every character that did not change."""

import pytest

from reccli.wire import json_patch, toml_text, yaml_text
from reccli.wire.patches import Put
from tests.support import reccli, save

CASSETTE = """interactions:
- request:
    method: POST
    uri: http://127.0.0.1:9/v1/chat/completions
    body: '{"model": "demo", "messages": [{"role": "user", "content": "Hi"}]}'
    headers: {}
  response:
    status: {code: 200, message: OK}
    headers: {}
    body:
      string: "{\\"object\\":\\"chat.completion\\",\\"choices\\":[{\\"message\\":{\\"content\\":\\"%s\\"}}]}"
version: 1
"""


@pytest.mark.parametrize(
    "text", ["a—cat—b, é cat", "我的cat很好", "\\xE9cat\\u00e9é", "\\U0001F408cat\\_…", "é\\\\u00E9cat\\\\/—"]
)
@pytest.mark.parametrize("command", [["replace", "cat", "dog"], ["edit", "--text"]])
def test_no_character_beside_a_word_is_respelled(text, command):
    file = save("a.yaml", CASSETTE % text)
    if "--text" in command:
        command = [*command, reccli("show", "--text", file).out.removesuffix("\n").replace("cat", "dog")]
    assert reccli(*command, file).status == 0
    assert file.read_text() == CASSETTE % text.replace("cat", "dog")


def test_no_character_beside_a_secret_is_respelled():
    file = save("a.yaml", CASSETTE % ("é—sk-proj-" + "Zq81LkT0aa93MmXw" * 3 + "—é"))
    reccli("redact", file)
    assert "Zq81" not in file.read_text()
    assert '\\"é—' in file.read_text()
    assert '—é\\"' in file.read_text()


def test_json_keeps_each_spelling_of_a_character():
    assert json_patch.patch_text('["é\\u00E9cat\\u00e9"]', {0: Put("éédogé")}) == '["é\\u00E9dog\\u00e9"]'


@pytest.mark.parametrize(
    "source", ['"\\u00E9 cat é"', "'a \"cat\"'", '"""\nsay "cat"\n\\u00e9\\\n  """', "'''\ncat\n'''"]
)
def test_toml_keeps_its_quotes_and_escapes(source):
    text = f"body = {source}  # kept\n"
    new = toml_text.parse(text)["body"].replace("cat", "dog")
    assert toml_text.patch_text(text, {"body": Put(new)}) == text.replace("cat", "dog")


@pytest.mark.parametrize("quote", ["'", '"', ""])
@pytest.mark.parametrize("folded", ["é a cat\n        sat é\n        on", "é a\n        cat sat é\n        on"])
def test_a_word_that_goes_from_beside_a_fold_leaves_the_other_lines(quote, folded):
    head = CASSETTE.partition("      string:")[0]
    file = save("a.yaml", f"{head}      string: {quote}{folded}{quote}\nversion: 1\n")
    assert reccli("set", "$.response.body", "é a  sat é on", file).status == 0
    assert yaml_text.parse(file.read_text())["interactions"][0]["response"]["body"]["string"] == "é a  sat é on"
    assert f"{quote}é a" in file.read_text()
    assert "sat é\n        on" in file.read_text()
