"""Knows how SDKs retry a failed request, so that a recorded error reaches the test as that error.

The SDKs that Stainless generates, such as OpenAI's and Anthropic's, obey a header. Others must get the error each time.
"""

from collections.abc import Mapping

from reccli.dialects.common.error_replies import ErrorReply, is_retried
from reccli.model import Json


def retry_headers(status: int, *, should_retry: bool) -> dict[str, str]:
    """Return the headers that tell an SDK to give up, or else to retry without waiting."""
    if not is_retried(status):
        return {}
    if should_retry:
        return {"x-should-retry": "true", "retry-after-ms": "1"}
    return {"x-should-retry": "false"}


def count_attempts(reply: ErrorReply, request_headers: Mapping[str, Json], *, may_exceed: bool) -> int:
    """Return how often the SDK that made a request sends it before it gives up.

    With `may_exceed`, too high a count does no harm, so the count covers every retry mode.
    """
    if any(name.lower().startswith("x-stainless-") for name in request_headers):
        return 1
    if may_exceed or "retry-mode#legacy" in str(list(request_headers.values())):
        return max(reply.attempts, reply.legacy_attempts)
    return reply.attempts
