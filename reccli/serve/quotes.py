"""Writes live values into a reply wherever it quotes the recorded ones, even if a quote is split over chunks."""

from collections.abc import Sequence

from reccli.containers import new_cassettes
from reccli.model.http import HttpRequest, HttpResponse
from reccli.recording import reading, writing
from reccli.recording.exchanges import LocatedExchange
from reccli.requests.bindings import Bindings, Substitutions, select_quoted
from reccli.rewrite import split_text
from reccli.rewrite.split_text import Rewriter
from reccli.serve.entries import Entry
from reccli.serve.responses import Playback
from reccli.wire.patches import Edit, Put, gather, strings


def write_into(playback: Playback, entry: Entry, bound: Bindings) -> Playback:
    # As a cassette of its own, a reply from any recorder's file can be edited in the usual way.
    request = HttpRequest(entry.method, entry.url, {}, entry.spelling.encode("utf-8", "replace"))
    item = new_cassettes.dump_exchange(request, HttpResponse(playback.status, "", playback.headers, playback.body))
    cassette = reading.read(entry.file, new_cassettes.join([item]))
    frames = cassette.stored.exchanges[0].response
    texts = [text.text for text in split_text.list_joined_texts(cassette.located)]
    substitutions = Substitutions(
        select_quoted(bound, " ".join([*texts, str(frames.value), *playback.headers.values()]))
    )
    if not substitutions:
        return playback
    headers = {name: substitutions.apply(value) for name, value in playback.headers.items()}
    if not all(value.isascii() and value.isprintable() for value in headers.values()):
        headers = dict(playback.headers)
    if frames.framing != "binary" and (edits := _list_edits(cassette.located, substitutions)):
        rewritten = writing.rewrite(cassette, {0: gather(edits)})
        return playback._replace(headers=headers, body=rewritten.stored.exchanges[0].response.packed)
    return playback._replace(headers=headers)


def _list_edits(exchanges: Sequence[LocatedExchange], substitutions: Substitutions) -> list[Edit]:
    rewriter = Rewriter(exchanges[0])
    for located in exchanges:
        for choice in located.builders:
            rewriter.replace_everywhere(choice, substitutions.find)
    pieces = [*split_text.list_streamed_fields(exchanges)]
    for _, streamed in split_text.list_unread_streams(exchanges):
        if split_text.is_split(streamed, splices := substitutions.find(streamed.text)):
            rewriter.rewrite_unread(streamed, splices)
            pieces += streamed.pieces
    done = set(map(rewriter.locate_if_stored, pieces))
    edits = list(rewriter.edits)
    for location, text in strings({"response": {"body": exchanges[0].stored.document["response"].get("body")}}):
        if location not in done and (new := substitutions.apply(text)) != text:
            edits.append((location, Put(new)))
    return edits
