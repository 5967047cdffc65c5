"""Strips a URL and headers of credentials and of what changes on every call, so that they can be compared."""

import re
from collections.abc import Mapping

from reccli.meaning import volatile_headers
from reccli.model import Json
from reccli.secrets import names

_USER_INFO = re.compile(r"(?<=://)[^/@]+(?=@)")
_PARAMETER = re.compile(r"(?<=[?&])([\w-]+)=[^&#]*")
_VOLATILE_PARAMETER = r"(?i)x-amz-date|[\w-]*(?:page|continuation|next)[-_]?token"
# How APIs spell the same thing when it is streamed.
_STREAMING = {
    ":streamGenerateContent": ":generateContent",
    ":streamRawPredict": ":rawPredict",
    "generate_content_stream": "generate_content",
    "/converse-stream": "/converse",
    "/invoke-with-response-stream": "/invoke",
    "/completions-stream": "/completions-sync",
    "chat.completion.chunk": "chat.completion",
    "?alt=sse&": "?",
    "?alt=sse": "",
    "&alt=sse": "",
}


def lasting_headers(headers: Mapping[str, Json]) -> dict[str, Json]:
    lasting = {}
    for name, value in headers.items():
        if not volatile_headers.find(name) and not names.is_private(name, "headers"):
            lasting[name.lower()] = value
    return lasting


def without_credentials(url: str) -> str:
    """Return a URL with `…` for each credential, and for the parameters that are new on every call."""

    def mask(parameter: re.Match[str]) -> str:
        name = parameter[1]
        if names.is_private(name) or re.fullmatch(_VOLATILE_PARAMETER, name):
            return f"{name}=…"
        return parameter[0]

    return _PARAMETER.sub(mask, _USER_INFO.sub("…", url))


def unstreamed(text: str) -> str:
    for streamed, plain in _STREAMING.items():
        text = text.replace(streamed, plain)
    return text
