import base64
import json
import re

import pytest

from reccli.ops.secrets import shapes
from reccli.ops.secrets.search import Kind, Policy, Search
from tests.support import cassette, chat, completion, interaction, reccli, save, sse

RANDOM = "q7Zk2Lw9Rt4Vb8Nm3Xc6Hj1Pd5Fg0Ys" * 4
HEX = "9f3b7c1e5a2d8046" * 4
SECRET = RANDOM[:24]

SHORT = "fw_ sk_live_ rk_live_ whsec_ nvapi- tvly- xoxb- xoxp- xapp- tgp_v1_ GOCSPX- glpat- ya29. github_pat_"
MEDIUM = "sk- hf_ gsk_ r8_ xai- pplx- csk- ek_ npm_ ghp_ gho_ ghs_ ghu_ ghr_"
LONG = "pcsk_ lsv2_ jina_ pylf_v pypi-AgE AQ.Ab 1//0 ABSK bedrock-api-key-"
KEYS = [
    *(start + RANDOM[:28] for start in SHORT.split()),
    *(start + RANDOM[:36] for start in MEDIUM.split()),
    *(start + RANDOM[:64] for start in LONG.split()),
    *(start + RANDOM[:16].upper() for start in ("AKIA", "ASIA")),
    *(start + HEX[:32] for start in ("dapi", "fc-")),
    "AIza" + RANDOM[:35],
    "sk_" + HEX[:48],
    "pa-" + RANDOM[:43],
    f"eyJ{SECRET}.eyJ{SECRET}.{SECRET}",
    f"-----BEGIN RSA PRIVATE KEY-----\n{RANDOM}\n-----END RSA PRIVATE KEY-----",
]


def found(text, name="", parent=""):
    return [text[span.start : span.end] for span in Search(Policy()).find(text, name, parent)]


@pytest.mark.parametrize("key", KEYS, ids=lambda key: key[:8])
def test_a_key_is_known_by_its_shape(key):
    assert found(f"It reads {key} here.") == [key]


def test_every_shape_has_a_sample():
    assert [start for start in shapes.SHAPES if not any(key.startswith(start) for key in KEYS)] == []


@pytest.mark.parametrize("name", ["api_key", "apiKey", "API-KEY", "client_secret", "SecretAccessKey", "refreshToken"])
@pytest.mark.parametrize(
    "form",
    [
        '{{"{0}": "{1}"}}',
        '"{{\\"{0}\\": \\"{1}\\"}}"',
        "<{0}>{1}</{0}>",
        "a=1&{0}={1}",
        "See https://a.example/?{0}={1} now",
    ],
)
def test_a_credential_is_known_by_its_name_inside_any_string(name, form):
    assert found(form.format(name, SECRET)) == [SECRET]


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("authorization", "Bearer test-key"),
        ("api-key", "anything"),
        ("x-api-key", "<API_KEY>"),
        ("x-api-key", "${OPENAI_API_KEY}"),
        ("x-time-to-first-token", "0.2381"),
        ("x-ratelimit-remaining-tokens", "149999"),
    ],
)
def test_placeholders_and_timings_are_no_secrets(name, value):
    assert found(value, name, "headers") == []


def findings(*arguments):
    return [(row["file"], row["kind"]) for row in reccli("check", "--select", "credential", "--json", *arguments).rows]


def with_header(name, value):
    return cassette(interaction(completion("Six"), headers={name: [value]}))


def test_each_finding_has_a_kind_and_secrets_come_first():
    save("a.yaml", with_header("set-cookie", f"id={SECRET}"))
    save("c.yaml", with_header("x-api-key", SECRET))
    save("b.yaml", with_header("openai-organization", "harbour-works"))
    assert findings() == [("c.yaml", Kind.SECRET.value), ("b.yaml", "account"), ("a.yaml", "cookie")]
    assert reccli("redact").status == 0
    assert findings() == []


def test_the_nearest_settings_add_headers_and_allow_values():
    for folder in ("one", "two"):
        save(f"{folder}/a.yaml", with_header("x-door", SECRET))
        save(f"{folder}/b.yaml", with_header("api-key", SECRET))
    save("one/reccli.toml", 'redact-headers = ["X-Door"]')
    save("two/reccli.toml", f'allow = ["{SECRET}"]')
    assert [re.sub(r"\W", "/", file, count=1) for file, _ in findings()] == ["one/a.yaml", "one/b.yaml"]


def test_a_file_like_body_is_searched():
    entry = interaction(completion("Six"))
    body = base64.b64encode(json.dumps({"api_key": SECRET}).encode()).decode()
    stored = f"!!python/object/new:_io.BytesIO {{state: !!python/tuple [!!binary '{body}', 0, null]}}"
    entry["request"]["body"] = "BODY"
    save("a.yaml", cassette(entry).replace(b"BODY", stored.encode()))
    assert findings() == [("a.yaml", "secret")]
    assert reccli("redact").status == 0
    assert findings() == []


def test_the_cookie_lists_of_a_har_file_are_masked():
    response = {"status": 200, "headers": [], "content": {"text": sse(chat("Six")).decode()}}
    response["cookies"] = [{"name": "session", "value": SECRET}]
    entry = {"request": {"method": "POST", "url": "https://a.example/", "headers": []}, "response": response}
    path = save("a.har", {"log": {"entries": [entry]}})
    assert reccli("redact").status == 0
    assert SECRET not in path.read_text()


def test_a_recording_in_an_unknown_format_is_named_and_searched():
    unknown = {
        "calls": [
            {
                "request": {"method": "GET", "url": "https://a.example/", "headers": {"x": "y"}},
                "response": {"code": 200},
            }
        ]
    }
    save("old/a.json", unknown)
    save("new/a.json", json.dumps(unknown).replace('"y"', json.dumps(KEYS[0])))
    quiet = reccli("redact", "old")
    assert quiet.status == 0
    assert "not read" in quiet.err
    assert reccli("redact", "new").status == 2
    assert reccli("check", "new").status == 1
    assert reccli("diff", "old", "new").status == 2
