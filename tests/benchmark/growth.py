"""Time and memory on an input, and on ten times as much."""

import shutil
import tempfile
from pathlib import Path

from tests.benchmark import inputs
from tests.benchmark.timing import in_a_child, reccli, row, side_by_side

MOST_GROWTH = 12
MOST_MEGABYTES = 1000

READING_A_STREAM = [
    *(f"show {view} a.json" for view in ("", "--tokens", "--chunks", "--json", "--html -", "--transcript")),
    *(f"diff {view} a.json b.json" for view in ("", "--raw", "--summary", "--close", "--tokens")),
    *("get $.response.body[*]..content a.json", "check a.json", "ls"),
]
EDITING_A_STREAM = [
    *("edit --text new", "edit --cut-after 5000", "replace word7 tide", "set $.response.body[*]..created 1"),
    *("normalize --all", "redact -p word7"),
]
ON_A_FOLDER = [
    *("ls", "show --json .", "show .", "get $.request.model .", "diff . .", "check", "prune"),
    *("normalize -n", "normalize --all -n", "redact -n", "replace -n Paris Lyon"),
    *("set -n $.request.headers 1 .", "unset -n $.request.headers .", "mv -n a.py b.py"),
]
ON_A_PROJECT = [
    *("why --trace trace.json tests", "why --request request.json tests", "adopt -n --trace trace.json tests"),
    *("prune --exchanges --trace trace.json tests", "restore -n again", "check -n --write-baseline tests"),
    *("replace -n tide ebb tests", f"drop -n -e 1 {inputs.FIRST_CASSETTE}", "show --transcript tests"),
    *(f"edit -n -e 0 --text new {inputs.FIRST_CASSETTE}", "diff --summary tests again", "diff --close tests again"),
]


def chunks(rounds):
    """streams of 10,000 and 100,000 chunks"""
    commands = list(READING_A_STREAM)
    for file in inputs.STREAMS:
        commands += [f"{edit} -n {file}" for edit in EDITING_A_STREAM]
    _compare("chunks", commands, lambda folder, times: in_a_child(inputs.write_streams, folder, 10_000 * times), rounds)


def files(llama_stack_recordings, rounds):
    """a folder of recordings, and ten copies of it"""

    def copy(folder, times):
        for number in range(times):
            shutil.copytree(llama_stack_recordings, Path(folder, str(number)))

    _compare("files", ON_A_FOLDER, copy, rounds)


def projects(rounds):
    """traced projects of 300 and 3,000 tests, then of one test with 100 and 1,000 conversations"""

    def many_tests(folder, times):
        in_a_child(inputs.write_project, folder, 300 * times, 1)

    def one_long_test(folder, times):
        in_a_child(inputs.write_project, folder, 1, 100 * times)

    _compare("tests", ON_A_PROJECT, many_tests, rounds)
    _compare("exchanges", ON_A_PROJECT, one_long_test, rounds)


def misses(rounds):
    """one cassette with 100 and 1,000 misses, and as many later turns that no request reached"""
    commands = ["adopt -n --trace parameter.json", "adopt -n --prompts --trace prompt.json", "why --trace prompt.json"]
    _compare("misses", commands, lambda folder, times: in_a_child(inputs.write_misses, folder, 100 * times), rounds)


def _compare(what, commands, build, rounds):
    with tempfile.TemporaryDirectory() as small, tempfile.TemporaryDirectory() as large:
        build(small, 1)
        build(large, 10)
        row(f"ten times the {what}", f"{'1x s':>7}{'10x s':>8}{'growth':>8}{'1x MB':>7}{'10x MB':>8}")
        for command in commands:
            a, b = side_by_side((reccli(command), small), (reccli(command), large), rounds)
            growth = b.median / a.median
            figures = f"{a.median:7.2f}{b.median:8.2f}{growth:8.1f}{a.megabytes:7.0f}{b.megabytes:8.0f}"
            row(command[:50], figures, is_met=growth <= MOST_GROWTH and b.megabytes < MOST_MEGABYTES)
