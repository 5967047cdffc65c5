"""The app's commands and options as plain data, for completion scripts and the command reference."""

from importlib import import_module
from typing import Any, Literal, get_args, get_origin, get_type_hints

from typer.main import get_command

from reccli.cli import app
from reccli.render.completions import Command, Flag


def commands() -> list[Command]:
    group: Any = get_command(app.build())
    return [_command(name, command) for name, command in group.commands.items()]


def _command(name: str, command: Any) -> Command:
    hints = get_type_hints(import_module(f"reccli.cli.commands.{name}").command)
    flags, values = [], []
    for parameter in command.params:
        hint = hints[parameter.name]
        if get_origin(hint) is Literal:
            choices = list(get_args(hint))
        else:
            choices = []
        if parameter.opts[0].startswith("-"):
            value = None if parameter.is_flag else parameter.metavar
            flags.append(
                Flag(sorted(parameter.opts, key=len, reverse=True), parameter.help.rstrip("."), value, choices)
            )
        else:
            values += choices
    return Command(name, command.help.split("\n")[0].rstrip("."), flags, values)
