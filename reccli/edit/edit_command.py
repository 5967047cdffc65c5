"""The `edit` command, which changes a reply, and the later requests that quote it."""

from typing import Annotated

from typer import Argument, Option

from reccli.edit import editor, fault_injection, reply, tool_call
from reccli.edit.edit_plans import load_for_editing, load_later_turns, plan_revision
from reccli.model.changes import FileChange
from reccli.output import file_changes, options
from reccli.output.run import running
from reccli.project.workspace import Workspace
from reccli.recording.turns import Conversation, Turn
from reccli.rewrite import later_requests, planning

EXAMPLES = (
    "reccli edit recording.json",
    "reccli edit cassette.yaml --exchange 1 --text 'The capital is Paris.'",
    """reccli edit cassette.yaml --exchange 0 --arguments '{"city": "Lyon"}'""",
    "reccli edit cassette.yaml --error 429 --output rate-limited.yaml",
)


def command(
    file: Annotated[str, Argument(metavar="FILE", help="A recording, or a hash prefix.", show_default=False)],
    text: Annotated[
        str | None, Option("--text", metavar="TEXT", help="The new reply, instead of opening an editor.")
    ] = None,
    name: Annotated[str | None, Option("--name", metavar="NAME", help="The tool that the reply calls.")] = None,
    arguments: Annotated[str | None, Option("--arguments", metavar="JSON", help="That call's arguments.")] = None,
    cut_after: Annotated[int | None, Option("--cut-after", metavar="N", help="End the stream after N chunks.")] = None,
    error: Annotated[
        int | None, Option("--error", metavar="STATUS", help="Put the provider's error in place of the reply.")
    ] = None,
    transient: Annotated[
        bool, Option("--transient", help="Keep the reply behind the error, so that a retry succeeds.")
    ] = False,
    exchange: options.ExchangeNumber = None,
    choice: Annotated[int | None, Option("--choice", metavar="N", help="Which of several choices.")] = None,
    call: Annotated[int | None, Option("--call", metavar="N", help="Which of several tool calls.")] = None,
    output: Annotated[
        str | None, Option("--output", "-o", metavar="FILE", help="Write a variant, and leave the original.")
    ] = None,
    dry_run: options.DryRun = False,
    as_json: options.AsJson = False,
) -> None:
    """Change a reply, in $VISUAL or $EDITOR, and the later requests that quote it."""
    is_a_call = name is not None or arguments is not None
    options.at_most_one(text=text is not None, arguments=is_a_call, cut_after=cut_after is not None, error=error)
    options.at_most_one(choice=choice is not None, cut_after=cut_after is not None, error=error)
    options.only_with("--name or --arguments", is_a_call, call=call is not None)
    options.only_with("--error", error is not None, transient=transient)
    with running() as run:
        workspace = Workspace([file], run)
        recording = load_for_editing(workspace, file, in_place=not output)

        def save(planned: list[FileChange]) -> None:
            file_changes.apply_and_report(run, workspace, [planned], dry_run=dry_run, as_json=as_json)

        def save_fault(fault: fault_injection.Fault) -> None:
            if output:
                save(planning.plan_variant(recording, fault.recording, output, fault.notes))
            else:
                save(planning.plan_edit(recording, fault.recording, fault.notes))

        if cut_after is not None:
            save_fault(fault_injection.cut_stream(recording, exchange, cut_after))
            return
        if error is not None:
            save_fault(fault_injection.put_error(recording, exchange, error, is_transient=transient))
            return
        located, position = reply.choose(recording, exchange, choice)
        turn = Turn(recording, located)
        old_reply = located.exchange.choices[position]
        conversation = Conversation.from_recording(recording) if output else load_later_turns(recording, old_reply)

        def save_revision(revision: later_requests.Revision) -> None:
            save(plan_revision(workspace, revision, conversation, output))

        if is_a_call:
            save_revision(tool_call.with_call(turn, position, call, name, arguments))
        elif text is not None:
            save_revision(reply.with_text(turn, position, text))
        else:
            with editor.drafting(run, old_reply.text) as drafted:
                save_revision(reply.with_text(turn, position, drafted))
