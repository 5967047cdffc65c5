"""The command line: parse options, call one operation, render. Only this package imports Typer."""
