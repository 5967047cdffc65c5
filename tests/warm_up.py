"""The fork server loads this last, to do once what every command would do first."""

import gc

import typer.main

from reccli.cli import app

# Typer imports its validators only when it first parses a command line.
typer.main.get_command(app.build()).commands["diff"].make_context("diff", ["--tolerance", "1", "a", "b"])
gc.freeze()  # or each fork's collections would copy the pages that it shares
