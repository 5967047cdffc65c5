"""Compares two exchanges, by meaning or as raw documents. Every field counts unless it is listed as volatile."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property

from reccli.caching import cached_on_owner
from reccli.meaning import (
    differences,
    divergence,
    empty_fields,
    noise,
    offered_tools,
    prompt_meaning,
    replies,
    tokens,
    unread_fields,
    urls_and_headers,
)
from reccli.meaning.differences import Difference
from reccli.meaning.exchange_meaning import meaning
from reccli.meaning.operands import DiffOperand, Rules
from reccli.meaning.prompt_meaning import Links
from reccli.meaning.tokens import TokenComparison
from reccli.model import Json, Prompt
from reccli.recording.reading import Recording
from reccli.wire.patches import apply, identical

# `rerun` sends a request to another address, with headers of its own, and stores it in its own way.
_OF_THE_CLIENT = ("url", "request_headers", "response_headers", "recorder")


@dataclass(frozen=True)
class Comparison:
    a: DiffOperand | None
    b: DiffOperand | None
    changes: list[Difference] = field(default_factory=list)
    tokens: TokenComparison | None = None
    set_aside: tuple[str, ...] = ()  # the kinds of noise in which they differ, if they are the same in meaning
    left_out: tuple[str, ...] = ()  # unread fields that could not be compared, as the two are not of one form
    ambiguous: bool = False  # left unpaired, because several partners would fit

    @property
    def sides(self) -> list[DiffOperand]:
        """Both operands, or the only one if it has no partner."""
        return [side for side in (self.a, self.b) if side]

    @property
    def owner(self) -> str:
        """The test that the newer side belongs to, or else its file, which stands for one."""
        exchange = self.sides[-1].exchange
        return exchange.test_id or exchange.file

    @property
    def same(self) -> bool:
        return bool(self.a and self.b and not self.changes)

    @cached_property
    def prompts_differ(self) -> bool:
        """Whether both requests were recorded and their prompts differ.

        This does not go by `changes`, from which `--ignore` may drop some.
        """
        if not (self.a and self.b) or None in (self.a.exchange.request.body, self.b.exchange.request.body):
            return False
        if have_same_body(self.a, self.b):
            return False
        a, b = self.a.exchange.prompt, self.b.exchange.prompt
        return not (_have_same_messages(a, b) and _have_same_tools(a, b))

    @property
    def is_scored(self) -> bool:
        """Whether a side only scored a given reply, so that the two agree by construction."""
        return any(side.exchange.is_scored for side in self.sides)

    @cached_property
    def positions(self) -> list[divergence.Position]:
        if not (self.a and self.b) or self.prompts_differ:
            return []
        return divergence.positions(self.a.exchange, self.b.exchange)

    @property
    def status(self) -> str:
        if self.ambiguous:
            return "ambiguous"
        if self.b is None:
            return "removed"
        if self.a is None:
            return "added"
        if self.changes:
            return "changed"
        if self.set_aside:
            return "noise"
        return "identical"


def compare(a: DiffOperand, b: DiffOperand, rules: Rules) -> Comparison:
    found = _compare(a, b, rules)
    if not (found.same and rules.ignore) or identical(_ignored(a, rules), _ignored(b, rules)):
        return found
    kinds = [kind for kind in found.set_aside if kind != noise.STORAGE]
    return replace(found, set_aside=(noise.IGNORED, *kinds))


def pair_up(a: DiffOperand, b: DiffOperand, rules: Rules) -> Comparison:
    """Return a pair whose `changes` are not worked out, which is most of the cost. A summary seldom needs them."""
    if rules.raw:
        return Comparison(a, b)
    masks = rules.masks_for(b.exchange.file) or rules.masks_for(a.exchange.file)
    return Comparison(a.masked(masks), b.masked(masks)) if masks else Comparison(a, b)


def _ignored(operand: DiffOperand, rules: Rules) -> list[Json]:
    if rules.raw:
        return list(operand.ignored)
    return [*operand.ignored, *rules.ignored_in(_meaning(operand))]


def _compare(a: DiffOperand, b: DiffOperand, rules: Rules) -> Comparison:
    parting = None
    if a.exchange.choices and b.exchange.choices:
        parting = tokens.compare(a.exchange.choices[0].tokens, b.exchange.choices[0].tokens)
    if _are_identical(a, b):
        return Comparison(a, b, [], parting)
    if rules.raw:
        changes = list(differences.compare_values((), a.stored.document, b.stored.document, rules.tolerance))
        changes = changes or list(unread_fields.compare_framing(a, b))
        return Comparison(a, b, changes, parting, set_aside=() if changes else ("rounding",))
    masks = rules.masks_for(b.exchange.file) or rules.masks_for(a.exchange.file)
    x, y = a.masked(masks), b.masked(masks)
    changes = _Comparer(x, y, rules).differences()
    changes += list(empty_fields.compare(x, y, changes, rules))
    set_aside: tuple[str, ...] = ()
    if not changes:
        differs_where_masked = (x is not a or y is not b) and not identical(_meaning(a), _meaning(b))
        set_aside = noise.kinds(x, y, differs_where_masked=differs_where_masked)
    return Comparison(x, y, changes, parting, set_aside, unread_fields.list_uncompared(a.exchange, b.exchange))


def _are_identical(a: DiffOperand, b: DiffOperand) -> bool:
    if not identical(a.stored.document, b.stored.document) or any(unread_fields.compare_framing(a, b)):
        return False
    # A bare file's one document holds all of its replies, and an id means something only with the exchanges before it.
    if a.exchange.number == b.exchange.number and _issue_the_same_ids(a.recording, b.recording):
        return True
    return a.exchange.choices == b.exchange.choices and identical(_meaning(a), _meaning(b))


@cached_on_owner  # a log has thousands of exchanges, and as many ids
def _issue_the_same_ids(a: Recording, b: Recording) -> bool:
    return a.issued_ids == b.issued_ids


def _meaning(operand: DiffOperand) -> dict[str, Json]:
    return meaning(operand.exchange, operand.recording.issued_ids)


def have_same_body(a: DiffOperand, b: DiffOperand) -> bool:
    """Tell whether two requests differ at most in their model, which spares reading the second."""
    return identical(_without_model(a.exchange.request.body), _without_model(b.exchange.request.body))


def _without_model(body: Json) -> Json:
    return body | {"model": None} if isinstance(body, dict) else body


def _have_same_messages(a: Prompt, b: Prompt) -> bool:
    return identical(prompt_meaning.messages(a, Links({}, 0)), prompt_meaning.messages(b, Links({}, 0)))


def _have_same_tools(a: Prompt, b: Prompt) -> bool:
    return a.tools == b.tools or offered_tools.describe_tools(a) == offered_tools.describe_tools(b)


class _Comparer:
    def __init__(self, a: DiffOperand, b: DiffOperand, rules: Rules) -> None:
        self.a, self.b = a.exchange, b.exchange
        self.rules = rules
        self.tolerance = rules.tolerance
        x, y = _meaning(a), _meaning(b)
        self.x: dict[str, Json] = apply(x, rules.ignoring(x)) or {}
        self.y: dict[str, Json] = apply(y, rules.ignoring(y)) or {}
        if self.a.origin or self.b.origin:
            self.x = {key: value for key, value in self.x.items() if key not in _OF_THE_CLIENT}
        self.is_one_form = unread_fields.have_same_form(self.a, self.b)

    def differences(self) -> list[Difference]:
        found = [*self._plain("kind", "model"), *self._requested_model(), *self._request(), *self._plain("status")]
        said = list(self._reply())
        found += [*said, *self._usage(), *self._error(), *self._plain("damaged")]
        if self.is_one_form:
            found += self._rest(says_the_same=not said)
        return found

    def _both_have(self, key: str) -> bool:
        return key in self.x and key in self.y

    def _plain(self, *keys: str) -> Iterator[Difference]:
        for key in filter(self._both_have, keys):
            yield from differences.compare_values((key,), self.x[key], self.y[key], self.tolerance)

    def _requested_model(self) -> Iterator[Difference]:
        asked = self.a.request.model, self.b.request.model
        if self._both_have("model") and self.a.model == self.b.model and all(asked):
            yield from differences.compare_values(("requested_model",), *asked, 0)

    def _request(self) -> Iterator[Difference]:
        yield from self._plain("method")
        if self._both_have("url") and not self._urls_agree():
            yield Difference(("url",), self.x["url"], self.y["url"])
        yield from self._plain("request_headers")
        if self._both_have("prompt"):
            yield from differences.compare_aligned(("prompt",), self.x["prompt"], self.y["prompt"], self.tolerance)
        if self._both_have("parameters"):
            yield from self._parameters(self.x["parameters"], self.y["parameters"])

    def _urls_agree(self) -> bool:
        urls = self.x["url"], self.y["url"]
        if self.a.streamed != self.b.streamed:
            urls = urls_and_headers.unstreamed(urls[0]), urls_and_headers.unstreamed(urls[1])
        return bool(urls[0] == urls[1])

    def _parameters(self, x: dict[str, Json], y: dict[str, Json]) -> Iterator[Difference]:
        yield from differences.compare_parameters(x, y, self.tolerance)
        if self.a.prompt.dialect != self.b.prompt.dialect:
            return
        # Within one API, `max_tokens` and `max_completion_tokens` are two settings.
        first = prompt_meaning.settings(self.a.prompt, Links({}, 0))
        second = prompt_meaning.settings(self.b.prompt, Links({}, 0))
        for name in filter(x.__contains__, first):
            if name in second and first[name].stored_as != second[name].stored_as:
                yield Difference(("parameters", name, "sent_as"), first[name].stored_as, second[name].stored_as)

    def _reply(self) -> Iterator[Difference]:
        if self._both_have("choices"):
            yield from replies.compare_choices(self.a, self.b, self.x["choices"], self.y["choices"], self.rules)
        if self.a.prompt_tokens or self.b.prompt_tokens:
            yield from replies.compare_tokens(
                ("prompt_logprobs",), self.a.prompt_tokens, self.b.prompt_tokens, self.rules
            )
        if self._both_have("embeddings"):
            yield from replies.compare_embeddings(self.x["embeddings"], self.y["embeddings"], self.tolerance)
        if self._both_have("models"):
            yield from replies.compare_model_lists(self.x["models"], self.y["models"], self.tolerance)
        yield from self._plain("result")

    def _usage(self) -> Iterator[Difference]:
        x, y = self.x.get("usage", {}), self.y.get("usage", {})
        if not self.is_one_form or noise.explains_missing_usage(self.a, self.b):
            shared = [name for name in x if name in y]
            x, y = {name: x[name] for name in shared}, {name: y[name] for name in shared}
        yield from differences.compare_values(("usage",), x, y, 0)

    def _error(self) -> Iterator[Difference]:
        if not self._both_have("error"):
            return
        for found in self._plain("error"):
            is_status = found.location == ("error", "status")
            if not (is_status and (None in (found.a, found.b) or self.a.status != self.b.status)):
                yield found

    def _rest(self, *, says_the_same: bool) -> Iterator[Difference]:
        unread = list(self._plain("rest"))
        if noise.explains_missing_usage(self.a, self.b):
            unread = [found for found in unread if "usage" not in found.location]
        yield from unread_fields.without_restatements(unread)
        for found in self._plain("echo"):
            if not unread_fields.follows_the_request(found, self.a, self.b):
                yield found
        if says_the_same and self._both_have("rest"):
            yield from unread_fields.compare_layout_and_token_details(self.a, self.b, self.rules)
        if self.a.container == self.b.container:
            yield from self._plain("recorder", "response_headers")
