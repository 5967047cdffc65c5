"""Compares two versions of a project's test modules, to find the new name of each test that is gone."""

import ast
import inspect
import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from rapidfuzz.distance import Indel

from reccli.caching import cached_on_owner
from reccli.evidence.source import scopes
from reccli.evidence.source.scopes import Definition, Scope
from reccli.project.source_tree import is_test_module

Modules = Mapping[Path, ast.Module]

_LABEL = re.compile(r"(?:pytest\.)?mark\.(?:\w+(?:\(\))?|(?:skip|skipif|xfail)\(.*)", re.DOTALL)  # changes no request
_WORD = re.compile(r"\w+")
_ALIKE = 0.8
_ALIKE_IF_NAMED_ALIKE = 0.5


class Place(NamedTuple):
    """Where a test or a class is. With no names, it is the whole module."""

    module: Path
    names: tuple[str, ...] = ()

    def holds(self, other: "Place") -> bool:
        return self.module == other.module and other.names[: len(self.names)] == self.names

    def spelled_from(self, root: Path) -> str:
        return "::".join((self.module.relative_to(root).as_posix(), *self.names))


@dataclass(frozen=True)
class _Code:
    """A test or a class, without its name, its comments and its layout."""

    node: Definition
    classes: tuple[ast.ClassDef, ...]  # those around it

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

    def is_run_like(self, other: "_Code") -> bool:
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
        return all(map(_is_test_class, classes))

    @cached_property
    def words(self) -> list[str]:
        return _WORD.findall(self.body)


class Comparison:
    """The tests that are gone from some modules, and those that are new in them."""

    def __init__(self, before: Modules, after: Modules, renamed: Mapping[Path, Path]) -> None:
        """`renamed` has the new path of each module that git sees as renamed."""
        self._before, self._after = _index(before), _index(after)
        self._modules = _without_rivals(renamed, before, after)
        stayed = {self._in_its_new_module(place) for place in self._before} & self._after.keys()
        self.gone = [place for place in self._before if self._in_its_new_module(place) not in stayed]
        self.new = [place for place in self._after if place not in stayed]

    def _in_its_new_module(self, place: Place) -> Place:
        return Place(self._modules.get(place.module, place.module), place.names)

    @cached_property
    def proven(self) -> dict[Place, Place]:
        """The new place of each class, test and module that is proven to have moved, in that order."""
        classes = self._match([place for place in self.gone if self._before[place].is_class])
        tests = [place for place in self.gone if not self._before[place].is_class]
        found: dict[Place, Place] = {}
        for old, new in (classes | self._match(tests)).items():
            if not any(outer.holds(old) for outer in classes if outer != old):
                found[old] = new
        return found | {Place(old): Place(new) for old, new in self._modules.items()}

    def _match(self, gone: list[Place]) -> dict[Place, Place]:
        """Pair the places that are alone with their body, among those that are gone and among those that are new."""
        counts = Counter(self._before[place].body for place in gone)
        by_body: dict[str, list[Place]] = {}
        for place in self.new if gone else ():
            by_body.setdefault(self._after[place].body, []).append(place)
        found = {}
        for place in gone:
            old = self._before[place]
            twins = by_body.get(old.body, [])
            if counts[old.body] != 1 or len(twins) != 1:
                continue
            new = self._after[twins[0]]
            if old.is_run_like(new) and new.is_collected and is_test_module(twins[0].module):
                found[place] = twins[0]
        return found

    def guess(self, place: Place) -> list[Place]:
        """Return the likely successors of a test or a class that is gone, the likeliest first."""
        old = self._before.get(place)
        if old is None:
            return []
        taken = {new for other, new in self.proven.items() if self._differs(other, old)}
        scores = {}
        for other, new in self._after.items():
            if new.is_class != old.is_class or other in taken:
                continue
            if other not in self.new and not (new.body == old.body and self._differs(other, new)):
                continue  # an older test counts only if it was handed this body, as when names shift along
            body = Indel.normalized_similarity(old.words, new.words)
            name = Indel.normalized_similarity(_bare(place), _bare(other))
            is_named_alike = name >= _ALIKE_IF_NAMED_ALIKE or _bare(place) in _bare(other)
            if name == 1 or body >= (_ALIKE_IF_NAMED_ALIKE if is_named_alike else _ALIKE):
                scores[other] = body + name / 2
        return sorted(scores, key=scores.__getitem__, reverse=True)

    def _differs(self, place: Place, code: _Code) -> bool:
        return place in self._before and self._before[place].body != code.body


def _is_test_class(node: ast.ClassDef) -> bool:
    return node.name.startswith("Test") or any("TestCase" in ast.unparse(base) for base in node.bases)


def _bare(place: Place) -> str:
    return place.names[-1].lower().removeprefix("test").strip("_")


def _index(modules: Modules) -> dict[Place, _Code]:
    found: dict[Place, _Code] = {}

    def add(module: Path, scope: Scope, classes: tuple[ast.ClassDef, ...]) -> None:
        for node in scopes.members(scope):
            if isinstance(node, ast.ClassDef) or (isinstance(node, scopes.FUNCTIONS) and node.name.startswith("test")):
                found[Place(module, tuple(each.name for each in (*classes, node)))] = _Code(node, classes)
            if isinstance(node, ast.ClassDef):
                add(module, node, (*classes, node))

    for module, tree in modules.items():
        add(module, tree, ())
    return found


def _without_rivals(renamed: Mapping[Path, Path], before: Modules, after: Modules) -> dict[Path, Path]:
    """Return the renames of test modules, except where git had to choose among equal files of other names."""
    found = {}
    for old, new in renamed.items():
        if old not in before or new not in after or not is_test_module(new):
            continue
        has_rival = _has_twin(old, before, after) or _has_twin(new, after, before)
        if old.name == new.name or not has_rival:
            found[old] = new
    return found


def _has_twin(module: Path, side: Modules, other_side: Modules) -> bool:
    others = [tree for path, tree in side.items() if path != module and path not in other_side]
    return any(_dump(tree) == _dump(side[module]) for tree in others)


@cached_on_owner
def _dump(tree: ast.Module) -> str:
    return ast.dump(tree)
