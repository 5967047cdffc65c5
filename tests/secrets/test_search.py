import base64
import gzip
import json
import re
from urllib.parse import quote

import pytest

from reccli.secrets import occurrences, shapes
from reccli.secrets.clues import Kind
from reccli.secrets.search import Document, Policy, Search
from tests.support import URL, cassette, chat, completion, interaction, llama_stack, read, reccli, save, sse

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
    *(start + RANDOM[:20] for start in ("LTAI", "STS.")),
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


def test_a_word_that_ends_as_a_key_starts_is_no_key():
    assert found(f"Open task-{SECRET} and ask-{SECRET} now.") == []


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
        ("Sec-WebSocket-Key", "dGhlIHNhbXBsZSBub25jZQ=="),
        ("x-nonce-token", SECRET),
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


@pytest.mark.parametrize("header", ["authorization", "x-api-key", "cookie", "set-cookie", "openai-organization"])
@pytest.mark.parametrize("value", ["OPENAI-ORG-XXX", "set-cookie-xxx", "XXX-TEAM", "OPENAI_ORG_ID", "[removed]"])
def test_a_placeholder_is_known_by_its_shape_in_every_header(header, value):
    assert found(value, header, "headers") == []


@pytest.mark.parametrize(
    ("text", "name", "parent"),
    [
        (HEX[:32], "agent_key", "body"),
        (f'task done, "crew_key": "{HEX[:32]}"', "log", "body"),
        ("3f2b8c1e-5a2d-4046-9f3b-7c1e5a2d8046", "run_token", "body"),
        (f"sha256:{HEX}", "content_key", "body"),
        (f"phc_{RANDOM[:43]}", "api_key", "body"),
        (f"pk_live_{SECRET}", "x-api-key", "headers"),
        (SECRET, "public_api_key", "body"),
        (f'<input name="authenticity_token" value="{SECRET}">', "body", "response"),
        (f"report-uri https://a.example/?api-key={SECRET}", "content-security-policy", "headers"),
        ("See https://a.example/?key=page42b for more", "content", "message"),
    ],
)
def test_ids_checksums_and_public_tokens_are_no_secrets(text, name, parent):
    assert found(text, name, parent) == []


@pytest.mark.parametrize("name", ["token", "api_key", "azure_key", "github_token"])
def test_a_credential_may_look_like_a_checksum(name):
    assert found(HEX[:32], name, "body") == [HEX[:32]]


@pytest.mark.parametrize(("name", "spreads"), [("api_key", True), ("door_key", False)])
def test_only_a_certain_secret_is_sought_in_other_places(name, spreads):
    search = Search(Policy(), [Document({"response": {"body": {name: SECRET}}})])
    assert search.find(SECRET, name, "body")
    assert bool(search.find(f"It is {SECRET}.")) == spreads


def test_what_leaves_the_machine_is_cleaned_of_guesses_too():
    search = Search(Policy(), [Document({"DOOR_KEY": HEX[:32]})], is_wary=True)
    assert search.find(f"It is {HEX[:32]}.")


def test_a_finding_names_the_field_inside_a_string_or_a_packed_body():
    log = b"\x0a\x30" + json.dumps({"client_secret": SECRET}).encode() + b"\x10\xff"
    save("a.yaml", cassette(interaction(log)))
    save("b.yaml", cassette(interaction(gzip.compress(json.dumps({"auth": {"jwt": SECRET}}).encode()))))
    save("c.yaml", cassette(interaction(sse(chat(KEYS[0][:9], KEYS[0][9:])))))
    places = [
        row["message"].partition(";")[0].removeprefix("a secret is in ") for row in reccli("check", "--json").rows
    ]
    assert places == [
        "response.body (client_secret)",
        "response.body.auth.jwt",
        "response.body[*].choices[*].delta.content",
    ]


ARN = "arn:aws:bedrock:us-east-1:407318265091:inference-profile/tides"


@pytest.mark.parametrize(
    "url",
    [
        f"https://a.example/client/v4/accounts/{HEX[:32]}/ai/run",
        "https://a.example/v1/projects/harbour-works/locations/global/models/demo:generateContent",
        f"https://a.example/model/{quote(ARN, safe='')}/converse",
    ],
)
def test_an_account_id_in_a_url_is_a_warning_until_selected_and_stays(url):
    path = save("a.yaml", cassette(interaction(completion("Six") | {"profile": url}, url=url)))
    result = reccli("check")
    assert result.status == 0
    assert "credential (warning): an account id is in request.url" in result.out
    assert reccli("check", "--select", "credential").status == 1
    before = path.read_bytes()
    assert reccli("redact").status == 0
    assert path.read_bytes() == before


@pytest.mark.parametrize("name", ["org_id", "projectId", "tenant_id"])
def test_an_account_id_in_a_query_or_a_body_is_reported_and_stays_in_the_request(name):
    entry = interaction({name: HEX[:32], "workspace_id": HEX[1:33]}, {name: HEX[:32]}, url=f"{URL}?{name}={HEX[:32]}")
    path = save("a.yaml", cassette(entry))
    (row,) = reccli("check", "--json", "--select", "credential").rows
    assert "request.url" in row["message"]
    assert f"request.body.{name}" in row["message"]
    assert reccli("redact").status == 0
    assert (path.read_text().count(HEX[:32]), HEX[1:33] in path.read_text()) == (3, False)


def test_an_account_id_in_a_replys_arn_goes_but_fails_no_gate_until_selected():
    path = save("a.yaml", cassette(interaction(completion("Six") | {"profile": ARN})))
    assert reccli("redact", "--check").status == 0
    assert reccli("redact", "--hook", path).out == ""
    settings = save("reccli.toml", 'check-select = ["credential"]')
    assert reccli("redact", "--check").status == 1
    settings.unlink()
    assert reccli("redact").status == 0
    assert ARN.replace("407318265091", "0" * 12) in path.read_text()
    assert findings() == []


@pytest.mark.parametrize("spelling", [r"\u0071", "%71", "&#113;"])
def test_an_escaped_echo_is_found_where_no_plain_one_is(spelling):
    document = Document({"request": {"headers": {"api-key": SECRET}, "body": {"note": spelling + SECRET[1:]}}})
    found = Search(Policy(), [document]).find_in_document(document)
    assert [location[-1] for location, _, _ in found] == ["api-key", "note"]


@pytest.mark.parametrize("code", ["\x1b[31m", "\x1b[m", "\x1b[2K"])
def test_a_key_is_found_right_after_a_terminals_code(code):
    assert Search(Policy()).find(f"{code}sk-{RANDOM[:40]}")


def test_an_escaped_echo_in_a_comment_is_masked():
    token = f"{RANDOM[:12]}/{RANDOM[12:24]}=="
    recording = cassette(interaction(completion("Six"), request_headers={"authorization": [f"Bearer {token}"]}))
    path = save("a.yaml", f"# {quote(token, safe='')}\n".encode() + recording)
    assert reccli("redact").status == 0
    assert RANDOM[12:24] not in path.read_text()


@pytest.mark.parametrize(
    ("field", "labels"), [("index", [0, 1, 0, 1, 0]), ("toolCallId", "ababa"), ("id", "abcde"), ("id", "aabbb")]
)
def test_a_key_is_found_in_unread_streams_that_take_turns(field, labels):
    key = f"sk-{RANDOM[:40]}"
    texts = [key[:9], " High ", key[9:18], " tide ", key[18:]]
    if labels[0] != labels[-1]:  # these ids tell no texts apart
        texts = [key[:5], key[5:9], key[9:14], key[14:18], key[18:]]
    events = [{"parts": [{field: label, "say": text}]} for label, text in zip(labels, texts, strict=True)]
    save("a.yaml", cassette(interaction(sse(events))))
    assert "a secret is in response.body" in reccli("check", "a.yaml").out


def test_a_secret_is_found_as_a_key_of_an_event_that_is_stored_as_text():
    document = llama_stack([])
    document["response"]["body"] = [f"data: {json.dumps({'quota': {SECRET: 1}})}", ""]
    located = read(document).located[0]
    found = occurrences.find_in_keys(Search(Policy(known={SECRET: Kind.SECRET})), located)
    assert [key.text for key, _ in found] == [SECRET]
