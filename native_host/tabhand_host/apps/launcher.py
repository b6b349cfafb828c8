"""Pages that come from no model's call: those that the user launches, and those that an answer links to."""

import time
from contextlib import suppress
from dataclasses import replace

import trio

from tabhand_core.apps.cards import Card, pages_linked_in
from tabhand_core.apps.content import message_of
from tabhand_core.apps.declared import is_launchable, title_of
from tabhand_core.apps.page import Key
from tabhand_core.apps.ports import Json, ServerCall
from tabhand_core.failure import Failure
from tabhand_core.protocol.apps import AppLaunch, LaunchableApp, LaunchableApps
from tabhand_core.protocol.base import Nothing
from tabhand_core.protocol.peer import Peer
from tabhand_core.protocol.records import Record, TurnRecord
from tabhand_core.sessions.naming import new_id, shorten
from tabhand_host.apps.calls import Calls
from tabhand_host.apps.contained import contained
from tabhand_host.apps.panels import Panels
from tabhand_host.apps.runtime import Runtime
from tabhand_host.chat.news import News
from tabhand_host.host import Host

LIST_SECONDS = 10


class Launcher:
    def __init__(self, host: Host) -> None:
        self._host, self._runtime, self._panels = host, host.service(Runtime), host.service(Panels)

    async def listing(self, params: Nothing, peer: Peer) -> LaunchableApps:
        servers, listed = self._runtime.servers, dict[str, list[Json]]()

        async def ask(server: str) -> None:
            with suppress(Failure), trio.move_on_after(LIST_SECONDS):
                listed[server] = await servers.list_tools(server)

        async with trio.open_nursery() as nursery:
            for server in (names := servers.names()):
                nursery.start_soon(ask, server)
        apps = [
            LaunchableApp(server=server, tool=tool["name"], title=title_of(tool))
            for server in names
            for tool in filter(is_launchable, listed.get(server, ()))
        ]
        return LaunchableApps(apps=apps, silent=[server for server in names if server not in listed])

    async def launch(self, asked: AppLaunch, peer: Peer) -> Nothing:
        servers = self._runtime.servers
        tools = filter(is_launchable, await servers.list_tools(asked.server))
        if not (tool := next((tool for tool in tools if tool["name"] == asked.tool), None)):
            raise Failure("gone", f"The server {asked.server} no longer offers that app.")
        job = self._runtime.new_job(asked.session, title_of(tool))
        result = await servers.call_for_page(job, asked.server, asked.tool, {})
        if result.get("isError"):
            texts = [block for block in result.get("content", ()) if "text" in block]
            raise Failure(
                "tool_failed", f"The app did not open. Its server says: {shorten(message_of(texts).text, 300)}"
            )
        newest = self._host.service(News).runs.newest(asked.session)
        after_newest_run = replace(job, id=newest.id if newest else "")
        call = ServerCall(after_newest_run, "", new_id(), asked.server, tool, {})
        await self._host.service(Calls).call_answered(call, result, peer)
        return Nothing()

    @contained()
    def on_saved(self, session: str, record: Record) -> None:
        """A file has one page, which moves to the newest answer that links to it, and keeps its state."""
        if not isinstance(record, TurnRecord) or record.calls:
            return
        for path, title in pages_linked_in(record.text).items():
            key = Key(session, "", path, "")
            self._runtime.deck.keep(Card(key=key, title=title, run=record.run, turn=record.turn, at=time.time()))
            self._runtime.manager.release(key)
            self._panels.start(key)
