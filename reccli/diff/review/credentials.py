"""Names each credential that is new on a comparison's second side, and keeps every secret's value out of a review."""

from collections.abc import Callable
from dataclasses import replace

from reccli.caching import cached_on_owner
from reccli.diff.pairing import call_order
from reccli.meaning import compare, operands
from reccli.meaning.compare import Comparison
from reccli.meaning.differences import Difference, added
from reccli.meaning.operands import DiffOperand, Rules
from reccli.recording.reading import Recording
from reccli.secrets.hiding import HiddenSecrets
from reccli.secrets.search import Policy

PolicyFor = Callable[[str], Policy]  # given a file's path


def for_review(comparison: Comparison, rules: Rules, policy_for: PolicyFor) -> Comparison:
    """Return a comparison as a reviewer is to see it."""
    if rules.raw or (comparison.status == "identical" and not _may_have_a_new_comment(comparison)):
        return comparison
    new = _list_new(comparison, policy_for)
    comparison = without_secrets(comparison, rules, policy_for)
    if not new:
        return comparison
    return replace(comparison, changes=[*new, *comparison.changes], set_aside=())


def without_secrets(comparison: Comparison, rules: Rules, policy_for: PolicyFor) -> Comparison:
    if rules.raw:
        return comparison
    a = comparison.a and _hidden(comparison.a, rules, policy_for)
    b = comparison.b and _hidden(comparison.b, rules, policy_for)
    if a is not comparison.a or b is not comparison.b:
        order = [change for change in comparison.changes if change.location == call_order.LOCATION]
        comparison = compare.compare(a, b, rules) if a and b and comparison.changes else replace(comparison, a=a, b=b)
        if order:  # which two exchanges alone do not show
            comparison = replace(comparison, changes=[*order, *comparison.changes], set_aside=())
    return comparison


def _may_have_a_new_comment(comparison: Comparison) -> bool:
    old, new = comparison.sides
    return new.exchange.number == 0 and old.recording.data != new.recording.data


def _list_new(comparison: Comparison, policy_for: PolicyFor) -> list[Difference]:
    def list_places(side: DiffOperand | None) -> list[str]:
        return _search(side.recording, policy_for).list_places(side.exchange.number) if side else []

    now = list_places(comparison.b)
    before = list_places(comparison.a) if now else []
    return [added(("credential",), place) for place in now if place not in before]


def _hidden(side: DiffOperand, rules: Rules, policy_for: PolicyFor) -> DiffOperand:
    hidden = _search(side.recording, policy_for).recording
    return side if hidden is side.recording else operands.operand(hidden, side.exchange.number, rules)


@cached_on_owner
def _search(recording: Recording, policy_for: PolicyFor) -> HiddenSecrets:
    return HiddenSecrets(policy_for(recording.file), recording)
