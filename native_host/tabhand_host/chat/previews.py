"""Shows panels the turn that is streaming."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import trio

from tabhand_core.model import Delta
from tabhand_core.protocol.base import Role
from tabhand_core.protocol.chat import PREVIEW, Preview
from tabhand_host.host import Host

if TYPE_CHECKING:
    from tabhand_host.markdown import MarkdownStream

LEAST_PAUSE = 0.03
# A long open block is drawn less often, so that rendering takes the same small share of the time at any length.
PAUSE_A_CHAR = 20e-6


@dataclass
class _Turn:
    id: str
    markdown: "MarkdownStream"
    restart: bool
    new_text: list[str] = field(default_factory=list)
    new_thinking: list[str] = field(default_factory=list)
    thinking: list[str] = field(default_factory=list)
    settled: list[str] = field(default_factory=list)
    tail: str = ""


class Previews:
    """One run's. Nothing is rendered while no panel is open."""

    def __init__(self, host: Host, session: str, run: str) -> None:
        self._host, self._session, self._run = host, session, run
        self._turn: _Turn | None = None
        self._news = trio.Event()

    def add(self, turn: str, delta: Delta) -> None:
        if delta.kind == "arguments":
            return
        if delta.kind == "restart" or not self._turn or self._turn.id != turn:
            from tabhand_host.markdown import MarkdownStream

            self._turn = _Turn(turn, MarkdownStream(), delta.kind == "restart")
        (self._turn.new_text if delta.kind == "text" else self._turn.new_thinking).append(delta.text)
        self._news.set()

    def drop(self) -> None:
        self._turn = None

    def whole(self) -> Preview | None:
        """For a panel that joins now. The pieces that follow carry on from it."""
        if not (turn := self._turn):
            return None
        self._flush(turn)
        return self._preview(turn, "".join(turn.thinking), "".join(turn.settled))

    async def serve(self) -> None:
        while True:
            await self._news.wait()
            self._news = trio.Event()
            if (turn := self._turn) and any(peer.role is Role.PANEL for peer in self._host.peers):
                self._flush(turn)
                await trio.sleep(max(LEAST_PAUSE, len(turn.markdown.open) * PAUSE_A_CHAR))

    def _flush(self, turn: _Turn) -> None:
        if not (turn.new_text or turn.new_thinking):
            return
        thinking, settled = "".join(turn.new_thinking), ""
        if turn.new_text:
            settled, turn.tail = turn.markdown.feed("".join(turn.new_text))
        self._host.broadcast(PREVIEW, self._preview(turn, thinking, settled))
        turn.thinking.append(thinking)
        turn.settled.append(settled)
        turn.new_text, turn.new_thinking, turn.restart = [], [], False

    def _preview(self, turn: _Turn, thinking: str, settled: str) -> Preview:
        return Preview(
            session=self._session,
            run=self._run,
            turn=turn.id,
            restart=turn.restart,
            thinking=thinking,
            settled=settled,
            tail=turn.tail,
        )
