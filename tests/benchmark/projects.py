"""Every command and hook on a whole project, as a ratio to merely parsing that project's recordings."""

import shutil
import subprocess
import tempfile
from pathlib import Path

from tests.benchmark.speed import ratios
from tests.benchmark.timing import python, reccli

# What a command may cost. One that changes files reads them back, and so parses them three times.
TARGETS = {
    "ls": 2.3,
    "ls --totals": 3.5,
    "show --test {test}": 1.3,
    "show --json .": 3.0,
    "get $.request.url .": 2.3,
    "check": 3.5,
    "redact --check": 4.0,
    "normalize --check": 4.0,
    "diff . {copy}": 3.0,
    "diff --summary . {copy}": 6.0,
    "serve --run true": 3.0,
    "prune": 3.0,
    "rerun -n . --url http://127.0.0.1:9 --output {scratch}/results": 6.0,
    "replace -n {test} other": 6.0,
    "unset -n $.request.headers.accept .": 6.0,
    "rekey --check": 2.3,
    "prune --hook -n": 1.3,
    "normalize --hook -n .": 4.0,
    "redact --hook -n .": 8.0,
    "check --hook .": 3.5,
}
PARSE_EACH = """
import orjson, pathlib, sys, yaml
for name in pathlib.Path(sys.argv[1]).read_text().splitlines():
    data = pathlib.Path(name).read_bytes()
    if name.endswith((".yaml", ".yml")):
        list(yaml.compose_all(data, Loader=yaml.CSafeLoader))
    elif name.endswith((".json", ".har")):
        orjson.loads(data)
"""


def project(folder, test, rounds):
    """every command and hook on a folder of tests, given the name of one test that has recordings"""
    with tempfile.TemporaryDirectory() as scratch:
        copy, listed = shutil.copytree(folder, f"{scratch}/copy", symlinks=True), Path(scratch, "recordings.txt")
        recordings = subprocess.run(reccli("ls -l"), cwd=folder, capture_output=True, text=True).stdout.splitlines()
        cassettes = [path.relative_to(folder).as_posix() for path in folder.rglob("*.yaml")]
        listed.write_text("\n".join({*recordings, *cassettes}))
        floor = python(PARSE_EACH, listed)
        cases = []
        for command, target in TARGETS.items():
            arguments = reccli(command.format(test=test, copy=copy, scratch=scratch))
            cases.append((command.partition(" --url")[0], arguments, floor, folder, target))
        ratios(cases, rounds)
