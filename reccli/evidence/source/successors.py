"""Compares two versions of a project's test modules, to find the new name of each test that is gone."""

import ast
import re
from collections import Counter
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from rapidfuzz.distance import Indel

from reccli.caching import cached_on_owner
from reccli.evidence.source import scopes
from reccli.evidence.source.definitions import Code
from reccli.evidence.source.rows import Row
from reccli.evidence.source.scopes import Scope
from reccli.project.source_tree import is_test_module

Modules = Mapping[Path, ast.Module]

_ALIKE = 0.8
_ALIKE_IF_NAMED_ALIKE = 0.5
_MOST_OF_THE_SHORTER = 0.75
_LEAST_OF_THE_LONGER = 0.25


class Place(NamedTuple):
    """Where a test or a class is. With no names, it is the whole module."""

    module: Path
    names: tuple[str, ...] = ()

    def holds(self, other: "Place") -> bool:
        return self.module == other.module and other.names[: len(self.names)] == self.names

    def spelled_from(self, root: Path) -> str:
        return "::".join((self.module.relative_to(root).as_posix(), *self.names))


class Successor(NamedTuple):
    place: Place
    from_row: str = ""  # the parameters of the one row that it takes over
    to_row: str = ""  # the parameters of its row that takes over a plain test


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
            if self._does_the_same(place, twins[0]):
                found[place] = twins[0]
        return found

    def _does_the_same(self, place: Place, twin: Place) -> bool:
        """Tell whether pytest runs an equal body in the same way at another place."""
        old, new = self._before[place], self._after[twin]
        is_in_same_module = self._in_its_new_module(place).module == twin.module
        is_in_same_class = is_in_same_module and place.names[:-1] == twin.names[:-1]
        return (
            old.is_run_like(new)
            and self.is_collected(twin)
            and (is_in_same_class or old.has_classes_like(new))
            and (is_in_same_module or old.has_globals_like(new))
        )

    def is_collected(self, place: Place) -> bool:
        """Tell whether pytest runs what is at a place. An inherited test is there only by its class."""
        code = self._after.get(place) or self._after[Place(place.module, place.names[:-1])]
        return code.is_collected and is_test_module(place.module)

    def was_collected(self, place: Place) -> bool:
        return self._before[place].is_collected and is_test_module(place.module)

    @cached_property
    def displaced(self) -> dict[Place, list[Place]]:
        """The places that have taken over the body of each test or class whose name now stands for another body."""
        kept = [place for place in self._before if place in self._after]
        changed = [place for place in kept if self._before[place].content != self._after[place].content]
        takers: dict[tuple[str, ...], list[Place]] = {}
        for place in (*changed, *self.new) if changed else ():
            if self.is_collected(place) and not self._is_spoken_for(place):
                takers.setdefault(self._after[place].content, []).append(place)
        found: dict[Place, list[Place]] = {}
        for place in changed:
            now = self._after[place]
            used = {
                *now.words,
                *(text.rpartition(".")[2] for text in now.inputs),
            }  # it may call or inherit its old body
            others = takers.get(self._before[place].content, [])
            others = [other for other in others if other.names[-1] not in used]
            if others and not any(outer.holds(place) for outer in found):
                found[place] = others
        return found

    def _is_spoken_for(self, place: Place) -> bool:
        """Tell whether a proven move of a test or a class leads to a place, into it or around it."""
        return any(new.names and (new.holds(place) or place.holds(new)) for new in self.proven.values())

    def is_proven_displaced(self, place: Place) -> bool:
        """Tell whether one new test has a displaced one's body. If the old name keeps most of it, it is a copy."""
        old, (new, *others) = self._before[place], self.displaced[place]
        rivals = [other for other in (*self.gone, *self.displaced) if self._before[other].body == old.body]
        if others or rivals != [place] or new not in self.new:
            return False
        return self._does_the_same(place, new) and not _is_grown_or_cut(old, self._after[place], _MOST_OF_THE_SHORTER)

    @cached_on_owner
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
            if _spells_out(old, new, self._list_new_rows(other)):
                scores[other] = 1.0
            if other not in self.new and not (new.body == old.body and self._differs(other, new)):
                continue  # an older test counts only if it was handed this body, as when names shift along
            body = Indel.normalized_similarity(old.words, new.words)
            name = Indel.normalized_similarity(_bare(place), _bare(other))
            is_named_alike = name >= _ALIKE_IF_NAMED_ALIKE or _bare(place) in _bare(other)
            is_edited = _is_grown_or_cut(old, new, _MOST_OF_THE_SHORTER if other.module == place.module else 1)
            is_edited = is_edited or _spells_out(new, old, old.rows)
            if name == 1 or is_edited or body >= (_ALIKE_IF_NAMED_ALIKE if is_named_alike else _ALIKE):
                scores[other] = body + name / 2
        likely = sorted(scores, key=scores.__getitem__, reverse=True)
        collected = [heir for other in likely for heir in self._find_where_it_runs(other)]
        return list(dict.fromkeys(collected)) or likely

    def guess_with_rows(self, place: Place, parameters: str) -> list[Successor]:
        """Return the likely successors of a test with some parameters. One may be a row, or have been one."""
        likely, old = self.guess(place), self._before[place]
        plain = [new for new in likely if new in self._after and not self._after[new].is_parametrized]
        if parameters and old.is_parametrized and plain == likely:
            row = next((row for row in old.rows if row.parameters == parameters), Row(parameters, ()))
            scores = {new: _score(row, new, self._after[new]) for new in plain}
            return [Successor(new, parameters) for new in plain if scores[new] == max(scores.values())]
        found = []
        for new in likely:
            rows = [] if parameters or old.is_parametrized else self._list_new_rows(new)
            best = max(rows, key=lambda row: _score(row, place, old), default=None)
            found.append(Successor(new, "", best.parameters if best and any(_score(best, place, old)) else ""))
        return found

    def _list_new_rows(self, place: Place) -> list[Row]:
        known = self._before[place].rows if place in self._before else []
        return [row for row in self._after[place].rows if row not in known] if place in self._after else []

    def _find_where_it_runs(self, place: Place) -> list[Place]:
        """Return a place itself if pytest collects it, and else its places in the classes that inherit it."""
        if self.is_collected(place):
            return [place]
        method = () if self._after[place].is_class else place.names[-1:]
        bases = set(place.names[: len(place.names) - len(method)][-1:])
        found = []
        for other, code in self._after.items():  # a class is defined after its bases
            if isinstance(code.node, ast.ClassDef) and any(_last_name(base) in bases for base in code.node.bases):
                bases.add(code.node.name)
                if self.is_collected(other):
                    found.append(Place(other.module, other.names + method))
        return found

    def _differs(self, place: Place, code: Code) -> bool:
        return place in self._before and self._before[place].body != code.body


def _is_grown_or_cut(old: Code, new: Code, share: float) -> bool:
    """Tell whether the longer body has that share of the shorter one's words. A line more is much in a short test."""
    shorter, longer = sorted((len(old.words), len(new.words)))
    shared = (Counter(old.words) & Counter(new.words)).total()
    return shared >= share * shorter and shared >= _LEAST_OF_THE_LONGER * longer


def _spells_out(plain: Code, table: Code, rows: list[Row]) -> bool:
    """Tell whether a plain test spells out one of a parametrized test's rows, as after a split or before a merge."""
    if plain.is_parametrized or not any(row.count_values_in(plain.body) for row in rows):
        return False
    known = {*table.words, *re.findall(r"\w+", " ".join(value for row in rows for value in row.values))}
    return sum(word in known for word in plain.words) >= _ALIKE_IF_NAMED_ALIKE * len(plain.words)


def _score(row: Row, place: Place, plain: Code) -> tuple[int, int]:
    return row.count_values_in(plain.body), row.count_words_of_id_in(f"{place.names[-1]} {plain.body}")


def _last_name(base: ast.expr) -> str:
    return ast.unparse(base).rpartition(".")[2]


def _bare(place: Place) -> str:
    return place.names[-1].lower().removeprefix("test").strip("_")


def _index(modules: Modules) -> dict[Place, Code]:
    found: dict[Place, Code] = {}

    def add(module: Path, scope: Scope, classes: tuple[ast.ClassDef, ...]) -> None:
        for node in scopes.members(scope):
            if isinstance(node, ast.ClassDef) or (isinstance(node, scopes.FUNCTIONS) and node.name.startswith("test")):
                found[Place(module, tuple(each.name for each in (*classes, node)))] = Code(
                    node, classes, modules[module]
                )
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
