"""Whether text could carry data that the model has read, or is only the user's own words."""

import json
import re
from collections.abc import Iterator, Sequence

from pydantic import JsonValue

from tabhand_core.permissions.secret_values import PLACEHOLDER

_FIRST_UNSPACED_SCRIPT = "\u2e80"  # from here on, as in Chinese, words have no spaces between them


def is_composed(text: str, user_words: Sequence[str]) -> bool:
    text = text.strip()
    if not text or PLACEHOLDER.fullmatch(text):
        return False
    # People write "example.com/prices" for the URL "https://example.com/prices/".
    forms = {text, re.sub(r"^https?://(.+?)/?$", r"\1", text)}
    return not any(_holds_whole(message, form) for form in forms for message in user_words)


def composed_arguments(arguments: str, schema_words: frozenset[str], user_words: Sequence[str]) -> bool:
    return any(text not in schema_words and is_composed(text, user_words) for text in _texts(json.loads(arguments)))


def _holds_whole(message: str, text: str) -> bool:
    """Pieces of words do not count, or any text could be spelled out of the user's letters."""
    start = message.find(text)
    while start >= 0:
        end = start + len(text)
        if not _joined(message[start - 1 : start], text[0]) and not _joined(text[-1], message[end : end + 1]):
            return True
        start = message.find(text, start + 1)
    return False


def _joined(left: str, right: str) -> bool:
    return left.isalnum() and right.isalnum() and max(left, right) < _FIRST_UNSPACED_SCRIPT


def _texts(value: JsonValue) -> Iterator[str]:
    if isinstance(value, dict):
        yield from value
        value = list(value.values())
    if isinstance(value, list):
        for item in value:
            yield from _texts(item)
    elif value is not None and not isinstance(value, bool):
        yield str(value)
