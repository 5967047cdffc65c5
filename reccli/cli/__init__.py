"""The command line: options, signals and printing. The work is done by a workspace. Only this package imports Typer."""
