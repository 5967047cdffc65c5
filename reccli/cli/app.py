"""Builds the Typer app. Only the command being run is imported and built, which keeps start-up short."""

import os
from collections.abc import Sequence
from functools import partial
from importlib import import_module
from types import ModuleType
from typing import Annotated, Any, NamedTuple, get_type_hints

import typer
from typer.core import TyperCommand, TyperGroup

from reccli import __version__
from reccli.cli import wildcards
from reccli.output.options import examples


class Entry(NamedTuple):
    module: str  # with a `command` function, its `EXAMPLES`, and perhaps a `CONTEXT` and the `PANELS` of its help
    panel: str  # the heading under which `reccli --help` lists it


COMMANDS = {
    "show": Entry("show.show_command", "Inspect"),
    "ls": Entry("show.ls_command", "Inspect"),
    "get": Entry("show.get_command", "Inspect"),
    "diff": Entry("diff.command", "Inspect"),
    "check": Entry("check.command", "Inspect"),
    "rerun": Entry("rerun.command", "Try another model"),
    "serve": Entry("serve.command", "Replay for any client"),
    "edit": Entry("edit.edit_command", "Edit"),
    "replace": Entry("edit.replace_command", "Edit"),
    "drop": Entry("edit.drop_command", "Edit"),
    "set": Entry("edit.set_command", "Edit"),
    "unset": Entry("edit.unset_command", "Edit"),
    "normalize": Entry("edit.normalize_command", "Edit"),
    "redact": Entry("edit.redact_command", "Edit"),
    "trace": Entry("mend.trace_command", "Mend a miss"),
    "why": Entry("mend.why_command", "Mend a miss"),
    "adopt": Entry("mend.adopt_command", "Mend a miss"),
    "prune": Entry("prune.command", "Maintain"),
    "restore": Entry("diff.restore.command", "Maintain"),
    "mv": Entry("edit.mv_command", "Maintain"),
    "rekey": Entry("edit.rekey_command", "Maintain"),
    "completions": Entry("cli.completions_command", "Set up"),
}

_TEXT_TYPES = (str, str | None, list[str], list[str] | None)

_EXAMPLES = (
    "reccli show recording.json",
    "reccli ls tests --grep 'capital of France'",
    "reccli diff --git HEAD",
    "reccli prune --delete",
)


def import_command(name: str) -> ModuleType:
    return import_module(f"reccli.{COMMANDS[name].module}")


class _Parameters:
    """Adjusts how Typer validates each parameter, and how help labels it."""

    callback: Any

    def get_params(self, context: Any) -> Any:
        parameters = super().get_params(context)  # type: ignore[misc]
        types = get_type_hints(self.callback)
        for parameter in parameters:
            parameter.process_value = partial(_validate_if_needed, parameter, types.get(parameter.name))
            if getattr(parameter, "is_flag", False):  # or help would label it `<bool>`
                parameter.metavar = ""
        return parameters


class _Group(_Parameters, TyperGroup): ...


class _Command(_Parameters, TyperCommand):
    def format_help(self, context: Any, formatter: Any) -> None:
        panels = getattr(import_command(self.name or ""), "PANELS", {})
        titles = {option: title for title, options in panels.items() for option in options}
        for parameter in self.params:
            parameter.rich_help_panel = titles.get(parameter.opts[0])  # type: ignore[attr-defined]
            if parameter.param_type_name == "argument":  # or help would give its Python type, such as `<list[str]>`
                parameter.display_type_rich = lambda ctx: None  # type: ignore[attr-defined]
        super().format_help(context, formatter)

    def invoke(self, context: Any) -> Any:
        """Expand wildcards in paths where no shell has. Typer would do so in every argument, also in a pattern."""
        for parameter in self.params if os.name == "nt" else ():
            if parameter.param_type_name == "argument" and parameter.metavar in ("PATH", "FILE"):
                context.params[parameter.name] = wildcards.expand(context.params[parameter.name])
        return super().invoke(context)


def _validate_if_needed(parameter: Any, annotation: object, context: Any, value: Any) -> Any:
    """Have Typer validate a value, unless it is plain text or the parameter's own default.

    Typer imports pydantic to validate, which would be a third of the time that a hook or `show FILE` takes.
    It has no public way to skip that, so pyproject.toml allows only the versions of Typer that this was tested with.
    """
    if value and annotation in _TEXT_TYPES:
        return value if isinstance(value, str) else list(value)
    if not parameter.required and value is parameter.default:
        return value
    return type(parameter).process_value(parameter, context, value)


def _print_version(wanted: bool) -> None:
    if wanted:
        typer.echo(f"reccli {__version__}")
        raise typer.Exit


def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Read, compare, edit and prune recorded LLM API exchanges.

    Exit status: 0 fine or same, 1 findings or different, 2 trouble.
    """


def build(arguments: Sequence[str] = ()) -> typer.Typer:
    app = typer.Typer(
        cls=_Group,
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback(epilog=examples(*_EXAMPLES))(_root)
    for name in _needed(arguments):
        module = import_command(name)
        context = getattr(module, "CONTEXT", None)
        register = app.command(
            name,
            cls=_Command,
            context_settings=context,
            rich_help_panel=COMMANDS[name].panel,
            epilog=examples(*module.EXAMPLES),
        )
        register(module.command)
    return app


def _needed(arguments: Sequence[str]) -> Sequence[str]:
    first = next(iter(arguments), "")
    if first in COMMANDS:
        return [first]
    if first == "--version":
        return []
    return list(COMMANDS)
