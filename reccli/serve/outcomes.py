"""What became of a request, and the response that tells a client of a miss."""

from dataclasses import dataclass
from enum import Enum

from reccli.requests.explanation import Explanation
from reccli.serve.responses import Playback
from reccli.wire import json_text


class RequestResult(Enum):
    PLAYED = "played"
    RECORDED = "recorded"
    MISSED = "missed"
    NOT_RECORDED = "not recorded"  # it was forwarded, but what came back is not worth replaying
    REFUSED = "refused"
    PROBE = "probe"  # it only asked whether the server is there, or speaks WebSocket


@dataclass(frozen=True)
class Handled:
    result: RequestResult
    method: str
    path: str  # without the query, which may hold a key
    status: int
    name: str | None = None  # the cassette or test that the URL asked for
    session: str | None = None
    file: str | None = None
    position: int | None = None
    cause: str = ""
    explanation: Explanation | None = None
    not_forwarded: str = ""  # why a miss went to no upstream, although there is one
    is_repeat: bool = False  # its session had been played this reply before
    is_accepted: bool = False  # it is a miss that the baseline lists
    redacted: str = ""  # where the stored reply differs from the live one

    @property
    def is_failure(self) -> bool:
        """Whether a request of the tests went unanswered. One that is kept out as a stranger's does not count."""
        if self.result is RequestResult.MISSED:
            return not self.is_accepted
        return self.result is RequestResult.REFUSED and self.status != 403


def make_refusal(status: int, text: str) -> Playback:
    """Return an error whose text every SDK shows, since each looks for it in another place."""
    error = {"type": "reccli_miss", "code": "reccli_miss", "message": text}
    headers = {"content-type": "application/json", "x-amzn-errortype": "ReccliMiss", "x-should-retry": "false"}
    return Playback(status, headers, json_text.dump({"type": "error", "error": error, "message": text}))
