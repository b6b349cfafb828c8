"""Estimates of size. A provider's own count replaces them wherever there is one."""

from bisect import bisect_right
from collections.abc import Sequence

from pydantic_core import to_json

from tabhand_core.model import Abilities, Message, ModelMessage, Usage
from tabhand_core.protocol.tools import ToolSpec
from tabhand_core.tools.tool import MOST_RESULT_CHARS

IMAGE_TOKENS = 1_600  # about what providers charge for a screenshot at the size that they scale it to
FRAME_TOKENS = 12  # the role, ids and marks around one message or call
_CHARS_A_TOKEN = 3.5  # outlines are denser than prose
_TOKENS_AN_EXTRA_BYTE = 0.4  # which makes a Chinese character about one token
_GAP = "\n[…]\n"


def compaction_point(abilities: Abilities) -> int:
    return (abilities.window - abilities.reply) * 9 // 10


def result_chars(abilities: Abilities) -> int:
    """The longest result that a model is given whole."""
    return min(MOST_RESULT_CHARS, int(abilities.window / 8 * _CHARS_A_TOKEN))


def weight(text: str) -> int:
    """How many characters of English would cost as many tokens. Limits in characters are measured by this."""
    extra_bytes = 0 if text.isascii() else len(text.encode(errors="replace")) - len(text)
    return len(text) + int(extra_bytes * _TOKENS_AN_EXTRA_BYTE * _CHARS_A_TOKEN)


def head(text: str, chars: int) -> str:
    """The longest start of the text that weighs no more than this."""
    ends = range(1, min(len(text), chars) + 1)
    return text[: bisect_right(ends, chars, key=lambda end: weight(text[:end]))]


def tokens_in(chars: int) -> int:
    return int(chars / _CHARS_A_TOKEN)


def text_tokens(text: str) -> int:
    return tokens_in(weight(text)) + 1


def message_tokens(message: Message) -> int:
    tokens = FRAME_TOKENS + text_tokens(message.text)
    if not isinstance(message, ModelMessage):
        return tokens + IMAGE_TOKENS * len(message.images)
    calls = (FRAME_TOKENS + text_tokens(call.name + to_json(call.arguments).decode()) for call in message.calls)
    return tokens + text_tokens(message.thinking) + sum(calls)


def preamble_tokens(system: str, tools: Sequence[ToolSpec]) -> int:
    return text_tokens(system) + sum(FRAME_TOKENS + text_tokens(tool.model_dump_json()) for tool in tools)


def clip(text: str, tokens: int) -> str:
    """Cuts out the middle, since a request or a closing mark is as likely to be at the end as at the start."""
    clipped, half = text, len(text) // 2
    while half and (size := text_tokens(clipped)) > tokens:
        half = min(half - 1, half * max(tokens, 0) // size)
        clipped = text[:half] + _GAP + text[len(text) - half :]
    return clipped


def total_usage(*usages: Usage) -> Usage:
    return Usage(
        input=sum(usage.input for usage in usages),
        cached=sum(usage.cached for usage in usages),
        output=sum(usage.output for usage in usages),
    )
