"""The parameters of calls that generate no text: embeddings, images, speech, transcripts and rankings."""

from reccli.dialects.parameters import Demands, Parameters, Rule, ollama, rules
from reccli.dialects.parameters.rules import each, fixed, harmless
from reccli.model import Json
from reccli.model.demands import DemandKind as Kind
from reccli.model.demands import WantedField


def _inputs(inputs: Json) -> Demands:
    """Read the texts to embed, which get one embedding each. A list of numbers is one text's token ids."""
    is_one = not isinstance(inputs, list) or isinstance(inputs[0], int)
    yield Kind.COUNT, 1 if is_one else len(inputs)


def _batch(requests: Json) -> Demands:
    yield Kind.COUNT, len(requests)
    for request in requests:
        yield from ((each.kind, each.value) for each in EMBEDDINGS.read_demands(request) if each.kind is not Kind.COUNT)


def _encoding(name: Json) -> Demands:
    yield Kind.BASE64, name.startswith("base64")
    if name not in ("float", "base64"):
        yield Kind.FIXED, name


def _stated(key: str) -> Rule:
    return lambda value: [] if value == "auto" else [(Kind.STATED, (key, value))]


_SHARED = each("model user priority safety_identifier http_options labels extra_headers extra_query timeout", harmless)

EMBEDDINGS = Parameters(
    {
        **_SHARED,
        **ollama.LOADING,
        **each("prompt input_text truncate auto_truncate max_tokens mime_type", harmless),
        **each("content images title input_type task_type document_ocr audio_track_extraction", rules.prompt),
        **each("input inputs texts contents", _inputs),
        **each("dimensions output_dimension output_dimensionality", rules.number(Kind.DIMENSIONS)),
        **each("requests instances", _batch),
        **each("embedding_types normalize", fixed),
        "encoding_format": _encoding,
    },
    {"encoding_format": "float"},
)

IMAGES = Parameters(
    {
        **_SHARED,
        **each(
            "prompt moderation quality style complexity input_fidelity output_compression store seed guidance_scale",
            harmless,
        ),
        **each("image images mask markup negative_prompt", rules.prompt),
        **each("previous_request_id encrypted_edit_state", rules.earlier_turns),
        **each("partial_images frame_count frame_duration_ms svg aspect_ratio", fixed),
        **{key: _stated(key) for key in ("size", "output_format", "background")},
        "n": rules.count,
        "stream": rules.streamed,
        "response_format": lambda key: [(Kind.FIELD, WantedField(str(key)))],
    },
    {"n": 1, "stream": False},
)

AUDIO = Parameters(
    {
        **_SHARED,
        **each("input temperature", harmless),
        **each(
            "file prompt instructions keywords language languages known_speaker_names known_speaker_references",
            rules.prompt,
        ),
        **each("voice speed response_format stream_format include timestamp_granularities chunking_strategy", fixed),
        "stream": rules.streamed,
    }
)

RERANK = Parameters(
    {
        **_SHARED,
        **each("max_tokens_per_doc truncate", harmless),
        **each("query documents passages rank_fields", rules.prompt),
        **each("top_n return_documents relevant_spans", fixed),
    }
)

BY_KIND = {"embeddings": EMBEDDINGS, "images": IMAGES, "speech": AUDIO, "transcription": AUDIO, "rerank": RERANK}
