"""Describes a test or a class by what decides its requests: its body, its inputs and what it can see around it."""

import ast
import inspect
import re
from dataclasses import dataclass
from functools import cached_property

from reccli.caching import cached_on_owner
from reccli.evidence.source import presence, scopes
from reccli.evidence.source.rows import Row, list_marks, list_rows
from reccli.evidence.source.scopes import Definition

_LABEL = re.compile(r"(?:pytest\.)?mark\.(?:\w+(?:\(\))?|(?:skip|skipif|xfail)\(.*)", re.DOTALL)  # changes no request
_WORD = re.compile(r"\w+")
_RUNS_UNASKED = re.compile(
    r"\bdef (?:async)?set_?up|\bautouse=True|^pytestmark = (?!pytest\.mark\.\w+$)", re.IGNORECASE
)


@dataclass(frozen=True)
class Code:
    """A test or a class, without its name, its comments and its layout."""

    node: Definition
    classes: tuple[ast.ClassDef, ...]  # those around it
    module: ast.Module

    @property
    def is_class(self) -> bool:
        return isinstance(self.node, ast.ClassDef)

    @cached_property
    def body(self) -> str:
        lines = list(map(ast.unparse, self.node.body))
        if (docstring := ast.get_docstring(self.node, clean=False)) is not None:
            lines[0] = repr(inspect.cleandoc(docstring).strip())  # a move into a class indents it
        return "\n".join(lines)

    @cached_property
    def decorators(self) -> list[str]:
        found: list[str] = []
        for each in (*self.classes, self.node):
            found += map(ast.unparse, each.decorator_list)
        return found

    def is_run_like(self, other: "Code") -> bool:
        """Tell whether an equal body does the same. A plain mark may come or go, but not give way to another."""
        mine, theirs = set(self.decorators), set(other.decorators)
        return (
            type(self.node) is type(other.node) and self.inputs == other.inputs and (mine <= theirs or theirs <= mine)
        )

    @cached_property
    def inputs(self) -> list[str]:
        """All else that decides what the body does: fixtures, parameters, patches and base classes."""
        found = [text for text in self.decorators if not _LABEL.fullmatch(text)]
        if isinstance(self.node, ast.ClassDef):
            return [*found, *map(ast.unparse, self.node.bases)]
        arguments = self.node.args
        names = [each.arg for each in (*arguments.posonlyargs, *arguments.args, *arguments.kwonlyargs)]
        return [*found, *sorted(set(names) - {"self", "cls"}), *map(ast.unparse, arguments.defaults)]

    @property
    def is_collected(self) -> bool:
        """Whether pytest runs it under this name, unlike a method of a class that only serves as a base."""
        classes = [each for each in (*self.classes, self.node) if isinstance(each, ast.ClassDef)]
        return all(map(scopes.is_test_class, classes))

    @cached_property
    def words(self) -> list[str]:
        return _WORD.findall(self.body)

    @cached_property
    def rows(self) -> list[Row]:
        return list_rows(self.node)

    @property
    def is_parametrized(self) -> bool:
        return bool(list_marks(self.node))

    @cached_property
    def content(self) -> tuple[str, ...]:
        """What stays the same when only the name changes."""
        return (self.body, *self.inputs)

    def has_classes_like(self, other: "Code") -> bool:
        """Tell whether the classes around two equal bodies give them the same."""
        if self.classes and other.classes:
            return self._bases == other._bases and sorted(self._members) == sorted(other._members)
        return not (self._is_affected_by_classes or other._is_affected_by_classes)

    @cached_property
    def _bases(self) -> list[str]:
        found = [ast.unparse(base) for each in self.classes for base in (*each.bases, *each.keywords)]
        return [base for base in found if not presence.HARMLESS_BASES.fullmatch(base)]

    @cached_property
    def _members(self) -> list[str]:
        """The attributes, fixtures and helpers of the classes around it."""
        return [ast.unparse(node) for each in self.classes for node in each.body if _is_support(node)]

    @property
    def _is_affected_by_classes(self) -> bool:
        """Whether a body that never mentions `self` would run otherwise outside its classes."""
        is_asked_for = any(f"def {name}(" in member for name in self.inputs for member in self._members)
        return bool(self._bases) or is_asked_for or any(map(_RUNS_UNASKED.search, self._members))

    def has_globals_like(self, other: "Code") -> bool:
        """Tell whether no name that it uses, even through another, is defined in both modules and differently."""
        mine, theirs = _list_globals(self.module), _list_globals(other.module)
        waiting = _WORD.findall(" ".join((*self.content, *self._bases, *self._members)))
        waiting += [name for name, text in mine.items() if "autouse=True" in text]
        unseen = mine.keys() & theirs.keys()
        while waiting:
            if (name := waiting.pop()) in unseen:
                if mine[name] != theirs[name]:
                    return False
                unseen.remove(name)
                waiting += _WORD.findall(mine[name])
        return True


def _is_support(node: ast.stmt) -> bool:
    """Tell whether a statement is there for tests to use, and is neither a test nor filler."""
    if isinstance(node, scopes.DEFINITIONS):
        return not node.name.lower().startswith("test")
    return not (isinstance(node, ast.Pass) or (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)))


@cached_on_owner
def _list_globals(module: ast.Module) -> dict[str, str]:
    """Return the source of each constant, fixture and helper that a module defines."""
    found = {}
    for node in scopes.members(module):
        if isinstance(node, scopes.DEFINITIONS) and _is_support(node):
            found[node.name] = ast.unparse(node)
        elif isinstance(node, ast.Assign):
            found |= dict.fromkeys(map(ast.unparse, node.targets), ast.unparse(node.value))
        elif isinstance(node, ast.AnnAssign) and node.value:
            found[ast.unparse(node.target)] = ast.unparse(node.value)
    return found
