"""What a container is given."""

import re
from collections.abc import Callable
from functools import cached_property

from reccli.errors import Damaged
from reccli.model import Json
from reccli.wire import json_text
from reccli.wire.body import STARTS_AS_JSON
from reccli.wire.json_patch import patch_bytes
from reccli.wire.nodes import Node
from reccli.wire.packing import UnpackBudget
from reccli.wire.patches import Patch

# Only cassettes are parsed as YAML or TOML, since a project's other such files are many and slow to parse.
_PREAMBLE = rb"(?:(?:[#%][^\n]*|---[^\n]*|\w+:[^\n]*|[ \t\r]*+)\n){0,40}?"
YAML_CASSETTE = re.compile(_PREAMBLE + rb"(?:(?:http_)?interactions:|requests:\r?\n- (?:body|headers|method):)")
_YAML_DOCUMENTS = re.compile(_PREAMBLE + rb"(?:when|request):\r?\n +(?:path|method|url\w*):")
_TOML_CASSETTE = re.compile(rb"(?:#[^\n]*\n|\s)*+version = \d+\s+\[\[interactions\]\]")

Beside = Callable[[str], bytes | None]  # reads a file by its path from the recording's folder


def nothing_beside(_: str) -> None:
    """For a recording that has no folder."""


class Source:
    """A file's bytes, parsed at most once however many containers look at them."""

    def __init__(self, data: bytes, budget: UnpackBudget, beside: Beside = nothing_beside) -> None:
        self.data = data
        self.budget = budget
        self.broken_json: Damaged | None = None
        self.syntax = "json"
        self.attached: dict[str, bytes] = {}  # the files that hold its bodies
        self._beside = beside

    @cached_property
    def root(self) -> Node:
        """YAML with a document for each exchange is the list of them."""
        if STARTS_AS_JSON.match(self.data):
            try:
                return Node(json_text.parse(self.data))
            except Damaged as error:  # it may yet be JSON lines
                self.broken_json = error
                return Node(None)
        try:
            return Node(self._parse())
        except UnicodeDecodeError as error:
            raise json_text.not_utf8(self.data, error) from None

    def _parse(self) -> Json:
        if YAML_CASSETTE.match(self.data):
            from reccli.wire import yaml_text

            self.syntax = "yaml"
            return yaml_text.parse(self.data.decode())
        if _YAML_DOCUMENTS.match(self.data) and re.search(rb"\n(?:then|response):", self.data):
            from reccli.wire import yaml_text

            self.syntax = "yaml documents"
            return yaml_text.parse_all(self.data.decode())
        if _TOML_CASSETTE.match(self.data):
            from reccli.wire import toml_text

            self.syntax = "toml"
            return toml_text.parse(self.data.decode())
        return None

    def attach(self, name: str) -> bytes | None:
        data = self._beside(name)
        if data is not None:
            self.attached[name] = data
        return data

    def store(self, patch: Patch) -> bytes:
        """The file with its tree patched."""
        if self.syntax == "json":
            return patch_bytes(self.data, patch)
        if self.syntax == "toml":
            from reccli.wire import toml_text

            return toml_text.patch_text(self.data.decode(), patch).encode()
        from reccli.wire import yaml_patch

        write = yaml_patch.patch_text if self.syntax == "yaml" else yaml_patch.patch_documents
        return write(self.data.decode(), self.root.value, patch).encode()
