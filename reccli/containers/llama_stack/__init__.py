"""Llama Stack / OGX recordings: one JSON file per exchange, named after the hash of its request."""

import os
import re

from reccli.containers.common.source import Source
from reccli.containers.common.syntaxes import yaml_with
from reccli.containers.llama_stack import envelope, folders, keys
from reccli.containers.llama_stack.file_naming import LlamaStackNaming
from reccli.containers.llama_stack.message_form import SdkCalls
from reccli.containers.protocol import Container, FileNaming, Ownership, StoredFile
from reccli.model import Json

_OPENING = re.compile(rb'\{\s*"test_id": "([ !#-\[\]-~]+)",')


class LlamaStack(Container):
    name = "llama-stack"
    syntaxes = (yaml_with(b"is_streaming", opening=rb"(?:request|response|id_normalization_mapping):"),)
    json_marks = (rb'"(?:test_id|is_streaming|__data__)"', rb'"request": *\{\s*"method"')
    file_naming: FileNaming = LlamaStackNaming()
    message_form = SdkCalls()

    def read(self, source: Source) -> StoredFile | None:
        if not envelope.matches(source.root.value):
            return None
        return StoredFile(_InYaml() if source.syntax else self, [envelope.read(source.root)], source.store)

    def own_fields(self, document: Json) -> dict[str, Json]:
        return envelope.own_fields(document)

    def owner(self, path: str, stored: StoredFile) -> Ownership:
        document, test_id = stored.exchanges[0].document, stored.exchanges[0].test_id
        if keys.is_tool_call(document):
            return Ownership(shared="shared: any test may make this tool call")
        if keys.is_model_list(document) or os.path.basename(path).startswith("models-"):
            return Ownership(shared="shared: model lists are merged across tests")
        if not test_id:
            return Ownership(shared="shared: it names no test")
        return Ownership(test_id, folders.implied_root(path, test_id))

    def likely_owner(self, path: str, head: bytes) -> Ownership | None:
        found = _OPENING.match(head)
        if not found:
            return None
        test_id = found[1].decode()
        return Ownership(test_id, folders.implied_root(path, test_id))

    def advise_on_masking(self) -> str:
        return "Llama Stack names a file by its whole request, so give the value a fixed form in the test"


class _InYaml(LlamaStack):
    """The recorder itself looks only for JSON, so its rules say nothing of this file's name or owner."""

    file_naming = Container.file_naming

    def owner(self, path: str, stored: StoredFile) -> Ownership:
        return Ownership(shared="it was converted to YAML, so something other than its recorder reads it")


CONTAINER = LlamaStack()
