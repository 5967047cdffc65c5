"""One reply in every dialect and one body in every container, built from the pieces that a test gives."""

import base64
import gzip
import json
import struct
import zlib

import brotli
import yaml
import zstandard

from tests import more_recorders
from tests.support import URL, cassette, chat, completion, http, interaction, jsonl, prompt, sse


def _responses(pieces):
    text, place = "".join(pieces), {"item_id": "msg_1", "output_index": 0, "content_index": 0}
    part = {"type": "output_text", "text": text}
    item = {"id": "msg_1", "type": "message", "role": "assistant", "content": [part]}
    response = {"id": "resp_1", "object": "response", "created_at": 1700000000, "model": "demo"}
    return [
        {"type": "response.created", "response": response | {"status": "in_progress", "output": []}},
        *({"type": "response.output_text.delta", **place, "delta": piece} for piece in pieces),
        {"type": "response.output_text.done", **place, "text": text},
        {"type": "response.content_part.done", **place, "part": part},
        {"type": "response.output_item.done", "output_index": 0, "item": item},
        {"type": "response.completed", "response": response | {"status": "completed", "output": [item]}},
    ]


def _anthropic(pieces):
    return [
        {
            "type": "message_start",
            "message": {"id": "msg_1", "model": "demo", "content": [], "usage": {"input_tokens": 3}},
        },
        {"type": "content_block_start", "index": 0, "content_block": {"type": "text", "text": ""}},
        *(
            {"type": "content_block_delta", "index": 0, "delta": {"type": "text_delta", "text": piece}}
            for piece in pieces
        ),
        {"type": "message_delta", "delta": {"stop_reason": "end_turn"}, "usage": {"output_tokens": 2}},
        {"type": "message_stop"},
    ]


def _stream(piece, end, start=()):
    return lambda pieces: [*start, *map(piece, pieces), end("".join(pieces)) if callable(end) else end]


DIALECTS = {
    "openai-chat": lambda pieces: chat(*pieces),
    "openai-completions": _stream(
        lambda text: {"id": "cmpl-1", "object": "text_completion", "choices": [{"index": 0, "text": text}]},
        {"id": "cmpl-1", "object": "text_completion", "choices": [{"index": 0, "text": "", "finish_reason": "stop"}]},
    ),
    "openai-responses": _responses,
    "anthropic-messages": _anthropic,
    "anthropic-text": _stream(
        lambda text: {"completion": text, "stop_reason": None}, {"completion": "", "stop_reason": "stop_sequence"}
    ),
    "gemini": _stream(
        lambda text: {"candidates": [{"content": {"parts": [{"text": text}]}}], "responseId": "r1"},
        {"candidates": [{"finishReason": "STOP"}], "responseId": "r1"},
    ),
    "gemini-interactions": _stream(
        lambda text: {"event_type": "content.delta", "index": 0, "delta": {"type": "text", "text": text}},
        {"event_type": "interaction.complete", "interaction": {"id": "v1_1", "status": "completed"}},
    ),
    "ollama": _stream(
        lambda text: {"model": "demo", "message": {"content": text}, "done": False},
        {"model": "demo", "created_at": "2026-01-05T10:00:00Z", "message": {"content": ""}, "done": True},
    ),
    "llamacpp-native": _stream(
        lambda text: {"content": text, "stop": False}, {"content": "", "stop": True, "stop_type": "eos"}
    ),
    "llm-engine": _stream(
        lambda text: {"request_id": "r1", "output": {"text": text, "finished": False}},
        {"request_id": "r1", "output": {"text": "", "finished": True}},
    ),
    "dashscope": _stream(
        lambda text: {"request_id": "r1", "output": {"text": text, "finish_reason": "null"}},
        {"request_id": "r1", "output": {"text": "", "finish_reason": "stop"}},
    ),
    "bedrock-converse": _stream(
        lambda text: {"contentBlockDelta": {"contentBlockIndex": 0, "delta": {"text": text}, "p": "abc"}},
        {"messageStop": {"stopReason": "end_turn"}},
        [{"messageStart": {"role": "assistant"}}],
    ),
    "cohere-v2": _stream(
        lambda text: {"type": "content-delta", "index": 0, "delta": {"message": {"content": {"text": text}}}},
        {"type": "message-end", "delta": {"finish_reason": "COMPLETE"}},
        [{"type": "message-start", "id": "c1", "delta": {"message": {"content": []}}}],
    ),
    "cohere-v1": _stream(
        lambda text: {"event_type": "text-generation", "text": text},
        lambda text: {"event_type": "stream-end", "finish_reason": "COMPLETE", "response": {"text": text}},
        [{"event_type": "stream-start", "generation_id": "g1"}],
    ),
}


def aws_frame(name, payload, kind="event"):
    fields = {f":{kind}-type": name, ":message-type": kind}
    headers = b"".join(
        bytes([len(key)]) + key.encode() + b"\x07" + struct.pack(">H", len(value)) + value.encode()
        for key, value in fields.items()
    )
    body = json.dumps(payload).encode()
    lengths = struct.pack(">II", len(headers) + len(body) + 16, len(headers))
    frame = lengths + struct.pack(">I", zlib.crc32(lengths)) + headers + body
    return frame + struct.pack(">I", zlib.crc32(frame))


def b64(data):
    return base64.b64encode(data).decode()


FRAMINGS = {
    "sse": sse,
    "sse with CRLF": lambda events: sse(events).replace(b"\n", b"\r\n"),
    "sse with no blank lines": lambda events: sse(events).replace(b"\n\n", b"\n"),
    "json lines": jsonl,
    "json array": lambda events: json.dumps(events, indent=1).encode(),
    "pretty json in a row": lambda events: "\n".join(json.dumps(event, indent=2) for event in events).encode(),
    "aws invoke": lambda events: b"".join(aws_frame("chunk", {"bytes": b64(json.dumps(e).encode())}) for e in events),
}

PACKINGS = {
    "plain": bytes,
    "gzip": lambda data: gzip.compress(data, mtime=0),
    "deflate": zlib.compress,
    "raw deflate": lambda data: zlib.compress(data, wbits=-15),
    "brotli": brotli.compress,
    "zstd": zstandard.compress,
    "base64": base64.b64encode,
    "hex": lambda data: data.hex().encode(),
}

SECRET = "Bearer abcdef0123456789"
_REQUEST = json.dumps(prompt())


def _text_or(body, binary):
    try:
        return body.decode()
    except UnicodeDecodeError:
        return binary(body)


def _raw_request():
    return http(_REQUEST, f"Authorization: {SECRET}", start=f"POST {URL} HTTP/1.1")


def _ruby(body):
    request = {"method": "post", "uri": URL, "body": {"string": _REQUEST}, "headers": {"Authorization": [SECRET]}}
    response = {"status": {"code": 200}, "headers": {"Content-Length": [str(len(body))]}, "body": {"string": body}}
    text = yaml.safe_dump({"http_interactions": [{"request": request, "response": response}]}, explicit_start=True)
    return text.replace("!!binary |", "!binary |-").encode()


def _go(body):
    request = {"method": "POST", "url": URL, "body": _REQUEST, "headers": {"Authorization": [SECRET]}}
    response = {"code": 200, "content_length": len(body), "headers": {}, "body": "@"}
    head = yaml.safe_dump({"version": 2, "interactions": [{"request": request, "response": response}]}, sort_keys=False)
    text = _text_or(body, lambda _: "")
    if text.endswith("\n\n") and text.isascii() and "\r" not in text:
        block = "|+" + "".join("\n" + ("      " + line if line else "") for line in text[:-1].split("\n"))
    else:
        block = f"!!binary {b64(body)}"
    return head.replace("'@'", block).encode()


def _har(body):
    pieces = _text_or(body, lambda data: json.dumps([b64(data[:10]), b64(data[10:])]))
    headers = [{"name": "authorization", "value": SECRET}]
    request = {"method": "POST", "url": URL, "headers": headers, "postData": {"text": _REQUEST}}
    response = {"status": 200, "headers": [], "content": {"size": len(pieces.encode()), "text": pieces}}
    return json.dumps({"log": {"entries": [{"request": request, "response": response}]}}, indent=2).encode()


def _nock(body):
    entry = {"scope": "https://api.example.com", "method": "POST", "path": "/v1/chat/completions", "body": prompt()}
    entry |= {"status": 200, "response": _text_or(body, lambda data: [data[:9].hex(), data[9:].hex()])}
    entry |= {"rawHeaders": ["Content-Length", str(len(body))], "reqheaders": {"authorization": SECRET}}
    return json.dumps([entry], indent=4).encode()


def _httprr(body):
    request, response = _raw_request(), http(body, cuts=[40])
    return b"httprr trace v1\n%d %d\n" % (len(request), len(response)) + request + response


def _vcrpy_content(body):
    entry = interaction(body, request_headers={"authorization": [SECRET]})
    entry["response"] = {"content": entry["response"]["body"]["string"], "headers": {}, "status_code": 200}
    return cassette(entry)


def _vcrpy_json(body):
    entry = interaction(_text_or(body, b64), request_headers={"authorization": [SECRET]})
    return json.dumps({"version": 1, "interactions": [entry]}, indent=4).encode()


# Each of these holds a request too, with SECRET in its headers.
RECORDERS = {
    "vcrpy": lambda body: cassette(interaction(body, request_headers={"authorization": [SECRET]})),
    "vcrpy content": _vcrpy_content,
    "vcrpy json": _vcrpy_json,
    "ruby-vcr": _ruby,
    "go-vcr": _go,
    "har": _har,
    "nock": _nock,
    "httprr": _httprr,
    "http exchange": lambda body: _raw_request() + http(body),
    **more_recorders.RECORDERS,
}

CONTAINERS = RECORDERS | {
    "http chunked": lambda body: http(body, cuts=range(0, len(body), 97)),
    "status-headers-body": lambda body: json.dumps(
        {"status": 200, "headers": {}, "body": _text_or(body, b64)}
    ).encode(),
    "bare": bytes,
}

# Streams of the dialects that have text and little else.
PLAIN_DIALECTS = {
    "bedrock-titan": _stream(
        lambda text: {"outputText": text, "completionReason": None}, {"outputText": "", "completionReason": "FINISH"}
    ),
    "bedrock-llama": _stream(
        lambda text: {"generation": text, "stop_reason": None}, {"generation": "", "stop_reason": "stop"}
    ),
    "bedrock-mistral": _stream(
        lambda text: {"outputs": [{"text": text, "stop_reason": None}]},
        {"outputs": [{"text": "", "stop_reason": "stop"}]},
    ),
    "cloudflare-workers-ai": _stream(
        lambda text: {"response": text, "p": "abc"}, {"response": "", "usage": {"completion_tokens": 2}}
    ),
    "watsonx": _stream(
        lambda text: {"model_id": "demo", "results": [{"generated_text": text, "stop_reason": "not_finished"}]},
        {"model_id": "demo", "results": [{"generated_text": "", "stop_reason": "eos_token"}]},
    ),
    "hf-tgi": _stream(
        lambda text: {"token": {"text": text, "logprob": -0.5}, "generated_text": None},
        lambda text: {"token": {"text": "</s>", "special": True, "logprob": -0.1}, "generated_text": text},
    ),
}
INLINE_BATCH = {"results": [{"batch_result": {"response": {"chat_get_completion": completion("Six")}}}]}

ARGUMENTS = {"port": "Oban"}

# Reasoning, text, one call for the client, and usage.
WHOLE = {
    "anthropic-messages": {
        "content": [
            {"type": "thinking", "thinking": "Hm."},
            {"type": "server_tool_use", "id": "s1", "name": "web_search", "input": {}},
            {"type": "text", "text": "Six."},
            {"type": "tool_use", "id": "c1", "name": "tides", "input": ARGUMENTS},
        ],
        "stop_reason": "tool_use",
        "usage": {"input_tokens": 3, "output_tokens": 2},
    },
    "gemini": {
        "candidates": [
            {
                "content": {
                    "parts": [
                        {"text": "Hm.", "thought": True},
                        {"text": "Six."},
                        {"functionCall": {"name": "tides", "args": ARGUMENTS}},
                    ]
                }
            }
        ],
        "usageMetadata": {"promptTokenCount": 3, "candidatesTokenCount": 2},
    },
    "gemini snake_case": {
        "candidates": [
            {
                "content": {
                    "parts": [
                        {"text": "Hm.", "thought": True},
                        {"text": "Six."},
                        {"function_call": {"name": "tides", "args": ARGUMENTS}},
                    ]
                }
            }
        ],
        "usage_metadata": {"prompt_token_count": 3, "candidates_token_count": 2},
    },
    "gemini-interactions": {
        "object": "interaction",
        "steps": [
            {"type": "user_input", "content": [{"type": "text", "text": "When?"}]},
            {"type": "thought", "summary": [{"type": "text", "text": "Hm."}]},
            {"type": "model_output", "content": [{"type": "text", "text": "Six."}]},
            {"type": "function_call", "id": "c1", "name": "tides", "arguments": ARGUMENTS},
        ],
        "usage": {"total_input_tokens": 3, "total_output_tokens": 2},
    },
    "ollama": {
        "model": "demo",
        "message": {
            "thinking": "Hm.",
            "content": "Six.",
            "tool_calls": [{"function": {"name": "tides", "arguments": ARGUMENTS}}],
        },
        "done": True,
        "prompt_eval_count": 3,
        "eval_count": 2,
    },
    "bedrock-converse": {
        "output": {
            "message": {
                "content": [
                    {"reasoningContent": {"reasoningText": {"text": "Hm."}}},
                    {"toolUse": {"name": "interpreter", "type": "server_tool_use", "input": {}}},
                    {"text": "Six."},
                    {"toolUse": {"toolUseId": "c1", "name": "tides", "input": ARGUMENTS}},
                ]
            }
        },
        "stopReason": "tool_use",
        "usage": {"inputTokens": 3, "outputTokens": 2},
    },
    "cohere-v2": {
        "message": {
            "tool_plan": "Hm.",
            "content": [{"type": "text", "text": "Six."}],
            "tool_calls": [{"id": "c1", "function": {"name": "tides", "arguments": '{"port": "Oban"}'}}],
        },
        "finish_reason": "TOOL_CALL",
        "usage": {"billed_units": {"input_tokens": 1}, "tokens": {"input_tokens": 3, "output_tokens": 2}},
    },
}

OPENAI_BATCH = [
    {"custom_id": "a", "response": {"status_code": 200, "body": completion("Six.")}, "error": None},
    {"custom_id": "b", "response": None, "error": {"code": "batch_expired", "message": "Too late"}},
]
ANTHROPIC_BATCH = [
    {
        "custom_id": "a",
        "result": {
            "type": "succeeded",
            "message": {"content": [{"type": "text", "text": "Six."}], "stop_reason": "end_turn"},
        },
    },
    {"custom_id": "b", "result": {"type": "errored", "error": {"type": "error", "error": {"message": "Too late"}}}},
]
