"""The one list of HTTP headers that change from call to call. `diff` sets them aside, and `normalize` rewrites some.

A header that is neither listed here nor a credential counts as a difference.
"""

import re
from functools import lru_cache
from typing import NamedTuple

HTTP_EPOCH = "Thu, 01 Jan 1970 00:00:00 GMT"


class VolatileHeader(NamedTuple):
    names: str  # a pattern for the name in lower case
    stable: str | None = None  # the value that `normalize --all` gives it, if any
    keeps_zero: bool = False


# The first row that matches a name counts.
_VOLATILE_HEADERS = (
    # Times
    VolatileHeader(r"date|expires|last-modified", HTTP_EPOCH),
    VolatileHeader(r"x-amz-date", "19700101T000000Z"),
    # Rate limits. A client waits or gives up when none is left, so zero stays, and nothing else becomes zero.
    VolatileHeader(r".*rate-?limit-(.*-)?remaining.*", "1000000", keeps_zero=True),
    VolatileHeader(r"anthropic-ratelimit-.*-reset", "1970-01-01T00:00:00Z"),
    VolatileHeader(r".*ratelimit-(.*-)?reset.*", "0"),
    VolatileHeader(r".*rate-?limit.*"),
    # Durations
    VolatileHeader(r".*-(latency|processing-ms|service-time)|age|server-timing|x-timer|x-process-time", "0"),
    VolatileHeader(r"(.*[-_])?(date|expires|last-modified|timing|timer|time|latency|duration|ms|time-per-token)"),
    # Ids of one call
    VolatileHeader(r".*(request|req|trace|correlation|invocation|generation|inference)[-_]?id|.*idempotency-key", "0"),
    VolatileHeader(r"cf-ray|etag|traceparent|traceresponse|x-(cloud-trace-context|amz-cf-id|vercel-id)|report-to", "0"),
    VolatileHeader(r".*(call|event|span|response)[-_]?id|trace.*|baggage"),
    VolatileHeader(r".*(trace-context|sentry-trace|content-sha256)"),
    VolatileHeader(r".*(continuation|page|client|request)-?token"),
    # How the bytes travel
    VolatileHeader(r"accept(-.*)?|connection|keep-alive|host|te|trailer|vary|alt-svc|via|:.*"),
    VolatileHeader(r"(content|transfer)-(type|length|encoding)|.*content-length|x-content-encoding.*"),
    VolatileHeader(r"cache-control|pragma|x-cache.*|x-accel-.*|.*(cache|surrogate)-key"),
    # Which client and which server
    VolatileHeader(r".*user-agent|x-(stainless|fern)-.*|x-goog-api-client|x-(.*-)?(client|sdk)(-.*)?|(amz-sdk|sec)-.*"),
    VolatileHeader(r"server|x-powered-by|cf-.*|x-(amz-cf|envoy|kong|vercel|fastly)-.*"),
    VolatileHeader(r".*(region|served-by|-session|-cluster)"),
    # A browser's safeguards
    VolatileHeader(r"(access-control|cross-origin|content-security|referrer|permissions)-.*"),
    VolatileHeader(r"strict-transport-security|nel|timing-allow-origin|expect-ct"),
    VolatileHeader(r"x-(content-type-options|frame-options|xss-protection|robots-tag|dns-prefetch-control)"),
)


@lru_cache(1024)
def find(name: str) -> VolatileHeader | None:
    """Return the row that lists a header, or None if the header is not volatile."""
    for header in _VOLATILE_HEADERS:
        if re.fullmatch(header.names, name.lower()):
            return header
    return None
