from tests.rich_samples import COHERE_REQUEST
from tests.samples import DIALECTS
from tests.support import llama_stack, only


def test_the_preamble_the_history_and_the_message_are_one_conversation():
    messages = only(llama_stack(DIALECTS["cohere-v1"](["Six."]), COHERE_REQUEST)).prompt.messages
    assert [(each.role, each.text) for each in messages] == [
        ("system", "Be brief."),
        ("assistant", "Hi."),
        ("user", "When?"),
    ]


def test_a_citation_that_the_last_event_repeats_counts_once():
    events, cited = DIALECTS["cohere-v1"](["Six."]), [{"text": "Six", "document_ids": ["doc_0"]}]
    events.insert(-1, {"event_type": "citation-generation", "citations": cited})
    events[-1]["response"]["citations"] = cited
    assert [citation.quote for citation in only(llama_stack(events)).choices[0].citations] == ["Six"]
