"""Finds the calls that give a cassette its name, such as `pytest.mark.vcr(name)`, however they are spelled."""

import ast
import re
from collections.abc import Collection, Iterable

from reccli.evidence.source import scopes

_FUNCTIONS = ("use_cassette", "default_cassette")
_SIGNS = (*_FUNCTIONS, ".vcr", '"vcr"', "'vcr'")
_ALIAS = re.compile(
    r"^[ \t]*(?!pytestmark)(\w+)(?::[^=\n]+)? *= *[\w.]*\.(?:vcr|use_cassette|default_cassette)\b", re.MULTILINE
)
_PLAIN_MARK = re.compile(r"@pytest\.mark\.vcr(?:\(\))?\r?\n(?=\s*(?:@|def |async |class ))")


def find_aliases(texts: Iterable[str]) -> frozenset[str]:
    """Return the names that some modules give to such a call, as in `tape = pytest.mark.vcr`."""
    aliases: set[str] = set()
    for text in texts:
        if ".vcr" in text or "_cassette" in text:
            aliases.update(_ALIAS.findall(text))
    return frozenset(aliases)


def may_have_one(text: str, aliases: Collection[str]) -> bool:
    """Tell whether a module's text may hold a call that names a cassette. A mark without arguments names none."""
    if "cassette" in text or "vcr" in text:
        telling = _PLAIN_MARK.sub("", text)
        if any(sign in telling for sign in _SIGNS):
            return True
    return any(alias + after in text for alias in aliases for after in ("(", ".with_args", " as "))


def computes_a_name(tree: ast.Module, text: str, aliases: Collection[str]) -> bool:
    """Tell whether a module gives a cassette a name that a search of its text would not find."""
    imported = [name for name, origin in scopes.imports(tree).items() if origin.rpartition(".")[2] in aliases]
    marks = {"vcr", *aliases, *imported}
    for node in scopes.all_nodes(tree):
        if not isinstance(node, ast.Call):
            continue
        called = _name_called(node.func)
        if called not in marks and not called.endswith(_FUNCTIONS):
            continue
        names = [*node.args, *(keyword.value for keyword in node.keywords if keyword.arg == "path")]
        if not names and called.endswith("use_cassette"):  # it takes the name of the function that it decorates
            return True
        if not all(isinstance(name, ast.Constant) and str(name.value) in text for name in names):
            return True
    return False


def _name_called(function: ast.expr) -> str:
    """Return the `vcr` of `mark.vcr`, `mark.vcr.with_args`, `mark.vcr(…)` or `getattr(mark, "vcr")`."""
    match function:
        case ast.Call(func=ast.Name(id="getattr"), args=[_, ast.Constant(value=str(name)), *_]):
            return name
        case ast.Attribute(attr="with_args", value=inner) | ast.Call(func=inner):
            return _name_called(inner)
        case ast.Attribute(attr=name) | ast.Name(id=name):
            return name
    return ""
