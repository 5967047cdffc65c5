"""A URL and headers, without what changes on every call. A header that is not listed here counts."""

import re
from collections.abc import Mapping

from reccli.model import Json

_VOLATILE_HEADERS = (
    # How the bytes travel
    r"accept(-.*)?|connection|keep-alive|host|(content|transfer)-(type|length|encoding)|te|trailer|vary|alt-svc|via",
    r"cache-control|pragma|age|etag|x-cache.*|x-accel-.*|.*content-length|x-content-encoding.*|:.*",
    # Which client and which server
    r".*user-agent|x-stainless-.*|x-goog-api-client|x-fern-.*|x-(.*-)?(client|sdk)(-.*)?|amz-sdk-.*|sec-.*",
    r"server|x-powered-by|cf-.*|x-amz-cf-.*|x-(envoy|kong|vercel|fastly)-.*|.*(region|served-by|-session|-cluster)",
    # A browser's safeguards
    r"access-control-.*|(cross-origin|content-security|referrer|permissions)-.*|strict-transport-security|nel|report-to",
    r"x-(content-type-options|frame-options|xss-protection|robots-tag|dns-prefetch-control)|timing-allow-origin|expect-ct",
    # Ids, times and counters
    r".*(request|req|trace|correlation|invocation|generation|inference|call|event|span|response)[-_]?id|trace.*|baggage",
    r".*(idempotency-key|trace-context|sentry-trace|content-sha256|rate-?limit.*)",
    r"(.*[-_])?(date|expires|last-modified|timing|timer|time|latency|duration|ms)",
    # Credentials and accounts, which `check` looks after
    r".*(cookie|authorization|[-_]key|apikey|token|secret|signature|organization(-id)?|project(-id)?)",
)
_VOLATILE_HEADER = re.compile("|".join(_VOLATILE_HEADERS))
_CREDENTIAL_IN_URL = re.compile(
    r"(?i)(?<=://)[^/@]+(?=@)|([?&](?:[\w-]*(?:key|token|signature|credential|secret|password)|sig|x-amz-date)=)[^&#]*"
)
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
        if not _VOLATILE_HEADER.fullmatch(name.lower()):
            lasting[name.lower()] = value
    return lasting


def without_credentials(url: str) -> str:
    return _CREDENTIAL_IN_URL.sub(lambda found: (found[1] or "") + "…", url)


def unstreamed(text: str) -> str:
    for streamed, plain in _STREAMING.items():
        text = text.replace(streamed, plain)
    return text
