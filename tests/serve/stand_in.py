"""A provider on loopback that speaks four APIs, and gives a new answer to every call."""

import json
import re
import threading
from collections import Counter
from typing import NamedTuple

from tests.servers import Reply
from tests.support import chat, chunk, completion, jsonl, sse

JSON, SSE = {"content-type": "application/json"}, {"content-type": "text/event-stream"}
UPLOAD_ID = "AHxI1nM7" + "q2Zr9LxV4bNc8Tk5" * 3
USAGE = {"input_tokens": 1, "output_tokens": 1}


class Answer(NamedTuple):
    text: str = ""
    path: str = ""  # of a file for the tool to read
    is_blocked: bool = False


def pieces(text):
    return [text[at : at + 5] for at in range(0, len(text), 5)]


class StandIn:
    """Its answers depend on how often it has been asked the same, so that two runs of a program can be compared."""

    def __init__(self):
        self._counts, self._lock = Counter(), threading.Lock()

    def __call__(self, request):
        self.url = f"http://{request.headers['host']}"
        path, text = request.path.partition("?")[0], request.data.decode(errors="replace")
        topic = "".join(re.findall(r"(?:vote|json|tool|contents|parallel \d|refuse|block|summarise)!", text))
        with self._lock:
            self._counts[path, topic] += 1
            count = self._counts[path, topic]
        reply = self._answer(request, path, topic, count) if topic else self._manage(request, path, count)
        request_id = f"req_{count}_{len(topic)}"
        return reply._replace(headers={**JSON, "x-request-id": request_id, "request-id": request_id, **reply.headers})

    def _answer(self, request, path, topic, count):
        said = request.data.decode()
        if topic == "refuse!" or (topic == "summarise!" and f"{self.url}/v1beta/files/note" not in said):
            error = {"message": f"No such parameter ({count}).", "type": "invalid_request_error", "code": 400}
            return Reply({"error": error["message"]} if path == "/api/chat" else {"error": error}, 400, {})
        answer = Answer(f"Answer {count} to {topic[:-1]}", is_blocked=topic == "block!")
        if topic == "json!" and count == 3:
            answer = Answer('{"tide": 3}')
        if topic == "tool!":
            answer = Answer(path=re.search(r"Read (\S+\.txt)", said)[1])
        if "Content" in path:
            return gemini(answer, "stream" in path)
        speak = {"/v1/messages": anthropic, "/api/chat": ollama}.get(path, openai)
        return speak(answer, request.body.get("stream"))

    def _manage(self, request, path, count):
        """Answer a request about a file or a batch."""
        is_done = count >= 3
        if path.startswith("/upload/") and "upload_id" not in request.path:
            return Reply(
                {}, headers={"x-goog-upload-url": f"{self.url}{path}?upload_id={UPLOAD_ID}&upload_protocol=resumable"}
            )
        if path.startswith("/upload/"):
            file = {"name": "files/note", "uri": f"{self.url}/v1beta/files/note", "mimeType": "text/plain"}
            return Reply({"file": file}, headers={"x-goog-upload-status": "final"})
        if path == "/v1/files":
            return Reply({"id": f"file-{count}", "object": "file", "bytes": request.data.count(b"tide")}, headers={})
        if path.endswith(("/results", "/content")):
            rows = jsonl([{"custom_id": f"row {count}", "result": {"type": "canceled"}}])
            return Reply(rows, headers={"content-type": "application/binary"})
        if path.startswith("/v1/messages/batches"):
            batch = {"id": "b1", "type": "message_batch", "processing_status": "ended" if is_done else "in_progress"}
            return Reply(batch | {"results_url": f"{self.url}{path}/results" if is_done else None}, headers={})
        if "x-goog-api-key" not in request.headers:
            status = "completed" if is_done else "in_progress"
            return Reply({"id": "b1", "object": "batch", "status": status, "output_file_id": "file-9"}, headers={})
        state = "BATCH_STATE_SUCCEEDED" if is_done else "BATCH_STATE_RUNNING"
        return Reply({"name": "batches/b1", "metadata": {"state": state, "displayName": f"look {count}"}}, headers={})


def openai(answer, stream):
    arguments = json.dumps({"path": answer.path})
    call = {"id": "call_1", "type": "function", "function": {"name": "read", "arguments": arguments}}
    if not stream:
        body = completion(None, tool_calls=[call]) if answer.path else completion(answer.text)
        if answer.is_blocked:
            body["choices"][0] |= {"finish_reason": "content_filter", "message": {"role": "assistant", "content": None}}
        return Reply(body, headers={})
    if not answer.path:
        return Reply(sse(chat(*pieces(answer.text))), headers=SSE)
    start = chunk(role="assistant", tool_calls=[call | {"index": 0, "function": {"name": "read", "arguments": ""}}])
    rest = [chunk(tool_calls=[{"index": 0, "function": {"arguments": piece}}]) for piece in pieces(arguments)]
    return Reply(sse([start, *rest, chunk(finish="tool_calls")]), headers=SSE)


def anthropic(answer, stream):
    message = {"id": "msg_1", "type": "message", "role": "assistant", "model": "m", "content": [], "usage": USAGE}
    if not stream:
        content = [] if answer.is_blocked else [{"type": "text", "text": answer.text}]
        return Reply(message | {"content": content, "stop_reason": "end_turn" if content else "refusal"}, headers={})
    block = {"type": "text", "text": ""}
    deltas = [{"type": "text_delta", "text": piece} for piece in pieces(answer.text)]
    if answer.path:
        block = {"type": "tool_use", "id": "toolu_1", "name": "read", "input": {}}
        arguments = pieces(json.dumps({"path": answer.path}))
        deltas = [{"type": "input_json_delta", "partial_json": piece} for piece in arguments]
    events = [
        {"type": "message_start", "message": message},
        {"type": "content_block_start", "index": 0, "content_block": block},
        *({"type": "content_block_delta", "index": 0, "delta": delta} for delta in deltas),
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": "tool_use" if answer.path else "end_turn"}, "usage": USAGE},
        {"type": "message_stop"},
    ]
    return Reply("".join(f"event: {each['type']}\ndata: {json.dumps(each)}\n\n" for each in events), headers=SSE)


def gemini(answer, stream):
    part = {"functionCall": {"name": "read", "args": {"path": answer.path}}} if answer.path else {"text": answer.text}
    body = {"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}
    if answer.is_blocked:
        body = {"promptFeedback": {"blockReason": "SAFETY"}, "usageMetadata": {"promptTokenCount": 3}}
    return Reply(sse([body], done=False), headers=SSE) if stream else Reply(body, headers={})


def ollama(answer, stream):
    calls = [{"function": {"name": "read", "arguments": {"path": answer.path}}}] if answer.path else []
    texts = pieces(answer.text) if stream else []
    lines = [{"model": "m", "message": {"role": "assistant", "content": text}, "done": False} for text in texts]
    message = {"role": "assistant", "content": "" if stream else answer.text, "tool_calls": calls}
    last = {"model": "m", "message": message, "done": True, "done_reason": "stop"}
    return Reply(jsonl([*lines, last]), headers={"content-type": "application/x-ndjson"} if stream else {})
