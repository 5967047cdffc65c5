"""Decides whether a test is still in its file. A test counts as gone only if nothing in the module could create it."""

import ast
import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path

from reccli.caching import cached_on_owner
from reccli.evidence.source import generated_tests, scopes
from reccli.evidence.source.scopes import Definition, Scope
from reccli.project.source_tree import Project

HARMLESS_BASES = re.compile(r"object|(?:unittest\.)?(?:IsolatedAsyncio)?TestCase")
_PYTESTS_OWN = ("pytest.", "mark.")


class State(IntEnum):
    """Whether a test exists. A lower value is a stronger sign that it does."""

    THERE = 0
    UNSURE = 1
    GONE = 2


@dataclass(frozen=True)
class Presence:
    state: State
    reason: str = ""

    @property
    def is_gone(self) -> bool:
        return self.state is State.GONE


THERE = Presence(State.THERE)


def unsure(reason: str) -> Presence:
    return Presence(State.UNSURE, reason)


def most_present(found: Sequence[Presence]) -> Presence:
    return min(found, key=lambda each: each.state)


def defines(project: Project, file: Path, names: tuple[str, ...]) -> bool:
    return find_test(project, file, names, by_cassette=True).state is State.THERE


@cached_on_owner
def find_test(project: Project, file: Path, names: tuple[str, ...], *, by_cassette: bool = False) -> Presence:
    """Look for a test in a module.

    With `by_cassette`, the names come from a cassette's name, which gives only the innermost class, and gives it by its
    own name rather than by its name in the module.
    """
    module = project.tree(file)
    if module is None:
        return unsure(f"{file.name} cannot be parsed")
    if not names or not all(name.isidentifier() for name in names):
        return unsure("its id is not that of a Python function")
    search = _Search(project, module)
    found = search.in_scope(module, names, ())
    if found.is_gone and by_cassette:
        found = most_present([found, *search.under_other_names(names)])
    if not found.is_gone:
        return found
    if reason := generated_tests.why_module_may_generate(project, file, module):
        return unsure(reason)
    return Presence(State.GONE, f"{found.reason} is gone from {file.name}")


class _Search:
    def __init__(self, project: Project, module: ast.Module) -> None:
        self.project = project
        self.module = module

    def in_scope(self, scope: Scope, names: tuple[str, ...], seen: tuple[ast.AST, ...]) -> Presence:
        name, inner = names[0], names[1:]
        found = [Presence(State.GONE, name)]
        for node in _list_bindings(scope):
            if isinstance(node, scopes.DEFINITIONS) and node.name == name:
                if not inner:
                    return THERE
                if not isinstance(node, ast.ClassDef):
                    return unsure(f"a plugin may collect it from inside {name}")
                found.insert(0, self._in_class(node, inner, seen))
            elif reason := _may_supply(node, name):
                found.append(unsure(reason))
        return most_present(found)

    def _in_class(self, cls: ast.ClassDef, names: tuple[str, ...], seen: tuple[ast.AST, ...]) -> Presence:
        seen = (*seen, cls)
        found = [self.in_scope(cls, names, seen)]
        if found[0].state is State.THERE:
            return THERE
        if cls.keywords or _has_foreign_decorator(cls) or self._is_handed_around(cls.name):
            found.append(unsure(f"tests may be added to {cls.name} as it is imported"))
        if reason := generated_tests.why_call_may_generate(self.project, self.module, cls):
            found.append(unsure(reason))
        for base in map(ast.unparse, cls.bases):
            parents = [parent for parent in self._classes() if parent.name == base and parent not in seen]
            found += [self._in_class(parent, names, seen) for parent in parents]
            if not parents and not HARMLESS_BASES.fullmatch(base):
                found.append(unsure(f"{cls.name} may inherit it from {base}"))
        return most_present(found)

    def _classes(self) -> list[ast.ClassDef]:
        return [node for node in scopes.members(self.module) if isinstance(node, ast.ClassDef)]

    def _is_handed_around(self, name: str) -> bool:
        """Tell whether code outside any function uses the class, as in `Suite.test_x = ...` or `add_tests(Suite)`."""
        return any(isinstance(node, ast.Name) and node.id == name for node in scopes.members(self.module))

    def under_other_names(self, names: tuple[str, ...]) -> list[Presence]:
        if len(names) == 1:
            return self._in_blocks(names[0])
        found = [self._in_class(cls, names[1:], ()) for cls in _all_classes(self.module) if cls.name == names[0]]
        for node in scopes.members(self.module):
            if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store) and node.id.startswith("Test"):
                found.append(unsure(f"{node.id} is assigned, so its class may have any name"))
        for name, origin in scopes.imports(self.module).items():
            if origin.rpartition(".")[2] == names[0] or (name.startswith("Test") and self._may_be_an_alias(origin)):
                found.append(unsure(f"it may be imported as {name}"))
        return found

    def _in_blocks(self, name: str) -> list[Presence]:
        """Return a doubt for each function that may hold the test.

        Plugins such as pytest-describe collect tests from inside functions, and share them by decorators.
        """
        found = []
        for block, inside in _blocks(self.module):
            is_shared = block.name.startswith("describe") and any(map(_has_foreign_decorator, inside))
            if is_shared or any(node.name == name for node in inside):
                found.append(unsure(f"a plugin may collect it from inside {block.name}"))
        return found

    def _may_be_an_alias(self, origin: str) -> bool:
        """Tell whether a name that is imported from the project may be an alias, rather than a class defined there."""
        owner, _, name = origin.rpartition(".")
        for file in self.project.modules_named(owner):
            tree = self.project.tree(file)
            if tree is None:
                return True
            for node in scopes.members(tree):
                is_renamed = isinstance(node, ast.alias) and node.asname == name != node.name
                if is_renamed or (isinstance(node, ast.Name) and node.id == name and isinstance(node.ctx, ast.Store)):
                    return True
        return False


@cached_on_owner
def _list_bindings(scope: Scope) -> list[ast.AST]:
    """Return the nodes that bind a name in a scope. They are few, and each of its tests is sought among them."""
    found: list[ast.AST] = []
    for node in scopes.members(scope):
        is_assigned = isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)
        if is_assigned or isinstance(node, (*scopes.DEFINITIONS, ast.alias)):
            found.append(node)
    return found


@cached_on_owner
def _all_classes(module: ast.Module) -> list[ast.ClassDef]:
    """Return every class of a module, also those inside another class or made by a function."""
    return [node for node in ast.walk(module) if isinstance(node, ast.ClassDef)]


@cached_on_owner
def _blocks(module: ast.Module) -> list[tuple[Definition, Sequence[Definition]]]:
    """Return each function of a module that is no test, together with the functions inside it."""
    found: list[tuple[Definition, Sequence[Definition]]] = []
    for block in scopes.members(module):
        if isinstance(block, scopes.FUNCTIONS) and not block.name.startswith("test"):
            found.append((block, [node for node in ast.walk(block) if isinstance(node, scopes.FUNCTIONS)]))
    return found


def _may_supply(node: ast.AST, name: str) -> str | None:
    """Return the reason why a binding might supply the name without a `def` or `class`, or None."""
    if isinstance(node, ast.alias) and (node.asname or node.name) in (name, "*"):
        return f"{name} may be imported"
    if isinstance(node, ast.Name) and node.id == name:
        return f"{name} is assigned, not defined"
    if isinstance(node, scopes.DEFINITIONS) and name.startswith(node.name + "_") and _has_foreign_decorator(node):
        return f"a decorator may generate it from {node.name}"
    return None


def _has_foreign_decorator(node: Definition) -> bool:
    return any(not ast.unparse(decorator).startswith(_PYTESTS_OWN) for decorator in node.decorator_list)
