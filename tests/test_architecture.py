import ast
import re
import sys

import pytest

from reccli import containers
from tests.support import CAPITAL, ROOT, run

# Each layer may import those after it. Layers that stand together know nothing of each other.
LAYERS = [
    "cli",
    "render workspace",
    "ops",
    "evidence",
    "files",
    "recording",
    "containers dialects",
    "wire",
    "model",
    "patterns",
    "errors",
    "caching limits plurals signals",
]
HOMES = {
    "typer": {"cli"},
    "rich": {"cli", "render"},
    "subprocess": {"cli", "evidence", "files"},
    "tempfile": {"cli", "evidence", "files"},
}
DEPTH = {name: depth for depth, names in enumerate(LAYERS) for name in names.split()}
MODULES = [path.relative_to(ROOT / "reccli") for path in sorted((ROOT / "reccli").rglob("*.py"))]


def imports(module):
    for node in ast.walk(ast.parse((ROOT / "reccli" / module).read_bytes())):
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
            assert layer in HOMES.get(package, {layer}), f"{module} imports {package}"


def modules_of(*layers):
    return [module for module in MODULES if module.parts[0] in layers]


def names_used(module):
    nodes = list(ast.walk(ast.parse((ROOT / "reccli" / module).read_bytes())))
    calls = [node.func for node in nodes if isinstance(node, ast.Call)]
    return {ast.unparse(call) for call in calls}


def test_operations_views_and_commands_name_no_recorder():
    recorders = {*containers.CONTAINERS, "common"}
    for module in modules_of("ops", "render", "cli"):
        assert not re.search(
            r"(?i)llama.?stack|vcr|\bogx\b|httprr|\bnock\b", (ROOT / "reccli" / module).read_text("utf-8")
        ), module
        for parts in imports(module):
            assert parts[1:2] != ["containers"] or recorders.isdisjoint(parts[2:3]), f"{module} imports {parts}"


def test_operations_do_not_touch_the_disk():
    on_disk = re.compile(
        r"open|os\.(?!path\.)\w+|os\.path\.(exists|lexists|is\w{3,4}|realpath|getsize)"
        r"|.*\.(read_bytes|read_text|write_bytes|write_text|is_file|is_dir|iterdir|r?glob|unlink|mkdir)"
    )
    for module in modules_of("ops"):
        assert not list(filter(on_disk.fullmatch, names_used(module))), module
        assert not [parts for parts in imports(module) if parts[:2] == ["reccli", "files"] or parts[0] == "shutil"], (
            module
        )


def test_commands_neither_plan_nor_pair_nor_rewrite():
    for module in modules_of("cli"):
        assert not names_used(module) & {"Create", "Replace", "Rename", "Delete", "Pair", "Refused", "Verdict"}, module
        assert ["reccli", "recording", "writing"] not in list(imports(module)), module


@pytest.mark.parametrize("arguments", [["--version"], ["show", "--json", CAPITAL]])
def test_a_command_loads_only_what_it_needs(arguments):
    result = run(sys.executable, "-X", "importtime", "-m", "reccli", *arguments)
    assert result.out.startswith(("reccli 0.", "{"))
    assert not re.search(r"\| +(rich|yaml|deepdiff|rapidfuzz|jsonpath_ng|brotli|zstandard)\b", result.err)
