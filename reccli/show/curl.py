"""Writes a curl command that sends a recorded request again."""

import re
import shlex
from collections.abc import Iterator
from functools import partial

from reccli.errors import ReccliError
from reccli.model import Exchange, Request
from reccli.output import words
from reccli.project.settings import SettingsFinder
from reccli.project.workspace import Workspace
from reccli.recording.reading import Recording
from reccli.secrets.policies import policy_for_file
from reccli.secrets.scrubber import Scrubber
from reccli.wire import json_text

# curl works these out itself, and would not unpack what `accept-encoding` asks for.
_CURLS_OWN = re.compile(r"(?i)host|content-length|connection|accept-encoding|transfer-encoding|content-encoding|:.*")


def find_resendable_requests(workspace: Workspace, number: int | None) -> Iterator[Request]:
    """Yield the request of each exchange, or of exchange `number` of each file, without its credentials."""
    for requests in workspace.each(partial(_resendable, workspace.settings, number)):
        yield from requests


def _resendable(settings: SettingsFinder, number: int | None, recording: Recording) -> list[Request]:
    scrubber = Scrubber(policy_for_file(settings, recording.file))
    return [_make_resendable(scrubber, recording, located.exchange) for located in recording.pick(number)]


def _make_resendable(scrubber: Scrubber, recording: Recording, exchange: Exchange) -> Request:
    request = recording.request_as_sent(exchange)
    if not request.url or not request.url.startswith(("http://", "https://")):
        raise ReccliError("it has no URL to send the request to", "--request prints the body.", file=exchange.file)
    if isinstance(request.body, str) and not request.body.isprintable():
        raise ReccliError("its body is an upload, which a command cannot spell", file=exchange.file)
    clean = scrubber.clean_request(request)
    if clean.body is None and request.body is not None:
        raise ReccliError("a credential cannot be taken out of its body", "--request prints it.", file=exchange.file)
    return clean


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
