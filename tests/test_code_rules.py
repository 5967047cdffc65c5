"""Rules that each statement of the source keeps. A rule comes with code that breaks it, to show that it can fail."""

import ast
import re
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import pytest

from reccli import dialects
from tests.support import ROOT

DIALECT_NAMES = {dialect.NAME for dialect in dialects.DIALECTS}
RECORDER_WORDS = re.compile(
    r"(?i)llama.?stack|vcr|\bogx\b|httprr|\bnock\b|polly|wiremock|__type__|__data__|__files|^models-|txt\|vis"
)
STRING_TESTS = ("startswith", "endswith", "search", "match", "fullmatch")
WORDING = re.compile(r"(?:^|[._])(?:reason|message|note|explanation|cause|why|advice)$|^str\(error\)$")


def is_text(node):
    return isinstance(node, ast.Constant) and isinstance(node.value, str)


def operands(node):
    """Return what a comparison, or a call that looks into a string, holds against each other."""
    if isinstance(node, ast.Compare):
        return [node.left, *node.comparators]
    if isinstance(node, ast.Call) and getattr(node.func, "attr", None) in STRING_TESTS:
        return [node.func.value, *node.args]
    if isinstance(node, ast.Match):
        return [node.subject, *(case.pattern for case in node.cases)]
    return []


def holds_against_text(node, subject):
    sides = operands(node)
    has_literal = any(is_text(inner) for side in sides for inner in ast.walk(side))
    return has_literal and any(re.search(subject, ast.unparse(side)) for side in sides)


def names_a_recorder(node):
    name = node.value if is_text(node) else getattr(node, "id", None) or getattr(node, "attr", "")
    return RECORDER_WORDS.search(name)


def names_a_dialect(node):
    return is_text(node) and node.value in DIALECT_NAMES


def asks_which_dialect(node):
    return holds_against_text(node, r"(?:dialect|\bNAME)$")


def asks_which_container(node):
    return holds_against_text(node, r"container(?:\.name)?$")


def branches_on_wording(node):
    return holds_against_text(node, WORDING)


def names_a_credential_header(node):
    return is_text(node) and re.search(r"(?i)^(?:proxy-)?authorization$|\bapi-key", node.value)


def names_a_volatile_header(node):
    return is_text(node) and re.search(r"(?i)cf-ray|x-ratelimit|processing-ms|server-timing", node.value)


def has_a_name_that_says_nothing(node):
    return isinstance(node, (ast.FunctionDef, ast.ClassDef)) and re.fullmatch(r"_?(?:of|of_\w+|Outcome)", node.name)


def joins_statements_with_commas(node):
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Tuple)


def lacks_a_module_docstring(node):
    return isinstance(node, ast.Module) and not ast.get_docstring(node)


class Rule(NamedTuple):
    is_broken_by: Callable
    example: str
    within: str = "reccli"
    apart_from: str = ""


KNOW_THE_DIALECTS = "reccli/dialects reccli/containers/llama_stack reccli/serve/providers.py"
KNOW_THE_RECORDERS = "reccli/containers reccli/evidence reccli/recording reccli/wire"
KNOW_THE_KEYS = "reccli/secrets reccli/containers reccli/dialects reccli/serve/providers.py"
RULES = [
    Rule(names_a_recorder, 'body.pop("__type__")', apart_from=KNOW_THE_RECORDERS),
    Rule(names_a_dialect, 'BODIES = {"gemini": {}}', apart_from=KNOW_THE_DIALECTS),
    Rule(asks_which_dialect, 'exchange.dialect.startswith("bedrock")'),
    Rule(asks_which_container, 'recording.container.name in ("har", "raw")'),
    Rule(branches_on_wording, '"is not committed" in verdict.reason'),
    Rule(names_a_credential_header, 'name == "authorization"', apart_from=KNOW_THE_KEYS),
    Rule(names_a_volatile_header, 'name == "cf-ray"', apart_from="reccli/meaning/volatile_headers.py"),
    Rule(has_a_name_that_says_nothing, "def of_file(): ..."),
    Rule(joins_statements_with_commas, "write(a), write(b)", "reccli tests"),
    Rule(lacks_a_module_docstring, "import os"),
]


@cache
def nodes_of(path):
    return list(ast.walk(ast.parse(path.read_bytes())))


def files_under(names):
    paths = [ROOT / name for name in names.split()]
    return {file for path in paths for file in ([path] if path.is_file() else path.rglob("*.py"))}


@pytest.mark.parametrize("rule", RULES, ids=lambda rule: rule.is_broken_by.__name__)
def test_no_code(rule):
    assert any(map(rule.is_broken_by, ast.walk(ast.parse(rule.example))))
    files = files_under(rule.within) - files_under(rule.apart_from)
    assert files
    breaches = [
        f"{file.relative_to(ROOT)}:{getattr(node, 'lineno', 1)}"
        for file in sorted(files)
        for node in nodes_of(file)
        if rule.is_broken_by(node)
    ]
    assert not breaches
