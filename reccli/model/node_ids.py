"""pytest's test ids, `folder/file.py::Class::function[parameters]`, and the renaming of one."""

import re
from dataclasses import dataclass

from reccli.errors import ReccliError


@dataclass(frozen=True)
class NodeId:
    file: str
    names: tuple[str, ...]
    parameters: str = ""  # with their brackets

    @classmethod
    def parse(cls, text: str) -> "NodeId":
        file, separator, rest = text.partition("::")
        if not separator:
            return cls(file, ())
        rest = re.sub(r"@[^\[\]]*$", "", rest)  # the group that xdist may append
        path, bracket, parameters = rest.partition("[")  # parameters may hold `::` themselves
        return cls(file, tuple(path.split("::")), bracket + parameters)

    @property
    def local(self) -> str:
        """The test's id without its file."""
        return "::".join(self.names) + self.parameters

    @property
    def function(self) -> str:
        """The test's id without its parameters."""
        return "::".join((self.file, *self.names))


@dataclass(frozen=True)
class Move:
    old: str
    new: str

    @classmethod
    def between(cls, old: str, new: str) -> "Move":
        old, new = old.removeprefix("./").rstrip("/"), new.removeprefix("./").rstrip("/")
        first, second = NodeId.parse(old), NodeId.parse(new)
        if old == new:
            raise ReccliError("the old and the new name are the same")
        if bool(first.names) != bool(second.names) or first.file.endswith(".py") != second.file.endswith(".py"):
            hint = "Give both as pytest does, as in tests/test_a.py::test_old tests/test_a.py::test_new."
            raise ReccliError(f"{old} and {new} are not the same kind of name", hint)
        return cls(old, new)

    def applied_to(self, test_id: str) -> str | None:
        if not test_id.startswith(self.old):
            return None
        rest = test_id.removeprefix(self.old)
        if rest and not rest.startswith(("::", "[", "/")):
            return None
        return self.new + rest
