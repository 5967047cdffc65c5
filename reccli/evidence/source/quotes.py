"""Searches the project's files, in any language, for mentions of a test or a recording."""

import os
import re
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from reccli.caching import cached_on_owner
from reccli.containers.common.pytest_names import FOLDER, Cassette
from reccli.evidence.source import project_text, scopes
from reccli.model.node_ids import NodeId
from reccli.project.source_tree import Project

_SEPARATORS = re.sub(rb"[^\w\x80-\xff]", b" ", bytes(range(256)))
# Without a space after it, a mark may open code: `#[case(…)]`, `#define` or `#{folder}`.
_COMMENT = re.compile(r"^[ \t]*(?:#+[ \t]|//|/?\* |-- ).*", re.MULTILINE)
_HASHED_NAME = re.compile(r"[0-9a-f]{12,}")


@dataclass(frozen=True)
class Quote:
    """A mention to search for. Only the files that have the `word` are searched with the `pattern`."""

    word: str
    pattern: str
    in_python: str | None = None  # another pattern, for the strings of Python code


def quote_test(test: NodeId, *, whole: bool = False) -> Quote:
    """Return a quote of a test's id.

    Unless it is wanted `whole`, the id also counts without its folders, since it may start at any root.
    """
    if whole:
        name = test.function + test.parameters
    else:
        name = test.function.removeprefix(test.file.rpartition("/")[0] + "/")
    if not test.names:
        return Quote(Path(test.file).stem, rf"(?<![\w-]){re.escape(name)}::")
    return Quote(test.names[-1], rf"(?<![\w-]){re.escape(name)}(?!\w)")


def quote_cassette(cassette: Cassette) -> list[Quote]:
    name = re.escape(".".join(cassette.names))
    as_file = rf"(?<![\w.-]){name}(?:\[[^\n]*\])?\.(?:ya?ml|json|toml)"
    found = [Quote(cassette.names[-1], as_file, rf"{as_file}|(?:^|[/\\]){name}(?:$|\[)")]
    if cassette.module:
        folder = rf"{re.escape(cassette.path.parent.parent.name)}[/\\]+{cassette.module}"
        as_folder = rf"{folder}(?:[/\\]*(?:$|[*'\"`\s])|[/\\]+{name})"
        found.append(Quote(cassette.module, as_folder, rf"{as_folder}|^{cassette.module}$"))  # a step of a `Path`
    return found


def quote_hashed_name(path: str) -> list[Quote]:
    """Return a quote of the hash in a file's name, if the name has one."""
    hashed = _HASHED_NAME.search(os.path.basename(path))
    return [Quote(hashed[0], hashed[0])] if hashed else []


def quote_file_name(name: str) -> Quote:
    """Return a quote of a file's whole name."""
    return Quote(name, rf"(?<![\w.-]){re.escape(name)}(?!\w)")


def quote_moved_cassette(old: Path, new: Path) -> list[Quote]:
    """Return quotes of the ways to name a cassette that would no longer lead to it after a move."""
    found = []
    stem = old.name.partition("[")[0].removesuffix(old.suffix)
    if old.name != new.name:
        as_file = rf"(?<![\w.-]){re.escape(old.name)}"
        found.append(Quote(stem, as_file, rf"{as_file}|(?:^|[/\\]){re.escape(old.name.removesuffix(old.suffix))}$"))
    if old.parent != new.parent:
        folder = re.escape(old.parent.name)
        found.append(Quote(stem, rf"(?<![\w.-]){folder}[/\\]+{re.escape(stem)}(?!\w)"))
        if old.parent.name not in (FOLDER, new.parent.name) and old.name == new.name:
            found.append(Quote(old.parent.name, rf"{FOLDER}[/\\]+{folder}(?![\w.-])"))
    return found


def search(project: Project, wanted: Collection[Quote], *, in_recordings: bool = False) -> dict[Quote, list[Path]]:
    """Return the files that have each quote, in one pass over the project. A mention in a comment does not count."""
    known = _searched(project, in_recordings)
    if missing := set(wanted) - known.keys():
        found = _search(project, missing, in_recordings=in_recordings)
        known |= {quote: found.get(quote, []) for quote in missing}
    return {quote: known[quote] for quote in wanted if known[quote]}


@cached_on_owner
def _searched(project: Project, in_recordings: bool) -> dict[Quote, list[Path]]:
    """Return the results of the searches so far, so that one pass can serve several callers."""
    return {}


def _search(project: Project, wanted: Collection[Quote], *, in_recordings: bool) -> dict[Quote, list[Path]]:
    by_word: dict[bytes, list[Quote]] = {}
    for quote in wanted:
        last_word = os.fsencode(quote.word).translate(_SEPARATORS).split()[-1:]
        by_word.setdefault(b"".join(last_word), []).append(quote)

    def search_file(file: Path) -> set[Quote]:
        hits: set[Quote] = set()
        for block in project_text.blocks(project, file, in_recordings=in_recordings):
            for word in by_word.keys() & block.translate(_SEPARATORS).split():
                hits.update(quote for quote in by_word[word] if _is_quoted(project, file, block, quote))
        return set() if hits and not in_recordings and project_text.is_a_recording(file) else hits

    found: dict[Quote, list[Path]] = {}
    for file, hits in project_text.search_each(project, search_file).items():
        for quote in hits:
            found.setdefault(quote, []).append(file)
    return found


def _is_quoted(project: Project, file: Path, block: bytes, quote: Quote) -> bool:
    if file.suffix == ".py" and (tree := project.tree(file)):
        pattern = quote.in_python or quote.pattern
        return any(quote.word in text and re.search(pattern, text) for text in scopes.strings(tree))
    return bool(re.search(quote.pattern, _COMMENT.sub("", block.decode("utf-8", "replace")), re.MULTILINE))
