"""The document that runs retained pages while no panel is open. It exists only while it has one."""

from collections.abc import Callable
from dataclasses import dataclass, field

import trio

from tabhand_core.protocol.apps import CLOSE_OFFSCREEN, OPEN_OFFSCREEN
from tabhand_core.protocol.base import Nothing
from tabhand_core.protocol.peer import Peer
from tabhand_host.host import Host


@dataclass
class Offscreen:
    host: Host
    on_lost: Callable[[], None]
    _peer: Peer | None = None
    _ready: trio.Event | None = None  # there while the document is wanted
    _opening: trio.Lock = field(default_factory=trio.Lock)

    async def open(self) -> Peer:
        async with self._opening:
            while not self._peer:
                self._ready = ready = trio.Event()
                await self.host.browser.call(OPEN_OFFSCREEN, Nothing())
                await ready.wait()
            return self._peer

    def close(self) -> None:
        if self._ready is not None:
            self._peer = self._ready = None
            self.host.browser.notify(CLOSE_OFFSCREEN, Nothing())

    def on_ready(self, params: Nothing, peer: Peer) -> None:
        if self._ready is not None:
            self._peer = peer
            self._ready.set()
            self.host.nursery.start_soon(self._watch, peer)

    async def _watch(self, peer: Peer) -> None:
        await peer.closed.wait()
        if self._peer is peer:
            self._peer = None
            self.on_lost()
