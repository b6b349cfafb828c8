"""What providers' errors say, as data."""

import re
from enum import Enum, auto


class Objection(Enum):
    """A part of a request that a server refused, and that can be sent another way or left out."""

    STREAM_OPTIONS = auto()
    MAX_TOKENS = auto()  # it wants `max_completion_tokens`
    CACHE_HINT = auto()
    ENCRYPTED_REASONING = auto()
    LONG_IDS = auto()
    USER_AFTER_TOOL = auto()
    UNSIGNED_CALLS = auto()
    CALLS_WITHOUT_REASONING = auto()
    IMAGES_IN_RESULTS = auto()
    ALL_IMAGES = auto()
    SOME_IMAGE = auto()
    OLD_REASONING = auto()
    EFFORT = auto()


def _any(*wordings: str) -> re.Pattern[str]:
    return re.compile("|".join(wordings), re.IGNORECASE)


# The first match wins. Limits on tokens a minute come before overflow, which they resemble.
CODES = {
    "quota": _any("insufficient_quota", "credit balance is too low", "insufficient (balance|credits)"),
    "bad_key": _any("API_KEY_INVALID", "invalid_api_key", "authentication_error", "incorrect api key"),
    "rate_limit": _any("rate.?limit", "tokens per min", "RESOURCE_EXHAUSTED", "too many tokens, please wait"),
    "overflow": _any(
        "context_length_exceeded",
        "maximum context length",
        "prompt is too long",
        "exceed context limit",
        r"exceeds? the (available |max )?context",
        "context size has been exceeded",
        "input token count .{0,20}exceeds the maximum",
        "maximum prompt length",
        "reduce the length of the messages",
        "context length of only",
        "greater than the context length",
        "exceeded model token limit",
    ),
    "no_tools": _any("does not support tools", "support tool use", "enable-auto-tool-choice", "requires --jinja"),
    "unknown_model": _any(
        "model_not_found",
        r"\bmodels?\b.{0,200}(not found|not exist)",
        "not a valid model",
        'not_found_error.{0,20}"model:',
    ),
    "provider_down": _any("overloaded", "server_error", '"api_error"'),
}

OBJECTIONS = {
    Objection.STREAM_OPTIONS: _any("stream_options"),
    Objection.MAX_TOKENS: _any("use 'max_completion_tokens' instead"),
    Objection.CACHE_HINT: _any("prompt_cache_key", "cache_control"),
    Objection.ENCRYPTED_REASONING: _any("encrypted content is not supported"),
    Objection.LONG_IDS: _any("with a length of 9"),
    Objection.USER_AFTER_TOOL: _any("role 'user' after role 'tool'"),
    Objection.UNSIGNED_CALLS: _any("missing a .?thought_signature"),
    Objection.CALLS_WITHOUT_REASONING: _any("reasoning_content.{0,40}(is missing|passed back)"),
    Objection.IMAGES_IN_RESULTS: _any("output of tool call should be 'input text'"),
    Objection.ALL_IMAGES: _any(
        "image input is not supported",
        "support image input",
        "not a multimodal model",
        "image_url is only supported by",
        "unknown variant .image_url",
    ),
    Objection.SOME_IMAGE: _any("image"),
    Objection.OLD_REASONING: _any(
        "signature",
        "blocks .{0,60}cannot be modified",
        "invalid_encrypted_content",
        "of type 'reasoning' was provided without",
        "property 'reasoning\\w*' is unsupported",
    ),
    Objection.EFFORT: _any("reasoning", "think", "effort"),
}

# Each of these has one group for each wording, which holds a number of tokens or seconds.
REPLY_LIMIT = _any(
    r"supports at most (\d{1,9}) completion tokens",
    r"> (\d{1,9}), which is the maximum allowed number of output tokens",
    r"range of max_tokens is \[1, (\d{1,9})\]",
    r"max_(?:completion_)?tokens. must be less than or equal to .(\d{1,9})",
)
WINDOW = _any(
    r'"n_ctx": ?(\d{1,9})',
    r"maximum (?:context|prompt) length is (\d{1,9})",
    r"tokens > (\d{1,9}) maximum",
    r"context length of only (\d{1,9})",
    r"tokens allowed \((\d{1,9})\)",
)
RETRY_DELAY = _any(r'"retryDelay": ?"(\d{1,9})', r"try again in (\d{1,9})(?:\.\d+)?s")

# An overflow in which the reply budget was counted.
COUNTS_REPLY = _any("in the (completion|output)", r"max_(completion_)?tokens. is too large", "output tokens")


def number_in(text: str, pattern: re.Pattern[str]) -> int | None:
    found = pattern.search(text)
    return int(found[found.lastindex or 0]) if found else None
