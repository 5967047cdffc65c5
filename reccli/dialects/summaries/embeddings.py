"""Summarises embeddings, whose vectors are lists of numbers or base64."""

import base64
import struct

from reccli.dialects.summaries.call import Call
from reccli.model import Json, Summary
from reccli.plurals import counted
from reccli.wire.patches import lookup

_PLAUSIBLE = (1e-20, 1e6)  # the size of any number in an embedding


def summarise(call: Call) -> Summary | None:
    stored = _stored_vectors(call.body)
    if not stored:
        return None
    vectors = [_vector(item, _number_format(call)) for item in stored]
    sizes = " or ".join(f"{size:,}" for size in sorted(set(map(len, vectors))))
    headline = f"{counted(len(vectors), 'embedding')} of {sizes} dimensions"
    return Summary("embeddings", headline, tuple(map(_vector_start, vectors)), vectors, stored)


def _stored_vectors(body: Json) -> list[Json]:
    stored = body.get("embeddings") or body.get("embedding") or lookup(body, "output", "embeddings")
    if stored is None:
        items = sorted(body.get("data") or body["predictions"], key=lambda item: item.get("index") or 0)
        stored = [item.get("embedding") or item["embeddings"] for item in items]
    elif isinstance(stored, dict):  # by number type (Cohere), or one vector under `values` (Gemini)
        stored = next((value for value in stored.values() if isinstance(value, list)), [])
    if isinstance(stored[0], int | float):
        return [stored]
    return [lookup(item, "values") or lookup(item, "embedding") or item for item in stored]


def _number_format(call: Call) -> str:
    """Return the `struct` format of the numbers in a base64 vector.

    Perplexity's are signed bytes, even where the request does not say so.
    """
    encoding = str(lookup(call.request, "encoding_format"))
    if "int8" in encoding or str(lookup(call.body, "model")).startswith("pplx-embed"):
        return "B" if "uint8" in encoding or "binary" in encoding else "b"
    return "<f"


def _vector(stored: Json, number_format: str) -> list[float]:
    if not isinstance(stored, str):
        return list(map(float, stored))
    vector = [float(number) for (number,) in struct.iter_unpack(number_format, base64.b64decode(stored, validate=True))]
    if not all(number == 0 or _PLAUSIBLE[0] < abs(number) < _PLAUSIBLE[1] for number in vector):
        raise ValueError("these bytes are not floats")
    return vector


def _vector_start(vector: list[float]) -> str:
    return f"[{', '.join(f'{number:.4f}' for number in vector[:4])}, …]"
