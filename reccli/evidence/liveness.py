"""The one rule for whether replay still reads a recording: a run says so, or else its name does."""

from enum import IntEnum

from reccli.recording.reading import Recording


class Liveness(IntEnum):
    """Of several recordings that fit one place, the one with the highest value is the one that tests use."""

    MISNAMED = 0  # replay never asks for it
    WELL_NAMED = 1
    OPENED = 2


def judge_liveness(recording: Recording, *, was_opened: bool = False) -> Liveness:
    if was_opened:
        return Liveness.OPENED
    if recording.is_misnamed:
        return Liveness.MISNAMED
    return Liveness.WELL_NAMED
