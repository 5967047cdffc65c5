"""The file formats of recorders, one module each. A container finds the exchanges in a file, and knows no API.

Each module has a `CONTAINER` that fits the protocol. The functions here put a question to every container, for a file
that has not been read yet.
"""

import re
from collections.abc import Callable, Iterator
from functools import cache
from importlib import import_module
from typing import TypeVar

from reccli.containers.common.source import Source
from reccli.containers.common.syntaxes import Syntax
from reccli.containers.protocol import Abbreviation, Container, FileNaming, Ownership, StoredFile
from reccli.wire.body import STARTS_AS_JSON
from reccli.wire.packing import UnpackBudget

Answer = TypeVar("Answer")

# The first to take a file has it. Each is imported only when its turn comes, since git's driver starts for every file.
CONTAINERS = (
    "llama_stack",
    "cassetter",
    "go_vcr",
    "vcrpy",
    "langchain",
    "ruby_vcr",
    "look_alikes",
    "har",
    "nock",
    "azure_proxy",
    "seinfeld",
    "exvcr",
    "httpmock",
    "wiremock",
    "datadog",
    "plain_response",
    "httprr",
    "raw_http",
    "curl",
    "json_lines",
    "request_response",
    "batch",
    "bare",
)
WITH_BODY_FILES = ("wiremock", "seinfeld")  # every command asks these, and should not import all the others for that


@cache
def _import(module: str) -> Container:
    container: Container = import_module(f"{__name__}.{module}").CONTAINER
    return container


def with_trees() -> list[Container]:
    """Return the recorders that store a tree of values, as opposed to text."""
    return [container for container in map(_import, CONTAINERS[: CONTAINERS.index("json_lines")]) if container.syntaxes]


def _all() -> Iterator[Container]:
    return map(_import, CONTAINERS)


def _first_answer(question: Callable[[Container], Answer | None]) -> Answer | None:
    for container in _all():
        if answer := question(container):
            return answer
    return None


def recognise(source: Source) -> StoredFile | None:
    for container in _all():
        as_its_own = source.in_syntax(container.syntaxes)
        if container.syntaxes and not as_its_own.may_have_a_tree:
            continue
        if stored := container.read(as_its_own):
            return stored
    return None


def recordings_for_bodies(folder: str) -> str | None:
    """If some recorder keeps bodies in this folder, return the file or folder of the recordings that name them."""
    from pathlib import PurePath

    for container in map(_import, WITH_BODY_FILES):
        if found := container.recordings_for_bodies(PurePath(folder)):
            return found.as_posix()
    return None


def likely_owner(path: str, head: bytes) -> Ownership | None:
    return _first_answer(lambda container: container.likely_owner(path, head))


def key_in_name(name: str) -> str | None:
    return _first_answer(lambda container: container.file_naming.key_in_name(name))


def parse_abbreviation(text: str) -> Abbreviation | None:
    return _first_answer(lambda container: container.file_naming.parse_abbreviation(text))


def is_recorders_path(path: str) -> bool:
    """Tell whether a path alone shows that a file is meant to be a recording."""
    return any(naming.is_own_path(path) for naming in _list_file_namings())


@cache
def _list_file_namings() -> list[FileNaming]:
    return list(dict.fromkeys(container.file_naming for container in _all()))


def has_marks(data: bytes) -> bool:
    """Tell whether a file, or the start of one, has the marks of some recorder's files."""
    return any(mark.search(data) for mark in _list_marks(in_json=bool(STARTS_AS_JSON.match(data))))


@cache
def _list_marks(*, in_json: bool) -> list[re.Pattern[bytes]]:
    marks: list[bytes] = []
    for container in _all():
        marks += container.json_marks if in_json else container.text_marks
    return list(map(re.compile, dict.fromkeys(marks)))


def opens_like_a_cassette(data: bytes) -> bool:
    """Tell whether a file, or the start of one, opens like some recorder's YAML or TOML."""
    return Source(data, UnpackBudget()).in_syntax(_list_syntaxes()).syntax is not None


@cache
def _list_syntaxes() -> list[Syntax]:
    return [syntax for container in _all() for syntax in container.syntaxes]
