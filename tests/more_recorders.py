"""Small files of the recorders that differ mainly in how they spell URL, status and body."""

import base64
import json

import tomlkit
import yaml

from tests.support import URL, interaction, prompt

SECRET = "Bearer abcdef0123456789"
_BODY = json.dumps(prompt())


def _text(body):
    try:
        return body.decode()
    except UnicodeDecodeError:
        return None


def _b64(data):
    return base64.b64encode(data).decode()


def _json(value):
    return json.dumps(value, indent=2).encode()


def _cassetter(body):
    stored = {"type": "text", "content": _text(body)} if _text(body) else {"type": "binary", "content": body.hex()}
    request = {"method": "POST", "uri": URL, "headers": {"authorization": [SECRET]}}
    request["body"] = {"type": "json", "content": prompt()}
    entry = {"request": request, "response": {"status": 200, "headers": {}, "body": stored}}
    return yaml.safe_dump({"version": 1, "interactions": [entry]}, sort_keys=False, width=1 << 30).encode()


def _cassetter_toml(body):
    request = {"method": "POST", "uri": URL, "body_type": "json", "body_content": _BODY}
    response = {
        "status": 200,
        "body_type": "text" if _text(body) else "binary",
        "body_content": _text(body) or body.hex(),
    }
    entry = {"request": request | {"headers": {"authorization": [SECRET]}}, "response": response | {"headers": {}}}
    return tomlkit.dumps({"version": 1, "interactions": [{"recorded_at": "2026-01-05", **entry}]}).encode()


def _langchain(body):
    entry = interaction(body, request_headers={"authorization": [SECRET]})
    return yaml.safe_dump({"requests": [entry["request"]], "responses": [entry["response"]]}).encode()


def wiremock_stub(**response):
    request = {"method": "POST", "url": URL, "headers": {"authorization": {"equalTo": SECRET}}}
    return {"request": request | {"bodyPatterns": [{"equalToJson": _BODY}]}, "response": {"status": 200, **response}}


def _wiremock(body):
    return wiremock_stub(body=_text(body)) if _text(body) else wiremock_stub(base64Body=_b64(body))


def _httpmock(body):
    when = {"path": URL, "method": "POST", "header": [{"name": "authorization", "value": SECRET}], "body": _BODY}
    then = {"body": _text(body)} if _text(body) else {"body": _b64(body), "body_encoding": "base64"}
    return yaml.safe_dump({"when": when, "then": {"status": 200, "header": [], **then}}, sort_keys=False).encode()


def _azure_proxy(body):
    entry = {"RequestUri": URL, "RequestMethod": "POST", "RequestHeaders": {"Authorization": SECRET}}
    entry |= {"RequestBody": prompt(), "StatusCode": 200, "ResponseHeaders": {}}
    entry["ResponseBody"] = _text(body).splitlines(keepends=True) if _text(body) else _b64(body)
    return _json({"Entries": [entry], "Variables": {}})


def datadog(body):
    request = {"method": "POST", "url": URL, "headers": {"Authorization": SECRET}, "body": _BODY}
    response = {"status": {"code": 200}, "headers": {}, "body": _text(body) or f"base64:{_b64(body)}"}
    return _json({"request": request, "response": response})


def seinfeld(stored):
    request = {"method": "POST", "url": URL, "headers": {"authorization": SECRET}}
    request["body"] = {"kind": "json", "value": prompt()}
    response = {"status": 200, "headers": {}, "body": stored}
    return _json({"entries": [{"matchKey": "POST", "request": request, "response": response}]})


def _seinfeld(body):
    text = _text(body) or ""
    if text.endswith("\n\n"):
        return seinfeld({"kind": "sse", "chunks": text.removesuffix("\n\n").split("\n\n")})
    return seinfeld({"kind": "base64", "value": _b64(body)})


def _exvcr(body):
    request = {"method": "post", "url": URL, "headers": {"Authorization": SECRET}, "body": _BODY}
    term = _b64(b"\x83m" + len(body).to_bytes(4) + body)
    response = {"status_code": 200, "headers": {}, "binary": not _text(body), "body": _text(body) or term}
    return _json([{"request": request, "response": response}])


def home_made(body):
    """One exchange in base64 pieces that are cut anywhere, with its request stored twice."""
    request = {
        "method": "POST",
        "url": URL,
        "headers": {"authorization": SECRET},
        "body": {"b64": _b64(_BODY.encode())},
    }
    chunks = [{"b64": _b64(body[start : start + 50])} for start in range(0, len(body), 50)]
    response = {"status": 200, "headers": {}, "body": None}
    return {"chunks": chunks, "request": request | {"canonical_json": prompt()}, "response": response}


def _home_made_list(body):
    request = {"method": "POST", "url": URL, "headers": [["authorization", SECRET]], "body": prompt()}
    stored = {"body": _text(body)} if _text(body) else {"body": _b64(body), "bodyEncoding": "base64"}
    return {
        "meta": {"name": "tides"},
        "calls": [{"request": request, "response": {"status": 200, "headers": [], **stored}}],
    }


RECORDERS = {
    "cassetter": _cassetter,
    "cassetter toml": _cassetter_toml,
    "langchain": _langchain,
    "wiremock": lambda body: _json(_wiremock(body)),
    "wiremock yaml": lambda body: yaml.safe_dump(_wiremock(body), explicit_start=True, sort_keys=False).encode(),
    "httpmock": _httpmock,
    "test-proxy": _azure_proxy,
    "datadog": datadog,
    "seinfeld": _seinfeld,
    "exvcr": _exvcr,
    "request-response": lambda body: _json(home_made(body)),
    "request-response list": lambda body: _json(_home_made_list(body)),
    "request-response yaml": lambda body: yaml.safe_dump(_home_made_list(body), sort_keys=False).encode(),
}
