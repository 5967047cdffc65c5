"""The request parameters of each API, and the demands that they make of a reply.

A table has a rule for every parameter that the API's SDK knows, so a parameter with no rule is one that is new.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import NamedTuple, TypeAlias

from reccli.model import Json
from reccli.model.demands import Demand, DemandKind

Demands: TypeAlias = Iterable[tuple[DemandKind, Json]]
Rule: TypeAlias = Callable[[Json], Demands]

# Objects that only gather parameters. A table names their members as if they stood in the body itself.
_GROUPS = (
    *("extra_body", "config", "generation_config", "options", "parameters"),
    *("inference_config", "text_generation_config", "additional_model_request_fields"),
)


class Parameters(NamedTuple):
    rules: Mapping[str, Rule] = {}  # by dotted path in snake_case
    defaults: Mapping[str, Json] = {}  # what the server assumes where a request is silent

    def read_demands(self, body: Mapping[str, Json]) -> list[Demand]:
        demands = _with_one_list_of_tools(list(self._read_object(body, "", "")))
        made = {demand.kind for demand in demands}
        return demands + [demand for demand in self._read_object(self.defaults, "", "") if demand.kind not in made]

    def _read_object(self, members: Mapping[str, Json], path: str, stored_path: str) -> Iterator[Demand]:
        for key, value in members.items():
            name, parameter = path + snake_case(str(key)), f"{stored_path}{key}"
            if value is None:
                continue
            if name in self.rules:
                yield from _apply(self.rules[name], value, parameter)
            elif isinstance(value, dict) and name in _GROUPS:
                yield from self._read_object(value, path, f"{parameter}.")
            elif isinstance(value, dict) and any(known.startswith(f"{name}.") for known in self.rules):
                yield from self._read_object(value, f"{name}.", f"{parameter}.")
            else:
                yield Demand(DemandKind.UNKNOWN, value, parameter)


def _with_one_list_of_tools(demands: list[Demand]) -> list[Demand]:
    """Join the tools that a request declares in several places, since a reply may call any of them."""
    lists = [demand for demand in demands if demand.kind is DemandKind.TOOLS]
    if len(lists) < 2:
        return demands
    joined = Demand(DemandKind.TOOLS, [tool for each in lists for tool in each.value], lists[-1].parameter)
    return [*(demand for demand in demands if demand.kind is not DemandKind.TOOLS), joined]


def _apply(rule: Rule, value: Json, parameter: str) -> list[Demand]:
    try:
        return [Demand(kind, asked, parameter) for kind, asked in rule(value)]
    except (TypeError, AttributeError, LookupError, ValueError, ArithmeticError):  # a form that the rule does not know
        return [Demand(DemandKind.UNKNOWN, value, parameter)]


def snake_case(name: str) -> str:
    return re.sub("(?<=[a-z])[A-Z]", lambda capital: "_" + capital[0].lower(), name)
