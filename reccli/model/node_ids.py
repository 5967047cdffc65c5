"""pytest's ids: `folder/file.py::Class::function[parameters]`."""

import re
from dataclasses import dataclass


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
        """The id within its file."""
        return "::".join(self.names) + self.parameters

    @property
    def function(self) -> str:
        """The id without its parameters."""
        return "::".join((self.file, *self.names))
