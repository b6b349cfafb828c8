"""A tab in the hands of one job: what is going on in it, and the calls that can be made to it."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from urllib.parse import urlsplit
from weakref import WeakValueDictionary

import trio
from pydantic import JsonValue

from tabhand_core.browser.document import ANSWER_SECONDS, Document
from tabhand_core.browser.reach import is_blank
from tabhand_core.failure import Failure
from tabhand_core.protocol import browser as wire
from tabhand_core.protocol.base import Method, P, R
from tabhand_core.protocol.peer import Peer
from tabhand_core.tools.tool import Guard, Job

COMMIT_SECONDS = 30  # for the server's first byte
PARSE_SECONDS = 10
LOAD_SECONDS = 2  # for images and frames, once the text is there
READ_TRIES = 4
TOP = 0
ABORTED = "net::ERR_ABORTED"  # also how a navigation ends when its answer is a download, or has no content
_CALLED_OFF = re.compile("ABORT|BLOCKED_BY_CLIENT")  # by the page or a content blocker, in either browser's words

Command = tuple[str, dict[str, JsonValue]]


@dataclass(frozen=True, slots=True)
class Request:
    kind: str
    method: str
    url: str  # without its query
    frame: int
    began: float  # on trio's clock


@dataclass(eq=False)
class Tab:
    peer: Peer
    job: Job
    id: int
    name: str
    url: str
    by_link: bool = False  # its page was reached by a link, not by an address that the model wrote
    opened: bool = False  # by this job or one of its pages, not by the user
    opener: "Tab | None" = None  # of a popup
    size: tuple[int, int] | None = None  # the view that the job asked for
    attached: bool = False
    dialog: wire.Dialog | None = None
    navigating: set[int] = field(default_factory=set)  # frames that wait for their next document
    loading: set[int] = field(default_factory=set)  # frames whose document has come and is not yet loaded
    parsing: bool = False
    commits: int = 0  # how many documents the top frame has been given
    moves: int = 0  # how many of the top frame's navigations have ended, in any way
    load_error: str = ""  # why the last of them failed
    status: int = 0  # of the top document's HTTP response
    script_heard: float | None = None  # when a request for a script last began or ended
    writes: int = 0  # how many forms and other writes its pages have sent to their own site
    misses: int = 0  # how many of its pages' requests to their own site have got an error, or no answer
    rejections: int = 0  # how many of those were writes
    requests: dict[str, Request] = field(default_factory=dict)  # in flight
    documents: dict[int, Document] = field(default_factory=dict)  # the current one of each frame, where known
    broken: Failure | None = None
    _met: WeakValueDictionary[str, Document] = field(default_factory=WeakValueDictionary)
    _waits: set[trio.CancelScope] = field(default_factory=set)
    _changed: trio.Event = field(default_factory=trio.Event)

    async def ask(self, method: Method[P, R], params: P, seconds: float = ANSWER_SECONDS) -> R:
        """A call that needs the page's thread, which a dialog blocks and a crash ends."""
        self._check()
        with trio.move_on_after(seconds) as wait:
            self._waits.add(wait)
            try:
                return await self.peer.call(method, params)
            finally:
                self._waits.discard(wait)
        self._check()
        raise Failure(
            "unresponsive",
            f"{self.name} did not answer. It is busy, or shows a dialog that only the user can close. "
            "Try again, or reload it with app_tabs.",
        )

    async def top(self) -> Document:
        self._check()
        if known := self.documents.get(TOP):
            return known
        try:
            return self.meet(await self.ask(wire.FIND_DOCUMENT, wire.FrameId(tab=self.id, frame=TOP)))
        except Failure as failure:
            if failure.code == "unreachable_page" and is_blank(self.url):
                raise Failure("blank_tab", f"{self.name} is blank. Go to a URL with app_tabs.") from None
            raise

    def meet(self, info: wire.DocumentInfo, parent: Document | None = None, key: int = 0) -> Document:
        """A document that comes back, as from the back-forward cache, is the same object as before."""
        new = Document(self, info.frame, info.id, info.origin, info.url, parent, key)
        document = self.documents[info.frame] = self._met.setdefault(info.id, new)
        document.frame, document.url = info.frame, info.url
        return document

    async def read(self, guard: Guard, method: Method[P, R], params: P, what: str) -> tuple[Document, R]:
        """Reads whichever page is there, under that page's own permission."""
        for _ in range(READ_TRIES):
            try:
                document = await self.top()
                await document.permit(guard, "read", what)
                result = await document.call(guard, method, params)
            except Failure as failure:
                if failure.code != "navigated":
                    raise
                await self.arrive()
            else:
                return document, result
        raise Failure("navigated", f"{self.name} keeps loading new pages. Wait, then look again.")

    async def until(self, condition: Callable[[], object]) -> None:
        while not condition():
            if self.broken:
                raise self.broken
            await self._changed.wait()

    async def arrive(self) -> None:
        """Waits, within bounds, for a navigation that is under way. A dialog ends the wait."""
        with trio.move_on_after(COMMIT_SECONDS):
            await self.until(lambda: self.dialog or TOP not in self.navigating)
        with trio.move_on_after(PARSE_SECONDS):
            await self.until(lambda: self.dialog or not self.parsing)
        with trio.move_on_after(LOAD_SECONDS):
            await self.until(lambda: self.dialog or TOP not in self.loading)

    async def attach(self, seconds: float = ANSWER_SECONDS) -> bool:
        """Whether the debugger can be used. It stays attached until the job lets go of the tab."""
        if not self.attached:
            try:
                await self.ask(wire.ATTACH, wire.TabId(tab=self.id), seconds)
            except Failure as failure:
                if failure.code != "no_debugger":
                    raise
            else:
                self.attached = True
                if self.size:
                    await self._emulate(*self.size)
        return self.attached

    async def resize(self, width: int, height: int) -> None:
        """With the debugger only this tab's view changes, and only while the job has it."""
        if await self.attach():
            self.size = width, height
            await self._emulate(width, height)
        else:
            await self.ask(wire.RESIZE_WINDOW, wire.Resize(tab=self.id, width=width, height=height))

    async def _emulate(self, width: int, height: int) -> None:
        metrics: dict[str, JsonValue] = {"width": width, "height": height, "deviceScaleFactor": 0, "mobile": False}
        await self.debug(("Emulation.setDeviceMetricsOverride", metrics))

    async def debug(self, *commands: Command, seconds: float = ANSWER_SECONDS) -> list[dict[str, JsonValue]]:
        return (await self.ask(wire.DEBUG, wire.DebugCommands(tab=self.id, commands=list(commands)), seconds)).results

    async def answer_dialog(self, accept: bool, text: str | None = None) -> None:
        if not (dialog := self.dialog):
            raise Failure("no_dialog", f"No dialog is open in {self.name}.")
        typed = dialog.default if text is None else text
        answer: Command = "Page.handleJavaScriptDialog", {"accept": accept, "promptText": typed}
        await self.peer.call(wire.DEBUG, wire.DebugCommands(tab=self.id, commands=[answer]))
        await self.until(lambda: self.dialog is not dialog)

    def _check(self) -> None:
        if self.broken:
            raise self.broken
        if self.dialog:
            raise Failure(
                "dialog_open",
                f"A JavaScript {self.dialog.kind} dialog blocks {self.name}. "
                "Answer it with app_interact's dialog action.",
            )

    def on_navigation(self, event: wire.Navigation) -> None:
        frame, phase = event.frame, event.phase
        if phase == "started":
            self.navigating.add(frame)
        elif phase == "loaded":
            self.loading.discard(frame)
        elif phase in ("committed", "failed"):
            self.navigating.discard(frame)
        if phase == "committed":
            self.loading.add(frame)
        if phase == "moved" and frame in self.documents:
            self.documents[frame].url = event.url
        if frame == TOP:
            self._on_top_navigation(event)
        self.wake()

    def _on_top_navigation(self, event: wire.Navigation) -> None:
        if event.phase in ("committed", "moved", "failed"):
            self.moves += 1
            self.load_error = event.error
        if event.phase in ("committed", "moved"):
            self.url = event.url
        if event.phase == "committed":
            self.commits += 1
            self.parsing, self.by_link = True, event.by_link
            self.navigating, self.loading = set(), {TOP}
            self.requests.clear()
        elif event.phase in ("parsed", "loaded"):
            self.parsing = False
        elif event.phase == "started":
            self.status = 0

    def is_own(self, url: str) -> bool:
        """A site's API often has a host of its own, such as api.shop.example for www.shop.example."""
        own, other = ((urlsplit(each).hostname or "").split(".")[-2:] for each in (self.url, url))
        return own == other

    def on_request(self, event: wire.RequestChange) -> None:
        if event.kind == "main_frame":
            self.status = event.status
        if event.kind == "script":
            self.script_heard = trio.current_time()
        if event.done:
            self.requests.pop(event.id, None)
            failed = event.status >= 400 or (event.error and not _CALLED_OFF.search(event.error))
            if failed and event.kind == "xmlhttprequest" and self.is_own(event.url):
                self.misses += 1
                self.rejections += event.method != "GET"
        else:
            self.requests[event.id] = Request(event.kind, event.method, event.url, event.frame, trio.current_time())
            self.writes += event.method != "GET" and event.kind != "ping" and self.is_own(event.url)
        self.wake()

    def on_dialog(self, event: wire.DialogChange) -> None:
        self.dialog = event.dialog
        self.wake()

    def on_document_gone(self, event: wire.FrameId) -> None:
        self.documents.pop(event.frame, None)

    def forget_state(self) -> None:
        """No more events will come, so what they told would go stale."""
        self.attached, self.dialog, self.parsing = False, None, False
        for state in (self.navigating, self.loading, self.requests, self.documents):
            state.clear()

    def fail(self, failure: Failure) -> None:
        self.broken = failure
        self.wake()

    def wake(self) -> None:
        if self.dialog or self.broken:
            for wait in self._waits:
                wait.cancel()
        self._changed.set()
        self._changed = trio.Event()
