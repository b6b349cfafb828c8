"""Which pages follow which resources. A server is subscribed to each URI once, however many follow it."""

from collections import defaultdict

import trio

from tabhand_core.apps.ports import Json
from tabhand_core.failure import Failure
from tabhand_core.protocol.apps import AppMessage
from tabhand_host.apps.running import Running
from tabhand_host.apps.runtime import Runtime
from tabhand_host.host import Host

MOST_SUBSCRIPTIONS = 50  # of one page


class Subscriptions:
    def __init__(self, host: Host) -> None:
        self._runtime = host.service(Runtime)
        self._wanted: dict[Running, set[str]] = {}
        self._held = defaultdict[str, set[str]](set)  # by server
        self._turns = defaultdict[str, trio.Lock](trio.Lock)

    async def subscribe(self, running: Running, asked: AppMessage) -> Json:
        uri, server = _uri_in(asked), running.key.server
        if running not in self._wanted:
            self._wanted[running] = set()
            running.registrations.callback(self._leave, running)
        wanted = self._wanted[running]
        if len(wanted | {uri}) > MOST_SUBSCRIPTIONS:
            raise Failure("too_many", f"A page can follow {MOST_SUBSCRIPTIONS} resources.")
        wanted.add(uri)
        try:
            async with self._turns[server]:
                if uri not in self._held[server]:
                    await self._runtime.servers.subscribe(server, uri)
                    self._held[server].add(uri)
        except BaseException:
            wanted.discard(uri)
            raise
        return {}

    async def unsubscribe(self, running: Running, asked: AppMessage) -> Json:
        self._wanted.get(running, set()).discard(_uri_in(asked))
        await self._prune(running.key.server)
        return {}

    def updated(self, server: str, uri: str) -> None:
        for running, uris in self._wanted.items():
            if running.key.server == server and uri in uris:
                running.tell("notifications/resources/updated", {"uri": uri})

    def server_gone(self, server: str) -> None:
        self._held[server].clear()

    def _leave(self, running: Running) -> None:
        del self._wanted[running]
        self._runtime.spawn(lambda: self._prune(running.key.server))

    async def _prune(self, server: str) -> None:
        async with self._turns[server]:
            wanted = (uris for running, uris in self._wanted.items() if running.key.server == server)
            for uri in self._held[server].difference(*wanted):
                if uri in self._held[server]:  # unless the server has gone meanwhile
                    self._held[server].remove(uri)
                    await self._runtime.servers.unsubscribe(server, uri)


def _uri_in(asked: AppMessage) -> str:
    if not isinstance(uri := asked.params.get("uri"), str):
        raise Failure("bad_params", "It needs a uri.")
    return uri
