"""Builds the JSON of `show`. Keys may be added here, but never renamed or removed."""

from dataclasses import asdict

from reccli.dialects.common import media
from reccli.model import (
    Choice,
    Exchange,
    Json,
    Media,
    Message,
    Part,
    Reasoning,
    Text,
    Token,
    ToolCall,
    mean_logprob,
    perplexity,
)
from reccli.output import words
from reccli.wire.json_text import finite


def exchange(shown: Exchange) -> Json:
    summary = shown.summary
    return {
        "file": shown.file,
        "exchange": shown.number,
        "container": shown.container,
        "dialect": shown.dialect,
        "kind": shown.kind,
        "test_id": shown.test_id,
        "model": shown.model,
        "endpoint": words.endpoint(shown),
        "status": shown.status,
        "streamed": shown.streamed,
        "chunks": shown.chunks,
        "messages": list(map(_message, shown.prompt.messages)),
        "prompt_logprobs": list(map(_token, shown.prompt_tokens)),
        "choices": list(map(_choice, shown.choices)),
        "usage": shown.usage and shown.usage._asdict(),
        "timings": shown.timings and finite(shown.timings._asdict()),
        "summary": summary and summary.headline,
        "details": summary.details if summary else [],
        "body": finite(summary.value) if summary and shown.kind == "unknown" else None,
        "error": shown.error and asdict(shown.error),
        "warnings": [problem.message for problem in shown.problems],
    }


def _message(message: Message) -> Json:
    return {
        "role": message.role,
        "text": message.text,
        "tool_calls": list(map(_call, message.tool_calls)),
        "parts": list(map(_part, message.parts)),
        "rest": finite(message.rest),
    }


def _part(part: Part) -> Json:
    if isinstance(part, Media):
        return {"type": "media", "kind": part.kind, "value": finite(media.abridged(part.stored))}
    fields: dict[str, Json]
    if isinstance(part, Reasoning):
        fields = {"type": "reasoning", "text": part.text}
    elif isinstance(part, Text):
        fields = {"type": "text", "text": part.text}
    elif isinstance(part, ToolCall):
        fields = {"type": "tool_call", **_call(part)}
    else:
        fields = {"type": "tool_result", "call_id": part.call_id, "content": list(map(_part, part.content))}
    return fields | {"rest": finite(part.rest)}


def _call(call: ToolCall) -> Json:
    return {"id": call.id, "name": call.name, "arguments": finite(call.arguments)}


def _choice(choice: Choice) -> Json:
    ran = [f"the provider ran {tool.name}" for tool in choice.provider_tools]
    return {
        "index": choice.number,
        "text": choice.text,
        "commentary": choice.commentary,
        "reasoning": choice.reasoning,
        "refusal": choice.refusal,
        "finish_reason": choice.finish_reason,
        "tool_calls": list(map(_call, choice.tool_calls)),
        "provider_tools": finite([tool._asdict() for tool in choice.provider_tools]),
        "citations": finite([citation._asdict() for citation in choice.citations]),
        "tokens": list(map(_token, choice.tokens)),
        "mean_logprob": finite(mean_logprob(choice.tokens)),
        "perplexity": finite(perplexity(choice.tokens)),
        "notes": [*ran, *choice.notes],
    }


def _token(token: Token) -> Json:
    top = [{"token": text, "logprob": finite(logprob)} for text, logprob in token.top]
    return {"token": token.text, "logprob": finite(token.logprob), "top": top}
