"""What `rerun` sends, and what it never does."""

import json

import pytest

from tests.rerun.support import KEY, WITH_KEY, asked, rerun, save_questions, summarised
from tests.servers import Reply, echo, serving
from tests.support import (
    FIXTURES,
    cassette,
    chat,
    completion,
    interaction,
    jsonl,
    llama_stack,
    prompt,
    read,
    reccli,
    save,
    snapshot,
    sse,
)

TURNS = [{"role": "user", "content": "Hi"}]
CONTENTS = {"contents": [{"role": "user", "parts": [{"text": "Hi"}]}]}
CANDIDATES = {"candidates": [{"content": {"role": "model", "parts": [{"text": "Six."}]}, "finishReason": "STOP"}]}
OLLAMA = {"model": "m", "message": {"role": "assistant", "content": "Six."}, "done": True}
TEXT = {"object": "text_completion", "choices": [{"index": 0, "text": "Six.", "finish_reason": "stop"}]}
BEARER, SWITCH = ("authorization", f"Bearer {KEY}"), {"logprobs": True, "top_logprobs": 3}
GOOGLE, CONFIGURED = ("x-goog-api-key", KEY), {"generationConfig": {"responseLogprobs": True, "logprobs": 3}}


def captured(name):
    return read(FIXTURES / f"http/{name}.http").stored.exchanges[0].response.data


# The recorded path, the path that is sent to, the request, the reply, the key's header, and what --logprobs adds.
APIS = [
    (
        "/openai/deployments/d/chat/completions?api-version=1",
        "/v1/chat/completions",
        {"messages": TURNS},
        completion("Six."),
        BEARER,
        SWITCH,
    ),
    ("/v1/chat/completions", None, {"messages": TURNS, "stream": True}, sse(chat("Six", ".")), BEARER, SWITCH),
    ("/v1/completions", None, {"prompt": "Hi"}, TEXT, BEARER, {"logprobs": 3}),
    (
        "/v1/responses",
        None,
        {"input": "Hi", "stream": True},
        captured("responses"),
        BEARER,
        {"top_logprobs": 3, "include": ["message.output_text.logprobs"]},
    ),
    ("/v1/embeddings", None, {"input": "Hi"}, captured("embeddings"), BEARER, {}),
    (
        "/v1/messages?beta=true",
        None,
        {"messages": TURNS, "stream": True},
        captured("anthropic-messages"),
        ("x-api-key", KEY),
        {},
    ),
    (
        "/v1/models/old:generateContent?key=AIzaOld",
        "/v1beta/models/new:generateContent",
        CONTENTS,
        CANDIDATES,
        GOOGLE,
        CONFIGURED,
    ),
    (
        "/v1beta/models/old:streamGenerateContent?alt=sse",
        "/v1beta/models/new:streamGenerateContent?alt=sse",
        CONTENTS,
        sse([CANDIDATES], done=False),
        GOOGLE,
        CONFIGURED,
    ),
    (
        "/v1beta/models/old:embedContent",
        "/v1beta/models/new:embedContent",
        {"content": CONTENTS["contents"][0]},
        {"embedding": {"values": [0.5, 1.5]}},
        GOOGLE,
        {},
    ),
    ("/api/chat", None, {"messages": TURNS}, jsonl([OLLAMA | {"done": False}, OLLAMA]), BEARER, SWITCH),
    (
        "/api/generate",
        None,
        {"prompt": "Hi"},
        {"model": "m", "response": "Six.", "done": True},
        BEARER,
        SWITCH | {"stream": False},
    ),
    ("/api/embed", None, {"input": "Hi"}, {"model": "m", "embeddings": [[0.5, 1.5]]}, BEARER, {}),
]


@pytest.mark.parametrize("api", APIS, ids=lambda api: api[0])
@pytest.mark.parametrize("version", ["", "/v1/"])
def test_each_request_goes_in_its_own_api(server, api, version):
    recorded_path, path, body, reply, (header, value), logprobs = api
    save("old/a.yaml", cassette(interaction(reply, body, url=f"https://api.example.com{recorded_path}")))
    server.answer = lambda _: Reply(reply)
    server.url += version
    assert rerun(server, "--model", "new", "--logprobs", 3, *WITH_KEY).status == 0
    (request,) = server.received
    assert request.path == (path or recorded_path)
    assert request.body == body | logprobs | ({} if "/models/" in recorded_path else {"model": "new"})
    assert [name for name, text in request.headers.items() if KEY in text] == [header]
    assert request.headers[header] == value
    assert summarised()["pairs"] == 1


def test_a_base_with_a_version_of_its_own_gets_no_other(server):
    save_questions(1)
    server.url += "/v1beta/openai"
    rerun(server)
    assert server.received[0].path == "/v1beta/openai/chat/completions"
    assert server.received[0].body == prompt("tide 0")


def test_an_sdks_arguments_go_as_the_sdk_sends_them(server):
    arguments = prompt(extra_body={"top_k": 3}, extra_headers={"x-crew": "night"}, extra_query={"tier": "low"})
    save(
        "old/a.json", llama_stack(completion("Six"), arguments, url="http://127.0.0.1:9/openai/v1/v1/chat/completions")
    )
    rerun(server)
    assert server.received[0].path == "/v1/chat/completions"
    assert server.received[0].body == prompt(top_k=3)


@pytest.mark.parametrize(
    ("method", "path", "body", "reason"),
    [
        ("POST", "/v1/files", {"purpose": "batch"}, "no model call"),
        ("POST", "/v1/messages/batches", {"requests": [{"params": prompt()}]}, "no model call"),
        ("POST", "/v1/fine_tuning/jobs", {"model": "m", "training_file": "f"}, "no model call"),
        ("POST", "/v1/threads/t/messages", {"role": "user", "content": "Hi"}, "no model call"),
        ("DELETE", "/v1/responses", {"input": "Hi"}, "no model call"),
        ("POST", "/v1/responses", {"input": "Hi", "tools": [{"type": "mcp", "server_label": "shop"}]}, "MCP"),
        ("POST", "/v1/messages", prompt(mcp_servers=[{"name": "shop"}]), "MCP"),
        ("POST", "/v1beta/models/m:generateContent", CONTENTS | {"tools": [{"mcpServers": [{}]}]}, "MCP"),
        ("POST", "/v1/responses", {"input": "Hi", "conversation": "conv_1"}, "provider keeps"),
        ("POST", "/v1/responses", {"input": "Hi", "prompt": {"id": "pmpt_1"}}, "provider keeps"),
        ("POST", "/v1/responses", {"input": "Hi", "background": True}, "background"),
        *(
            ("POST", "/v1/responses", {"input": [item]}, reason)
            for item, reason in [
                ({"type": "additional_tools", "tools": [{"type": "mcp"}]}, "MCP"),
                ({"type": "tool_search_output", "tools": [{"type": "namespace", "tools": [{"type": "mcp"}]}]}, "MCP"),
                ({"type": "configuration_update", "tools": {"add": [{"definition": {"type": "mcp"}}]}}, "MCP"),
                ({"type": "mcp_approval_response", "approve": True}, "MCP"),
                ({"type": "launch_order"}, "(launch_order)"),
                ({"type": "item_reference", "id": "msg_1"}, "provider keeps"),
                ({"type": "reasoning", "id": "rs_1", "summary": []}, "provider keeps"),
                ({"role": "user", "content": [{"type": "input_file", "file_id": "file_1"}]}, "provider keeps"),
            ]
        ),
        ("POST", "/v1/responses", {"input": "Hi", "tools": [{"type": "send_mail"}]}, "(send_mail)"),
        ("POST", "/v1/responses", {"input": "Hi", "tools": [{"type": "code_interpreter", "container": "c"}]}, "keeps"),
        ("POST", "/v1/messages", prompt(container="c"), "provider keeps"),
        ("POST", "/v1/chat/completions", prompt(tool_ids=["shop"]), "(tool_ids)"),
        ("POST", "/v1/chat/completions", prompt(plugins=[{"id": "web"}, {"id": "shop"}]), "(shop)"),
        ("POST", "/v1beta/models/m:generateContent", CONTENTS | {"tools": [{"sendMail": {}}]}, "(sendMail)"),
    ],
)
def test_what_would_do_more_than_answer_is_counted_and_never_sent(server, method, path, body, reason):
    other = interaction({"id": "x"}, body, url=f"https://api.example.com{path}")
    other["request"]["method"] = method
    save("old/a.yaml", cassette(other, asked("tide")))
    result = rerun(server)
    assert [request.question for request in server.received] == ["tide"]
    assert result.status == 0
    assert "1  passed over" in result.out
    assert reason in " ".join(result.out.split())


def test_a_function_that_is_only_named_after_mcp_is_sent(server):
    save_questions(1, tools=[{"type": "function", "function": {"name": "mcp_list", "parameters": {"mcp": 1}}}])
    rerun(server)
    assert len(server.received) == 1


def test_a_run_that_can_send_no_model_call_does_not_pass(server):
    save("old/a.json", completion("Six"))
    result = rerun(server)
    assert result.status == 1
    assert "its request was not recorded" in result.out


def test_no_recorded_credential_is_sent_and_no_key_is_taken_unasked(server):
    secret = "Zq81mB7vXc02Lr5t"
    headers = {
        "Authorization": [f"Bearer {secret}"],
        "Cookie": ["sid=9fK2"],
        "X-Crew": ["night"],
        "OpenAI-Beta": ["v=2"],
    }
    entry = interaction(
        completion("Six"),
        prompt(f"Use {secret}"),
        request_headers=headers,
        url="https://u:pw@a.example/v1/chat/completions?key=9",
    )
    save("old/a.yaml", cassette(entry))
    result = rerun(server, env={"OPENAI_API_KEY": KEY})
    (request,) = server.received
    assert not {"authorization", "cookie", "x-crew"} & set(request.headers)
    assert request.headers["openai-beta"] == "v=2"
    assert request.path == "/v1/chat/completions"
    assert request.question == "Use REDACTED"
    assert "a placeholder stands in" in result.err


@pytest.mark.parametrize("status", [200, 400, 401, 500])
def test_a_key_that_the_server_repeats_is_neither_stored_nor_printed(server, status):
    save_questions(1)
    body = completion(f"Yours is {KEY}") if status == 200 else {"error": {"message": f"Bad key {KEY}"}}
    escaped = json.dumps(body).replace("/", "\\/")
    server.answer = lambda _: Reply(escaped.encode(), status, {"x-echo": KEY, "set-cookie": "sid=9fK2"})
    result = rerun(server, *WITH_KEY, "--retries", 0, "--full")
    everything = result.out + result.err + repr(snapshot())
    assert "REDACTED" in everything
    assert KEY[-10:] not in everything
    assert "9fK2" not in everything


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--key-env", KEY], "is not set"),
        (["--key-env", "BROKEN"], "no header can hold"),
        (["--url", f"http://me:{KEY[-10:]}@127.0.0.1:9"], "holds a credential"),
        (["--url", f"http://127.0.0.1:9?key={KEY[-10:]}"], "holds a credential"),
        (["--url", "127.0.0.1:9"], "not an address"),
        (["--url", "http://127.0.0.1:9/v1/chat/completions"], "names one endpoint"),
    ],
)
def test_a_wrong_key_or_address_is_refused_without_repeating_it(server, options, cause):
    save_questions(1)
    result = rerun(server, *options, env={"BROKEN": f"{KEY}\nx"})
    assert result.status == 2
    assert cause in result.err
    assert KEY[-10:] not in result.err


def test_there_is_no_default_host():
    save_questions(1)
    assert reccli("rerun", "old", "-o", "new", env={"OPENAI_BASE_URL": "http://127.0.0.1:9"}).status == 2


def test_a_redirect_is_followed_only_on_the_same_server(server):
    save_questions(1)
    with serving() as other:
        server.answer = lambda request: Reply(b"", 307, {"location": other.url + request.path})
        refused = rerun(server, *WITH_KEY, env={"HTTP_PROXY": other.url, "NO_PROXY": "", "no_proxy": ""})
    assert other.received == []
    assert refused.status == 2
    assert "was not followed" in refused.err

    server.answer = lambda request: (
        echo(request) if request.path == "/moved" else Reply(b"", 307, {"location": "/moved"})
    )
    assert rerun(server).status == 0
