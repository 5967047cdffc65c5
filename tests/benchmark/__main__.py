import argparse
import compileall
from pathlib import Path

from tests.benchmark import comparing, growth, projects, serving, speed
from tests.support import ROOT


def existing_path(name):
    path = Path(name).absolute()  # an environment's interpreter is a link, which must not be followed
    path.stat()
    return path


parser = argparse.ArgumentParser("python -m tests.benchmark", description="No file in the given folders is changed.")
parser.add_argument("--rounds", type=int, default=5, help="how often each command runs")
parts = parser.add_subparsers(required=True)
for run, *folders in [
    (speed.recordings, "llama_stack_recordings"),
    (speed.hooks, "llama_stack_tests", "cassette_tests"),
    (speed.monorepo, "project"),
    (projects.project, "folder", "test"),
    (speed.other_files,),
    (speed.trace, "project", "interpreter"),
    (speed.rerun,),
    (comparing.models,),
    (serving.serve, "llama_stack_recordings", "aimock_project"),
    (serving.load, "aimock_project"),
    (speed.edits,),
    (growth.chunks,),
    (growth.files, "llama_stack_recordings"),
    (growth.projects,),
    (growth.misses,),
]:
    part = parts.add_parser(run.__name__, help=run.__doc__)
    part.set_defaults(run=run)
    for name in folders:
        part.add_argument(name, type=str if name == "test" else existing_path)

options = vars(parser.parse_args())
compileall.compile_dir(ROOT / "reccli", quiet=1)  # as an installation would have
options.pop("run")(**options)
