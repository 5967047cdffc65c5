import ast
import re
import sys

import pytest

from tests.support import CAPITAL, ROOT, run

# Each layer may import those after it. Layers that stand together know nothing of each other.
LAYERS = [
    "cli",
    "render",
    "ops",
    "evidence",
    "files",
    "recording",
    "containers dialects",
    "wire",
    "errors model",
    "limits plurals signals",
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


@pytest.mark.parametrize("arguments", [["--version"], ["show", "--json", CAPITAL]])
def test_a_command_loads_only_what_it_needs(arguments):
    result = run(sys.executable, "-X", "importtime", "-m", "reccli", *arguments)
    assert result.out.startswith(("reccli 0.", "{"))
    assert not re.search(r"\| +(rich|yaml|deepdiff|rapidfuzz|jsonpath_ng|brotli|zstandard)\b", result.err)
