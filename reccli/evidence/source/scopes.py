"""What runs in a module or a class as it is imported."""

import ast
from collections.abc import Iterator
from typing import TypeAlias

from reccli.caching import cached_on_owner

Scope: TypeAlias = ast.Module | ast.ClassDef
Definition: TypeAlias = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
DEFINITIONS = (*FUNCTIONS, ast.ClassDef)


@cached_on_owner
def members(scope: Scope) -> list[ast.AST]:
    """Under `if`, `try`, `with` and loops too, but not inside definitions."""
    return list(_within(ast.Module(scope.body, [])))


def _within(parent: ast.AST) -> Iterator[ast.AST]:
    for node in ast.iter_child_nodes(parent):
        yield node
        if not isinstance(node, DEFINITIONS):
            yield from _within(node)


@cached_on_owner
def imports(module: ast.Module) -> dict[str, str]:
    """The dotted origin of each imported name."""
    found = {}
    for node in members(module):
        if isinstance(node, ast.Import):
            for alias in node.names:
                found[alias.asname or alias.name.partition(".")[0]] = alias.name
        elif isinstance(node, ast.ImportFrom):
            for alias in node.names:
                found[alias.asname or alias.name] = f"{node.module or ''}.{alias.name}".lstrip(".")
    return found


def tests(scope: Scope) -> dict[tuple[str, ...], ast.AST]:
    found: dict[tuple[str, ...], ast.AST] = {}
    for node in members(scope):
        if isinstance(node, ast.ClassDef):
            for names, test in tests(node).items():
                found[node.name, *names] = test
        elif isinstance(node, FUNCTIONS) and node.name.startswith("test"):
            found[(node.name,)] = node
    return found


def strings(module: ast.Module) -> Iterator[str]:
    """Those that code uses. A docstring is as good as a comment."""
    prose = {id(node.value) for node in ast.walk(module) if isinstance(node, ast.Expr)}
    for node in ast.walk(module):
        if isinstance(node, ast.Constant) and isinstance(node.value, str) and id(node) not in prose:
            yield node.value
