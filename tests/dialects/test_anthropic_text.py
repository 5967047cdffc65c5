from reccli.model import Usage
from tests.support import only


def test_bedrock_gives_the_counts():
    metrics = {"inputTokenCount": 3, "outputTokenCount": 2, "invocationLatency": 90}
    exchange = only({"completion": "Six.", "stop_reason": "stop_sequence", "amazon-bedrock-invocationMetrics": metrics})
    assert exchange.choices[0].text == "Six."
    assert exchange.usage == Usage(3, 2)
    assert exchange.rest.fields == {}
