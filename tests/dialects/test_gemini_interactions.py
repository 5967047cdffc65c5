from tests.rich_samples import INTERACTIONS_REQUEST
from tests.samples import WHOLE
from tests.support import llama_stack, only


def test_a_steps_type_gives_its_role():
    messages = only(llama_stack(WHOLE["gemini-interactions"], INTERACTIONS_REQUEST)).prompt.messages
    assert [message.role for message in messages] == ["user", "assistant", "tool", "assistant"]
