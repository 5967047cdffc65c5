"""What a container is given."""

import re
from functools import cached_property

from reccli.errors import Damaged
from reccli.wire import json_text
from reccli.wire.body import STARTS_AS_JSON
from reccli.wire.json_patch import patch_bytes
from reccli.wire.nodes import Node
from reccli.wire.packing import UnpackBudget
from reccli.wire.patches import Patch

# Only cassettes are parsed as YAML, since a project's other YAML files are many and slow to parse.
YAML_CASSETTE = re.compile(rb"(?:(?:[#%][^\n]*|---[^\n]*|\w+:[^\n]*|[ \t\r]*+)\n){0,40}?(?:http_)?interactions:")


class Source:
    """A file's bytes, parsed at most once however many containers look at them."""

    def __init__(self, data: bytes, budget: UnpackBudget) -> None:
        self.data = data
        self.budget = budget
        self.broken_json: Damaged | None = None
        self.is_yaml = False

    @cached_property
    def root(self) -> Node:
        if STARTS_AS_JSON.match(self.data):
            try:
                return Node(json_text.parse(self.data))
            except Damaged as error:  # it may yet be JSON lines
                self.broken_json = error
        elif YAML_CASSETTE.match(self.data):
            from reccli.wire import yaml_text

            self.is_yaml = True
            try:
                return Node(yaml_text.parse(self.data.decode()))
            except UnicodeDecodeError as error:
                raise json_text.not_utf8(self.data, error) from None
        return Node(None)

    def store(self, patch: Patch) -> bytes:
        """The file with its tree patched."""
        if not self.is_yaml:
            return patch_bytes(self.data, patch)
        from reccli.wire import yaml_patch

        return yaml_patch.patch_text(self.data.decode(), self.root.value, patch).encode()
