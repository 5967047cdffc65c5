"""Rewrites the ids and times that the recorder and its server make up."""

import re
from collections.abc import Callable, Iterator

from reccli.containers.llama_stack import keys
from reccli.containers.protocol import Renewal
from reccli.model import Json, Location
from reccli.wire.patches import Edit, Put
from reccli.wire.splices import Splice

_EPOCH = "1970-01-01T00:00:00.000000Z"
_DURATIONS = ("total_duration", "load_duration", "prompt_eval_duration", "eval_duration")
_OWN_ID = re.compile(rf"rec-[0-9a-f]{{{keys.SHORT}}}")
_DERIVED = r"(?<!\d)\d{8,13}(?!\d)"
_MOST_DERIVED_IDS = 10_000


def normalize(document: Json, key: str, renewal: Renewal) -> Iterator[Edit]:
    """Yield the edits that give the top-level ids and times of each wrapped object the recorder's stable values."""
    own_id = f"rec-{key[: keys.SHORT]}"
    is_model_list = keys.is_model_list(document)
    for location, data in _wrapped_objects(document):
        stable: dict[str, Json] = {}
        if renewal is Renewal.OWN_IDS:
            if str(data.get("id")).startswith("rec-"):
                stable = {"id": own_id}
        else:
            stable = _stable_times(data)
            if not is_model_list and data.get("object") != "model":
                stable.update(id=own_id, created=0)
        if renewal is Renewal.UNSTABLE and _OWN_ID.fullmatch(str(data.get("id"))):
            stable.pop("id", None)
        for name, value in stable.items():
            if name in data and data[name] != value:
                yield (*location, name), Put(value)


def _wrapped_objects(document: Json) -> Iterator[tuple[Location, Json]]:
    body = document["response"].get("body")
    if type(body) is dict and type(body.get("__data__")) is dict:
        yield ("response", "body", "__data__"), body["__data__"]
    elif type(body) is list:
        for index, item in enumerate(body):
            if type(item) is dict and type(item.get("__data__")) is dict:
                yield ("response", "body", index, "__data__"), item["__data__"]


def _stable_times(data: Json) -> dict[str, Json]:
    stable: dict[str, Json] = {"created_at": _EPOCH}
    for name in _DURATIONS:
        if data.get(name) is not None:
            stable[name] = 0
    return stable


def shifter(old_test: str, new_test: str) -> Callable[[str], list[Splice]]:
    """Return a function that finds ids derived from the old test id, and gives those of the new one.

    The server numbers a test's files, vector stores, batches and calls upward from a hash of the test's id.
    """
    old_base, new_base = _base(old_test), _base(new_test)

    def shift(text: str) -> list[Splice]:
        splices = []
        for number in re.finditer(_DERIVED, text):
            count = int(number[0]) - old_base
            if 0 < count <= _MOST_DERIVED_IDS:
                splices.append((*number.span(), str(new_base + count)))
        return splices

    return shift


def _base(test_id: str) -> int:
    return int(keys.sha256(test_id), 16) % 10**12
