"""The protocol over a WebSocket on 127.0.0.1: the host's door for local agents, and the card that says where it is."""

import hmac
import math
import os
import secrets
from collections.abc import Callable
from contextlib import suppress

import trio
from pydantic_core import to_json
from trio_websocket import ConnectionClosed, WebSocketConnection, WebSocketRequest, WebSocketServer

from tabhand_core.failure import Failure
from tabhand_core.protocol.base import Role, Wire
from tabhand_core.protocol.connection import Hello
from tabhand_core.protocol.peer import Peer, Router
from tabhand_host.transport.framing import MOST_MESSAGE_BYTES, parse

RECEIVE_BYTES = 1 << 18


class Door(Wire):
    """Saved in `hosts/PID.json`, for the user alone, while the door is open."""

    port: int
    token: str
    pid: int
    profile: str
    browser: str
    own: bool  # Tabhand started this browser itself

    @property
    def name(self) -> str:
        return f"{self.browser} {self.profile}"


async def carry(socket: WebSocketConnection, role: Role, router: Router, on_open: Callable[[Peer], None]) -> None:
    """Runs a peer on the socket until that closes."""
    outbox, outgoing = trio.open_memory_channel[bytes](math.inf)

    async def write() -> None:
        with suppress(ConnectionClosed):
            async for message in outgoing:
                await socket.send_message(message)

    async with trio.open_nursery() as nursery:
        peer = Peer(role, router, lambda message: outbox.send_nowait(to_json(message)), nursery)
        on_open(peer)
        nursery.start_soon(write)
        try:
            with suppress(ConnectionClosed):
                while True:
                    data = await socket.get_message()
                    message = parse(data.encode() if isinstance(data, str) else data)
                    if isinstance(message, Failure):
                        peer.refuse(None, message)
                    else:
                        peer.receive(message)
        finally:
            peer.close()
            nursery.cancel_scope.cancel()


async def serve_door(
    router: Router,
    peers: set[Peer],
    hello: Hello,
    own: bool,
    task_status: trio.TaskStatus[Door] = trio.TASK_STATUS_IGNORED,
) -> None:
    listeners = await trio.open_tcp_listeners(0, host="127.0.0.1")
    port = listeners[0].socket.getsockname()[1]
    token = secrets.token_urlsafe(32)
    door = Door(port=port, token=token, pid=os.getpid(), profile=hello.profile, browser=hello.browser, own=own)

    async def admit(request: WebSocketRequest) -> None:
        headers = {name.lower(): value for name, value in request.headers}
        if b"origin" in headers:  # browsers always send it, and a page cannot prevent that
            await request.reject(403, body=b"Web pages may not connect to Tabhand.")
        elif not hmac.compare_digest(headers.get(b"authorization", b""), f"Bearer {door.token}".encode()):
            await request.reject(401, body=b"The token is missing or wrong.")
        else:
            try:
                await carry(await request.accept(), Role.COMMAND, router, peers.add)
            finally:
                peers.difference_update([peer for peer in peers if peer.closed.is_set()])

    server = WebSocketServer(
        admit, listeners, max_message_size=MOST_MESSAGE_BYTES, receive_buffer_size=RECEIVE_BYTES, connect_timeout=5
    )
    task_status.started(door)
    await server.run()
