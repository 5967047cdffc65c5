"""The bodies of Bedrock's InvokeModel for Titan, Llama and Mistral. A chunk has the same shape as a whole reply."""

from reccli.dialects import bedrock_converse
from reccli.dialects.common import endings
from reccli.dialects.common.assembler import Assembler
from reccli.dialects.common.volatile import BEDROCK_TIMINGS
from reccli.dialects.parameters.bedrock import INVOKE
from reccli.model import Json
from reccli.wire.nodes import Node
from reccli.wire.patches import lookup

_USAGE = {
    "inputTextTokenCount": "input",
    "prompt_token_count": "input",
    "tokenCount": "output",
    "totalOutputTextTokenCount": "output",
    "generation_token_count": "output",
    "amazon-bedrock-invocationMetrics.inputTokenCount": "input",
    "amazon-bedrock-invocationMetrics.outputTokenCount": "output",
}
_GUARDRAIL = "amazon-bedrock-guardrailAction"


class _Body:
    VOLATILE = BEDROCK_TIMINGS
    NORMAL_ENDINGS = ("stop", "FINISH", "FINISHED", "STOP_CRITERIA_MET")
    ECHOED = ()
    PARAMETERS = INVOKE
    error_reply = staticmethod(bedrock_converse.error_reply)

    def __init__(
        self, name: str, results: str, text: str, reason: str, words: endings.Endings, *, may_be_bare: bool
    ) -> None:
        """Describe one model's body by its keys.

        If it `may_be_bare`, a result can stand at the top as well as in a list.
        """
        self.NAME = name
        self._results, self._text, self._reason = results, text, reason
        self._endings = words
        self._may_be_bare = may_be_bare

    def claims(self, event: Json) -> bool:
        result = lookup(event, self._results, 0)
        if not result and self._may_be_bare:
            result = event
        return isinstance(lookup(result, self._text), str) and (self._reason in result or _GUARDRAIL in result)

    def read(self, event: Json, out: Assembler) -> None:
        for number, result in enumerate(event.get(self._results) or [event]):
            out.text(result, self._text, choice=number)
            out.finish(result, self._reason, self._endings, number)
            if result is not event:
                out.usage(result, _USAGE)
        out.usage(event, _USAGE)
        if event.get(_GUARDRAIL) == "INTERVENED":  # such a reply has no finish reason
            out.note("a guardrail intervened")
            out.reply.ended = True

    def read_prompt(self, body: Node, url: str) -> None:
        """Return None, since these prompts are plain text, which other dialects read."""


TITAN = _Body("bedrock-titan", "results", "outputText", "completionReason", endings.TITAN, may_be_bare=True)
LLAMA = _Body("bedrock-llama", "results", "generation", "stop_reason", endings.STOP_OR_LENGTH, may_be_bare=True)
MISTRAL = _Body("bedrock-mistral", "outputs", "text", "stop_reason", endings.STOP_OR_LENGTH, may_be_bare=False)
