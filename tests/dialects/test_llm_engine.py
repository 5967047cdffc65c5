from reccli.model import Failure, Usage
from tests.support import FIXTURES, only, read


def test_llm_engine_names_its_model_in_the_url():
    whole, streamed = read(FIXTURES / "llm-engine/completions.http").exchanges
    assert whole.model == "llama-2-7b"
    assert whole.usage == Usage(6, 5)
    assert whole.choices[0].text == "The tide turns at six"
    assert whole.choices == streamed.choices
    assert only(FIXTURES / "llm-engine/stream-error.sse").error == Failure(
        "Internal error while generating.", None, 500
    )
