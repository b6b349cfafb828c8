"""Answers what a page sends, once the bridge has checked its shape."""

from collections.abc import Awaitable, Callable
from dataclasses import replace
from functools import partial

import trio
from pydantic_core import to_json

from tabhand_core.apps.content import MODALITIES
from tabhand_core.apps.declared import CSP_FIELDS, is_visible_to, modes_in, object_at
from tabhand_core.apps.ports import Json
from tabhand_core.failure import Failure
from tabhand_core.protocol.approvals import Card, Question
from tabhand_core.protocol.apps import AppAnswer, AppGreeting, AppMessage, AppReport, AppWelcome
from tabhand_core.protocol.peer import Peer
from tabhand_core.sessions.files import check_size, find_file
from tabhand_host import VERSION
from tabhand_host.apps.consent import Consent
from tabhand_host.apps.follow_ups import FollowUps
from tabhand_host.apps.page_tools import PageTools
from tabhand_host.apps.panels import Panels
from tabhand_host.apps.running import Running
from tabhand_host.apps.runtime import Runtime
from tabhand_host.apps.subscriptions import Subscriptions
from tabhand_host.documents import text_of
from tabhand_host.features.permissions import Permissions
from tabhand_host.features.secrets import Secrets
from tabhand_host.host import Host

MOST_STATE_BYTES = 256 << 10
_EXTENSIONS = ("widgetState", "resourceSubscribe", "surface", "csp", "nestedFrames")
_PASSED_ON = ("resources/read", "resources/list", "resources/templates/list", "prompts/list")

Handler = Callable[[Running, AppMessage], Awaitable[Json]]


class Requests:
    def __init__(self, host: Host) -> None:
        self._host, self._runtime, self._panels = host, host.service(Runtime), host.service(Panels)
        follow_ups, consent, subscriptions = host.service(FollowUps), host.service(Consent), host.service(Subscriptions)
        self._saves: dict[str, Callable[[Running, Json], None]] = {
            "ui/set-view-state": self._save_view_state,
            "ui/set-widget-state": self._save_widget_state,
        }
        common: dict[str, Handler] = {
            "ui/message": follow_ups.send,
            "ui/request-display-mode": self._panels.request_mode,
        }
        self._for_generated = common | {"resources/read": self._read_file}
        self._for_served = common | dict.fromkeys(_PASSED_ON, self._pass_on)
        self._for_served |= {
            "tools/call": self._call_tool,
            "tools/list": self._list_tools,
            "resources/subscribe": subscriptions.subscribe,
            "resources/unsubscribe": subscriptions.unsubscribe,
            "ui/update-model-context": follow_ups.set_context,
            "ui/open-link": consent.open_link,
            "ui/download-file": consent.download,
            "sampling/createMessage": consent.sample,
        }

    async def greet(self, greeting: AppGreeting, peer: Peer) -> AppWelcome:
        running, deck = self._runtime.sender(greeting.instance, peer), self._runtime.deck
        running.capabilities, key = greeting.capabilities, running.key
        if running.declared.modes is None and (modes := modes_in(greeting.capabilities)) is not None:
            deck.change(key, modes=modes)
        running.context = self._panels.context_of(running)
        context = running.context | {"viewState": deck.view_state(key)}
        if (widget_state := running.instance.page.widget_state) is not None:
            context["zcode/widgetState"] = widget_state
        if feed := deck.feed(key):
            context["toolInfo"] = {"id": feed.call, "tool": feed.tool}
        return AppWelcome(instance=greeting.instance, context=context, version=VERSION, capabilities=_offered(running))

    def report(self, report: AppReport, peer: Peer) -> None:
        running, manager = self._runtime.running.get(report.instance), self._runtime.manager
        if not running or running.peer is not peer:
            return
        match report.event:
            case "initialized":
                manager.initialized(running.instance)
            case "tools_changed":
                self._host.service(PageTools).discover(running)
            case "wants_teardown":
                if running.valid:
                    manager.release(running.key)
            case _:
                manager.broke(running.instance, report.event)

    async def answer(self, message: AppMessage, peer: Peer) -> AppAnswer:
        running = self._runtime.sender(message.instance, peer)
        running.allowance.spend(trio.current_time(), running.instance.busy)
        if save := self._saves.get(message.method):  # also while it is leaving
            save(running, message.params)
            return AppAnswer(result={})
        if not (handler := (self._for_served if running.key.server else self._for_generated).get(message.method)):
            raise Failure("unknown_method", "This page is not offered that method.")
        self._runtime.follow_session(running.job)
        with self._runtime.working(running):
            return AppAnswer(result=await handler(running, message))

    def _save_view_state(self, running: Running, params: Json) -> None:
        if not self._runtime.deck.card(running.key):
            raise Failure("gone", "The page has been removed from its chat.")
        self._runtime.deck.save_view_state(running.key, _bounded(params, "state"))

    def _save_widget_state(self, running: Running, params: Json) -> None:
        if running.instance.may_save:
            running.instance.page.widget_state = _bounded(params, "widgetState")

    async def _list_tools(self, running: Running, asked: AppMessage) -> Json:
        tools = await self._runtime.servers.list_tools(running.key.server)
        return {"tools": [tool for tool in tools if is_visible_to("app", tool)]}

    async def _call_tool(self, running: Running, asked: AppMessage) -> Json:
        name, arguments = str(asked.params.get("name")), object_at(asked.params, "arguments")
        if not any(tool["name"] == name for tool in (await self._list_tools(running, asked))["tools"]):
            raise Failure("bad_params", f"This page's server offers it no tool {name[:80]!r}.")
        job = replace(running.job, ask=partial(_ask_in_turn, running))
        while True:
            try:
                result = await self._runtime.servers.call_for_page(job, running.key.server, name, arguments)
            except Failure as failure:
                if failure.code != "ask_again":
                    raise
            else:
                self._runtime.manager.answered(running.instance, result)
                return result

    async def _pass_on(self, running: Running, asked: AppMessage) -> Json:
        params = {name: value for name in ("uri", "cursor") if isinstance(value := asked.params.get(name), str)}
        result = await self._runtime.servers.request(running.key.server, asked.method, params)
        self._runtime.manager.answered(running.instance, result)
        return result

    async def _read_file(self, running: Running, asked: AppMessage) -> Json:
        """A generated page draws from the session's files, so that the model need not write the data out again."""
        job, path = running.job, str(asked.params.get("uri"))
        file = find_file(job.folder, path)
        check_size(file.name, file.stat().st_size)
        if file.is_relative_to(job.folder.resolve() / "attachments"):
            self._host.service(Permissions).note_read(job.session, f"file:{file.name}")
        await self._host.service(Secrets).load()
        text = await trio.to_thread.run_sync(text_of, file, abandon_on_cancel=True)
        return {"contents": [{"uri": path, "text": self._host.toolbox.scrub(text)}]}


async def _ask_in_turn(running: Running, question: Card | Question) -> str | None:
    """A page that polls would pile up cards. Its other calls wait for the answer, which may well settle them too."""
    answers = running.answers
    async with running.asking:
        if running.answers != answers and isinstance(question, Card):
            raise Failure("ask_again", "What is allowed may have changed.")
        answer = await running.job.ask(question)
        running.answers += 1
        return answer


def _bounded(params: Json, name: str) -> Json | None:
    if len(to_json(state := params.get(name))) > MOST_STATE_BYTES:
        raise Failure("bad_params", f"A page's state can be {MOST_STATE_BYTES >> 10} KiB at most.")
    return state


def _offered(running: Running) -> Json:
    """The page's `hostCapabilities`."""
    declared, writable = running.declared, not running.job.read_only
    offered: Json = {"logging": {}, "viewState": {"maxBytes": MOST_STATE_BYTES}}
    offered |= {"message": MODALITIES} if writable else {}
    if not running.key.server:
        return offered
    csp = {field: list(getattr(declared.reach, name)) for name, field in CSP_FIELDS.items()}
    offered |= {"sampling": {}} if writable else {}
    return offered | {
        "openLinks": {},
        "downloadFile": {},
        "serverTools": {"listChanged": True},
        "serverResources": {"listChanged": True},
        "updateModelContext": MODALITIES | {"structuredContent": {}},
        "sandbox": {"csp": csp, "permissions": {"clipboardWrite": {}} if declared.clipboard else {}},
        "experimental": {f"zcode/{name}": {} for name in _EXTENSIONS},
    }
