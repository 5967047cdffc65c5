"""The values that describe a recording, whichever recorder wrote it and whichever API answered.

The model loses nothing: what no dialect reads is kept as the `rest` of the part, message or exchange that held it. Only
views shorten anything.
"""

from reccli.model.exchange import Exchange, Problem, Request, Rest, Summary
from reccli.model.logprobs import UNMEASURED, Token, mean_logprob, measured, perplexity, probability
from reccli.model.prompt import Media, Message, Part, Prompt, Reasoning, Text, Tool, ToolCall, ToolResult
from reccli.model.reply import Choice, Citation, Failure, Passage, ProviderTool, Timings, Usage
from reccli.model.trees import Json, Location

__all__ = [
    "UNMEASURED",
    "Choice",
    "Citation",
    "Exchange",
    "Failure",
    "Json",
    "Location",
    "Media",
    "Message",
    "Part",
    "Passage",
    "Problem",
    "Prompt",
    "ProviderTool",
    "Reasoning",
    "Request",
    "Rest",
    "Summary",
    "Text",
    "Timings",
    "Token",
    "Tool",
    "ToolCall",
    "ToolResult",
    "Usage",
    "mean_logprob",
    "measured",
    "perplexity",
    "probability",
]
