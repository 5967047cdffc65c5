from typing import Annotated, Literal

from typer import Argument

from reccli.cli import outline
from reccli.cli.run import running
from reccli.render import completions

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
        run.write(completions.SHELLS[shell](outline.commands()).encode())
