"""The `edit` command, which changes a reply, and the later requests that quote it."""

from dataclasses import replace
from typing import Annotated

from typer import Argument, Option

from reccli.edit import editor, ending, fault_injection, reply, targets, tool_call
from reccli.edit.edit_plans import load_for_editing, load_later_turns, plan_revision
from reccli.errors import ReccliError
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
    "reccli edit --test tests/test_a.py::test_cut_off --finish length",
    "reccli edit cassette.yaml --cut-after 3 --error 529 --message Overloaded",
)


def command(
    file: Annotated[
        str | None, Argument(metavar="FILE", help="A recording, or a hash prefix.", show_default=False)
    ] = None,
    test: Annotated[
        str | None, Option("--test", "-t", metavar="TEST", help="The recording's test, by its id, in place of FILE.")
    ] = None,
    text: Annotated[
        str | None, Option("--text", metavar="TEXT", help="The new reply, instead of opening an editor.")
    ] = None,
    name: Annotated[str | None, Option("--name", metavar="NAME", help="The tool that the reply calls.")] = None,
    arguments: Annotated[str | None, Option("--arguments", metavar="JSON", help="That call's arguments.")] = None,
    finish: Annotated[
        str | None, Option("--finish", metavar="REASON", help="How the reply ends, such as length or content_filter.")
    ] = None,
    cut_after: Annotated[int | None, Option("--cut-after", metavar="N", help="End the stream after N chunks.")] = None,
    error: Annotated[
        int | None,
        Option("--error", metavar="STATUS", help="The provider's error, in place of the reply or after --cut-after."),
    ] = None,
    message: Annotated[str | None, Option("--message", metavar="TEXT", help="The error's words.")] = None,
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
    for fault in ({"cut_after": cut_after is not None}, {"error": error is not None}):
        options.at_most_one(text=text is not None, arguments=is_a_call, **fault)
        options.at_most_one(choice=choice is not None, **fault)
        options.at_most_one(finish=finish is not None, **fault)
    options.only_with("--name or --arguments", is_a_call, call=call is not None)
    options.only_with("--error", error is not None, transient=transient, message=message is not None)
    if (file is None) == (test is None):
        raise ReccliError("name one recording to edit", "Give either FILE or --test.")
    if message is not None and not message.strip():
        raise ReccliError("--message is empty", "Give the error's words, or leave it out.")
    with running() as run:
        workspace = Workspace([file] if file else None, run)
        if file is None:
            file, exchange = targets.find_exchange(workspace, test or "", exchange)
        recording = load_for_editing(workspace, file, in_place=not output)

        def save(planned: list[FileChange]) -> None:
            file_changes.apply_and_report(run, workspace, [planned], dry_run=dry_run, as_json=as_json)

        def save_fault(fault: fault_injection.Fault) -> None:
            if output:
                save(planning.plan_variant(recording, fault.recording, output, fault.notes))
            else:
                save(planning.plan_edit(recording, fault.recording, fault.notes))

        if error is not None and cut_after is not None:
            save_fault(
                fault_injection.put_error_in_stream(
                    recording, exchange, cut_after, error, message, is_transient=transient
                )
            )
            return
        if cut_after is not None:
            save_fault(fault_injection.cut_stream(recording, exchange, cut_after))
            return
        if error is not None:
            save_fault(fault_injection.put_error(recording, exchange, error, message, is_transient=transient))
            return
        located, position = reply.choose(recording, exchange, choice)
        original = turn = Turn(recording, located)
        old_reply = located.exchange.choices[position]
        conversation = Conversation.from_recording(recording) if output else load_later_turns(recording, old_reply)
        # The ending comes first, since only a reply that is cut off may stop in the midst of a call's arguments.
        ended = None if finish is None else ending.with_ending(turn, position, finish)
        if ended:
            turn = Turn(ended.rewritten, ended.rewritten.located[located.exchange.number])

        def save_revision(revision: later_requests.Revision) -> None:
            if ended and revision is not ended:
                revision = replace(revision, turn=original, notes=[*ended.notes, *revision.notes])
            save(plan_revision(workspace, revision, conversation, output))

        if is_a_call:
            save_revision(tool_call.with_call(turn, position, call, name, arguments))
        elif text is not None:
            save_revision(reply.with_text(turn, position, text))
        elif ended:
            save_revision(ended)
        else:
            with editor.drafting(run, old_reply.text) as drafted:
                save_revision(reply.with_text(turn, position, drafted))
