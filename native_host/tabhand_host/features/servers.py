"""MCP servers: their tools for runs, their resources for app pages, and their place in the settings."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

import trio

from tabhand_core.apps.declared import is_visible_to
from tabhand_core.apps.ports import Json, ServerCall, ServerWatcher
from tabhand_core.failure import Failure
from tabhand_core.protocol import servers as protocol
from tabhand_core.protocol.apps import OPEN_APP_LINK, AppLink
from tabhand_core.protocol.base import Nothing
from tabhand_core.protocol.peer import Peer
from tabhand_core.servers.lookup import fitting, lookup_pair
from tabhand_core.servers.tools import ServerArguments, need_of, public_name, resource_tools, server_tool
from tabhand_core.tools.tool import Call, Job, Result, Tool
from tabhand_host.chat.hooks import ChatHooks, ToolOffer
from tabhand_host.host import Host
from tabhand_host.mcp.calls import call_server
from tabhand_host.mcp.settings import NewServer, ServerSettings
from tabhand_host.mcp.supervised import Supervised

FIND_SECONDS = 15  # a slow server costs a look-up this much at most


class Servers:
    def __init__(self, host: Host) -> None:
        self._host, self.settings = host, ServerSettings(host.storage, host.vault)
        self._all: dict[str, Supervised] = {}
        self._watchers: list[ServerWatcher] = []

    def reload(self) -> dict[str, Supervised]:
        """Follows the store, which commands change too. Gives the servers that are on."""
        stored, before = self.settings.shelf.items(), self._all
        if list(stored.values()) != [supervised.server for supervised in before.values()]:
            self._all = {
                name: before[name]
                if name in before and before[name].server == server
                else Supervised(self.settings, server, self._host.nursery, self._watchers, self._announce)
                for name, server in stored.items()
            }
            for name, supervised in before.items():
                if self._all.get(name) is not supervised:
                    supervised.retire()
                    for watcher in self._watchers:
                        watcher.server_gone(name, removed=True)
            self._announce()
        for supervised in self._all.values():
            supervised.load_listing()
        return {name: supervised for name, supervised in self._all.items() if supervised.server.enabled}

    def tools(self) -> list[Tool[Any]]:
        return [
            server_tool(name, entry, self._call_for_model, partial(self._is_on, supervised))
            for name, supervised in self.reload().items()
            for entry in supervised.listing.tools
            if is_visible_to("model", entry)
        ]

    def offer(self, offer: ToolOffer) -> None:
        """The run keeps to the servers that are on now. They start, so that its first call need not wait."""
        sources = self.reload()
        for supervised in sources.values():
            supervised.start()

        async def reachable(wanted: str) -> Sequence[Tool[Any]]:
            """A tool that is known already waits for no other server."""
            live = {name: server for name, server in sources.items() if self._is_on(server)}
            if known := [tool for tool in self._reachable(offer, live) if tool.name == wanted]:
                return known
            with trio.move_on_after(FIND_SECONDS):
                async with trio.open_nursery() as nursery:
                    for server in live.values():
                        nursery.start_soon(server.settle)
            return self._reachable(offer, live)

        own = [offer.tools.pop(name) for name, tool in list(offer.tools.items()) if tool.source]
        if sources:
            listed = [*fitting(own, offer.window), *lookup_pair(list(sources), reachable)]
            offer.tools.update({tool.name: tool for tool in listed})

    def watch(self, watcher: ServerWatcher) -> None:
        self._watchers.append(watcher)

    def names(self) -> list[str]:
        return list(self.reload())

    async def list_tools(self, server: str) -> list[Json]:
        """All of them, app-only ones included."""
        return (await self._get(server).current_listing()).tools

    def find_tool(self, name: str) -> tuple[str, Json] | None:
        entries = ((server, entry) for server, held in self.reload().items() for entry in held.listing.tools)
        return next(((server, entry) for server, entry in entries if public_name(server, entry["name"]) == name), None)

    async def request(self, server: str, method: str, params: Json) -> Json:
        return await self._get(server).use(lambda connection: connection.request(method, params))

    async def subscribe(self, server: str, uri: str) -> None:
        await self._get(server).use(lambda connection: connection.subscribe(uri))

    async def unsubscribe(self, server: str, uri: str) -> None:
        await self._get(server).use(lambda connection: connection.unsubscribe(uri))

    async def call_for_page(self, job: Job, server: str, tool: str, arguments: Json) -> Json:
        """Goes through the pipeline's approvals, and gives the raw result. The caller has checked the visibility.

        No model wrote the arguments or will read the result, so nothing counts as read and no watcher is told.
        """
        entry = next((entry for entry in await self.list_tools(server) if entry["name"] == tool), None)
        answers: list[Json] = []

        async def run(checked: ServerArguments, call: Call) -> Result:
            assert entry
            await call.guard.require(need_of(server, entry, checked.root, by_model=False))
            answers.append(await call_server(self._get(server), tool, checked.root, call, self._open_url))
            return Result([])

        offered = {tool: Tool(tool, "", ServerArguments, run, source=server)} if entry else {}
        output = await self._host.toolbox.call(job, offered, tool, arguments)
        if output.error:
            raise Failure(output.error, output.text.removeprefix(f"{output.error}: "))
        return answers[0]

    async def views(self, params: Nothing, peer: Peer) -> protocol.ServerViews:
        self.reload()
        return self._views()

    async def add(self, typed: protocol.TypedServer, peer: Peer) -> Nothing:
        from tabhand_host.mcp.typed import read_typed

        return await self._add([read_typed(typed)])

    async def import_all(self, pasted: protocol.ServerImport, peer: Peer) -> Nothing:
        from tabhand_host.mcp.typed import read_import

        return await self._add(read_import(pasted.text.encode(errors="replace"), Path.home()))

    async def act(self, asked: protocol.ServerAction, peer: Peer) -> Nothing:
        if asked.action == "connect":
            await self._get(asked.name).connect(self._open_url)
        elif asked.action == "remove":
            await self.settings.remove(asked.name)
        else:
            self.settings.switch(asked.name, on=asked.action == "on")
        self.reload()
        return Nothing()

    async def _add(self, servers: list[NewServer]) -> Nothing:
        for new in servers:
            self.settings.check(new)
        for new in servers:
            await self.settings.add(new)
            with suppress(Failure):  # it may be off
                self._get(new.name).start()
        return Nothing()

    def _reachable(self, offer: ToolOffer, live: dict[str, Supervised]) -> list[Tool[Any]]:
        """Resources and pages' tools have no switch of their own. They are off when all their server's tools are."""
        own = [tool for tool in self.tools() if tool.source in live]
        enabled = list(filter(offer.enabled, own))
        off = {tool.source for tool in own} - {tool.source for tool in enabled}
        readers = (resource_tools(name, self._request_for_model) for name in live if live[name].listing.resources)
        pages = (watcher.page_tools(offer.job.session) for watcher in self._watchers)
        return [*enabled, *(tool for tool in chain(*readers, *pages) if tool.source in live.keys() - off)]

    async def _request_for_model(self, server: str, method: str, params: Json) -> Json:
        supervised, answer = self._get(server), await self.request(server, method, params)
        return supervised.without_keys(answer)

    def _is_on(self, supervised: Supervised) -> bool:
        return self.reload().get(supervised.server.name) is supervised

    def _get(self, name: str) -> Supervised:
        if supervised := self.reload().get(name):
            return supervised
        raise Failure("no_server", f"The server {name} has been removed or turned off.")

    async def _call_for_model(self, server: str, entry: Json, arguments: Json, call: Call) -> Json:
        supervised, told = self._get(server), ServerCall(call.job, call.turn, call.id, server, entry, arguments)
        for watcher in self._watchers:
            watcher.call_started(told)
        try:
            answer = await call_server(supervised, entry["name"], arguments, call, self._open_url)
        except BaseException:
            for watcher in self._watchers:
                watcher.call_dropped(told)
            raise
        for watcher in self._watchers:
            await watcher.call_answered(told, answer)
        return supervised.without_keys(answer)

    async def _open_url(self, url: str) -> None:
        await self._host.browser.call(OPEN_APP_LINK, AppLink(url=url))

    def _views(self) -> protocol.ServerViews:
        return protocol.ServerViews(servers=[supervised.view() for supervised in self._all.values()])

    def _announce(self) -> None:
        self._host.broadcast(protocol.SERVERS_CHANGED, self._views())


def attach(host: Host) -> None:
    servers = host.service(Servers)
    host.toolbox.sources.append(servers.tools)
    host.service(ChatHooks).offering.append(servers.offer)
    host.store_watchers.append(servers.reload)
    host.router.handle(protocol.LIST_SERVERS, servers.views)
    host.router.handle(protocol.ADD_SERVER, servers.add)
    host.router.handle(protocol.IMPORT_SERVERS, servers.import_all)
    host.router.handle(protocol.ACT_ON_SERVER, servers.act)
