"""The kinds of field that change from one recording to the next without the answer changing.

A dialect lists its own in `VOLATILE`, as dotted paths from an event, in which `*` is any item of a list.
"""

from enum import Enum, auto


class Noise(Enum):
    ID = auto()
    TIME = auto()
    DURATION = auto()
    # The recorder that `normalize` follows leaves the rest alone, so they wait for `--all`.
    MINOR_ID = auto()
    MINOR_TIME = auto()
    FINGERPRINT = auto()
    PADDING = auto()
    TIMINGS = auto()


LLAMA_CPP_TIMINGS = {"timings": Noise.TIMINGS, "prompt_progress.time_ms": Noise.TIMINGS}
BEDROCK_TIMINGS = {
    "amazon-bedrock-invocationMetrics.invocationLatency": Noise.TIMINGS,
    "amazon-bedrock-invocationMetrics.firstByteLatency": Noise.TIMINGS,
}
