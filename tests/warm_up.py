"""The fork server loads this last, to do once what every command would do first."""

import gc

import typer.main

from reccli.cli import app
from reccli.diff import textconv
from reccli.secrets import shapes

REPLY = b'{"choices": [{"message": {"content": "Six"}, "finish_reason": "stop"}]}'
CASSETTE = b"interactions:\n- request: {method: POST, uri: /}\n  response: {status: {code: 200}, body: '%b'}\n" % REPLY

# Typer imports its validators only when it first parses a command line.
typer.main.get_command(app.build()).commands["diff"].make_context("diff", ["--tolerance", "1", "a", "b"])
# Many patterns are compiled on first use.
for data in (REPLY, CASSETTE, b"key: value", b'{"key": "value"}'):
    textconv.convert(data)
list(shapes.shaped(" ".join(shapes.SHAPES)))
gc.freeze()  # or each fork's collections would copy the pages that it shares
