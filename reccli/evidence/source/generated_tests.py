"""Decides whether importing a module could create tests that no `def` in it shows.

A call that runs on import can put tests into the caller's namespace, as pytest-bdd's `scenarios` does. So any such call
is suspect, unless it is known to be harmless.
"""

import ast
import re
import sys
from collections.abc import Iterator
from pathlib import Path

from reccli.caching import cached_on_owner
from reccli.evidence.source import scopes
from reccli.project.source_tree import Project

_NAMESPACE_FUNCTIONS = ("globals", "locals", "vars", "exec", "eval", "setattr")
_NAMESPACE_ATTRIBUTES = ("__dict__", "_getframe", "f_globals", "f_locals", "currentframe", "getmodule")
_HARMLESS_PACKAGES = frozenset(("pytest", "dotenv", *sys.stdlib_module_names))
_ABOUT_TESTS = re.compile("test|case|generat|scenario|suite", re.IGNORECASE)
_TAKES_A_LABEL = re.compile("get|logg", re.IGNORECASE)  # as in `getLogger(__name__)`


@cached_on_owner
def why_module_may_generate(project: Project, file: Path, module: ast.Module) -> str | None:
    if any(map(_touches_a_namespace, _run_on_import(module))):
        return f"{file.name} may generate tests"
    for node in scopes.members(module):
        if isinstance(node, ast.FunctionDef) and node.name in ("__getattr__", "__dir__"):
            return f"{file.name} may generate tests"
    return why_call_may_generate(project, module, module)


def why_call_may_generate(project: Project, module: ast.Module, scope: scopes.Scope) -> str | None:
    nodes = scopes.members(scope)
    for_effect = {id(node.value) for node in nodes if isinstance(node, ast.Expr)}
    for node in nodes:
        if isinstance(node, ast.Call) and _may_make_tests(project, module, node, for_effect=id(node) in for_effect):
            return f"{ast.unparse(node.func)}() may generate it"
    return None


def _run_on_import(module: ast.Module) -> Iterator[ast.AST]:
    """Yield the nodes that may run on import.

    They are the module's statements, its classes' bodies, and those of its own functions that these name.
    """
    functions = {node.name: node for node in scopes.members(module) if isinstance(node, scopes.FUNCTIONS)}
    pending = list(scopes.members(module))
    while pending:
        node = pending.pop()
        yield node
        if isinstance(node, scopes.DEFINITIONS):
            for decorator in node.decorator_list:
                pending += ast.walk(decorator)
        if isinstance(node, ast.ClassDef):
            pending += _in_class(node)
        elif isinstance(node, ast.Name) and node.id in functions:
            pending += ast.walk(ast.Module(functions.pop(node.id).body, []))


def _in_class(cls: ast.ClassDef) -> list[ast.AST]:
    nodes = list(scopes.members(cls))
    for node in cls.body:
        if isinstance(node, ast.FunctionDef) and node.name in ("__init_subclass__", "__new__", "__prepare__"):
            nodes += ast.walk(ast.Module(node.body, []))
    return nodes


def _touches_a_namespace(node: ast.AST) -> bool:
    if isinstance(node, ast.Name):
        return node.id in _NAMESPACE_FUNCTIONS
    if isinstance(node, ast.Attribute):
        return node.attr in _NAMESPACE_ATTRIBUTES or ast.unparse(node) in ("sys.modules", "inspect.stack")
    return isinstance(node, ast.Global)


def _may_make_tests(project: Project, module: ast.Module, call: ast.Call, *, for_effect: bool) -> bool:
    called = ast.unparse(call.func)
    origin = scopes.imports(module).get(re.split(r"\W", called)[0])
    package = (origin or "").partition(".")[0]
    if package in _HARMLESS_PACKAGES:
        return False
    names = [node.id for node in ast.walk(call) if isinstance(node, ast.Name)]
    if for_effect and _ABOUT_TESTS.search(" ".join([called, *names])):
        return True
    if origin is None:  # a builtin, or something of the module's own, whose code is looked at itself
        return False
    if package.startswith("pytest_"):
        return True
    if "__name__" in names and not _TAKES_A_LABEL.search(called):
        return True
    if for_effect and (call.args or call.keywords):
        return True
    return _reaches_into_its_caller(project, f"{origin}.{called.partition('.')[2]}".rstrip("."))


@cached_on_owner
def _reaches_into_its_caller(project: Project, dotted: str) -> bool:
    """Tell whether a function of the project could put tests into the module that calls it."""
    owner, _, name = dotted.rpartition(".")
    for file in project.modules_named(owner):
        helper = project.tree(file)
        if helper is None:
            return True
        if scopes.imports(helper).get(name, "").startswith("pytest_"):
            return True
        for node in scopes.members(helper):
            if isinstance(node, scopes.FUNCTIONS) and node.name == name and _uses_frames(node):
                return True
    return False


def _uses_frames(function: ast.AST) -> bool:
    for node in ast.walk(function):
        if isinstance(node, ast.Attribute) and node.attr != "__dict__" and _touches_a_namespace(node):
            return True
    return False
