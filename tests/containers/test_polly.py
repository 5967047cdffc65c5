"""Polly.js finds an entry by its `_id` and `_order`, so both follow an edit."""

import hashlib
import json

import pytest

from tests.support import URL, completion, prompt, reccli, save

KEY = "Bearer 8fQz31xLr0Tm"


def entry(question, order=0, *, matches_headers=False):
    body = json.dumps(prompt(question), ensure_ascii=False)
    length = len(body.encode())
    headers = {"headers": {"authorization": KEY, "content-length": length}} if matches_headers else {}
    matched = {"body": body, **headers, "method": "POST", "url": f"{URL}?a=1&b=2"}
    digest = hashlib.md5(json.dumps(matched, separators=(",", ":"), ensure_ascii=False).encode()).hexdigest()
    request = {"method": "POST", "url": f"{URL}?b=2&a=1", "postData": {"text": body}}
    request["headers"] = [{"name": "Authorization", "value": KEY}, {"name": "content-length", "value": length}]
    response = {"status": 200, "headers": [], "content": {"text": json.dumps(completion("Six"))}}
    return {"_id": digest, "_order": order, "request": request, "response": response}


def har(*entries):
    return save("recording.har", json.dumps({"log": {"entries": entries}}, ensure_ascii=False))


def keys(entries):
    return [(each["_id"], each["_order"]) for each in entries]


def stored_keys(path):
    return keys(json.loads(path.read_bytes())["log"]["entries"])


@pytest.mark.parametrize("matches_headers", [False, True])
def test_the_id_follows_an_edited_request(matches_headers):
    path = har(entry("Bréhat or Brest?", matches_headers=matches_headers))
    assert reccli("replace", "Brest", "Roscoff", path).status == 0
    assert stored_keys(path) == keys([entry("Bréhat or Roscoff?", matches_headers=matches_headers)])


def test_an_id_that_cannot_be_worked_out_is_named():
    path = har(entry("Brest?") | {"_id": "0" * 32})
    assert "Polly.js finds exchange 0 by its _id" in reccli("replace", "Brest", "Roscoff", path).out
    assert "Polly.js" not in reccli("replace", "Six", "Ten", path).out


def test_redacting_leaves_the_id_of_the_request_that_tests_still_send():
    recorded = entry("Brest?", matches_headers=True)
    path = har(recorded)
    assert "redacted" in reccli("redact", path).out
    assert stored_keys(path) == keys([recorded])


def test_repeats_of_a_request_are_numbered_again():
    path = har(entry("Brest?"), entry("Brest?", 1), entry("Roscoff?"))
    assert reccli("drop", path, "-e", 0).status == 0
    assert stored_keys(path) == keys([entry("Brest?"), entry("Roscoff?")])
    assert reccli("replace", "Roscoff", "Brest", path).status == 0
    assert stored_keys(path) == keys([entry("Brest?"), entry("Brest?", 1)])


def test_the_retry_after_a_transient_error_is_next_in_order():
    path = har(entry("Brest?"), entry("Brest?", 1))
    assert reccli("edit", path, "-e", 0, "--error", 429, "--transient").status == 0
    assert stored_keys(path) == keys([entry("Brest?", order) for order in range(3)])
