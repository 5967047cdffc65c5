"""Keeps secrets out of what a summary quotes, and out of its verdict on whether two answers agree.

Faults and logprobs are judged on the recordings as they are.
"""

from dataclasses import dataclass, replace

from reccli.diff.review import credentials
from reccli.meaning import operands
from reccli.meaning.compare import Comparison
from reccli.meaning.operands import DiffOperand, Rules
from reccli.model import Exchange
from reccli.project.settings import SettingsFinder
from reccli.secrets.hiding import HiddenSecrets
from reccli.secrets.scrubber import make_scrubber
from reccli.secrets.search import Policy
from reccli.secrets.shapes import PLACEHOLDER


@dataclass(frozen=True)
class Privacy:
    settings: SettingsFinder
    rules: Rules

    def clean_quote(self, text: str, source: Exchange) -> str:
        """Return a text that quotes an exchange, without its secrets."""
        if self.rules.raw:
            return text
        return make_scrubber(self.settings.for_file(source.file)).with_credentials_of(source.request).clean_text(text)

    def hide(self, comparison: Comparison) -> Comparison:
        return credentials.without_secrets(comparison, self.rules, self._find_policy)

    def redact_alike(self, comparison: Comparison) -> Comparison:
        """Return a pair in which the answer with fewer placeholders has lost its secrets too.

        `rerun` redacts its results. A placeholder thus agrees with a secret, but not with any other word.
        """
        a, b = comparison.sides
        in_a, in_b = _count_placeholders(a.exchange), _count_placeholders(b.exchange)
        if in_a < in_b:
            return replace(comparison, a=self._with_redacted_answer(a))
        if in_b < in_a:
            return replace(comparison, b=self._with_redacted_answer(b))
        return comparison

    def _with_redacted_answer(self, side: DiffOperand) -> DiffOperand:
        hidden = HiddenSecrets(self._find_policy(side.recording.file), side.recording, is_marked=False).recording
        redacted = operands.operand(hidden, side.exchange.number, self.rules).exchange
        return replace(side, exchange=replace(side.exchange, choices=redacted.choices))

    def _find_policy(self, file: str) -> Policy:
        """Return what `rerun` takes for a secret, which includes the keys in the environment."""
        return make_scrubber(self.settings.for_file(file)).policy


def _count_placeholders(exchange: Exchange) -> int:
    texts = []
    for choice in exchange.choices:
        texts += [choice.text, choice.refusal, *(str(call.arguments) for call in choice.tool_calls)]
    return sum(text.count(PLACEHOLDER) for text in texts)
