"""The `completions` command, which prints a shell's completion script."""

from typing import Annotated, Any, Literal, get_args, get_origin, get_type_hints

from typer import Argument
from typer.main import get_command

from reccli.cli import app, completion_scripts
from reccli.cli.completion_scripts import Command, Flag
from reccli.output.run import running

EXAMPLES = (
    "reccli completions bash > ~/.local/share/bash-completion/completions/reccli",
    "reccli completions zsh > ~/.zfunc/_reccli",
    "reccli completions fish > ~/.config/fish/completions/reccli.fish",
)


def command(
    shell: Annotated[Literal["bash", "zsh", "fish"], Argument(metavar="SHELL", help="bash, zsh or fish.")],
) -> None:
    """Print a shell completion script."""
    with running(only_prints=True) as run:
        run.write(completion_scripts.SHELLS[shell](commands()).encode())


def commands() -> list[Command]:
    group: Any = get_command(app.build())
    return [_command(name, command) for name, command in group.commands.items()]


def _command(name: str, command: Any) -> Command:
    hints = get_type_hints(app.import_command(name).command)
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
