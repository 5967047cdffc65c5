"""Measures how far apart two requests are, when they are not the same."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from urllib.parse import parse_qsl
from zlib import crc32

from rapidfuzz import process
from rapidfuzz.distance import Indel

from reccli.containers.protocol import Container
from reccli.dialects.common import prompts
from reccli.meaning import urls_and_headers
from reccli.meaning.masks import Masks
from reccli.model import Exchange, Request
from reccli.model.sent import SentRequest
from reccli.requests.identity import RequestIdentity
from reccli.wire.patches import strings, walk

FARTHEST = 0.6  # the share of their words in which two prompts may differ, and one still be a change of the other

_WORDS_AT_EACH_END = 2000
_CHARACTERS = 0xD800  # all before the surrogates
_ROUNDING = 1e-6


class ParsedRequest(RequestIdentity):
    @cached_property
    def spelled_endpoint(self) -> tuple[str, list[tuple[str, str]]]:
        """The URL's path and query as they are, which a recorder may compare. The host depends on the machine."""
        address, _, query = urls_and_headers.without_credentials(self.url or "").partition("?")
        return address.partition("://")[2].partition("/")[2], sorted(parse_qsl(query))

    @classmethod
    def from_exchange(cls, exchange: Exchange) -> "ParsedRequest":
        return cls(exchange.request.method, exchange.request.url, exchange.request.body)

    def masked(self, masks: Masks) -> "ParsedRequest":
        return ParsedRequest(self.method, *masks.hide(self.url, self.body))

    def model_in_place_of(self, stored: "ParsedRequest") -> str | None:
        """Return the model that this request would ask if it replaced a stored one.

        Some APIs name the model only in the URL. A request that is given as a bare body takes the stored URL.
        """
        return self.model if self.url else prompts.requested_model(self.body, stored.url)

    @cached_property
    def call_ids(self) -> set[str | None]:
        return {call.id for message in self.prompt.messages for call in message.tool_calls}

    @property
    def roles(self) -> list[str]:
        return [message["role"] for message in self.messages]

    def words_apart(self, other: "ParsedRequest") -> float:
        """Return the share of words in which two requests differ, from 0 to 1."""
        return Indel.normalized_distance(self._words, other._words)

    @cached_property
    def sketch(self) -> str:
        """A text with one character for each word, so that thousands of prompts can be compared in milliseconds."""
        words = " ".join(self._words).encode("utf-8", "surrogatepass").split()
        return "".join([chr(checksum % _CHARACTERS) for checksum in map(crc32, words)])

    def find_close_sketches(self, sketches: Sequence[str], farthest: float) -> list[tuple[int, float]]:
        """Return the index of each sketch that is at most so far from this request, and how far it is.

        Two words may share a character, so a sketch can seem nearer than `words_apart` says, but never farther.
        """
        cutoff = min(1.0, farthest + _ROUNDING)
        close = process.extract_iter(self.sketch, sketches, scorer=Indel.normalized_distance, score_cutoff=cutoff)
        return [(number, apart) for _, apart, number in close]

    def parameters_apart(self, other: "ParsedRequest") -> int:
        return len(self._leaves ^ other._leaves)

    @cached_property
    def _words(self) -> list[str]:
        """The words of the messages, or of the parameters if there are no messages.

        Only the two ends of a long prompt are kept, since aligning all of it would be slow.
        """
        words = []
        for _, text in strings(self.messages or self.parameters):
            words += text.split()
        del words[_WORDS_AT_EACH_END:-_WORDS_AT_EACH_END]
        return words

    @cached_property
    def _leaves(self) -> set[str]:
        leaves = set()
        for location, value in walk(self.parameters):
            if not isinstance(value, dict | list):
                leaves.add(f"{location}{value!r}")
        return leaves


@dataclass(frozen=True)
class RequestReader:
    """Parses requests under the masks of one recorder and of the user, so that they compare as they do on replay."""

    container: Container | None = None
    masks: Masks = field(default_factory=Masks)

    def read(self, request: Request | SentRequest) -> ParsedRequest:
        body = request.body
        if self.container:
            body = self.container.file_naming.mask_request(request.url, body)
        return ParsedRequest(request.method, *self.masks.hide(request.url, body))
