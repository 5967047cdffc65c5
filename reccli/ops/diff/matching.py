"""Pair refs in stages, each by a looser key than the one before. Where several partners fit, none is taken."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, field

from reccli.ops.diff.refs import Ref


@dataclass(frozen=True)
class Stage:
    key: Callable[[Ref], Hashable]  # None keeps an exchange out of this stage
    in_order: bool = False  # whether several with one key pair up in order, rather than being ambiguous


@dataclass
class Matching:
    left: list[Ref]  # what is not paired
    right: list[Ref]
    pairs: list[tuple[Ref, Ref]] = field(default_factory=list)
    contested: set[Ref] = field(default_factory=set)  # had more than one possible partner
    outranked: tuple[list[Ref], list[Ref]] = field(default_factory=lambda: ([], []))

    def advance(self, stage: Stage) -> None:
        partners = _by_key(self.right, stage)
        taken: set[Ref] = set()
        for key, all_xs in _by_key(self.left, stage).items():
            all_ys = partners.get(key)
            if not all_ys:
                continue
            xs, ys = _highest(all_xs), _highest(all_ys)
            for lower, among, best in zip(self.outranked, (all_xs, all_ys), (xs, ys), strict=True):
                lower += [each for each in among if each not in best]
            if stage.in_order or len(xs) == len(ys) == 1:
                for pair in zip(xs, ys, strict=False):
                    self.pairs.append(pair)
                    taken.update(pair)
            else:
                self.contested.update(xs, ys)
        taken.update(*self.outranked)
        self.left = [each for each in self.left if each not in taken]
        self.right = [each for each in self.right if each not in taken]

    def finish(self) -> None:
        """The outranked have no partner, but nothing is in doubt about them."""
        self.contested.difference_update(*self.outranked)
        self.left += self.outranked[0]
        self.right += self.outranked[1]


def _highest(refs: list[Ref]) -> list[Ref]:
    best = max(each.standing for each in refs)
    return [each for each in refs if each.standing == best]


def match(left: Sequence[Ref], right: Sequence[Ref], stages: Iterable[Stage]) -> Matching:
    matching = Matching(list(left), list(right))
    for stage in stages:
        matching.advance(stage)
    matching.finish()
    return matching


def _by_key(refs: Iterable[Ref], stage: Stage) -> dict[Hashable, list[Ref]]:
    groups: dict[Hashable, list[Ref]] = {}
    for each in refs:
        if (key := stage.key(each)) is not None:
            groups.setdefault(key, []).append(each)
    return groups
