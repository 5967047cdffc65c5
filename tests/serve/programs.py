"""Programs that use the providers' real Python SDKs. Each returns all that it saw."""

import io
import json
import re
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

KEY = "plain-4f9a2c71d8e05b63"


def user(text):
    return {"role": "user", "content": text}


def poll(look, is_done):
    seen = [look()]
    while not is_done(seen[-1]):
        assert len(seen) < 9
        seen.append(look())
    return seen


class OpenAI:
    def __init__(self, url):
        import openai

        self.sdk = openai.OpenAI(base_url=f"{url}/v1", api_key=KEY, max_retries=0)

    def create(self, *messages, **options):
        return self.sdk.chat.completions.create(model="m", messages=messages, **options)

    def ask(self, text):
        return self.create(user(text)).choices[0].message.content

    def stream(self, text):
        return [each.choices[0].delta.content for each in self.create(user(text), stream=True)]

    def use_tool(self, text, read):
        deltas = [each.choices[0].delta for each in self.create(user(text), stream=True)]
        arguments = "".join(delta.tool_calls[0].function.arguments for delta in deltas if delta.tool_calls)
        call = {"id": "call_1", "type": "function", "function": {"name": "read", "arguments": arguments}}
        result = {"role": "tool", "tool_call_id": "call_1", "content": read(**json.loads(arguments))}
        return self.create(user(text), {"role": "assistant", "tool_calls": [call]}, result).choices[0].message.content

    def upload(self):
        return [self.sdk.files.create(file=("a.txt", b"tide \xff"), purpose="batch").to_dict() for _ in range(2)]

    def batch(self):
        job = self.sdk.batches.create(input_file_id="file-1", endpoint="/v1/embeddings", completion_window="24h")
        seen = poll(lambda: self.sdk.batches.retrieve(job.id), lambda batch: batch.status == "completed")
        return [each.status for each in seen], self.sdk.files.content(seen[-1].output_file_id).text

    def blocked(self):
        reply = self.create(user("block!"))
        return reply.choices[0].finish_reason, reply._request_id


class Anthropic:
    def __init__(self, url):
        import anthropic

        self.sdk = anthropic.Anthropic(base_url=url, api_key=KEY, max_retries=0)

    def create(self, *messages, **options):
        return self.sdk.messages.create(model="m", max_tokens=9, messages=messages, **options)

    def ask(self, text):
        return self.create(user(text)).content[0].text

    def stream(self, text):
        return [each.to_dict() for each in self.create(user(text), stream=True)]

    def use_tool(self, text, read):
        with self.sdk.messages.stream(model="m", max_tokens=9, messages=[user(text)]) as stream:
            (call,) = stream.get_final_message().content
        asked = {
            "role": "assistant",
            "content": [{"type": "tool_use", "id": call.id, "name": "read", "input": call.input}],
        }
        result = {"type": "tool_result", "tool_use_id": call.id, "content": read(**call.input)}
        return self.create(user(text), asked, user([result])).content[0].text

    def upload(self):
        return [self.sdk.beta.files.upload(file=("a.txt", b"tide \xff")).id for _ in range(2)]

    def batch(self):
        batches = self.sdk.messages.batches
        job = batches.create(requests=[])
        seen = poll(lambda: batches.retrieve(job.id).processing_status, lambda status: status == "ended")
        return seen, [row.custom_id for row in batches.results(job.id)]

    def blocked(self):
        reply = self.create(user("block!"))
        return reply.stop_reason, reply._request_id


class Gemini:
    def __init__(self, url):
        from google import genai

        self.sdk = genai.Client(api_key=KEY, http_options={"base_url": url})

    def create(self, contents):
        return self.sdk.models.generate_content(model="m", contents=contents)

    def ask(self, text):
        return self.create(text).text

    def stream(self, text):
        return [each.text for each in self.sdk.models.generate_content_stream(model="m", contents=text)]

    def use_tool(self, text, read):
        reply = self.create(text)
        result = {"function_response": {"name": "read", "response": {"text": read(**reply.function_calls[0].args)}}}
        turns = [{"role": "user", "parts": [{"text": text}]}, reply.candidates[0].content]
        return self.create([*turns, {"role": "user", "parts": [result]}]).text

    def upload(self):
        file = self.sdk.files.upload(file=io.BytesIO(b"tide"), config={"mime_type": "text/plain"})
        return file.name, self.create(["summarise!", file]).text

    def batch(self):
        job = self.sdk.batches.create(model="m", src="files/note")
        seen = poll(lambda: self.sdk.batches.get(name=job.name), lambda batch: batch.done)
        return [each.display_name for each in seen]

    def blocked(self):
        reply = self.create("block!")
        return reply.prompt_feedback.block_reason, reply.sdk_http_response.headers["x-request-id"]


class Ollama:
    upload = batch = blocked = None

    def __init__(self, url):
        import ollama

        self.sdk = ollama.Client(url)

    def ask(self, text):
        return self.sdk.chat("m", [user(text)]).message.content

    def stream(self, text):
        return [each.message.content for each in self.sdk.chat("m", [user(text)], stream=True)]

    def use_tool(self, text, read):
        message = self.sdk.chat("m", [user(text)]).message
        result = {"role": "tool", "content": read(**message.tool_calls[0].function.arguments)}
        return self.sdk.chat("m", [user(text), message, result]).message.content


def run_all(connect):
    """Run each program. `connect` returns a client, given the name of a test."""
    client = connect("one > test")
    seen = {
        "vote": [client.ask("vote!") for _ in range(3)],
        "streamed vote": [client.stream("vote!") for _ in range(3)],
        "json": poll(lambda: client.ask("json!"), lambda text: text.startswith("{")),
    }
    with tempfile.TemporaryDirectory(prefix="job-", dir=".") as folder:
        file = Path(folder, "notes.txt").absolute()
        file.write_text("contents!")
        seen["tool"] = client.use_tool(f"tool! Read {file.as_posix()} now.", lambda path: Path(path).read_text())

    def parallel_test(number):
        own = connect(f"parallel {number}")
        return [own.ask(f"parallel {number}!") for _ in range(2)]

    with ThreadPoolExecutor() as pool:
        seen["parallel"] = list(pool.map(parallel_test, range(3)))
    with pytest.raises(Exception, match="No such parameter") as refused:
        client.ask("refuse!")
    seen["refused"] = (
        type(refused.value),
        re.search(r"No such.*?\.", str(refused.value))[0],
        getattr(refused.value, "request_id", None),
    )
    for program in filter(None, (client.upload, client.batch, client.blocked)):
        seen[program.__name__] = program()
    return seen
