"""A key is found in a log's headers, in whatever form the logger wrote them."""

import json

import pytest

from tests.support import completion, prompt, reccli, save

KEY = "Zq8fQz31xLr0TmW7pV4nB2"


@pytest.mark.parametrize("is_inside", [False, True])
@pytest.mark.parametrize(
    "field",
    [
        {"headers": ["Accept: */*", f"Authorization: Bearer {KEY}"]},
        {"headers": f"Accept: */*\r\nAuthorization: Bearer {KEY}"},
        {"rawHeaders": ["accept", "*/*", "x-api-key", KEY]},
    ],
)
def test_a_key_in_logged_headers_is_reported_and_removed(field, is_inside):
    line = {"request": {"body": prompt(), **field}} if is_inside else {"request": prompt(), **field}
    text = json.dumps(line | {"response": completion("Six")}) + "\n"
    log = save("calls.jsonl", text * 2)
    assert reccli("check", log).status == 1
    assert reccli("redact", log).status == 0
    assert log.read_text() == text.replace(KEY, "REDACTED") * 2
