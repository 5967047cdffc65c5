"""Which layer may import and do what. test_code_rules.py has the rules about single statements."""

import ast
import graphlib
import inspect
import re
import sys
from importlib import import_module

import pytest

from reccli import containers, dialects
from reccli.cli import app
from tests.support import CAPITAL, CASSETTE, ROOT, run
from tests.test_code_rules import nodes_of

FEATURES = "show diff check edit prune mend serve rerun"
SHARED = "output live requests meaning secrets rewrite evidence project"
# Each layer may import those after it. Layers that stand together know nothing of each other.
LAYERS = [
    "cli",
    FEATURES,
    *SHARED.split(),
    "recording",
    "containers dialects",
    "wire",
    "model",
    "patterns",
    "errors",
    "caching limits plurals signals",
]
HOMES = {  # patterns for the only files that may import a library
    "typer": r"cli/.*|output/options.py|.*command.py",
    "httpx": r"live/client.py",
    "socket": r"serve/(listener|web_server).py",
    "uvicorn": r"serve/web_server.py",
    "rich": r"output/.*",
    "subprocess": r"evidence/processes.py|project/git.py|output/streams.py|edit/editor.py",
    "tempfile": r"evidence/.*|project/.*|edit/editor.py",
}
# Apart from these, a feature reaches the disk only through a workspace.
ON_DISK = r"(\w+/(.*_folder|file_sets|revisions|trace_log|editor|textconv|request_file|gathering)).py"
HTTP_OR_SCHEMA = r"\| +(httpx|httpcore|h11|uvicorn|http\.client|ssl|jsonschema|referencing)\b"
DEPTH = {name: depth for depth, names in enumerate(LAYERS) for name in names.split()}
MODULES = [path.relative_to(ROOT / "reccli") for path in sorted((ROOT / "reccli").rglob("*.py"))]


def imports(module):
    for node in nodes_of(ROOT / "reccli" / module):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from ([*node.module.split("."), alias.name] for alias in node.names)


@pytest.mark.parametrize("layer", DEPTH)
def test_imports_point_down(layer):
    modules = [module for module in MODULES if module.parts[0].removesuffix(".py") == layer]
    assert modules
    for module in modules:
        for package, *inner in imports(module):
            if package == "reccli" and inner[0] not in (layer, "__version__"):
                assert DEPTH[inner[0]] > DEPTH[layer], f"{module} imports {inner[0]}"
            assert re.fullmatch(HOMES.get(package, ".*"), module.as_posix()), f"{module} imports {package}"


def test_the_tests_have_the_folders_of_the_source():
    def list_packages(name):
        return {path.parent.name for path in (ROOT / name).glob("*/__init__.py")}

    assert list_packages("reccli") <= DEPTH.keys()
    assert list_packages("tests") - list_packages("reccli") == {"benchmark", "journeys", "warm_pytest"}
    assert set(FEATURES.split()) <= list_packages("tests")


def modules_of(*layers):
    return [module for module in MODULES if module.parts[0] in " ".join(layers).split()]


def names_used(module):
    calls = [node.func for node in nodes_of(ROOT / "reccli" / module) if isinstance(node, ast.Call)]
    return {ast.unparse(call) for call in calls}


def test_no_modules_import_each_other_in_a_circle():
    names = {module: ("reccli", *module.with_suffix("").parts) for module in MODULES}
    names = {module: name[:-1] if module.stem == "__init__" else name for module, name in names.items()}
    known = set(names.values())
    graph = {
        name: {tuple(parts) if tuple(parts) in known else tuple(parts[:-1]) for parts in imports(module)}
        for module, name in names.items()
    }
    assert known <= set(graphlib.TopologicalSorter(graph).static_order())


def test_only_containers_import_a_recorder():
    recorders = set(containers.CONTAINERS)
    for module in modules_of(FEATURES, "cli output live requests meaning secrets rewrite"):
        for parts in imports(module):
            assert parts[1:2] != ["containers"] or recorders.isdisjoint(parts[2:3]), f"{module} imports {parts}"


@pytest.mark.parametrize("name", sorted(set(containers.CONTAINERS) - {"look_alikes", "json_lines"}))
def test_each_container_has_marks_for_its_damaged_files(name):
    container = import_module(f"reccli.containers.{name}").CONTAINER
    assert container.json_marks or container.text_marks


def test_each_container_with_body_files_is_listed():
    sources = {name: inspect.getsource(import_module(f"reccli.containers.{name}")) for name in containers.CONTAINERS}
    listed = set(containers.WITH_BODY_FILES)
    assert {name for name, source in sources.items() if "def recordings_for_bodies" in source} == listed


@pytest.mark.parametrize("dialect", dialects.DIALECTS, ids=lambda dialect: dialect.NAME)
def test_each_dialect_has_an_error_body(dialect):
    assert dialect.error_reply(429, "Slow down").body


def imports_from(module, *names):
    return any(".".join(parts).startswith(names) for parts in imports(module))


def test_logic_does_not_touch_the_disk():
    """Logic is every file of a feature that has no workspace, and all of four shared packages."""
    on_disk = re.compile(
        r"open|os\.(?!path\.)\w+|os\.path\.(exists|lexists|is\w{3,4}|realpath|getsize)"
        r"|.*\.(read_bytes|read_text|write_bytes|write_text|is_file|is_dir|iterdir|r?glob|unlink|mkdir)"
    )
    logic = [module for module in modules_of(FEATURES) if not imports_from(module, "reccli.project.workspace")]
    for module in [*logic, *modules_of("requests meaning secrets rewrite")]:
        if not re.fullmatch(ON_DISK, module.as_posix()):
            assert not list(filter(on_disk.fullmatch, names_used(module))), module
            assert not imports_from(module, "shutil", "reccli.project.load", "reccli.project.save"), module


def test_only_commands_and_output_print_or_exit():
    printing = {"print", "input", "sys.exit", "sys.stdout.write", "sys.stderr.write"}
    for module in set(MODULES) - set(modules_of("cli output __main__.py")):
        if "probe" not in module.parts and module.stem != "textconv":
            assert not names_used(module) & printing, module


def test_nothing_read_from_disk_is_cached_for_the_life_of_the_process():
    with_a_workspace = [module for module in MODULES if imports_from(module, "reccli.project.workspace")]
    for module in [*modules_of("project evidence cli"), *with_a_workspace]:
        assert not [parts for parts in imports(module) if parts in (["functools", "cache"], ["functools", "lru_cache"])]


def test_commands_neither_plan_nor_pair_nor_rewrite():
    commands = [module for module in MODULES if module.stem.endswith("command")]
    assert len(commands) == len(app.COMMANDS)
    for module in commands:
        assert not names_used(module) & {"Create", "Replace", "Rename", "Delete", "Pair", "Refused", "Verdict"}, module
        assert ["reccli", "recording", "writing"] not in list(imports(module)), module


@pytest.mark.parametrize("arguments", [["--version"], ["show", "--json", CAPITAL]])
def test_a_command_loads_only_what_it_needs(arguments):
    result = run(sys.executable, "-X", "importtime", "-m", "reccli", *arguments)
    assert result.out.startswith(("reccli 0.", "{"))
    assert not re.search(r"\| +(rich|yaml|pydantic|deepdiff|rapidfuzz|jsonpath_ng|brotli|zstandard)\b", result.err)
    assert not re.search(HTTP_OR_SCHEMA, result.err)


def test_the_git_driver_loads_no_http_or_schema_library():
    script = "from reccli.diff.textconv import main; main()"
    result = run(sys.executable, "-X", "importtime", "-c", script, CASSETTE)
    assert "The capital of France is Paris." in result.out
    assert not re.search(HTTP_OR_SCHEMA, result.err)
