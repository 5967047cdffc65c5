"""How Llama Stack names a file by its request, and where it looks for that file."""

import os
import re
from collections.abc import Iterable, Sequence

from reccli.containers.llama_stack import envelope, folders, ids, keys
from reccli.containers.protocol import (
    Abbreviation,
    FileNaming,
    NameState,
    Naming,
    Relocation,
    Renewal,
    StoredFile,
    TurnGroup,
)
from reccli.model import Json
from reccli.wire.patches import Edit, Put, lookup

_ABBREVIATION = r"(rec-|models-)?([0-9a-f]{4,64})"
_KEY_IN_A_PATH = re.compile(r"(?:\b|_)(?:[0-9a-f]{64}|[0-9a-f]{12})(?:-[0-9a-f]{8})?\.json$")


class LlamaStackNaming(FileNaming):
    def naming(self, path: str, document: Json) -> Naming:
        if keys.is_named_right(path, document):
            return Naming(NameState.RIGHT, os.path.basename(path))
        right_name = keys.right_name(path, document)
        if not keys.parse_name(path):
            return Naming(NameState.NOT_A_KEY, right_name, "the name is no key, so the recorder never looks for it")
        if (scheme := keys.scheme_of(path, document)) is not None:
            older = f"v{scheme}, replaced on {keys.SINCE[scheme + 1]}"
            return Naming(NameState.OUTDATED, right_name, f"the name is the key under an older scheme ({older})")
        if gap := keys.unstored_part(path, document):
            return Naming(NameState.UNCONFIRMED, right_name, f"its key covers {gap}, which the file does not store")
        start = right_name.removeprefix("models-")[: keys.SHORT]
        why = f"the name matches no scheme; its request's key starts {start}"
        return Naming(NameState.UNEXPLAINED, right_name, why)

    def name_after(self, path: str, before: Json, after: Json) -> str | None:
        scheme = keys.scheme_of(path, before)
        if scheme is None:
            return None
        return keys.right_name(path, after, scheme)

    def key_in_name(self, name: str) -> str | None:
        parsed = keys.parse_name(name)
        return parsed.key if parsed else None

    def parse_abbreviation(self, text: str) -> Abbreviation | None:
        found = re.fullmatch(_ABBREVIATION, text)
        if not found:
            return None
        kind, digits = found.groups()
        own_id = f'"{text}'.encode() if kind == "rec-" else None  # a renamed file keeps its old id
        return Abbreviation((digits, f"models-{digits}"), keys.SUFFIX, own_id)

    def is_own_path(self, path: str) -> bool:
        return folders.FOLDER in path and bool(_KEY_IN_A_PATH.search(path))

    def why_unreachable(self, path: str, stored: StoredFile, shared_folders: Sequence[str]) -> str | None:
        test_id = stored.exchanges[0].test_id
        if folders.is_reachable(path, test_id, shared_folders):
            return None
        if test_id:
            return f"its test looks only in {'/'.join(folders.own_folder(test_id))} and the shared folder"
        return (
            "it names no test, so only a shared folder is searched for it; if this is one, list it in `shared-folders`"
        )

    def turn_group(self, path: str, stored: StoredFile) -> TurnGroup:
        return TurnGroup(os.path.dirname(os.path.normpath(path)), keys.SUFFIX, stored.exchanges[0].test_id)

    def model_in_test_id(self, test_id: str, requested: str) -> str | None:
        """Find the model among the test's parameters, where `txt=` is the text model and `vis=` the vision model."""
        found = re.search(rf"\b(?:txt|vis)=([^=]*?{re.escape(requested)})", test_id)
        return found[1] if found else None

    def relocation(self, path: str, document: Json, old_test: str, new_test: str) -> Relocation:
        edits: list[Edit] = []
        for place in envelope.TEST_ID_PLACES:
            if lookup(document, *place):
                edits.append((place, Put(new_test)))
        return Relocation(folders.after_move(path, old_test, new_test), edits, ids.shifter(old_test, new_test))

    def normalize(self, name: str, document: Json, renewal: Renewal) -> Iterable[Edit]:
        parsed = keys.parse_name(name)
        key = parsed.key if parsed else keys.key(document)
        return ids.normalize(document, key, renewal)

    def mask_request(self, url: str | None, body: Json) -> Json:
        if url is None and lookup(body, "tool_name"):  # a tool's call is hashed as it is
            return body
        return keys.masked_body(url, body)
