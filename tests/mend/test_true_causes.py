"""`why` names the cause that a user can act on."""

import base64
import random
from pathlib import Path

import pytest

from tests.suites import RUN, add_test
from tests.support import cassette, completion, interaction, prompt, reccli, save


def test_playback_repeats_point_at_the_recorders_setting():
    requests = [prompt("Name a lake."), prompt("Name a river.")]
    add_test("test_two", [(each, "Six.") for each in requests], requests)
    save(
        "test_a.py", Path("test_a.py").read_text().replace("record_mode=", "allow_playback_repeats=True, record_mode=")
    )
    (row,) = reccli("why", *RUN, "--json").rows
    assert row["remedy"] == "configure"
    assert "allow_playback_repeats" in row["reason"]


def as_url(data):
    return [{"type": "image_url", "image_url": {"url": f"data:image/png;base64,{data}"}}]


def as_source(data):
    return [{"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": data}}]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (as_url, "an image changed"),
        (as_source, "an image changed"),
        (lambda data: [{"type": "input_audio", "input_audio": {"data": data}}], "a sound changed"),
    ],
)
def test_changed_media_are_called_by_their_kind(content, cause):
    def ask(size):
        data = base64.b64encode(random.Random(size).randbytes(size)).decode()
        return prompt() | {
            "messages": [{"role": "user", "content": [{"type": "text", "text": "Look."}, *content(data)]}]
        }

    save("old/a.yaml", cassette(interaction(completion("A lake."), ask(2164))))
    (row,) = reccli("why", "--request", save("new.json", ask(2145)), "old", "--json").rows
    assert row["cause"] == f"the prompt changed: {cause}"


@pytest.mark.parametrize(
    ("url", "remedy"),
    [
        ("https://a.example/openai/deployments/x/chat/completions?api-version=2", "adopt"),
        ("https://a.example/gateway/openai/deployments/x/chat/completions?api-version=1", "adopt"),
        ("https://a.example/openai/deployments/y/chat/completions?api-version=1", "record"),
        ("https://b.example/openai/deployments/x/chat/completions?api-version=2", "record"),
    ],
)
def test_only_a_new_version_or_prefix_is_adopted_without_force(url, remedy):
    old = "https://a.example/openai/deployments/x/chat/completions?api-version=1"
    save("old/a.yaml", cassette(interaction(completion("Six."), prompt(), url=old)))
    new = save("new.yaml", cassette(interaction(completion("Six."), prompt(), url=url)))
    assert reccli("why", "--request", new, "old", "--json").rows[0]["remedy"] == remedy


@pytest.mark.parametrize(("old", "new"), [("/api/v1", "/openai/v1"), ("/v1beta", "/v1"), ("/v1", "/api/v2")])
def test_a_prefix_may_be_replaced_by_another(old, new):
    for name, prefix in (("old/a.yaml", old), ("new.yaml", new)):
        save(
            name, cassette(interaction(completion("Six."), prompt(), url=f"https://a.example{prefix}/chat/completions"))
        )
    assert reccli("why", "--request", "new.yaml", "old", "--json").rows[0]["remedy"] == "adopt"
