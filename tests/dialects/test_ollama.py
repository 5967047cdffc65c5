from reccli.model import Media
from tests.samples import WHOLE
from tests.support import llama_stack, only


def test_durations_give_rates():
    assert only(WHOLE["ollama"] | {"eval_duration": 500_000_000}).timings.output_per_second == 4


def test_images_stand_beside_a_messages_text():
    request = {"messages": [{"role": "user", "content": "What is it?", "images": ["aGk="]}]}
    (message,) = only(llama_stack(WHOLE["ollama"], request, url="http://localhost/api/chat")).prompt.messages
    assert message.parts[1] == Media("image", "aGk=")
