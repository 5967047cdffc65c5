"""The speed of a summary of five models, and of its page."""

import json
import os
import random
import subprocess
import tempfile
import time
from statistics import median

from tests.benchmark.speed import ratios
from tests.benchmark.timing import in_a_child, reccli, row
from tests.support import chunk, completion, llama_stack, prompt, save

SIDES = "f16 q8 q6 q5 q4"
WORDS = ["the", "tide", "is", "low", "at", "six", "and", "high", "near", "noon", "in", "harbour"]
SCHEMA = {"type": "object", "properties": {"port": {"type": "integer"}}, "required": ["port"]}
TOOLS = [{"type": "function", "function": {"name": "tide", "description": "Look a tide up.", "parameters": SCHEMA}}]


def write_sides(folder, prompts):
    """A third each of tool calls, streams and whole replies. Each further side strays more often."""
    for rank, side in enumerate(SIDES.split()):
        for number in range(prompts):
            strays = random.Random(f"{side} {number}").random() < rank / 12
            words = random.Random(number + strays * prompts).choices(WORDS, k=40)
            request, reply = prompt(f"When is low tide in port {number}?", side), completion(" ".join(words))
            if number % 3 == 1:
                request["tools"] = TOOLS
                function = {"name": "tide", "arguments": json.dumps({"port": "north" if strays else number})}
                reply = completion(None, tool_calls=[{"id": "c", "type": "function", "function": function}])
            elif number % 3 == 2:
                request["stream"] = True
                reply = [*(chunk(f"{word} ") for word in words), chunk(finish="stop")]
            save(f"{folder}/{side}/{number:04}.json", llama_stack(reply, request))


def models(rounds):
    """a summary of 1,000 prompts by five models against listing them, and its page in Chromium"""
    with tempfile.TemporaryDirectory() as folder:
        in_a_child(write_sides, folder, 1000)
        summary = f"diff --summary {SIDES}"
        ratios([("diff --summary, five sides", reccli(summary), reccli(f"ls {SIDES}"), folder, 2.0)], rounds)
        subprocess.run(reccli(f"{summary} --html page.html"), cwd=folder, check=False, capture_output=True)
        save(f"{folder}/empty.html", "<output>1000 of 1000 prompts</output>")
        seconds = median(_time_page(folder, "page.html") - _time_page(folder, "empty.html") for _ in range(rounds))
    row("its page in Chromium", f"{seconds:.2f} s more than an empty page; the target is 2", is_met=seconds <= 2)


def _time_page(folder, name):
    """Return the time until the page's script has run and counted the rows."""
    flags = ["--headless", "--disable-gpu", "--disable-background-networking", f"--user-data-dir={folder}/profile"]
    flags += ["--no-sandbox"] if os.geteuid() == 0 else []
    start = time.perf_counter()
    done = subprocess.run(
        ["chromium", *flags, "--dump-dom", f"file://{folder}/{name}"], check=True, capture_output=True
    )
    assert b"1000 of 1000 prompts" in done.stdout
    return time.perf_counter() - start
