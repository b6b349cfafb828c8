"""How a command reaches a running browser's host."""

import os
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import dataclass

import psutil
import trio
from pydantic import ValidationError
from trio_websocket import HandshakeError, WebSocketConnection, connect_websocket

from tabhand_core.failure import Failure
from tabhand_core.protocol.base import PROTOCOL_VERSION, Role
from tabhand_core.protocol.connection import HELLO, Hello
from tabhand_core.protocol.peer import Peer, Router
from tabhand_host.home import Home
from tabhand_host.local_agents import door_file
from tabhand_host.transport.framing import MOST_MESSAGE_BYTES
from tabhand_host.transport.websocket import RECEIVE_BYTES, Door, carry

WAIT_SECONDS = 5
_LOOK_SECONDS = 0.03


@dataclass(frozen=True)
class Reached:
    host: Peer
    door: Door


def open_doors(home: Home) -> list[Door]:
    """The newest first. The card of a host that was killed is removed."""
    doors: list[tuple[float, Door]] = []
    for file in door_file(home, "*").parent.glob("*.json"):
        with suppress(OSError, ValidationError):
            door = Door.model_validate_json(file.read_bytes())
            if psutil.pid_exists(door.pid):
                doors.append((file.stat().st_mtime, door))
            else:
                file.unlink()
    return [door for _, door in sorted(doors, key=lambda found: -found[0])]


@asynccontextmanager
async def connect(
    router: Router, *, choice: str = "", own: bool = False, seconds: float = WAIT_SECONDS
) -> AsyncIterator[Reached]:
    """`choice` is the start of a browser's name or profile id; `own` means the browser of `tabhand start`."""
    home, choice = Home.open(), (choice or os.environ.get("TABHAND_PROFILE", "")).lower()
    async with trio.open_nursery() as nursery, AsyncExitStack() as stack:
        stack.callback(nursery.cancel_scope.cancel)
        with trio.move_on_after(seconds) as waiting:
            socket, door = await _knock(nursery, home, choice, own)
        if waiting.cancelled_caught:
            which = f"No browser that matches {choice!r}" if choice else "No browser"
            remedy = "Run `tabhand install --local-agents` and open your browser, or pass --launch."
            if choice and (doors := open_doors(home)):
                remedy = f"Open it, or choose one of: {', '.join(door.name for door in doors)}."
            raise Failure("no_browser", f"{which} is listening. {remedy}")

        async def run(task_status: trio.TaskStatus[Peer]) -> None:
            await carry(socket, Role.HOST, router, task_status.started)

        host: Peer = await nursery.start(run)
        await host.call(HELLO, Hello(protocol=PROTOCOL_VERSION))
        yield Reached(host, door)


def _is_called(door: Door, choice: str) -> bool:
    """Browsers give their maker's name first, as in "Google Chrome"."""
    return f" {choice}" in f" {door.name}".lower()


async def _knock(nursery: trio.Nursery, home: Home, choice: str, own: bool) -> tuple[WebSocketConnection, Door]:
    while True:
        for door in open_doors(home):
            if (door.own or not own) and _is_called(door, choice):
                with suppress(OSError, HandshakeError):
                    socket = await connect_websocket(
                        nursery,
                        "127.0.0.1",
                        door.port,
                        "/",
                        use_ssl=False,
                        extra_headers=[(b"authorization", f"Bearer {door.token}".encode())],
                        max_message_size=MOST_MESSAGE_BYTES,
                        receive_buffer_size=RECEIVE_BYTES,
                    )
                    return socket, door
        await trio.sleep(_LOOK_SECONDS)
