"""Marks text that came from outside."""

import re
import secrets
from collections.abc import Iterable

from tabhand_core.tools.tool import Untrusted

_LOOKS_LIKE_MARK = re.compile(r"<(?=\W{0,8}data\W{0,8}\d)", re.IGNORECASE)


def render(parts: Iterable[str | Untrusted]) -> str:
    return "\n".join(fence(part.text) if isinstance(part, Untrusted) else part for part in parts)


def fence(text: str) -> str:
    """The text cannot hold the mark itself, and a look-alike would have to guess a number drawn later."""
    number = 100 + secrets.randbelow(900)
    return f"<data{number}>\n{_LOOKS_LIKE_MARK.sub('‹', text)}\n</data{number}>"
