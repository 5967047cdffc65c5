"""Each demand in each dialect: a change that the recorded reply meets, and one that it breaks."""

import copy
import json

import pytest

from reccli.requests import fit
from reccli.requests.changes import compare_requests
from reccli.requests.parsed_request import ParsedRequest
from tests.samples import DIALECTS, PLAIN_DIALECTS, WHOLE
from tests.support import cassette, completion, interaction, prompt, read, sse, token

HOST = "http://127.0.0.1:9"
TEXT = '{"port": "Oban"}'


def schema(key="port", kind="string"):
    return {"type": "object", "properties": {key: {"type": kind}}, "required": [key]}


def judge(path, request, reply, change, *, before=None, status=200):
    old = request | (before or {})
    (located,) = read(cassette(interaction(reply, old, url=HOST + path, status=status))).located
    stored, live = ParsedRequest("POST", HOST + path, old), ParsedRequest("POST", HOST + path, request | change)
    changes = compare_requests(stored, live)
    assert changes
    return fit.judge(located, stored, live, changes)


def call(number=1):
    return {"id": f"c{number}", "type": "function", "function": {"name": "tides", "arguments": TEXT}}


def with_logprobs(reply):
    reply["choices"][0]["logprobs"] = {"content": [token(TEXT, top=[("a", -1), ("b", -2)])]}
    return reply


def responses(*output):
    usage = {"input_tokens": 3, "output_tokens": 9}
    return {"object": "response", "id": "resp_1", "status": "completed", "output": list(output), "usage": usage}


def gemini(*parts, **more):
    candidate = {"content": {"parts": list(parts)}, "finishReason": "STOP", **more}
    return {"candidates": [candidate], "usageMetadata": {"promptTokenCount": 3, "candidatesTokenCount": 9}}


def streamed(dialect):
    return sse((DIALECTS | PLAIN_DIALECTS)[dialect](['{"port": ', '"Oban"}']))


def two_calls(reply, *place):
    reply = calls = copy.deepcopy(reply)
    for key in place:
        calls = calls[key]
    calls.append(calls[-1] | {"id": "c2"})
    return reply


def function(name="tides", **more):
    return [{"type": "function", "function": {"name": name, "parameters": schema(**more)}}]


def flat_function(name="tides", key_of_schema="parameters", **more):
    return [{"type": "function", "name": name, key_of_schema: schema(**more)}]


def anthropic_tool(name="tides", **more):
    return [{"name": name, "input_schema": schema(**more)}, {"type": "web_search_20250305", "name": "web_search"}]


def declarations(name="tides", key="port", kind="STRING"):
    return [{"functionDeclarations": [{"name": name, "parameters": schema(key, kind) | {"type": "OBJECT"}}]}]


def tool_config(name="tides", choice=None, **more):
    tools = [
        {"toolSpec": {"name": name, "inputSchema": {"json": schema(**more)}}},
        {"systemTool": {"name": "interpreter"}},
    ]
    return {"tools": tools, "toolChoice": choice}


def json_schema(**more):
    return {"type": "json_schema", "json_schema": {"name": "a", "schema": schema(**more)}}


def flat_json_schema(**more):
    return {"type": "json_schema", "schema": schema(**more)}


def calling(mode, *names):
    return {"functionCallingConfig": {"mode": mode, "allowedFunctionNames": list(names)}}


def text_format(**more):
    return {"textFormat": {"type": "json_schema", "structure": {"jsonSchema": {"schema": json.dumps(schema(**more))}}}}


def definitions(key="port"):
    return [{"name": "tides", "parameter_definitions": {key: {"type": "str", "required": True}}}]


USAGE = {"usage": {"prompt_tokens": 3, "completion_tokens": 9}}
ITEM = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": TEXT}]}
CALL_ITEM = {"type": "function_call", "call_id": "c1", "name": "tides", "arguments": TEXT}
SEARCH_ITEM = {"type": "web_search_call", "id": "ws_1", "status": "completed"}
THOUGHT_ITEM = {"type": "reasoning", "summary": [{"type": "summary_text", "text": "Hm."}], "encrypted_content": "x"}
CONTENTS = {"contents": [{"role": "user", "parts": [{"text": "When?"}]}]}
BLOCKS = {"messages": [{"role": "user", "content": [{"text": "When?"}]}]}
PLAIN = {"model": "demo", "prompt": "When?"}
INPUT = {"model": "demo", "input": "When?"}
CHAT, GENERATE = "/v1/chat/completions", "/v1beta/models/demo:generateContent"
CHOSEN = {"token": TEXT, "logProbability": -0.5}
GEMINI_LOGPROBS = {"chosenCandidates": [CHOSEN], "topCandidates": [{"candidates": [CHOSEN, CHOSEN]}]}
ANTHROPIC_TEXT = WHOLE["anthropic-messages"] | {"content": [{"type": "text", "text": TEXT}], "stop_reason": "end_turn"}
CONVERSE_TEXT = WHOLE["bedrock-converse"] | {"output": {"message": {"content": [{"text": TEXT}]}}}
OLLAMA_TEXT = WHOLE["ollama"] | {"message": {"content": TEXT}, "logprobs": [token(TEXT, top=[("a", -1), ("b", -2)])]}
COHERE_TEXT = WHOLE["cohere-v2"] | {"message": {"content": [{"type": "text", "text": TEXT}]}}
COHERE_CALL = {"text": "", "generation_id": "g", "finish_reason": "COMPLETE"}
COHERE_CALL |= {"tool_calls": [{"name": "tides", "parameters": {"port": "Oban"}}]}
EMBEDDING = {"object": "list", "data": [{"object": "embedding", "index": 0, "embedding": [0.5, 0.25]}]}
IMAGE = {"created": 1, "size": "256x256", "data": [{"b64_json": "iVBORw0KGgo" * 9}]}
LIMIT, STOP = (99, 1), (["END"], ["Oban"])

# Each exchange is a path, a request and a reply. Under it, each parameter has a value that is met and one that is not.
CASES = {
    "openai-chat text": (
        (CHAT, prompt(), with_logprobs(completion(TEXT)) | USAGE),
        {
            "max_tokens": LIMIT,
            "max_completion_tokens": LIMIT,
            "min_tokens": (2, 50),
            "stop": STOP,
            "n": (1, 2),
            "stream": (False, True),
            "top_logprobs": (2, 5),
            "tool_choice": ("none", "required"),
            "response_format": (json_schema(), json_schema(kind="integer")),
            "modalities": (["text"], ["text", "audio"]),
            "guided_regex": (r"\{.*\}", r"\d+"),
            "guided_choice": ([TEXT, "no"], ["yes", "no"]),
            "structured_outputs.json": (schema(), schema("town")),
            "grammar": ("", "root ::= [0-9]+"),
        },
    ),
    "openai-chat prose": (
        (CHAT, prompt(), completion("Six.", reasoning="Let me think.")),
        {
            "logprobs": (False, True),
            "response_format": ({"type": "text"}, {"type": "json_object"}),
            "stream_options.include_usage": (False, True),
            "reasoning_effort": ("high", "none"),
            "include_reasoning": (True, False),
            "thinking_token_budget": LIMIT,
            "return_token_ids": (False, True),
            "chat_template_kwargs.enable_thinking": (True, False),
        },
    ),
    "openai-chat calls": (
        (CHAT, prompt(tools=function() + function("other")), completion(None, tool_calls=[call(1), call(2)])),
        {
            "tools": (function(), function(key="town"), function(kind="integer"), function("other"), []),
            "tool_choice": ("required", "none", {"type": "function", "function": {"name": "other"}}),
            "parallel_tool_calls": (True, False),
        },
    ),
    "openai-completions": (
        ("/v1/completions", PLAIN | {"stream": True}, streamed("openai-completions")),
        {"max_tokens": LIMIT, "stop": STOP, "n": (1, 3), "logprobs": (False, 0), "echo": (False, True)},
    ),
    "openai-responses text": (
        ("/v1/responses", INPUT, responses(ITEM)),
        {
            "max_output_tokens": LIMIT,
            "stream": (False, True),
            "tool_choice": ("auto", "required"),
            "text.format": (flat_json_schema(), flat_json_schema(key="town")),
            "include": (["reasoning.encrypted_content"], ["message.output_text.logprobs"]),
            "top_logprobs": (0, 2),
            "reasoning.summary": ("none", "detailed"),
        },
    ),
    "openai-responses calls": (
        (
            "/v1/responses",
            INPUT | {"tools": [*flat_function(), {"type": "web_search"}]},
            responses(THOUGHT_ITEM, SEARCH_ITEM, CALL_ITEM, CALL_ITEM | {"call_id": "c2"}),
        ),
        {
            "tools": (
                [*flat_function(), {"type": "web_search_preview"}],
                [*flat_function(key="town"), {"type": "web_search"}],
                flat_function(),
            ),
            "tool_choice": ("required", {"type": "function", "name": "other"}),
            "parallel_tool_calls": (True, False),
            "max_tool_calls": (1, 0),
            "reasoning.effort": ("low", "none"),
            "include": (["reasoning.encrypted_content"], ["web_search_call.action.sources"]),
        },
    ),
    "anthropic-messages text": (
        ("/v1/messages", prompt(), ANTHROPIC_TEXT),
        {
            "max_tokens": LIMIT,
            "stop_sequences": STOP,
            "stream": (False, True),
            "tool_choice": ({"type": "auto"}, {"type": "any"}),
            "thinking": ({"type": "disabled"}, {"type": "enabled", "budget_tokens": 1024}),
            "output_config.format": (flat_json_schema(), flat_json_schema(kind="integer")),
        },
    ),
    "anthropic-messages calls": (
        ("/v1/messages", prompt(tools=anthropic_tool()), two_calls(WHOLE["anthropic-messages"], "content")),
        {
            "tools": (anthropic_tool() + anthropic_tool("other"), anthropic_tool(key="town"), anthropic_tool()[:1]),
            "tool_choice": (
                {"type": "any"},
                {"type": "none"},
                {"type": "tool", "name": "other"},
                {"type": "auto", "disable_parallel_tool_use": True},
            ),
            "thinking": ({"type": "enabled", "budget_tokens": 1024}, {"type": "disabled"}),
        },
    ),
    "anthropic-text": (
        ("/v1/complete", PLAIN | {"stream": True}, streamed("anthropic-text")),
        {"max_tokens_to_sample": LIMIT, "stop_sequences": STOP},
    ),
    "gemini text": (
        (GENERATE, CONTENTS, gemini({"text": TEXT}, logprobsResult=GEMINI_LOGPROBS)),
        {
            "generationConfig.maxOutputTokens": LIMIT,
            "generation_config.stop_sequences": STOP,
            "generationConfig.candidateCount": (1, 2),
            "generationConfig.logprobs": (2, 5),
            "generationConfig.responseSchema": (schema(kind="STRING"), schema(kind="INTEGER")),
            "generationConfig.responseJsonSchema": (schema(), schema("town")),
            "generationConfig.responseModalities": (["TEXT"], ["IMAGE"]),
            "generationConfig.thinkingConfig.includeThoughts": (False, True),
            "toolConfig": (calling("NONE"), calling("ANY")),
        },
    ),
    "gemini prose": (
        (GENERATE, CONTENTS, gemini({"text": "Six."})),
        {
            "generationConfig.responseMimeType": ("text/plain", "application/json"),
            "generationConfig.responseLogprobs": (False, True),
        },
    ),
    "gemini calls": (
        (GENERATE, CONTENTS | {"tools": declarations()}, WHOLE["gemini"]),
        {
            "tools": (declarations() + declarations("other"), declarations(key="town"), declarations("other")),
            "toolConfig": (calling("ANY", "tides"), calling("ANY", "other"), calling("NONE")),
            "generationConfig.thinkingConfig.thinkingBudget": (-1, 0),
        },
    ),
    "gemini-interactions text": (
        ("/v1beta/interactions", INPUT | {"stream": True}, streamed("gemini-interactions")),
        {
            "generation_config.stop_sequences": STOP,
            "response_format": (schema(), schema("town")),
            "response_modalities": (["text"], ["image"]),
        },
    ),
    "gemini-interactions calls": (
        ("/v1beta/interactions", INPUT | {"tools": flat_function()}, WHOLE["gemini-interactions"]),
        {
            "generation_config.max_output_tokens": LIMIT,
            "generation_config.tool_choice": ("any", "none"),
            "generation_config.thinking_summaries": ("auto", "none"),
            "tools": (flat_function() + flat_function("other"), flat_function(key="town")),
            "stream": (False, True),
        },
    ),
    "bedrock-converse text": (
        ("/model/demo/converse", BLOCKS, CONVERSE_TEXT),
        {
            "inferenceConfig.maxTokens": LIMIT,
            "inferenceConfig.stopSequences": STOP,
            "toolConfig": (tool_config(choice={"auto": {}}), tool_config(choice={"any": {}})),
            "outputConfig": (text_format(), text_format(key="town")),
            "additionalModelRequestFields.thinking": ({"type": "disabled"}, {"type": "enabled"}),
        },
    ),
    "bedrock-converse choice": (
        ("/model/demo/converse", BLOCKS | {"toolConfig": tool_config()}, CONVERSE_TEXT),
        {"toolConfig": (tool_config("other"), tool_config(choice={"any": {}}))},
    ),
    "bedrock-converse calls": (
        ("/model/demo/converse", BLOCKS | {"toolConfig": tool_config()}, WHOLE["bedrock-converse"]),
        {
            "toolConfig": (
                tool_config(choice={"any": {}}),
                tool_config(choice={"tool": {"name": "other"}}),
                tool_config(key="town"),
                tool_config("other"),
            )
        },
    ),
    "bedrock-titan": (
        ("/model/demo/invoke", {"inputText": "When?"}, streamed("bedrock-titan")),
        {"textGenerationConfig.maxTokenCount": LIMIT, "textGenerationConfig.stopSequences": STOP},
    ),
    "bedrock-llama": (("/model/demo/invoke", {"prompt": "When?"}, streamed("bedrock-llama")), {"max_gen_len": LIMIT}),
    "bedrock-mistral": (
        ("/model/demo/invoke", {"prompt": "When?"}, streamed("bedrock-mistral")),
        {"max_tokens": LIMIT, "stop": STOP},
    ),
    "cohere-v2 text": (
        ("/v2/chat", prompt(), COHERE_TEXT),
        {
            "max_tokens": LIMIT,
            "stop_sequences": STOP,
            "stream": (False, True),
            "logprobs": (False, True),
            "tool_choice": ("NONE", "REQUIRED"),
            "thinking": ({"type": "disabled"}, {"type": "enabled"}),
            "response_format": ({"type": "json_object"}, {"type": "json_object", "json_schema": schema("town")}),
        },
    ),
    "cohere-v2 calls": (
        ("/v2/chat", prompt(tools=function()), WHOLE["cohere-v2"]),
        {"tools": (function() + function("other"), function(key="town")), "tool_choice": ("REQUIRED", "NONE")},
    ),
    "cohere-v1 text": (
        ("/v1/chat", {"message": "When?", "stream": True}, streamed("cohere-v1")),
        {
            "max_tokens": LIMIT,
            "stop_sequences": STOP,
            "num_generations": (1, 2),
            "return_likelihoods": ("NONE", "GENERATION"),
            "response_format": ({"type": "json_object"}, {"type": "json_object", "schema": schema("town")}),
        },
    ),
    "cohere-v1 calls": (
        ("/v1/chat", {"message": "When?", "tools": definitions()}, COHERE_CALL),
        {"tools": ([*definitions(), {"name": "other"}], definitions("town"))},
    ),
    "ollama text": (
        ("/api/chat", prompt(stream=False), OLLAMA_TEXT),
        {
            "options.num_predict": (-1, 1),
            "options.stop": STOP,
            "format": ("json", schema("town")),
            "think": (False, True),
            "top_logprobs": (2, 5),
        },
    ),
    "ollama calls": (
        ("/api/chat", prompt(stream=False, tools=function()), WHOLE["ollama"]),
        {
            "tools": (function() + function("other"), function(key="town")),
            "think": (True, False),
            "logprobs": (False, True),
        },
    ),
    "llamacpp-native": (
        ("/completion", PLAIN | {"stream": True}, streamed("llamacpp-native")),
        {
            "n_predict": LIMIT,
            "stop": STOP,
            "n_probs": (0, 3),
            "n_cmpl": (1, 2),
            "json_schema": (schema(), schema("town")),
        },
    ),
    "llm-engine": (
        ("/v1/llm/completions-stream", PLAIN, streamed("llm-engine")),
        {
            "max_new_tokens": LIMIT,
            "stop_sequences": STOP,
            "return_token_log_probs": (False, True),
            "guided_json": (schema(), schema("town")),
        },
    ),
    "hf-tgi": (
        ("/generate_stream", {"inputs": "When?"}, streamed("hf-tgi")),
        {
            "parameters.max_new_tokens": LIMIT,
            "parameters.stop": STOP,
            "parameters.top_n_tokens": (0, 3),
            "parameters.grammar": ({"type": "json", "value": schema()}, {"type": "regex", "value": r"\d+"}),
        },
    ),
    "dashscope": (
        ("/api/v1/services/aigc/text-generation/generation", {"input": prompt()}, streamed("dashscope")),
        {"parameters.max_tokens": LIMIT, "parameters.stop": STOP, "parameters.n": (1, 2)},
    ),
    "watsonx": (
        ("/ml/v1/text/generation_stream", INPUT, streamed("watsonx")),
        {"parameters.max_new_tokens": LIMIT, "parameters.min_new_tokens": (1, 500), "parameters.stop_sequences": STOP},
    ),
    "cloudflare-workers-ai": (
        ("/ai/run/demo", prompt(stream=True), streamed("cloudflare-workers-ai")),
        {"max_tokens": LIMIT, "response_format": (json_schema(), json_schema(key="town"))},
    ),
    "embeddings": (
        ("/v1/embeddings", INPUT, EMBEDDING),
        {"dimensions": (2, 256), "encoding_format": ("float", "base64"), "input": (["Then?"], ["When?", "Where?"])},
    ),
    "images": (
        ("/v1/images/generations", PLAIN, IMAGE),
        {"n": (1, 2), "size": ("256x256", "512x512"), "response_format": ("b64_json", "url")},
    ),
}


def nested(path, value):
    for key in reversed(path.split(".")):
        value = {key: value}
    return value


@pytest.mark.parametrize(("case", "parameter"), [(case, name) for case in CASES for name in CASES[case][1]])
def test_a_reply_is_kept_only_if_it_meets_the_demand(case, parameter):
    exchange, demands = CASES[case]
    met, *broken = demands[parameter]
    verdict = judge(*exchange, nested(parameter, met))
    assert verdict.obstacle is None
    assert not verdict.doubts
    for value in broken:
        assert judge(*exchange, nested(parameter, value)).obstacle, value


def test_every_dialect_that_takes_a_prompt_has_a_case():
    assert set(DIALECTS | PLAIN_DIALECTS) <= {case.split()[0] for case in CASES}


def finished(reason, **more):
    reply = completion("Low tide is") | USAGE
    reply["choices"][0] |= {"finish_reason": reason, **more}
    return reply


@pytest.mark.parametrize("change", [{"max_tokens": 99}, {"max_tokens": None}])
def test_a_reply_that_was_cut_off_does_not_outlive_its_limit(change):
    assert "cut off" in judge(CHAT, prompt(), finished("length"), change, before={"max_tokens": 9}).obstacle
    assert not judge(CHAT, prompt(), finished("stop"), change, before={"max_tokens": 9}).obstacle


def test_a_reply_that_was_cut_off_outlives_another_name_for_its_limit():
    verdict = judge(CHAT, prompt(), finished("length"), {"max_completion_tokens": 9}, before={"max_tokens": 9})
    assert verdict.obstacle is None


def test_a_reply_does_not_outlive_the_stop_word_that_ended_it():
    reply = ANTHROPIC_TEXT | {"stop_reason": "stop_sequence", "stop_sequence": "END"}
    exchange, before = ("/v1/messages", prompt(), reply), {"stop_sequences": ["END", "FIN"]}
    assert "stop word" in judge(*exchange, {"stop_sequences": ["FIN"]}, before=before).obstacle
    assert not judge(*exchange, {"stop_sequences": ["END"]}, before=before).obstacle


def test_an_error_does_not_outlive_its_cause():
    exchange = (CHAT, prompt(), {"error": {"message": "Invalid temperature", "type": "invalid_request_error"}})
    before = {"temperature": 9}
    assert "an error" in judge(*exchange, {"temperature": 1}, before=before, status=400).obstacle
    assert "an error" in judge(*exchange, {}, before=before, status=400).obstacle
    assert not judge(*exchange, before | {"seed": 1}, before=before, status=400).obstacle
    assert not judge(*exchange, {"temperature": 1}, before=before, status=429).obstacle
    wrong_key = {"error": {"message": "API key not valid."}}
    assert not judge(*exchange[:-1], wrong_key, {"temperature": 1}, before=before, status=400).obstacle


def test_a_renamed_optional_parameter_is_noticed_though_the_schema_allows_others():
    def tools(key):
        return {"tools": [{"type": "function", "function": {"name": "tides", "parameters": {"properties": {key: {}}}}}]}

    verdict = judge(CHAT, prompt(), completion(None, tool_calls=[call()]), tools("town"), before=tools("port"))
    assert "`port`" in verdict.obstacle


def test_a_fault_that_the_reply_always_had_is_no_obstacle():
    before, after = {"tools": function(kind="integer")}, {"tools": function(kind="integer") + function("other")}
    assert not judge(CHAT, prompt(), completion(None, tool_calls=[call()]), after, before=before).obstacle


def test_an_unknown_parameter_is_adopted_with_a_doubt():
    verdict = judge(CHAT, prompt(), completion("Six."), {"flavour": "salty"})
    assert verdict.obstacle is None
    assert "`flavour` was not checked" in verdict.doubts[0]


def test_a_schema_in_another_document_is_not_fetched():
    form = {"type": "json_schema", "json_schema": {"schema": {"$ref": HOST + "/schema.json"}}}
    verdict = judge(CHAT, prompt(), completion(TEXT), {"response_format": form})
    assert verdict.obstacle is None
    assert "another document" in verdict.doubts[0]
