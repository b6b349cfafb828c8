"""The host's side of pages on a virtual clock, with a real server and a stand-in for the panel."""

import contextlib
import time
from types import SimpleNamespace
from urllib.parse import urlsplit

import pytest
import trio

from rig.apps import pages_server
from rig.chat import open_host
from tabhand_core.failure import Failure
from tabhand_core.model import Abilities
from tabhand_core.protocol import apps as wire
from tabhand_core.protocol.approvals import Reply
from tabhand_core.protocol.base import Role
from tabhand_core.protocol.chat import InSession
from tabhand_core.protocol.peer import Peer, Router
from tabhand_host.apps.page_tools import PageTools
from tabhand_host.apps.runtime import Runtime
from tabhand_host.features import apps
from tabhand_host.features.models import Models
from tabhand_host.features.waiting import Waitlist
from tabhand_host.home import Home
from tabhand_host.mcp.settings import Address, NewServer
from tabhand_host.storage import Storage


async def until(condition):
    """In real time, since the clock stands still."""
    deadline = time.monotonic() + 30
    while not (value := condition()):
        assert time.monotonic() < deadline
        await trio.to_thread.run_sync(time.sleep, 0.01)
    return value


class Panel:
    """Its pages list one tool, and answer nothing else."""

    def __init__(self, host, clock):
        self.host, self.clock, self.runtime, self.asked = host, clock, host.service(Runtime), []
        self.mounts, self.views, router = [], [], Router()
        router.listen(wire.MOUNT_APP, lambda mount, peer: self.mounts.append(mount))
        router.listen(wire.APPS_CHANGED, lambda view, peer: self.views.append(view))
        router.handle(wire.ASK_APP, self._answer)
        far = Peer(Role.PANEL, host.router, lambda message: self.peer.receive(message), host.nursery)
        self.peer = Peer(Role.HOST, router, far.receive, host.nursery)

    async def _answer(self, message, peer):
        self.asked.append(message.method)
        if message.method != "tools/list":
            await trio.sleep_forever()
        return wire.AppAnswer(result={"tools": [{"name": "never", "annotations": {"readOnlyHint": True}}]})

    async def launch(self, tool):
        await self.peer.call(wire.LAUNCH_APP, wire.AppLaunch(session="chat", server="pages", tool=tool))

    async def open_page(self):
        await self.launch("plain")
        self.instance = (await until(lambda: self.mounts)).pop().instance
        await self.peer.call(wire.GREET_APP, wire.AppGreeting(instance=self.instance, capabilities={"tools": {}}))
        self.peer.notify(wire.REPORT_APP, wire.AppReport(instance=self.instance, event="initialized"))

    async def request(self, method, **params):
        return await self.peer.call(
            wire.APP_REQUEST, wire.AppMessage(instance=self.instance, method=method, params=params)
        )

    async def answer_card(self, answer):
        waitlist = self.host.service(Waitlist)
        (waiting,) = await until(lambda: waitlist.listing().waiting)
        waitlist.reply(Reply(id=waiting.id, answer=answer))

    def start(self, work):
        """Gives a list that will hold the outcome."""
        outcomes = []

        async def run():
            try:
                outcomes.append(await work)
            except Failure as failure:
                outcomes.append(failure.code)

        self.host.nursery.start_soon(run)
        return outcomes

    async def pass_time(self, seconds):
        await trio.testing.wait_all_tasks_blocked()
        self.clock.jump(seconds)
        await trio.testing.wait_all_tasks_blocked()

    def card(self):
        return [(card.state, card.reason) for card in self.views[-1].cards][-1:]


@pytest.fixture
async def panel(tmp_path, mock_clock):
    """The clock is in force only in a test that names it too."""
    storage = Storage.open(Home(tmp_path))
    with contextlib.closing(storage.database):
        async with open_host(storage) as host:
            host.vault._keyring = None
            apps.attach(host)
            panel = Panel(host, mock_clock)
            await panel.runtime.servers.settings.add(NewServer("pages", Address(command=pages_server(tmp_path / "j"))))
            await panel.peer.call(wire.WATCH_APPS, InSession(session="chat"))
            try:
                yield panel
            finally:
                mock_clock.rate = 1  # the server's end is waited for


async def test_a_pages_tool_has_thirty_seconds_and_runs_once_for_each_call(panel, mock_clock):
    await panel.open_page()
    (tool,) = await until(lambda: panel.host.service(PageTools).of("chat"))

    def call():
        job = panel.runtime.new_job("chat", "Test")
        return panel.host.toolbox.call(job, {tool.name: tool}, tool.name, {}, turn="t", call_id="c")

    outcomes = panel.start(call())
    await until(lambda: "tools/call" in panel.asked)
    await panel.pass_time(29.9)
    assert not outcomes
    await panel.pass_time(0.2)
    assert outcomes[0].error == "outcome_unknown" and "30 s" in outcomes[0].text
    assert (await call()).error == "already_run"
    assert panel.asked.count("tools/call") == 1


async def test_sampling_has_sixty_seconds_from_the_users_consent(panel, mock_clock):
    asked = []

    async def complete(request, on_delta):
        asked.append(request)
        await trio.sleep_forever()

    async def open_model():
        return SimpleNamespace(name="Slow", abilities=Abilities(8_000, 100, False), complete=complete)

    panel.host.service(Models).open = open_model
    await panel.open_page()
    message = {"role": "user", "content": {"type": "text", "text": "Hello"}}
    outcomes = panel.start(panel.request("sampling/createMessage", messages=[message], maxTokens=5))
    await panel.pass_time(400)  # the user takes longer than a hidden page would last
    await panel.answer_card("once")
    await until(lambda: asked)
    await panel.pass_time(59.9)
    assert not outcomes
    await panel.pass_time(0.2)
    assert outcomes == ["timeout"]
    await panel.pass_time(0)
    assert "ui/resource-teardown" in panel.asked
    await panel.pass_time(2)
    assert not panel.runtime.running and panel.card() == [("resting", "")]


async def test_calls_that_pile_up_behind_a_card_are_asked_about_in_turn(panel):
    await panel.open_page()
    calls = [panel.start(panel.request("tools/call", name="write")) for _ in range(20)]
    await until(lambda: panel.runtime.running[panel.instance].asking.statistics().tasks_waiting == 19)
    for answer in ("once", "no", "session"):
        await panel.answer_card(answer)
    await until(lambda: all(calls))
    assert calls.count(["not_allowed"]) == 1


async def test_a_page_that_cannot_start_says_why_and_ends_nothing_else(panel, mock_clock, monkeypatch):
    await panel.launch("too_large")
    await until(lambda: panel.card() == [("unusable", "too_large")])

    await panel.launch("silent")
    await until(lambda: panel.mounts)
    await panel.pass_time(14.9)
    assert panel.card() == [("starting", "")]
    await panel.pass_time(0.2)
    assert panel.card() == [("unusable", "no_handshake")]

    def fail(*arguments):
        raise OSError

    monkeypatch.setattr(panel.runtime, "new_job", fail)
    again = wire.AppAction(session="chat", page=panel.views[-1].cards[-1].page, action="retry")
    with contextlib.suppress(Failure):
        await panel.peer.call(wire.ACT_ON_APP, again)
    await panel.pass_time(60)
    assert panel.card() == [("unusable", "no_page")] and not panel.runtime.manager.instances


async def test_a_malformed_request_to_the_pages_port_ends_nothing(panel):
    async def exchange(request):
        async with await trio.open_tcp_stream("127.0.0.1", url.port) as stream:
            await stream.send_all(request.encode())
            return await stream.receive_some()

    await panel.launch("plain")
    url = urlsplit((await until(lambda: panel.mounts))[0].url)
    for broken in (
        "Upgrade: h2c\r\nHTTP2-Settings: é",
        "Connection: upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Protocol: é",
    ):
        with contextlib.suppress(trio.BrokenResourceError):
            await exchange(f"GET / HTTP/1.1\r\nHost: a\r\n{broken}\r\n\r\n")
    await trio.testing.wait_all_tasks_blocked()
    assert (await exchange(f"GET {url.path} HTTP/1.1\r\nHost: {url.netloc}\r\n\r\n")).startswith(b"HTTP/1.1 200")
