"""Summarises the messages and runs of OpenAI's Assistants API."""

from reccli.dialects.summaries.call import Call
from reccli.model import Json, Summary
from reccli.plurals import counted
from reccli.wire import json_text
from reccli.wire.patches import lookup


def summarise_messages(call: Call) -> Summary | None:
    messages = lookup(call.body, "data") or [call.body]
    if not all(message["object"] == "thread.message" for message in messages):
        return None
    details = tuple(f"{message['role']}: {_text_of(message['content'])}" for message in messages)
    return Summary("assistants", counted(len(messages), "thread message"), details, call.body)


def summarise_run(call: Call) -> Summary | None:
    runs = call.events("thread.run")
    if lookup(call.body, "object") == "thread.run":
        runs = [call.body]
    if not runs:
        return None
    details = []
    if text := "".join(_text_of(event["delta"]["content"]) for event in call.events("thread.message.delta")):
        details.append(f"assistant: {text}")
    for wanted in lookup(runs[-1], "required_action", "submit_tool_outputs", "tool_calls") or ():
        details.append(f"→ {wanted['function']['name']}({wanted['function']['arguments']})")
    if error := runs[-1].get("last_error"):
        details.append(f"error: {json_text.readable(error)}")
    return Summary("assistants", f"a run: {runs[-1]['status']}", tuple(details), call.body)


def _text_of(content: Json) -> str:
    text = ""
    for part in content:
        if part["type"] == "text":
            text += lookup(part, "text", "value") or ""
        else:
            text += f"[{part['type']}]"
    return text
