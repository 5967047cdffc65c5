"""Which parts `show` prints for each of its terminal views."""

from reccli.ops.chunks import chunks as list_chunks
from reccli.recording.exchanges import LocatedExchange
from reccli.render import chunks as chunks_view
from reccli.render import exchange as exchange_view
from reccli.render import logprobs
from reccli.render.screen import Screen


def show(screen: Screen, reading: LocatedExchange, title: str, *, full: bool, tokens: bool, chunks: bool) -> None:
    exchange = reading.exchange
    several = len(exchange.choices) > 1
    exchange_view.header(screen, exchange, title)
    if not tokens and not chunks:
        exchange_view.body(screen, exchange, full=full)
        return
    if chunks and (exchange.choices or exchange.streamed):
        screen.line()
        chunks_view.table(screen, list_chunks(reading), several_choices=several, full=full)
    for choice in exchange.choices if tokens else ():
        screen.line()
        if choice.tokens:
            logprobs.table(screen, choice.tokens, f" {choice.number}" if several else "", full=full)
        else:
            screen.paragraph([("No logprobs were recorded. Ask for them in the request and record again.", "dim")])
    exchange_view.outcome(screen, exchange, full=full)
