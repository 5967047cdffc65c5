"""pytest's ids: `folder/file.py::Class::function[parameters]`."""

import re
from typing import NamedTuple


class NodeId(NamedTuple):
    file: str
    names: tuple[str, ...]
    parameters: str  # with their brackets

    @classmethod
    def parse(cls, text: str) -> "NodeId":
        file, separator, rest = text.partition("::")
        rest = re.sub(r"@[^\[\]]*$", "", rest)  # the group that xdist may append
        path, bracket, parameters = rest.partition("[")  # parameters may hold `::` themselves
        return cls(file, tuple(path.split("::")) if separator else (), bracket + parameters)

    @property
    def local(self) -> str:
        """The id within its file."""
        return "::".join(self.names) + self.parameters
