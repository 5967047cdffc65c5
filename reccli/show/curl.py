"""Writes a curl command that sends a recorded request again."""

import re
import shlex

from reccli.model import Request
from reccli.output import words
from reccli.wire import json_text

# curl works these out itself, and would not unpack what `accept-encoding` asks for.
_CURLS_OWN = re.compile(r"(?i)host|content-length|connection|accept-encoding|transfer-encoding|content-encoding|:.*")


def command(request: Request) -> str:
    """Return the command for a request.

    Its JSON is on one line with control characters escaped, so a terminal shows what a shell will get.
    """
    lines = [f"curl --globoff --request {_quoted(request.method or 'POST')} --url {_quoted(request.url or '')}"]
    headers = {name: value for name, value in request.headers.items() if not _CURLS_OWN.fullmatch(name)}
    body = request.body
    if isinstance(body, dict | list) and "content-type" not in map(str.lower, headers):
        headers["content-type"] = "application/json"
    for name, values in headers.items():
        if not isinstance(values, list):
            values = [values]
        for value in values:
            header = f"{name}: {value}".lstrip("@")  # which would make curl read a file
            lines.append(f"--header {_quoted(header)}")
    if body is not None:
        text = body if isinstance(body, str) else json_text.readable(body)
        lines.append(f"--data-raw {_quoted(text)}")
    return " \\\n  ".join(lines)


def _quoted(text: str) -> str:
    escaped = words.safe_json(text)
    return shlex.quote(re.sub("[\x00-\x1f]", lambda found: f"%{ord(found[0]):02X}", escaped))
