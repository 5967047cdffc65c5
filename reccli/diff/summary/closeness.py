"""Applies vLLM's test, for `diff --close`.

Replies may diverge only where each side's token is among the other side's alternatives.
"""

from reccli.dialects.common.reply_problems import IMPOSSIBLE
from reccli.diff import agreements
from reccli.meaning import tokens
from reccli.meaning.compare import Comparison
from reccli.meaning.exchange_meaning import outcome
from reccli.model import Choice


def find_objection(comparison: Comparison) -> str | None:
    """Return the reason why a pair is not close, or None if it is. A pair that cannot be judged is not close."""
    if not (comparison.a and comparison.b):
        return "it has no partner"
    a, b = comparison.a.exchange, comparison.b.exchange
    if comparison.prompts_differ:
        return "the prompts differ"
    if comparison.is_scored:
        return "one side only scored a given reply, so they could not part"
    if not a.choices or not b.choices:
        return "there are no replies to compare" if comparison.changes else None
    if len(a.choices) != len(b.choices):
        return "they have different numbers of choices"
    if a.error or b.error or any(problem.code != IMPOSSIBLE for problem in a.problems + b.problems):
        return "a reply is damaged"
    return next(filter(None, map(_find_objection_to_choices, a.choices, b.choices)), None)


def _find_objection_to_choices(a: Choice, b: Choice) -> str | None:
    if agreements.say_the_same(a, b):
        return None
    parting = tokens.compare(a.tokens, b.tokens)
    if parting is None:
        return "the replies differ, and have no logprobs"
    if parting.forks is None:
        shorter = min(a, b, key=lambda choice: len(choice.tokens))
        if len(a.tokens) != len(b.tokens) and outcome(shorter) == "length":
            return None
        return "the replies differ past the tokens that both have"
    for own, other, others_fork in (("A", "B", parting.forks[1]), ("B", "A", parting.forks[0])):
        if others_fork.other is None:
            return f"at token {parting.shared + 1:,}, {own}'s choice is not among {other}'s alternatives"
    return None
