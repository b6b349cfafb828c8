"""Opens and closes the WebSocket for local agents, as the user's setting says."""

import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import trio

from tabhand_core.protocol.base import Nothing
from tabhand_core.protocol.peer import Peer
from tabhand_core.protocol.tools import GET_LOCAL_AGENTS, SET_LOCAL_AGENTS, LocalAgents
from tabhand_host.home import write_private
from tabhand_host.host import Host
from tabhand_host.local_agents import OWN_BROWSER_VARIABLE, door_file, is_open, set_open

RETRY_SECONDS = 1


@dataclass
class DoorKeeper:
    host: Host
    serving: trio.CancelScope | None = None

    def follow_setting(self) -> LocalAgents:
        wanted = OWN_BROWSER_VARIABLE in os.environ or is_open(self.host.storage)
        if wanted and not self.serving:
            self.serving = trio.CancelScope()
            self.host.nursery.start_soon(self._serve, self.serving)
        elif self.serving and not wanted:
            self.serving.cancel()
            self.serving = None
        return LocalAgents(open=wanted)

    async def _serve(self, scope: trio.CancelScope) -> None:
        from tabhand_host.transport.websocket import serve_door

        host, file = self.host, door_file(self.host.storage.home, os.getpid())
        own = OWN_BROWSER_VARIABLE in os.environ
        with scope:
            try:
                async with trio.open_nursery() as nursery:
                    door = await nursery.start(serve_door, host.router, host.peers, host.hello, own)
                    await _put_up(file, door.model_dump_json())
            finally:
                file.unlink(missing_ok=True)


async def _put_up(file: Path, card: str) -> None:
    """On a full disk the panel goes on working, and the door opens once there is room."""
    while True:
        with suppress(OSError):
            return write_private(file, card)
        await trio.sleep(RETRY_SECONDS)


def attach(host: Host) -> None:
    keeper = DoorKeeper(host)

    async def read(params: Nothing, peer: Peer) -> LocalAgents:
        return keeper.follow_setting()

    async def write(params: LocalAgents, peer: Peer) -> LocalAgents:
        set_open(host.storage, params.open)
        return keeper.follow_setting()

    host.router.handle(GET_LOCAL_AGENTS, read)
    host.router.handle(SET_LOCAL_AGENTS, write)
    host.store_watchers.append(keeper.follow_setting)
    keeper.follow_setting()
