"""Servers without a reasoning parser leave a model's thinking in its text, as a leading `<think>` element."""

from collections.abc import Callable
from typing import Literal

_OPEN, _CLOSE = "<think>", "</think>"
_MOST_LEADING_SPACE = 64


class ThinkTags:
    def __init__(self, say: Callable[[Literal["text", "thinking"], str], None]) -> None:
        self._say, self._held = say, ""
        self._state: Literal["before", "inside", "after", "text"] = "before"

    def feed(self, piece: str) -> None:
        self._held += piece
        if self._state == "before":
            start = self._held[:_MOST_LEADING_SPACE].lstrip()
            if start.startswith(_OPEN):
                self._state, self._held = "inside", self._held.partition(_OPEN)[2]
            elif not _OPEN.startswith(start) or len(self._held) >= _MOST_LEADING_SPACE:
                self._state = "text"
        if self._state == "inside":
            thought, closed, self._held = self._held.partition(_CLOSE)
            if closed:
                self._state = "after"
            elif (tag := thought.rfind("<")) >= 0 and _CLOSE.startswith(thought[tag:]):
                thought, self._held = thought[:tag], thought[tag:]
            self._say("thinking", thought)
        if self._state == "after":
            self._held = self._held.lstrip()
            self._state = "text" if self._held else "after"
        if self._state == "text":
            self.flush()

    def flush(self) -> None:
        held, self._held = self._held, ""
        self._say("thinking" if self._state == "inside" else "text", held)
