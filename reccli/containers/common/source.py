"""The file that a container is asked to read."""

import re
from collections.abc import Callable, Iterable
from functools import cached_property

from reccli.containers.common.syntaxes import FIRST_KEY, YAML_PREAMBLE, Language, Syntax
from reccli.errors import Damaged
from reccli.model import Json
from reccli.wire import json_text
from reccli.wire.body import STARTS_AS_JSON
from reccli.wire.json_patch import patch_bytes
from reccli.wire.nodes import Node
from reccli.wire.packing import UnpackBudget
from reccli.wire.patches import Patch

Beside = Callable[[str], bytes | None]  # reads a file, given its path from the recording's folder


def nothing_beside(_: str) -> None:
    """Read no file. This is the `Beside` of a recording that has no folder."""


class Source:
    """A file's bytes, parsed at most once in each syntax however many containers look at them."""

    def __init__(self, data: bytes, budget: UnpackBudget, beside: Beside = nothing_beside) -> None:
        self.data = data
        self.budget = budget
        self.broken_json: Damaged | None = None
        self.syntax: Syntax | None = None  # None for JSON, and for a file that has no tree
        self.attached: dict[str, bytes] = {}  # the files that hold its bodies
        self._beside = beside
        self._starts_as_json = bool(STARTS_AS_JSON.match(data))
        self._by_syntax: dict[Syntax, Source | None] = {}

    @cached_property
    def root(self) -> Node:
        """The file's tree. Its value is None if the file has no tree in this syntax."""
        if self.syntax:
            try:
                return Node(self._parse(self.syntax))
            except Damaged:
                if self.syntax.is_certain:
                    raise
        if self._starts_as_json:
            try:
                return Node(json_text.parse(self.data))
            except Damaged as error:  # it may yet be JSON lines
                self.broken_json = error
        return Node(None)

    def _parse(self, syntax: Syntax) -> Json:
        try:
            return syntax.parse(self.data.decode())
        except UnicodeDecodeError as error:
            raise json_text.not_utf8(self.data, error) from None

    def with_root(self, root: Node) -> "Source":
        """Return a source whose tree is only a part of this file, such as one line."""
        part = Source(b"", self.budget, self._beside)
        part.root, part.attached = root, self.attached
        return part

    def in_syntax(self, syntaxes: Iterable[Syntax]) -> "Source":
        """Return the file as read in the first of the syntaxes that it opens like, or else as it is."""
        if self._starts_as_json:
            return self
        for syntax in syntaxes:
            if not self._opens_as_yaml and syntax.language is not Language.TOML:
                continue
            if syntax not in self._by_syntax:
                self._by_syntax[syntax] = self._read_as(syntax)
            if found := self._by_syntax[syntax]:
                return found
        return self

    @cached_property
    def _opens_as_yaml(self) -> bool:
        """One match rules out most of a project's files, which would otherwise be tried in two dozen syntaxes."""
        return bool(re.match(YAML_PREAMBLE + FIRST_KEY, self.data))

    def _read_as(self, syntax: Syntax) -> "Source | None":
        if not (re.match(syntax.opening, self.data) and re.search(syntax.also_has, self.data)):
            return None
        other = Source(self.data, self.budget, self._beside)
        other.syntax = syntax
        other.attached = self.attached
        return other

    @property
    def may_have_a_tree(self) -> bool:
        """Whether the file opens like JSON, or like its syntax. To tell that, nothing is parsed."""
        return self._starts_as_json or self.syntax is not None

    @property
    def has_tree(self) -> bool:
        """Whether the file is one JSON value, or opens like the YAML or TOML of a container that has looked at it."""
        return self.root.value is not None or any(self._by_syntax.values())

    def attach(self, name: str) -> bytes | None:
        data = self._beside(name)
        if data is not None:
            self.attached[name] = data
        return data

    def store(self, patch: Patch) -> bytes:
        """Return the file's bytes with a patch applied to its tree."""
        if self.syntax:
            return self.syntax.patch(self.data.decode(), self.root.value, patch).encode()
        return patch_bytes(self.data, patch)
