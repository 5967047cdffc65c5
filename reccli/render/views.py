"""Which parts `show` prints for each of its terminal views."""

from reccli.model import Exchange
from reccli.recording.exchanges import LocatedExchange
from reccli.render import exchange as exchange_view
from reccli.render import logprobs
from reccli.render.screen import Screen


def show(screen: Screen, located: LocatedExchange, title: str, *, full: bool, tokens: bool, chunks: bool) -> None:
    exchange = located.exchange
    exchange_view.header(screen, exchange, title)
    if not tokens and not chunks:
        exchange_view.body(screen, exchange, full=full)
        return
    if chunks and (exchange.choices or exchange.streamed):
        from reccli.render import chunks as chunks_view

        screen.line()
        chunks_view.table(screen, located, full=full)
    if tokens:
        _tokens(screen, exchange, full=full)
    exchange_view.outcome(screen, exchange, full=full)


def _tokens(screen: Screen, exchange: Exchange, *, full: bool) -> None:
    if exchange.prompt_tokens:
        screen.line()
        logprobs.table(screen, exchange.prompt_tokens, " of the prompt", full=full)
    for choice in exchange.choices:
        screen.line()
        if choice.tokens:
            logprobs.table(screen, choice.tokens, exchange_view.suffix(exchange, choice), full=full)
        else:
            screen.paragraph([("No logprobs were recorded. Ask for them in the request and record again.", "dim")])
