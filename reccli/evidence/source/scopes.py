"""Finds in the syntax tree of a module or a class its imports, its tests, its strings and what runs on import."""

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
    """Return the nodes that run in a scope, also under `if`, `try`, `with` and loops, but not inside definitions."""
    return list(_within(ast.Module(scope.body, [])))


def _within(parent: ast.AST) -> Iterator[ast.AST]:
    for node in ast.iter_child_nodes(parent):
        yield node
        if not isinstance(node, DEFINITIONS):
            yield from _within(node)


@cached_on_owner
def imports(module: ast.Module) -> dict[str, str]:
    """Return the dotted origin of each name that a module imports."""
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


def is_test_class(node: ast.ClassDef) -> bool:
    """Tell whether pytest, as it comes, collects a class."""
    lines = [ast.unparse(each) for each in node.body if isinstance(each, ast.Assign)]
    if "__test__ = False" in lines:
        return False
    if "__test__ = True" in lines or any("TestCase" in ast.unparse(base) for base in node.bases):
        return True
    has_init = any(isinstance(each, FUNCTIONS) and each.name == "__init__" for each in node.body)
    return node.name.startswith("Test") and not has_init


@cached_on_owner
def all_nodes(module: ast.Module) -> list[ast.AST]:
    return list(ast.walk(module))


def strings(module: ast.Module) -> Iterator[str]:
    """Yield the strings that a module's code uses. Docstrings are left out, like comments."""
    prose = {id(node.value) for node in all_nodes(module) if isinstance(node, ast.Expr)}
    for node in all_nodes(module):
        if isinstance(node, ast.Constant) and isinstance(node.value, str) and id(node) not in prose:
            yield node.value
