from typing import Annotated

from typer import Argument, Option

from reccli.cli import editing, editor, options
from reccli.cli.run import running
from reccli.files import find, load, save
from reccli.ops.edit import reply

EXAMPLES = (
    "reccli edit recording.json",
    "reccli edit cassette.yaml --exchange 1 --text 'The capital is Paris.'",
)


def command(
    file: Annotated[str, Argument(metavar="FILE", help="A recording, or a hash prefix.", show_default=False)],
    text: Annotated[
        str | None, Option("--text", metavar="TEXT", help="The new reply, instead of opening an editor.")
    ] = None,
    exchange: options.ExchangeNumber = None,
    choice: Annotated[int | None, Option("--choice", metavar="N", help="Which of several choices.")] = None,
    dry_run: options.DryRun = False,
    as_json: options.AsJson = False,
) -> None:
    """Change a reply's text, in $VISUAL or $EDITOR. The stream stays valid."""
    with running() as run:
        recording = load.load(find.resolve(file))
        located, position = reply.choose(recording, exchange, choice)
        save.check_editable(recording.file)
        recording.check_writable()
        draft = None
        if text is None:
            text, draft = editor.edit(located.exchange.choices[position].text)
        saved = False
        try:
            editing.carry_out(
                run, [reply.with_text(recording, located, position, text)], dry_run=dry_run, as_json=as_json
            )
            saved = not run.status
        finally:
            if draft and saved:
                draft.unlink()
            elif draft:
                run.note(f"your text is kept in {draft}")
