"""The cassettes of LangChain's test kit: VCR.py's requests and responses in two lists, usually gzipped."""

from reccli.containers import vcrpy
from reccli.containers.common.http_fields import exchange
from reccli.containers.common.source import Source
from reccli.containers.common.syntaxes import YAML_PREAMBLE, Language, Syntax
from reccli.containers.protocol import StoredFile
from reccli.errors import Damaged


class LangChain(vcrpy.VcrPy):
    name = "langchain"
    syntaxes = (Syntax(Language.YAML, YAML_PREAMBLE + rb"requests:\r?\n- (?:body|headers|method):"),)
    text_marks = (rb"\Arequests:\r?\n- body:",)

    def read(self, source: Source) -> StoredFile | None:
        if not source.root.at("requests", 0).has("uri") or not source.root.has("responses"):
            return None
        requests, responses = list(source.root.at("requests").items()), list(source.root.at("responses").items())
        if len(requests) != len(responses):
            raise Damaged("it does not have one response for each request", "Record it again.")
        found = []
        for request, response in zip(requests, responses, strict=True):
            found.append(exchange(vcrpy.fields(source, request), vcrpy.fields(source, response), request, response))
        return StoredFile(self, found, source.store)


CONTAINER = LangChain()
