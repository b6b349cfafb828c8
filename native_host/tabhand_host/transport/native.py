"""The browser's port. It carries one link for the service worker, and one for each extension document.

An envelope is `{link, message}`, `{link, open: ROLE}` or `{link, closed: true}`. Link 0 is the service worker.
"""

import logging
import math
import os
import sys
from collections.abc import Callable

import trio

from tabhand_core.failure import Failure
from tabhand_core.protocol.base import Role
from tabhand_core.protocol.peer import Peer, Router
from tabhand_host.transport.framing import Decoder, encode

_DOCUMENT_ROLES = {"panel": Role.PANEL, "offscreen": Role.OFFSCREEN}
_READ_BYTES = 1 << 18
log = logging.getLogger(__name__)


class NativePort:
    def __init__(self, stream: trio.abc.Stream, router: Router, nursery: trio.Nursery, peers: set[Peer]) -> None:
        self._stream, self._router, self._nursery, self._peers = stream, router, nursery, peers
        self._outbox, self._outgoing = trio.open_memory_channel[bytes](math.inf)
        self._links: dict[int, Peer] = {}
        self.browser = self._open(0, Role.BROWSER)

    async def serve(self) -> None:
        """Returns when the browser closes the port."""
        async with trio.open_nursery() as nursery:
            nursery.start_soon(self._write, nursery.cancel_scope.cancel)
            decoder = Decoder()
            while data := await self._stream.receive_some(_READ_BYTES):
                for envelope in decoder.feed(bytes(data)):
                    self._deliver(envelope)
            nursery.cancel_scope.cancel()

    async def _write(self, on_broken: Callable[[], None]) -> None:
        try:
            async for frames in self._outgoing:
                await self._stream.send_all(frames)
        except trio.BrokenResourceError:
            on_broken()

    def _open(self, link: int, role: Role) -> Peer:
        def send(message: object) -> None:
            self._outbox.send_nowait(encode({"link": link, "message": message}))

        self._links[link] = peer = Peer(role, self._router, send, self._nursery)
        self._peers.add(peer)
        return peer

    def _deliver(self, envelope: object) -> None:
        match envelope:
            case {"link": int(link), "message": message} if link in self._links:
                self._links[link].receive(message)
            case {"link": int(link), "open": str(role)} if link not in self._links and role in _DOCUMENT_ROLES:
                self._open(link, _DOCUMENT_ROLES[role])
            case {"link": int(link), "closed": True} if link and link in self._links:
                self._peers.discard(self._links[link])
                self._links.pop(link).close()
            case _:
                failure = envelope if isinstance(envelope, Failure) else Failure("bad_message", "No such link.")
                log.warning("Refused a frame: %s", failure)
                self.browser.refuse(None, failure)


def take_standard_streams() -> trio.abc.Stream:
    """Afterwards a stray print, here or in a child, goes to stderr and cannot corrupt the framing."""
    incoming, outgoing = os.dup(0), os.dup(1)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    if sys.platform == "win32":
        return _ThreadedPipes(incoming, outgoing)
    return trio.StapledStream(trio.lowlevel.FdStream(outgoing), trio.lowlevel.FdStream(incoming))


class _ThreadedPipes(trio.abc.Stream):
    """For Windows, whose standard pipes cannot be waited on."""

    def __init__(self, incoming: int, outgoing: int) -> None:
        # Opening a descriptor as a file also puts it in binary mode.
        self._incoming, self._outgoing = os.fdopen(incoming, "rb", buffering=0), os.fdopen(outgoing, "wb")

    async def receive_some(self, max_bytes: int | None = None) -> bytes:
        return await trio.to_thread.run_sync(self._incoming.read, max_bytes or _READ_BYTES, abandon_on_cancel=True)

    async def send_all(self, data: bytes | bytearray | memoryview) -> None:
        def write() -> None:
            self._outgoing.write(data)
            self._outgoing.flush()

        try:
            await trio.to_thread.run_sync(write, abandon_on_cancel=True)
        except OSError as error:
            raise trio.BrokenResourceError from error

    async def wait_send_all_might_not_block(self) -> None:
        await trio.lowlevel.checkpoint()

    async def aclose(self) -> None:
        await trio.lowlevel.checkpoint()
