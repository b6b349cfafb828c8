"""Whether text could carry data that the model has read, or is only the user's own words."""

import json
import re
from collections.abc import Iterator, Sequence

from pydantic import JsonValue

_MOST_PARTS = 32  # of a tool's arguments; with more, their number and order could spell out a text
_FIRST_UNSPACED_SCRIPT = "\u2e80"  # from here on, as in Chinese, words have no spaces between them


def is_composed(text: str, user_words: Sequence[str]) -> bool:
    text = re.sub(r"\A |[ \t\n]\Z", "", text)  # more white space could spell out a text
    if not text:
        return False
    # People write "example.com/prices" for the URL "https://example.com/prices/".
    forms = {text, re.sub(r"^https?://(.+?)/?$", r"\1", text)}
    return not any(_holds_whole(message, form) for form in forms for message in user_words)


def composed_arguments(arguments: str, schema_words: frozenset[str], user_words: Sequence[str]) -> bool:
    parts = list(_parts(json.loads(arguments)))
    return len(parts) > _MOST_PARTS or any(text not in schema_words and is_composed(text, user_words) for text in parts)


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


def _parts(value: JsonValue) -> Iterator[str]:
    """Each key and value as text, which is empty for a list, a truth value or null."""
    if isinstance(value, dict):
        yield from value
        value = list(value.values())
    yield "" if value is None or isinstance(value, bool | list) else str(value)
    for item in value if isinstance(value, list) else ():
        yield from _parts(item)
