"""Whether a test is still in its file. Files are parsed, never imported, and any doubt counts for the test."""

import ast
import re
import warnings
from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple

_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_MAKES_NAMES = re.compile(rb"\b(?:globals|locals|vars|exec|__getattr__|__dict__|sys\.modules)\b|(?<![.\w])setattr\b")
_HARMLESS_BASES = re.compile(r"object|(?:unittest\.)?(?:IsolatedAsyncio)?TestCase")
_ABOUT_TESTS = re.compile("test|case|generat|__name__", re.IGNORECASE)
_PYTESTS_OWN = re.compile(r"(?:pytest\.|mark\.)")


class Presence(NamedTuple):
    state: Literal["there", "gone", "unsure"]
    reason: str = ""


THERE = Presence("there")


class _Module(NamedTuple):
    tree: ast.Module
    makes_names: bool


@cache
def _parse(file: Path) -> _Module | None:
    try:
        text = file.read_bytes()
        with warnings.catch_warnings(action="ignore"):
            return _Module(ast.parse(text), bool(_MAKES_NAMES.search(text)))
    except (OSError, SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def tree(file: Path) -> ast.Module | None:
    module = _parse(file)
    if module:
        return module.tree
    return None


@cache
def modules_in(folder: Path) -> list[Path]:
    return sorted(folder.glob("*.py"))


def is_test_module(file: Path) -> bool:
    return file.stem.startswith("test") or file.stem.endswith("_test")


def defines(file: Path, names: tuple[str, ...]) -> bool:
    return presence(file, names, nested=True).state == "there"


@cache
def presence(file: Path, names: tuple[str, ...], *, nested: bool = False) -> Presence:
    """With `nested`, the first name may be a class inside another, as a cassette's name leaves the outer ones out."""
    module = _parse(file)
    if module is None:
        return Presence("unsure", f"{file.name} cannot be parsed")
    if not names or not all(name.isidentifier() for name in names):
        return Presence("unsure", "its id is not that of a Python function")
    scopes: list[ast.Module | ast.ClassDef] = [module.tree]
    if nested and len(names) > 1:
        scopes += [
            node
            for node in ast.walk(module.tree)
            if isinstance(node, ast.ClassDef) and any(isinstance(inner, ast.ClassDef) for inner in node.body)
        ]
    found = _best([_find(scope, names, module.tree, ()) for scope in scopes])
    if found.state == "gone" and module.makes_names:
        return Presence("unsure", f"{file.name} may generate tests")
    if found.state == "gone":
        return Presence("gone", f"{found.reason} is gone from {file.name}")
    return found


def _best(found: Sequence[Presence]) -> Presence:
    return min(found, key=lambda each: ("there", "unsure", "gone").index(each.state))


def _statements(scope: ast.AST) -> Iterator[ast.AST]:
    """All that runs in a scope, under `if`, `try`, `with` and loops too, but not inside definitions."""
    for node in ast.iter_child_nodes(scope):
        yield node
        if not isinstance(node, _DEFINITIONS):
            yield from _statements(node)


@cache
def _members(scope: ast.Module | ast.ClassDef) -> list[ast.AST]:
    return list(_statements(ast.Module(scope.body, [])))


def _find(
    scope: ast.Module | ast.ClassDef, names: tuple[str, ...], module: ast.Module, seen: tuple[ast.AST, ...]
) -> Presence:
    name, rest = names[0], names[1:]
    found = [Presence("gone", name)]
    for node in _members(scope):
        if isinstance(node, _DEFINITIONS) and node.name == name:
            if not rest:
                return THERE
            if not isinstance(node, ast.ClassDef):
                return Presence("unsure", f"a plugin may collect it from inside {name}")
            found.insert(0, _find_in_class(node, rest, module, seen))
        elif reason := _may_supply(node, name):
            found.append(Presence("unsure", reason))
    return _best(found)


def _find_in_class(
    cls: ast.ClassDef, names: tuple[str, ...], module: ast.Module, seen: tuple[ast.AST, ...]
) -> Presence:
    found = [_find(cls, names, module, (*seen, cls))]
    if found[0].state == "there":
        return THERE
    if cls.keywords or _has_foreign_decorator(cls) or _is_handed_around(cls.name, module):
        found.append(Presence("unsure", f"tests may be added to {cls.name} as it is imported"))
    for base in map(ast.unparse, cls.bases):
        local = [node for node in _members(module) if isinstance(node, ast.ClassDef) and node.name == base]
        parents = [node for node in local if node is not cls and node not in seen]
        found += [_find_in_class(parent, names, module, (*seen, cls)) for parent in parents]
        if not parents and not _HARMLESS_BASES.fullmatch(base):
            found.append(Presence("unsure", f"{cls.name} may inherit it from {base}"))
    return _best(found)


def _may_supply(node: ast.AST, name: str) -> str | None:
    """Why a statement might bind a name that no `def` or `class` does."""
    if isinstance(node, ast.alias) and (node.asname or node.name) in (name, "*"):
        return f"{name} may be imported"
    if isinstance(node, ast.Name) and node.id == name and isinstance(node.ctx, ast.Store):
        return f"{name} is assigned, not defined"
    if isinstance(node, _DEFINITIONS) and name.startswith(node.name + "_") and _has_foreign_decorator(node):
        return f"a decorator may generate it from {node.name}"
    if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
        called = ast.unparse(node.value.func)
        is_harmless = called.startswith(("pytest.", "unittest.", "logging."))
        if not is_harmless and _ABOUT_TESTS.search(called + _names_in(node)):
            return f"{called}() may generate it"
    return None


def _names_in(node: ast.AST) -> str:
    return " ".join(inner.id for inner in ast.walk(node) if isinstance(inner, ast.Name))


def _has_foreign_decorator(node: ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef) -> bool:
    return any(not _PYTESTS_OWN.match(ast.unparse(decorator)) for decorator in node.decorator_list)


def _is_handed_around(name: str, module: ast.Module) -> bool:
    """Whether code outside any function uses the class, as in `Suite.test_x = ...` or `add_tests(Suite)`."""
    return any(isinstance(node, ast.Name) and node.id == name for node in _members(module))


@cache
def tests_in(file: Path) -> list[tuple[str, ...]]:
    def below(scope: ast.Module | ast.ClassDef) -> Iterator[tuple[str, ...]]:
        for node in _members(scope):
            if isinstance(node, ast.ClassDef):
                yield from ((node.name, *names) for names in below(node))
            elif isinstance(node, _DEFINITIONS) and node.name.startswith("test"):
                yield (node.name,)

    module = tree(file)
    if module:
        return list(below(module))
    return []


def likeliest(old: tuple[str, ...], candidates: Sequence[tuple[str, ...]]) -> tuple[str, ...] | None:
    """The test that an old one seems to have been renamed to."""
    bare = {"::".join(names).replace("test_", ""): names for names in candidates}
    close = get_close_matches("::".join(old).replace("test_", ""), bare, n=1, cutoff=0.55)
    if close:
        return bare[close[0]]
    return None
