"""A request that a test sent, and that no recording holds."""

from dataclasses import dataclass, field

from reccli.model.trees import Json

MISS = "miss"  # the recorder found nothing
DRIFT = "drift"  # it replayed a recording of another request


@dataclass(frozen=True)
class SentRequest:
    status: str
    test_id: str | None
    method: str | None
    url: str | None
    body: Json
    file: str | None = None  # the cassette that was in use
    position: int | None = None  # of the exchange that was played for it
    key: str | None = None  # what the recorder looked for, where files are named by request
    is_whole: bool = True  # false once anything was taken out of it
    text: str | None = None  # the body just as it was sent, where the recorder compares its bytes
    is_served: bool = False  # it came to `reccli serve`, which compares requests as `why` does
    refusal: str | None = None  # why `serve` gave no answer, although some recording holds the request
    headers: dict[str, str] = field(default_factory=dict)  # only to learn the credentials by; no trace stores them
