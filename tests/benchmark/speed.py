"""Wall time, as a ratio to a script that does the least that the job needs."""

import os
import subprocess
import tempfile
import time
from statistics import median

from tests import servers
from tests.benchmark import inputs
from tests.benchmark.timing import TEXTCONV, in_a_child, python, reccli, row, side_by_side
from tests.support import completion, llama_stack, prompt, save

EACH_FILE = "import pathlib\nfor path in pathlib.Path().rglob('*.json'):\n    "
JSON_FLOOR = python(f"import orjson\n{EACH_FILE}orjson.loads(path.read_bytes())")
NORMALIZER = python(
    f"import json\n{EACH_FILE}"
    "d = json.loads(path.read_text()); json.dumps(d, sort_keys=True) == json.dumps(d, sort_keys=True)"
)
YAML_FLOOR = python(
    "import pathlib, yaml\nfor path in pathlib.Path().rglob('*.yaml'):\n"
    "    yaml.compose(path.read_bytes(), Loader=yaml.CSafeLoader)"
)
EMPTY_TYPER = python(
    "import typer\napp = typer.Typer()\napp.command('a')(lambda: None)\napp.command('b')(lambda: None)\napp()", "a"
)
JQ_TEXT = """[.response.body | if type == "array" then .[] else . end
  | .__data__?.choices?[0]? | (.delta.content // .message.content // .text // empty)] | join("")"""


def recordings(llama_stack_recordings, rounds):
    """everyday commands on a folder of recordings"""
    folder = llama_stack_recordings
    files = [file.relative_to(folder) for file in sorted(folder.rglob("*.json"), key=os.path.getsize)]
    typical = files[len(files) // 2]
    cases = [
        ("show --json", reccli("show --json ."), ["jq", "-r", JQ_TEXT, *files], folder, 0.6),
        ("ls", reccli("ls"), JSON_FLOOR, folder, 3.0),
        ("prune", reccli("prune"), JSON_FLOOR, folder, 3.0),
        ("normalize --check", reccli("normalize --check"), NORMALIZER, folder, 0.5),
        ("show, one file", [*reccli("show"), typical], EMPTY_TYPER, folder, 1.5),
        ("reccli-textconv", [TEXTCONV, typical], EMPTY_TYPER, folder, 0.5),
    ]
    ratios(cases, rounds)


def hooks(llama_stack_tests, cassette_tests, rounds):
    """two projects' tests, with their source and nothing to delete"""
    prune = reccli("prune --hook --dry-run")
    cases = [
        ("prune --hook, cassettes", prune, YAML_FLOOR, cassette_tests, 0.3),
        ("check, cassettes", reccli("check"), YAML_FLOOR, cassette_tests, 1.8),
        ("ls, cassettes", reccli("ls"), YAML_FLOOR, cassette_tests, 1.0),
        ("prune --hook, Llama Stack", prune, JSON_FLOOR, llama_stack_tests, 1.5),
        ("ls, Llama Stack", reccli("ls"), JSON_FLOOR, llama_stack_tests, 2.5),
    ]
    ratios(cases, rounds)


def monorepo(project, rounds):
    """the prune hook at the root of a large project that has its own rule for cassette folders"""
    ratios([("prune --hook, own layout", reccli("prune --hook --dry-run"), YAML_FLOOR, project, 1.0)], rounds)


def other_files(rounds):
    """the prune hook among 7,000 other files, with a few cassettes that only a helper's own rule keeps"""
    with tempfile.TemporaryDirectory() as folder:
        in_a_child(inputs.write_mostly_other_files, folder, 7000)
        ratios([("prune --hook, other files", reccli("prune --hook --dry-run"), EMPTY_TYPER, folder, 3.0)], rounds)


def trace(project, interpreter, rounds):
    """a project's pytest suite with and without `reccli trace`, given the interpreter of its environment"""
    pytest = [interpreter, "-m", "pytest", "-q", "-p", "no:cacheprovider"]
    with tempfile.TemporaryDirectory() as folder:
        traced = [*reccli(f"trace -o {folder}/trace.json --"), *pytest]
        ratios([("trace", traced, pytest, project, 1.1)], rounds)


def rerun(rounds):
    """rerun with 16 jobs, against a loopback server that takes 100 ms a request"""
    count, jobs, delay = 1600, 16, 0.1
    ideal = count / jobs * delay

    def answer(request):
        time.sleep(delay)
        return servers.echo(request)

    with tempfile.TemporaryDirectory() as folder, servers.serving(answer) as server:
        for number in range(count):
            recording = llama_stack(completion("Six"), prompt(f"tide {number}", stream=number % 2 == 0))
            save(f"{folder}/old/{number}.json", recording)
        seconds = []
        for number in range(rounds):
            start = time.perf_counter()
            command = reccli(f"rerun old --url {server.url} --output new{number} --jobs {jobs}")
            subprocess.run(command, cwd=folder, check=True, capture_output=True)
            seconds.append(time.perf_counter() - start)
        assert len(server.received) == count * rounds
    ratio = median(seconds) / ideal
    figures = f"{median(seconds):.2f} s, {ratio:.2f} of the ideal {ideal:.0f} s; the target is 1.2"
    row(f"rerun, {count:,} requests, --jobs {jobs}", figures, is_met=ratio <= 1.2)


def edits(rounds):
    """small edits of a stream of 100,000 chunks, against showing it"""
    os.environ["VISUAL"] = "sed -i.old 's/ word919 / tide /'"
    with tempfile.TemporaryDirectory() as folder:
        os.environ["TMPDIR"] = folder
        in_a_child(inputs.write_streams, folder, 100_000)
        cases = []
        for file in inputs.STREAMS:
            for label, edit in (("edit, one word", "edit"), ("set, one value", "set $.response.body[500]..created 1")):
                cases.append((f"{label}, {file}", reccli(f"{edit} -n {file}"), reccli(f"show {file}"), folder, 3.0))
        ratios(cases, rounds)


def ratios(cases, rounds):
    row("", f"{'seconds':>8}{'against':>8}{'ratio':>7}{'of bests':>10}{'target':>8}{'MB':>6}")
    for label, ours, theirs, folder, target in cases:
        a, b = side_by_side((ours, folder), (theirs, folder), rounds * (5 if theirs is EMPTY_TYPER else 1))
        ratio = a.median / b.median
        figures = f"{a.median:8.2f}{b.median:8.2f}{ratio:7.2f}{a.best / b.best:10.2f}{target:8.1f}{a.megabytes:6.0f}"
        row(label, figures, is_met=ratio <= target)
