"""The one way out for a live exchange. All that reccli stores or reports of one passes through a `Scrubber`.

It removes what `redact` would, and also every credential of the run: those in the request and in the environment.
"""

import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, partial

from reccli import dialects
from reccli.caching import cached_on_owner
from reccli.containers import new_cassettes
from reccli.errors import ReccliError
from reccli.model import Json, Location, Request
from reccli.model.changes import content_of
from reccli.model.http import HttpRequest, HttpResponse
from reccli.model.sent import SentRequest
from reccli.project.settings import Settings
from reccli.recording import reading
from reccli.recording.reading import Recording
from reccli.secrets import conversation, keys, occurrences, redaction
from reccli.secrets.clues import Kind
from reccli.secrets.policies import policy_from
from reccli.secrets.search import Document, Policy, Search
from reccli.secrets.shapes import PLACEHOLDER
from reccli.wire import json_text
from reccli.wire.nodes import Node
from reccli.wire.patches import Put, apply, gather, identical
from reccli.wire.splices import splice


class CredentialSurvivesError(ReccliError):
    """An exchange holds a credential that cannot be taken out, so it must not be stored."""


@dataclass(frozen=True, eq=False)
class Scrubber:
    policy: Policy

    @classmethod
    def for_run(cls, policy: Policy, environment: Mapping[str, str]) -> "Scrubber":
        variables = {name: value for name, value in environment.items() if name != "PWD"}  # a folder, not a password
        search = Search(policy, [Document(variables)], is_wary=True)
        return cls(policy)._knowing(search.known).with_keys(keys.list_in_environment(variables))

    def with_keys(self, values: Iterable[str]) -> "Scrubber":
        return self._knowing({key: Kind.SECRET for key in values if not keys.is_like_a_word(key)})

    def with_credentials_of(self, request: Request | SentRequest | HttpRequest) -> "Scrubber":
        """Return a scrubber that also knows the credentials in a request's URL and headers."""
        url, headers = request.url or "", dict(request.headers)
        search = Search(self.policy, [Document({"request": {"url": url, "headers": headers}})], is_wary=True)
        return self._knowing(search.known).with_keys(keys.list_sent(url, headers))

    def with_secrets_of(self, recording: Recording) -> "Scrubber":
        return self._knowing(_list_secrets(recording, self))

    def _knowing(self, secrets: Mapping[str, Kind]) -> "Scrubber":
        return Scrubber(replace(self.policy, known={**self.policy.known, **secrets}))

    def clean_path(self, path: str) -> str:
        """Return a URL's path without its secrets. The result is kept, as a server sees the same few all the time."""
        return self._clean_path(path)

    @cached_property
    def _clean_path(self) -> Callable[[str], str]:
        return lru_cache(1024)(self.clean_text)

    def clean_text(self, text: str) -> str:
        """Return a message without its secrets."""
        return str(self._clean(Document({"text": text}), is_wary=True)["text"])

    def clean_request(self, request: Request, *, is_wary: bool = True) -> Request:
        """Return a request without its secrets. If one cannot be taken out of its body, it has no body.

        A request that is only reported loses even what may be one. One that is stored for replay, or compared with such
        a one, must be cleaned without `is_wary`.
        """
        fields = {"url": request.url, "headers": dict(request.headers), "body": request.body}
        document = Document({"request": fields}, partial(_is_in_the_prompt, request))
        clean = self.with_credentials_of(request)._clean(document, is_wary=is_wary)["request"]
        return replace(request, **clean)

    def clean_sent(self, sent: SentRequest) -> SentRequest:
        """Return a request that a test sent, as a trace may hold it."""
        clean = self.clean_request(Request(sent.method, sent.url, sent.headers, sent.body))
        is_whole = sent.is_whole and clean.url == sent.url and identical(clean.body, sent.body)
        text = sent.text if is_whole else None
        return replace(sent, url=clean.url, body=clean.body, headers={}, is_whole=is_whole, text=text)

    def make_cassette(self, path: str, request: HttpRequest, response: HttpResponse) -> Recording:
        """Return a cassette that holds one exchange and no secret, not even one that is split over chunks."""
        response = response._replace(reason=self.clean_text(response.reason))
        cassette = reading.read(path, new_cassettes.join([new_cassettes.dump_exchange(request, response)]))
        changes, leftovers = redaction.redact(lambda _: self.policy, cassette)
        if leftovers:
            raise CredentialSurvivesError("a credential could not be taken out of it")
        return reading.read(path, content_of(changes[0]) or b"") if changes else cassette

    def _clean(self, document: Document, *, is_wary: bool) -> Json:
        search = Search(self.policy, [document], is_wary=is_wary)
        edits = []
        for location, text, spans in search.find_in_document(document):
            splices = [(span.start, span.end, PLACEHOLDER) for span in spans if span.kind is not Kind.ADDRESS]
            edits.append((location, Put(splice(text, splices))))
        clean = apply(document.tree, gather(edits))
        if "request" in clean and _holds_a_secret(search, clean["request"]["body"]):
            return apply(clean, {"request": {"body": Put(None)}})
        return clean


@cached_on_owner
def _list_secrets(recording: Recording, scrubber: Scrubber) -> Mapping[str, Kind]:
    return occurrences.start_search(scrubber.policy, recording).known


def _holds_a_secret(search: Search, body: Json) -> bool:
    """Tell whether a secret is left where no placeholder can stand for it, as in an object's key or a number."""
    return bool(search.find_certain(json_text.readable(body), thoroughly=True))


def _is_in_the_prompt(request: Request, location: Location) -> bool:
    prompt = dialects.read_prompt(Node(request.body, ("request", "body")), request.url)
    return conversation.is_in_prompt(prompt, location)


@cached_on_owner
def make_scrubber(settings: Settings) -> Scrubber:
    """Return the scrubber for the exchanges of this run."""
    return Scrubber.for_run(policy_from(settings), os.environ)
