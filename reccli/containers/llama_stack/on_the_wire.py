"""Works out the HTTP messages behind what the recorder stores, which is an SDK's arguments and the SDK's result."""

from dataclasses import replace

from reccli.containers.protocol import StoredExchange
from reccli.model import Request
from reccli.wire.frames import Frames
from reccli.wire.patches import lookup

_SDK_OPTIONS = ("extra_body", "extra_query", "extra_headers", "timeout")
_LISTS = ("/models", "/api/tags", "/api/ps")  # the recorder calls every method POST
_OTHER_SPELLING = ("/generate_content", "/generate_content_stream")  # google-genai renames every field


def as_sent(request: Request) -> Request:
    url = request.url and request.url.replace("/v1/v1/", "/v1/")  # the recorder joins the client's base to a whole path
    is_a_list = (url or "").endswith(_LISTS)
    body = request.body
    if isinstance(body, dict):
        query, extra = body.get("extra_query"), body.get("extra_body")
        if url and query and isinstance(query, dict):
            from urllib.parse import urlencode  # slow to import, and seldom needed

            url += f"{'&' if '?' in url else '?'}{urlencode(query)}"
        body = {name: value for name, value in body.items() if name not in _SDK_OPTIONS}
        body |= extra if isinstance(extra, dict) else {}
    if is_a_list:
        return replace(request, method="GET", url=url, body=None)
    return replace(request, url=url, body=body)


def as_received(stored: StoredExchange) -> StoredExchange | None:
    response, frames = stored.document["response"], stored.response
    if (stored.url or "").endswith(_OTHER_SPELLING):
        return None
    if stored.error:
        error = lookup(response, "exception_data", "body") or {"message": stored.error.message}
        failed = stored._replace(status=stored.error.status, response=Frames("json", {"error": error}))
        return failed if stored.error.status else None
    if frames.framing != "json":  # a stream that is stored as its lines
        lines = "".join(line.rstrip("\r\n") + "\n" for line in response["body"])
        return stored._replace(response=frames._replace(data=lines.encode("utf-8", "surrogatepass")))
    if isinstance(frames.value, list) and not frames.is_stream and (stored.url or "").endswith(_LISTS):
        return stored._replace(response=Frames("json", {"object": "list", "data": frames.value}))
    return stored
