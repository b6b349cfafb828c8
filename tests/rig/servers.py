"""The host's MCP servers with the real pipeline and store, and no browser."""

import contextlib
import sys
from pathlib import Path
from types import SimpleNamespace

import trio

from tabhand_core.protocol.connection import Hello
from tabhand_core.protocol.peer import Router
from tabhand_core.tools.tool import Job
from tabhand_host.chat.hooks import ToolOffer
from tabhand_host.features import servers
from tabhand_host.home import Home
from tabhand_host.host import Host
from tabhand_host.mcp.settings import Address, NewServer
from tabhand_host.storage import Storage
from tabhand_host.vault import Vault

TESTS = Path(__file__).parent.parent
UNRULY = [sys.executable, "-S", str(TESTS / "servers/unruly_server.py")]


class Desk:
    """`answer` is given each card or question. `heard` holds what app pages would be told."""

    def __init__(self, folder, nursery, open_page):
        vault = Vault(Home(folder))
        vault._keyring = None
        self.asked, self.heard, self.progress, self.answer = [], [], [], lambda question: "once"
        browser = SimpleNamespace(call=lambda method, link: open_page(link.url))
        self.host = Host(Storage.open(vault.home), vault, nursery, Router(), browser, Hello(protocol=1))
        servers.attach(self.host)
        self.servers = self.host.service(servers.Servers)
        self.servers.watch(self)
        self.job = Job("run", "chat", "Test", vault.home.session_folder("chat"), self._ask)

    async def _ask(self, question):
        self.asked.append(question)
        return self.answer(question)

    async def add(self, name, **address):
        await self.servers.settings.add(NewServer(name, Address(**address)))
        await self.servers.list_tools(name)

    def start_run(self, window=128_000, enabled=lambda tool: True):
        tools = {name: tool for name, tool in self.host.toolbox.tools().items() if enabled(tool)}
        self.servers.offer(offer := ToolOffer(self.job, tools, window, enabled))
        self.offered = offer.tools
        return list(self.offered)

    async def attempt(self, tool, /, **arguments):
        return await self.host.toolbox.call(self.job, self.offered, tool, arguments, on_progress=self.progress.append)

    async def call(self, tool, /, **arguments):
        """The server's own text."""
        output = await self.attempt(tool, **arguments)
        assert not output.error, output.text
        return "\n".join(line for line in output.text.splitlines() if not line.startswith(("<data", "</data")))

    async def until(self, condition):
        with trio.fail_after(30):
            while not condition():  # noqa: ASYNC110
                await trio.sleep(0.01)

    def page_tools(self, session):
        return []

    async def call_answered(self, call, result):
        self.heard.append(("answered", call.tool["name"]))

    def call_started(self, call):
        self.heard.append(("started", call.tool["name"]))

    def call_dropped(self, call):
        self.heard.append(("dropped", call.tool["name"]))

    def resource_updated(self, server, uri):
        self.heard.append(("updated", uri))

    def list_changed(self, server, kind):
        self.heard.append(("changed", kind))

    def server_gone(self, server, *, removed):
        self.heard.append(("removed" if removed else "gone", server))


@contextlib.asynccontextmanager
async def open_desk(folder, open_page=None):
    async with trio.open_nursery() as nursery:
        desk = Desk(folder, nursery, open_page)
        yield desk
        nursery.cancel_scope.cancel()
    desk.host.storage.database.close()
