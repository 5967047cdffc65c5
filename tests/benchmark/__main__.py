import argparse
import compileall
from pathlib import Path

from tests.benchmark import growth, serving, speed
from tests.support import ROOT


def folder(name):
    return Path(name).resolve(strict=True)


parser = argparse.ArgumentParser("python -m tests.benchmark", description="The folders are only read.")
parser.add_argument("--rounds", type=int, default=5, help="how often each command runs")
parts = parser.add_subparsers(required=True)
for run, *folders in [
    (speed.recordings, "llama_stack_recordings"),
    (speed.hooks, "llama_stack_tests", "cassette_tests"),
    (speed.monorepo, "project"),
    (speed.rerun,),
    (serving.serve, "llama_stack_recordings", "aimock_project"),
    (speed.edits,),
    (growth.chunks,),
    (growth.files, "llama_stack_recordings"),
    (growth.projects,),
]:
    part = parts.add_parser(run.__name__, help=run.__doc__)
    part.set_defaults(run=run)
    for name in folders:
        part.add_argument(name, type=folder)

options = vars(parser.parse_args())
compileall.compile_dir(ROOT / "reccli", quiet=1)  # as an installation would have
options.pop("run")(**options)
