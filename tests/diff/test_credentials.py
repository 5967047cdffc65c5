"""A review names a new credential by its place, and never shows a secret's value."""

from pathlib import Path

import pytest

from reccli.diff.textconv import convert
from tests import servers
from tests.diff.test_scorecard import TOOLS, calling, save_pairs, summarised
from tests.support import FIXTURES, URL, cassette, chat, completion, interaction, prompt, reccli, save, sse

KEY, OTHER = "sk-proj-" + "a1B2" * 8, "sk-proj-" + "c3D4" * 8
PLAIN = cassette(interaction(completion("Six")))
PLACES = {
    "request.headers.authorization": lambda key: {"request_headers": {"Authorization": [f"Bearer {key}"]}},
    "response.headers.set-cookie": lambda key: {"headers": {"Set-Cookie": [f"id={key}"]}},
    "request.url": lambda key: {"url": f"{URL}?key={key}"},
    "request.body.api_key": lambda key: {"request": prompt(api_key=key)},
    "request.body.messages[*].content": lambda key: {"request": prompt(f"Use {key} now")},
    "response.body[*].choices[*].delta.content": lambda key: {"body": sse(chat("Use ", key[:12], key[12:]))},
}


def holding(place, key):
    return cassette(interaction(**{"body": completion("Six")} | PLACES[place](key)))


def views(*sides):
    results = [reccli("diff", *sides, *view) for view in ([], ["--markdown"], ["--json"], ["--full"])]
    assert {result.status for result in results} == {1}
    return [" ".join(result.out.split()) for result in results]


@pytest.mark.parametrize("place", PLACES)
def test_a_credential_in_place_of_a_placeholder_is_a_change(place):
    old, new = holding(place, "REDACTED"), holding(place, KEY)
    for text in [*views(save("old.yaml", old), save("new.yaml", new)), convert(new).decode()]:
        assert f"is in {place}" in text
        assert KEY[12:] not in text
    assert "is in" not in convert(old).decode()


@pytest.mark.parametrize(
    "new", [cassette(interaction(completion("Six"), prompt(metadata={KEY: 1}))), f"# with {KEY}\n".encode() + PLAIN]
)
def test_a_credential_that_is_an_objects_key_or_in_a_comment_is_named(new):
    for text in [*views(save("old.yaml", PLAIN), save("new.yaml", new)), convert(new).decode()]:
        assert "a secret is in" in text
        assert KEY not in text


def test_a_credential_in_a_new_file_is_named():
    save("old/a.yaml", holding("request.url", "REDACTED"))
    save("new/a.yaml", holding("request.url", "REDACTED"))
    save("new/b.yaml", holding("request.body.api_key", KEY))
    assert all("a secret is in request.body.api_key" in text for text in views("old", "new"))


@pytest.mark.parametrize("now", [OTHER, "REDACTED"])
def test_another_key_in_a_header_or_one_that_is_gone_is_noise(now):
    place = "request.headers.authorization"
    assert reccli("diff", save("old.yaml", holding(place, KEY)), save("new.yaml", holding(place, now))).status == 0


def test_another_key_in_a_body_is_a_change_without_its_value():
    sides = [save(f"{key[-1]}.yaml", holding("request.body.api_key", key)) for key in (KEY, OTHER)]
    for text in views(*sides):
        assert "api_key" in text
        assert "sk-proj" not in text
    assert KEY in reccli("diff", "--raw", *sides).out


@pytest.mark.parametrize(
    ("recorded", "answered", "same"),
    [
        (completion(f"Use {KEY}."), completion(f"Use {KEY}."), 1),
        (calling(("add", f'{{"x": "{KEY}"}}')), calling(("add", f'{{"x":"{KEY}"}}')), 1),
        (completion("Use none."), completion(f"Use {KEY}."), 0),
        (completion(f"Use {KEY}."), completion(f"Drop {KEY}."), 0),
    ],
)
def test_a_key_that_rerun_redacted_agrees_with_a_key_and_nothing_else(recorded, answered, same):
    save("a/1.yaml", cassette(interaction(recorded)))
    with servers.serving() as server:
        server.answer = lambda _: servers.Reply(answered)
        assert reccli("rerun", "a", "--url", server.url, "--output", "b").status == 0
    assert summarised()["agree"]["answer"] == {"same": same, "of": 1}
    assert reccli("diff", "--min-agree", 1, "b", "a").status == 1 - same


@pytest.mark.parametrize("view", [["--full"], ["--markdown"], ["--json"], ["--html", "page.html"]])
@pytest.mark.parametrize("sides", [["--summary", "a", "b"], ["--models", "135m-f16", "135m-q4_0", "."]])
def test_a_comparison_of_models_shows_no_key(sides, view):
    save("a/sky.json", FIXTURES / "llama-stack/sky.135m-f16.json")
    save("b/sky.json", FIXTURES / "llama-stack/sky.135m-q4_0.json")
    assert reccli("replace", "blue", KEY, "a", "b").status == 0
    save_pairs((completion(KEY), calling(("add", f'{{"x": "{KEY}"}}'))), tools=TOOLS)
    page = save("page.html", "")
    result = reccli("diff", *sides, *view)
    assert result.status == 1
    assert KEY[:12] not in result.out + Path(page).read_text("utf-8")
