"""For every dialect, a request with its reply, whole and streamed, using as many kinds of field as the API has."""

from tests.samples import DIALECTS, INLINE_BATCH, PLAIN_DIALECTS, WHOLE
from tests.support import chunk, completion, token

TIDE = '{"port": "Oban"}'
SOURCE = {"url": "https://tides.example/oban", "title": "Oban"}
PNG = "data:image/png;base64," + "iVBORw0KGgoAAAANSUhEUg" * 4

CHAT_REQUEST = {
    "model": "demo",
    "temperature": 0.5,
    "tools": [{"type": "function", "function": {"name": "tides", "description": "Tide times", "strict": True}}],
    "messages": [
        {"role": "developer", "content": "Be brief."},
        {
            "role": "user",
            "name": "skipper",
            "content": [
                {"type": "text", "text": "When?", "cache_control": {"type": "ephemeral"}},
                {"type": "image_url", "image_url": {"url": PNG, "detail": "low"}},
            ],
        },
        {
            "role": "assistant",
            "reasoning_content": "Look it up.",
            "tool_calls": [
                {"id": "call_a", "type": "function", "function": {"name": "tides", "arguments": TIDE}},
                {"id": "call_b", "type": "custom", "custom": {"name": "sql", "input": "select 1"}},
            ],
        },
        {"role": "tool", "tool_call_id": "call_a", "content": "06:10"},
        {"role": "tool", "tool_call_id": "call_b", "content": "1"},
    ],
}
PLAIN_REQUEST = {"model": "demo", "prompt": "When?", "max_tokens": 9}
RESPONSES_REQUEST = {
    "model": "demo",
    "instructions": "Be brief.",
    "temperature": 0.5,
    "input": [
        {"type": "message", "role": "user", "content": [{"type": "input_text", "text": "When?"}]},
        {"type": "reasoning", "encrypted_content": "opaque", "summary": [{"type": "summary_text", "text": "Hm."}]},
        {"type": "custom_tool_call", "call_id": "call_a", "name": "sql", "input": "select 1", "status": "completed"},
        {"type": "custom_tool_call_output", "call_id": "call_a", "output": "1"},
    ],
}
ANTHROPIC_REQUEST = {
    "model": "demo",
    "system": [{"type": "text", "text": "Be brief.", "cache_control": {"type": "ephemeral"}}],
    "messages": [
        {"role": "user", "content": [{"type": "image", "source": {"type": "base64", "data": "aGk="}}]},
        {
            "role": "assistant",
            "content": [
                {"type": "thinking", "thinking": "Hm.", "signature": "sig"},
                {"type": "tool_use", "id": "toolu_a", "name": "tides", "input": {"port": "Oban"}},
            ],
        },
        {
            "role": "user",
            "content": [{"type": "tool_result", "tool_use_id": "toolu_a", "content": "x", "is_error": True}],
        },
    ],
}
GEMINI_REQUEST = {
    "systemInstruction": {"role": "user", "parts": [{"text": "Be brief."}]},
    "generationConfig": {"topP": 0.5},
    "contents": [
        {"role": "user", "parts": [{"text": "When?"}, {"inlineData": {"mimeType": "image/png", "data": "aGk="}}]},
        {
            "role": "model",
            "parts": [{"functionCall": {"name": "tides", "args": {"day": 1}}, "thoughtSignature": "sig"}],
        },
        {"role": "user", "parts": [{"functionResponse": {"name": "tides", "response": {"at": "06:10"}}}]},
    ],
}
INTERACTIONS_REQUEST = {
    "model": "demo",
    "input": [
        {"type": "user_input", "content": [{"type": "text", "text": "When?"}]},
        {"type": "function_call", "id": "c1", "name": "tides", "arguments": {"day": 1}},
        {"type": "function_result", "call_id": "c1", "name": "tides", "result": {"at": "06:10"}},
        {"type": "model_output", "content": [{"type": "text", "text": "Six."}]},
    ],
}
CONVERSE_REQUEST = {
    "system": [{"text": "Be brief."}, {"cachePoint": {"type": "default"}}],
    "toolConfig": {"tools": [{"toolSpec": {"name": "tides"}}], "toolChoice": {"tool": {"name": "tides"}}},
    "messages": [
        {"role": "assistant", "content": [{"toolUse": {"toolUseId": "t1", "name": "tides", "input": {"day": 1}}}]},
        {
            "role": "user",
            "content": [{"toolResult": {"toolUseId": "t1", "status": "error", "content": [{"json": {"a": 1}}]}}],
        },
    ],
}
COHERE_REQUEST = {"preamble": "Be brief.", "chat_history": [{"role": "CHATBOT", "message": "Hi."}], "message": "When?"}

_CHAT_USAGE = {
    "prompt_tokens": 30,
    "completion_tokens": 7,
    "total_tokens": 37,
    "prompt_tokens_details": {"cached_tokens": 20, "audio_tokens": 0},
    "completion_tokens_details": {"reasoning_tokens": 4},
}
_ANNOTATIONS = [{"type": "url_citation", "url_citation": SOURCE | {"start_index": 0}}]
_FILTERS = {"content_filter_results": {"hate": {"filtered": False, "severity": "safe"}}}
_CALL = {"id": "call_c", "type": "function", "function": {"name": "tides", "arguments": TIDE}}
_TOKEN = token("Six.", -0.5, [("Six.", -0.5), ("Ten", -1.5)])

CHAT_WHOLE = completion("Six.", reasoning="Hm.", annotations=_ANNOTATIONS, tool_calls=[_CALL])
CHAT_WHOLE["choices"][0] |= _FILTERS | {"logprobs": {"content": [_TOKEN]}}
CHAT_WHOLE |= {"usage": _CHAT_USAGE, "service_tier": "flex", "system_fingerprint": "fp_1"}
CHAT_STREAM = [
    chunk(role="assistant", reasoning="Hm."),
    chunk("Six.", logprobs=[_TOKEN]),
    chunk(annotations=_ANNOTATIONS, tool_calls=[_CALL | {"index": 0}]),
    chunk(finish="stop") | {"usage": _CHAT_USAGE, "service_tier": "flex"},
]
CHAT_STREAM[1]["choices"][0] |= _FILTERS

_CODE = {"type": "code_interpreter_call", "id": "ci_1", "code": "6*7", "outputs": [{"type": "logs", "logs": "42"}]}
_PART = {"type": "output_text", "text": "Six.", "annotations": [{"type": "url_citation", **SOURCE}]}
_MESSAGE = {"type": "message", "id": "msg_1", "role": "assistant", "phase": "final_answer", "content": [_PART]}
RESPONSES_WHOLE = {
    "id": "resp_1",
    "object": "response",
    "model": "demo",
    "status": "completed",
    "temperature": 0.5,
    "output": [_CODE, _MESSAGE],
    "usage": {
        "input_tokens": 30,
        "output_tokens": 7,
        "total_tokens": 37,
        "input_tokens_details": {"cached_tokens": 20},
    },
}
RESPONSES_STREAM = [
    {"type": "response.created", "response": {"id": "resp_1", "status": "in_progress", "temperature": 0.5}},
    {"type": "response.output_item.added", "output_index": 0, "item": {"type": "code_interpreter_call", "id": "ci_1"}},
    {"type": "response.code_interpreter_call_code.delta", "output_index": 0, "delta": "6*7", "sequence_number": 2},
    {"type": "response.output_item.done", "output_index": 0, "item": _CODE},
    {"type": "response.output_text.delta", "output_index": 1, "content_index": 0, "delta": "Six."},
    {"type": "response.output_text.annotation.added", "output_index": 1, "annotation": _PART["annotations"][0]},
    {"type": "response.output_item.done", "output_index": 1, "item": _MESSAGE},
    {"type": "response.completed", "response": RESPONSES_WHOLE},
]

_SEARCH = {"type": "server_tool_use", "id": "srv_1", "name": "web_search", "input": {"query": "tides"}}
_FOUND = {"type": "web_search_tool_result", "tool_use_id": "srv_1", "content": [SOURCE]}
_CITED = {"type": "web_search_result_location", "cited_text": "six", **SOURCE}
_CACHE = {"input_tokens": 4, "cache_read_input_tokens": 900, "cache_creation_input_tokens": 4}
ANTHROPIC_WHOLE = {
    "id": "msg_1",
    "type": "message",
    "model": "demo",
    "content": [
        {"type": "thinking", "thinking": "Hm.", "signature": "sig"},
        _SEARCH,
        _FOUND,
        {"type": "text", "text": "Six.", "citations": [_CITED]},
    ],
    "stop_reason": "stop_sequence",
    "stop_sequence": "END",
    "usage": _CACHE | {"output_tokens": 7},
}
ANTHROPIC_STREAM = [
    {"type": "message_start", "message": {"id": "msg_1", "model": "demo", "content": [], "usage": _CACHE}},
    {"type": "content_block_delta", "index": 0, "delta": {"type": "thinking_delta", "thinking": "Hm."}},
    {"type": "content_block_delta", "index": 0, "delta": {"type": "signature_delta", "signature": "sig"}},
    {"type": "content_block_start", "index": 1, "content_block": _SEARCH},
    {"type": "content_block_start", "index": 2, "content_block": _FOUND},
    {"type": "content_block_delta", "index": 3, "delta": {"type": "citations_delta", "citation": _CITED}},
    {"type": "content_block_delta", "index": 3, "delta": {"type": "text_delta", "text": "Six."}},
    {
        "type": "message_delta",
        "delta": {"stop_reason": "stop_sequence", "stop_sequence": "END"},
        "usage": _CACHE | {"output_tokens": 7},
    },
    {"type": "message_stop"},
]

_GEMINI_PARTS = [
    {"executableCode": {"language": "PYTHON", "code": "6*7"}},
    {"codeExecutionResult": {"outcome": "OUTCOME_OK", "output": "42"}},
    {"text": "Six.", "thoughtSignature": "sig"},
]
_GEMINI_END = {
    "finishReason": "STOP",
    "safetyRatings": [{"category": "HARM", "probability": "LOW"}],
    "groundingMetadata": {"groundingChunks": [{"web": {"uri": SOURCE["url"], "title": "Oban"}}]},
}
_GEMINI_USAGE = {"promptTokenCount": 30, "candidatesTokenCount": 7, "thoughtsTokenCount": 4, "totalTokenCount": 41}
GEMINI_WHOLE = {"candidates": [{"content": {"parts": _GEMINI_PARTS}, **_GEMINI_END}], "usageMetadata": _GEMINI_USAGE}
GEMINI_STREAM = [
    *(
        {"candidates": [{"content": {"parts": [part]}}], "usageMetadata": {"promptTokenCount": 30}}
        for part in _GEMINI_PARTS
    ),
    {"candidates": [_GEMINI_END], "usageMetadata": _GEMINI_USAGE},
]

# The replies that are one another's twins.
TWINS = {
    "openai-chat": (CHAT_WHOLE, CHAT_STREAM),
    "openai-responses": (RESPONSES_WHOLE, RESPONSES_STREAM),
    "anthropic-messages": (ANTHROPIC_WHOLE, ANTHROPIC_STREAM),
    "gemini": (GEMINI_WHOLE, GEMINI_STREAM),
}

_OTHER_WHOLE = WHOLE | {
    "openai-completions": {
        "object": "text_completion",
        "choices": [
            {
                "index": 0,
                "text": "Six.",
                "finish_reason": "stop",
                "logprobs": {"tokens": ["Six."], "token_logprobs": [-0.5], "text_offset": [5]},
                "prompt_logprobs": [None, {"7": {"logprob": -2.5, "rank": 3, "decoded_token": "?"}}],
            }
        ],
    },
    "anthropic-text": {"completion": "Six.", "stop_reason": "stop_sequence", "stop": "END"},
    "llamacpp-native": {"content": "Six.", "stop": True, "stop_type": "eos", "truncated": False, "tokens_evaluated": 3},
    "llm-engine": {"request_id": "r1", "output": {"text": "Six.", "num_completion_tokens": 2}},
    "dashscope": {
        "request_id": "r1",
        "output": {"choices": completion("Six.", tool_calls=[_CALL])["choices"]},
        "usage": {"input_tokens": 3},
    },
    "cohere-v1": {"text": "Six.", "generation_id": "g1", "finish_reason": "COMPLETE", "citations": [{"text": "Six"}]},
}
_REQUESTS = {
    **dict.fromkeys(("openai-chat", "ollama", "cohere-v2"), CHAT_REQUEST),
    "openai-responses": RESPONSES_REQUEST,
    "anthropic-messages": ANTHROPIC_REQUEST,
    "gemini": GEMINI_REQUEST,
    "gemini-interactions": INTERACTIONS_REQUEST,
    "bedrock-converse": CONVERSE_REQUEST,
    "cohere-v1": COHERE_REQUEST,
    "dashscope": {"model": "demo", "input": {"messages": CHAT_REQUEST["messages"]}, "parameters": {"seed": 7}},
}
_BATCH_LINE = {"id": "batch_req_1", "custom_id": "first", "response": {"status_code": 200, "body": CHAT_WHOLE}}

EXCHANGES = {"batch-results whole": ({"purpose": "batch"}, _BATCH_LINE)}
EXCHANGES["inline-batch whole"] = ({"purpose": "batch"}, INLINE_BATCH)
for _name, _stream in PLAIN_DIALECTS.items():
    EXCHANGES[f"{_name} streamed"] = (PLAIN_REQUEST, _stream(["Low ", "tide"]))
for _name, _stream in DIALECTS.items():
    _whole, _events = TWINS.get(_name) or (_OTHER_WHOLE[_name], _stream(["Low ", "tide"]))
    EXCHANGES[f"{_name} whole"] = (_REQUESTS.get(_name, PLAIN_REQUEST), _whole)
    EXCHANGES[f"{_name} streamed"] = (_REQUESTS.get(_name, PLAIN_REQUEST), _events)
