"""The building blocks that dialects share: the assembler, prompt builders, logprobs, media and errors."""
