"""Wall-time ratios against the scripts that reccli replaces. Not part of the test run.

    python -m tests.benchmark FOLDER            ratios, side by side, best of five
    python -m tests.benchmark FOLDER --scaling  growth at ten times the files and ten times the chunks, best of three
    python -m tests.benchmark FOLDER --hooks CASSETTES  two projects' tests, with their source, best of three

FOLDER holds Llama Stack recordings. It is only read. Needs jq, and a POSIX system for the memory figures.
"""

import argparse
import compileall
import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import time
from pathlib import Path

from tests.support import ROOT, cassette, chat, http, interaction, llama_stack, save, sse

RECCLI, TEXTCONV = (str(Path(sysconfig.get_path("scripts"), name)) for name in ("reccli", "reccli-textconv"))

EACH_FILE = "import sys, pathlib\nfor path in pathlib.Path(sys.argv[1]).rglob('*.json'):\n    "
FLOOR = "import orjson\n" + EACH_FILE + "orjson.loads(path.read_bytes())"
NORMALIZER = (
    "import json\n"
    + EACH_FILE
    + "d = json.loads(path.read_text()); json.dumps(d, sort_keys=True) == json.dumps(d, sort_keys=True)"
)
YAML_FLOOR = (
    "import pathlib, yaml\nfor path in pathlib.Path().rglob('*.yaml'):\n"
    "    yaml.compose(path.read_bytes(), Loader=yaml.CSafeLoader)"
)
EMPTY_TYPER = "import typer\napp = typer.Typer()\napp.command('a')(lambda: None)\napp.command('b')(lambda: None)\napp()"
JQ_TEXT = """[.response.body | if type == "array" then .[] else . end
  | .__data__?.choices?[0]? | (.delta.content // .message.content // .text // empty)] | join("")"""


def measure(command, folder=None):
    """Seconds, and peak memory in MB."""
    start = time.perf_counter()
    process = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode not in (0, 1):
        sys.exit(f"{command[:3]} exited with {process.returncode}")
    return time.perf_counter() - start, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)


def side_by_side(first, second, rounds):
    """The best of each (command, folder). They take turns, so that a slow spell of the machine hits both."""
    runs = [(measure(*first), measure(*second)) for _ in range(rounds)]
    return map(min, zip(*runs, strict=True))


def ratios(folder):
    files = sorted(folder.rglob("*.json"), key=lambda path: path.stat().st_size)
    small = files[len(files) // 2]
    floor, typer = [sys.executable, "-c", FLOOR, "."], [sys.executable, "-c", EMPTY_TYPER, "a"]
    cases = [
        (
            "show --json",
            [RECCLI, "show", "--json", "."],
            "jq",
            ["jq", "-r", JQ_TEXT, *(f.relative_to(folder) for f in files)],
            1.0,
        ),
        ("ls", [RECCLI, "ls"], "read and parse", floor, 3.0),
        ("prune", [RECCLI, "prune"], "read and parse", floor, 3.0),
        (
            "normalize --check",
            [RECCLI, "normalize", "--check"],
            "load, dump twice",
            [sys.executable, "-c", NORMALIZER, "."],
            0.5,
        ),
        ("show, one file", [RECCLI, "show", small], "empty Typer app", typer, 1.5),
        ("reccli-textconv", [TEXTCONV, small], "empty Typer app", typer, 0.5),
    ]
    print(f"{'command':<20}{'seconds':>8}  {'against':<18}{'seconds':>8}{'ratio':>7}{'target':>8}")
    for name, ours, other, theirs, target in cases:
        (a, _), (b, _) = side_by_side((ours, folder), (theirs, folder), rounds=5)
        print(
            f"{name:<20}{a:8.3f}  {other:<18}{b:8.3f}{a / b:7.2f}{target:8.1f}{'  MISSED' * (a / b > target)}",
            flush=True,
        )


def hooks(cassettes, llama_stack_tests):
    """Each is a project's `tests` folder, in which there is nothing to delete."""
    yaml_floor, json_floor = [sys.executable, "-c", YAML_FLOOR], [sys.executable, "-c", FLOOR, "."]
    cases = [
        ("prune --hook --dry-run", cassettes, yaml_floor, 0.3),
        ("check", cassettes, yaml_floor, 1.8),
        ("ls", cassettes, yaml_floor, 1.0),
        ("prune --hook --dry-run", llama_stack_tests, json_floor, 1.5),
        ("ls", llama_stack_tests, json_floor, 2.5),
    ]
    print(f"{'command':<24}{'folder':<12}{'seconds':>8}{'floor':>8}{'ratio':>7}{'target':>8}")
    for command, folder, floor, target in cases:
        (a, _), (b, _) = side_by_side(([RECCLI, *command.split()], folder), (floor, folder), rounds=3)
        figures = f"{a:8.2f}{b:8.2f}{a / b:7.2f}{target:8.1f}{'  MISSED' * (a / b > target)}"
        print(f"{command:<24}{folder.parent.name:<12}{figures}", flush=True)


def growth(label, commands, small, large):
    print(f"\n{label:<44}{'1x s':>7}{'10x s':>8}{'growth':>8}{'1x MB':>7}{'10x MB':>8}")
    for command in commands:
        ours = [RECCLI, *command.split()]
        (a, a_memory), (b, b_memory) = side_by_side((ours, small), (ours, large), rounds=3)
        print(
            f"{command:<44}{a:7.2f}{b:8.2f}{b / a:8.1f}{a_memory:7.0f}{b_memory:8.0f}{'  MISSED' * (b / a > 12)}",
            flush=True,
        )


def write_streams(folder, count):
    for name, every in (("a", count), ("b", 100)):
        words = [f" other{i}" if i % every == 50 else f" word{i * 7919 % 1000}" for i in range(count)]
        events = chat(*words, logprobs=True, id=f"chatcmpl-{name}")
        save(folder / f"{name}.json", llama_stack(events, test_id=f"tests/test_long.py::test_{name}"))
    body = sse(events)
    save(folder / "c.yaml", cassette(interaction(body)))
    save(folder / "d.http", http(body, cuts=range(0, len(body), 300)))


def scaling(folder, only):
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        if only != "files":
            # In a child, since a process inherits its parent's peak memory.
            for count in (10_000, 100_000):
                script = f"from tests.benchmark import *; write_streams(Path({str(scratch / str(count))!r}), {count})"
                subprocess.run([sys.executable, "-c", script], cwd=ROOT, check=True)
            reading = [
                "show a.json",
                "show --tokens a.json",
                "show --chunks a.json",
                "show --json a.json",
                "show --html - a.json",
            ]
            reading += ["diff a.json b.json", "diff --raw a.json b.json", "get $..content a.json", "check a.json", "ls"]
            edits = ("edit --text new", "set $.response.body[*]..created 1", "normalize --all", "redact -p word7")
            writing = [f"{edit} -n {file}" for file in ("a.json", "c.yaml", "d.http") for edit in edits]
            growth("10,000 and 100,000 chunks", reading + writing, scratch / "10000", scratch / "100000")
        if only != "chunks":
            for copies in (1, 10):
                for number in range(copies):
                    shutil.copytree(folder, scratch / f"x{copies}" / str(number))
            commands = [
                "ls",
                "show --json .",
                "show .",
                "get $.request.model .",
                "diff . .",
                "check",
                "prune",
                "normalize -n",
            ]
            commands += [
                "normalize --all -n",
                "redact -n",
                "set -n $.request.headers 1 .",
                "unset -n $.request.headers .",
                "mv -n a.py b.py",
            ]
            growth("the folder, and ten copies of it", commands, scratch / "x1", scratch / "x10")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--scaling", nargs="?", const="both", choices=["both", "files", "chunks"])
    parser.add_argument("--hooks", type=Path, metavar="CASSETTES")
    options = parser.parse_args()
    compileall.compile_dir(ROOT / "reccli", quiet=1)  # as an installation would have
    if options.hooks:
        hooks(options.hooks.resolve(), options.folder.resolve())
    elif options.scaling:
        scaling(options.folder.resolve(), options.scaling)
    else:
        ratios(options.folder.resolve())
