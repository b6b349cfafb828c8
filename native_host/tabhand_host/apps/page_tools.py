"""The tools that pages themselves provide to the model."""

from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import trio

from tabhand_core.apps.cards import page_id
from tabhand_core.apps.declared import is_visible_to, title_of
from tabhand_core.apps.ports import Json
from tabhand_core.failure import Failure
from tabhand_core.servers.tools import public_name, server_tool
from tabhand_core.tools.tool import Call, Tool
from tabhand_host.apps.running import Running
from tabhand_host.apps.runtime import Runtime
from tabhand_host.host import Host

MOST_TOOLS = 50
CALL_SECONDS = 30


@dataclass
class Provided:
    entries: list[Json] = field(default_factory=list)
    stale: bool = False
    listing: trio.Lock = field(default_factory=trio.Lock)
    claimed: set[tuple[str, str]] = field(default_factory=set)  # turns and calls


class PageTools:
    def __init__(self, host: Host) -> None:
        self._runtime = host.service(Runtime)
        self._provided: dict[Running, Provided] = {}
        self._runtime.on_live.append(self.discover)

    def discover(self, running: Running) -> None:
        if not (running.live and running.key.server and "tools" in running.capabilities):
            return
        if running not in self._provided:
            self._provided[running] = Provided()
            running.registrations.callback(self._provided.pop, running)
        if not (provided := self._provided[running]).stale:
            provided.stale = True
            self._runtime.spawn(lambda: self._list(running, provided))

    def of(self, session: str) -> list[Tool[Any]]:
        return [
            self._tool(running, provided, entry)
            for running, provided in self._provided.items()
            if running.key.session == session
            for entry in provided.entries
        ]

    async def _list(self, running: Running, provided: Provided) -> None:
        async with provided.listing:
            provided.stale, found, params = False, dict[str, Json](), dict[str, Any]()
            with running.lasting(), trio.move_on_after(CALL_SECONDS):
                while True:
                    listed = await running.ask("tools/list", params)
                    found |= {entry["name"]: entry for entry in listed["tools"] if is_visible_to("model", entry)}
                    if len(found) >= MOST_TOOLS or not listed.get("nextCursor"):
                        break
                    params = {"cursor": listed["nextCursor"]}
                provided.entries = list(found.values())[:MOST_TOOLS]

    def _tool(self, running: Running, provided: Provided, entry: Json) -> Tool[Any]:
        """Its permission is one for all of the server's pages, and its name is this page's alone."""
        key, name = running.key, entry["name"]
        described = {
            "name": f"page:{name}",
            "title": title_of(entry),
            "description": f"In the open page “{running.title}”: {entry.get('description') or title_of(entry)}",
        }
        send = partial(self._call, running, provided, name)
        tool = server_tool(key.server, entry | described, send, lambda: key.server in self._runtime.servers.names())
        return replace(tool, name=public_name(key.server, f"page{page_id(key)[:6]}_{name}"))

    async def _call(
        self, running: Running, provided: Provided, name: str, server: str, entry: Json, arguments: Json, call: Call
    ) -> Json:
        if not running.valid:  # it may have closed while the user was asked
            raise Failure("gone", "The page has closed, and its tools with it. Nothing was done.")
        if (call.turn, call.id) in provided.claimed:
            raise Failure("already_run", "This call has been made before, and is not made again.")
        provided.claimed.add((call.turn, call.id))
        cause = f"The page did not answer within {CALL_SECONDS} s."
        try:
            with self._runtime.working(running), trio.move_on_after(CALL_SECONDS):
                return await running.ask("tools/call", {"name": name, "arguments": arguments})
        except Failure as failure:
            if failure.code not in ("gone", "disconnected"):  # the page's own words, which must be marked as such
                return {"content": [{"type": "text", "text": failure.message}], "isError": True}
            cause = "The page closed."
        finally:
            self._runtime.manager.worked(running.instance)
        raise Failure("outcome_unknown", f"{cause} The call may or may not have happened.")
