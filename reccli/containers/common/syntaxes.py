"""The syntaxes other than JSON that recorders write, and how a file in each one opens.

A project has many other YAML and TOML files, and they are slow to parse. So a file is parsed only if it opens as some
container says that its own files do.
"""

from enum import StrEnum, auto
from typing import TYPE_CHECKING, NamedTuple

from reccli.model import Json
from reccli.wire.patches import Patch

if TYPE_CHECKING:  # each parser is imported on first use
    from reccli.wire.yaml_text import Version

# Comments, directives and one-line keys, which may stand before the key that a recorder is known by.
YAML_PREAMBLE = rb"(?:(?:[#%][^\n]*|---[^\n]*|\w+:[^\n]*|[ \t\r]*+)\n){0,40}?"
FIRST_KEY = rb"(?:- +)*[\w-]+:"  # every recorder's opening has a key of this form


class Language(StrEnum):
    YAML = auto()
    YAML_DOCUMENTS = auto()  # a document for each exchange, which is read as the list of them
    TOML = auto()


class Syntax(NamedTuple):
    language: Language
    opening: bytes  # a pattern that matches at the start of the file
    also_has: bytes = b""  # a pattern that matches somewhere in it
    yaml_version: "Version" = "1.1"
    is_certain: bool = True  # that such a file is a recording, so that it is damaged if it does not parse

    def parse(self, text: str) -> Json:
        if self.language is Language.TOML:
            from reccli.wire import toml_text

            return toml_text.parse(text)
        from reccli.wire import yaml_text

        if self.language is Language.YAML:
            return yaml_text.parse(text, self.yaml_version)
        return yaml_text.parse_all(text, self.yaml_version)

    def patch(self, text: str, tree: Json, patch: Patch) -> str:
        """Return the text with a patch applied. `tree` is what the text parses to."""
        if self.language is Language.TOML:
            from reccli.wire import toml_text

            return toml_text.patch_text(text, patch)
        from reccli.wire import yaml_patch

        if self.language is Language.YAML:
            return yaml_patch.patch_text(text, tree, patch, self.yaml_version)
        return yaml_patch.patch_documents(text, tree, patch, self.yaml_version)


# VCR.py's list of exchanges, which several recorders copy. A mapping in its place is some other format.
YAML_INTERACTIONS = Syntax(Language.YAML, YAML_PREAMBLE + rb"interactions:(?!\r?\n +\w+:)")


def yaml_with(key: bytes, opening: bytes = FIRST_KEY) -> Syntax:
    """Return the syntax of a tree that is usually JSON, but was saved as YAML. A telling key shows it."""
    also_has = rb"%s:(?<![^ \n{]%s:)" % (key, key)  # the word comes first, as in `line_starting`
    return Syntax(Language.YAML, YAML_PREAMBLE + opening, also_has, is_certain=False)


def line_starting(word: bytes) -> bytes:
    """Return a pattern for a word at the start of a line.

    The word comes first, since `re` finds a literal more than ten times as fast as it tries `^` at every byte.
    """
    return rb"%s(?<![^\n]%s)" % (word, word)
