"""Which job has which tab. A tab has one owner at a time."""

import math
import re
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

import trio

from tabhand_core.browser.downloads import Downloads
from tabhand_core.browser.links import Links
from tabhand_core.browser.reach import is_blank, is_readable
from tabhand_core.browser.tab import ABORTED, TOP, Tab
from tabhand_core.failure import Failure
from tabhand_core.permissions.origins import origin_of
from tabhand_core.protocol import browser as wire
from tabhand_core.protocol.base import Nothing, Notice
from tabhand_core.protocol.peer import Peer, Router
from tabhand_core.tools.tool import A, Call, Guard, Job, Result, Untrusted

IDLE_SECONDS = 30
S = TypeVar("S")
E = TypeVar("E", bound=wire.TabId)


@dataclass(eq=False)
class Browser:
    """One host's browser."""

    peer: Peer
    nursery: trio.Nursery
    owned: dict[int, Tab] = field(default_factory=dict)
    _browsings: dict[Job, "Browsing"] = field(default_factory=dict)
    _numbers: dict[int, int] = field(default_factory=dict)  # the browser's own ids are ten digits long

    def listen(self, router: Router) -> None:
        def route(notice: Notice[E], handler: Callable[[Tab, E], None]) -> None:
            def hear(event: E, peer: Peer) -> None:
                if tab := self.owned.get(event.tab):
                    handler(tab, event)

            router.listen(notice, hear)

        route(wire.NAVIGATED, self._on_navigation)
        route(wire.REQUESTED, Tab.on_request)
        route(wire.DIALOG_CHANGED, Tab.on_dialog)
        route(wire.DOCUMENT_GONE, Tab.on_document_gone)
        route(wire.TAB_CHANGED, self._on_change)
        router.listen(wire.POPPED_UP, self._on_popup)
        router.listen(wire.TAB_REPLACED, self._on_replaced)
        router.listen(wire.DOWNLOADED, self._on_download)

    def browsing(self, job: Job) -> "Browsing":
        if job not in self._browsings:
            self._browsings[job] = browsing = Browsing(self, job)
            job.cleanup.callback(self._browsings.pop, job)
            job.cleanup.push_async_callback(browsing.end)
            if job.outside:
                self.nursery.start_soon(browsing.let_go_when_idle)
        return self._browsings[job]

    def serve(self, tool: Callable[[A, Call, "Browsing"], Awaitable[Result]]) -> Callable[[A, Call], Awaitable[Result]]:
        """Gives a page tool its job's tabs, and adds to its result what has happened in them meanwhile."""

        async def run(arguments: A, call: Call) -> Result:
            browsing = self.browsing(call.job)
            browsing.idle.deadline = math.inf
            try:
                try:
                    result = await tool(arguments, call, browsing)
                except Failure as failure:
                    result = Result.of(failure)
                news = await browsing.news(call)
                # A failure starts with its own words, and a paged result ends with its cursor.
                return replace(result, parts=[*result.parts, *news] if result.error else [*news, *result.parts])
            finally:
                browsing.idle.deadline = trio.current_time() + IDLE_SECONDS

        return run

    async def tabs(self) -> list[wire.TabInfo]:
        return (await self.peer.call(wire.LIST_TABS, Nothing())).tabs

    def name_of(self, tab: int) -> str:
        return f"t{self._numbers.setdefault(tab, len(self._numbers) + 1)}"

    def id_of(self, name: str) -> int:
        number = int(found[1]) if (found := re.fullmatch(r"t?(\d{1,9})", name.strip())) else 0
        if not 0 < number <= len(self._numbers):
            raise Failure("no_tab", f"There is no tab {name[:20]!r}. List the tabs with app_tabs.")
        return list(self._numbers)[number - 1]

    def _on_navigation(self, tab: Tab, event: wire.Navigation) -> None:
        tab.on_navigation(event)
        if event.frame == TOP and event.phase == "committed":
            self.browsing(tab.job).links.add(event.url)
        elif event.error == ABORTED:
            self.browsing(tab.job).downloads.expect()

    def _on_popup(self, popup: wire.Popup, peer: Peer) -> None:
        if opener := self.owned.get(popup.opener):
            browsing = self.browsing(opener.job)
            tab = browsing.adopt(popup.tab)
            tab.by_link = tab.opened = True
            tab.opener = opener
            if not is_blank(popup.tab.url):
                tab.navigating.add(TOP)
            browsing.popups.append(tab)
            opener.wake()

    def _on_download(self, download: wire.Download, peer: Peer) -> None:
        # A long download may end after an idle job has let go of its tab.
        owner = self.owned.get(download.tab)
        for browsing in self._browsings.values():
            if download.id in browsing.downloads.pending or (owner and owner.job is browsing.job):
                browsing.downloads.note(download, owner.url if owner else "")

    def _on_replaced(self, event: wire.Replacement, peer: Peer) -> None:
        """The tab keeps its name, and is claimed anew, which wakes it, at its next use."""
        self._numbers = {event.by if tab == event.tab else tab: number for tab, number in self._numbers.items()}
        if tab := self.owned.pop(event.tab, None):
            tab.fail(Failure("navigated", f"The browser unloaded {tab.name}. Take a new snapshot."))
        for browsing in self._browsings.values():
            browsing.tabs.pop(event.tab, None)
            if browsing.job.tab == event.tab:
                browsing.job.tab = event.by

    def _on_change(self, tab: Tab, event: wire.TabChange) -> None:
        if event.change == "detached":
            tab.attached, tab.dialog = False, None
            tab.wake()
        elif event.change == "downloading":
            self.browsing(tab.job).downloads.expect()
        elif event.change == "crashed":
            tab.fail(Failure("tab_crashed", f"The page in {tab.name} crashed. Reload it with app_tabs."))
        elif event.change == "closed":
            del self.owned[tab.id]
            self.browsing(tab.job).tabs.pop(tab.id, None)
            tab.fail(Failure("tab_closed", f"{tab.name} was closed. List the tabs with app_tabs."))
        else:
            reason = "The user cancelled the browser's debugging bar."
            tab.fail(Failure("stopped", f"{reason} Do not go on unless they ask."))
            tab.job.stop(reason)


@dataclass(eq=False)
class Browsing:
    """One job's use of the browser."""

    browser: Browser
    job: Job
    tabs: dict[int, Tab] = field(default_factory=dict)  # also those that it has let go of while idle
    popups: list[Tab] = field(default_factory=list)  # not yet reported
    links: Links = field(default_factory=Links)
    downloads: Downloads = field(default_factory=Downloads)
    idle: trio.CancelScope = field(default_factory=trio.CancelScope)
    _ended: bool = False
    _told: dict[int, wire.Dialog] = field(default_factory=dict)
    _kept: dict[Callable[[], Any], Any] = field(default_factory=dict)

    def keep(self, kind: Callable[[], S]) -> S:
        """This job's one instance of `kind`."""
        if kind not in self._kept:
            self._kept[kind] = kind()
        kept: S = self._kept[kind]
        return kept

    async def tab(self, name: str | None = None) -> Tab:
        """The named tab, or the current one. A job with none takes the active tab if blank, or opens one."""
        if name:
            return await self._claim(self.browser.id_of(name))
        if self.job.tab is not None:
            try:
                return await self._claim(self.job.tab)
            except Failure as failure:
                if failure.code == "tab_closed":
                    self.job.tab = None
                raise
        for info in await self.browser.tabs():
            if info.active and is_blank(info.url) and info.tab not in self.browser.owned:
                self.job.tab = info.tab
                return await self._claim(info.tab)
        return await self.open()

    async def open(self) -> Tab:
        """A new blank tab in the background, which becomes the current one."""
        info = await self.browser.peer.call(wire.OPEN_TAB, self._owner)
        self.job.tab = info.tab
        tab = await self._claim(info.tab)
        tab.opened = True
        return tab

    def adopt(self, info: wire.TabInfo) -> Tab:
        new = Tab(self.browser.peer, self.job, info.tab, self.browser.name_of(info.tab), info.url)
        self.browser.owned[info.tab] = self.tabs.setdefault(info.tab, new)
        return self.tabs[info.tab]

    async def _claim(self, tab_id: int) -> Tab:
        if tab := self.browser.owned.get(tab_id):
            if tab.job is not self.job:
                raise Failure("tab_busy", f"Another run is using {tab.name}. Wait for it, or open a new tab.")
            return tab
        # Owned before the first wait, so that no other job can come between, and no event is missed.
        tab = self.adopt(wire.TabInfo(tab=tab_id, url="", title=""))
        tab.loading.add(TOP)
        try:
            info = await self.browser.peer.call(wire.WATCH_TAB, wire.WatchTab(tab=tab_id, owner=self._owner))
        except BaseException:
            self.browser.owned.pop(tab_id, None)
            raise
        tab.url, tab.size = info.url, tab.size or info.size
        if info.frozen or tab.size:
            await tab.attach()
        if info.loading:
            await tab.arrive()
        tab.loading.discard(TOP)
        return tab

    @property
    def _owner(self) -> wire.Owner:
        return wire.Owner(session=self.job.session, title=self.job.title)

    async def news(self, call: Call) -> list[str | Untrusted]:
        """New tabs, downloads and dialogs, each told once."""
        popups, self.popups = self.popups, []
        parts: list[str | Untrusted] = [
            f"A new tab opened: {tab.name} {origin_of(tab.url) or ''}".rstrip() for tab in popups if not tab.broken
        ]
        parts += await self.downloads.report(call)
        for tab in list(self.tabs.values()):
            if tab.dialog and tab.dialog is not self._told.get(tab.id):
                self._told[tab.id] = tab.dialog
                parts += _describe_dialog(tab, tab.dialog, call.guard)
        return parts

    async def let_go_when_idle(self) -> None:
        """An outside agent may stay connected for days, and must not keep the debugging bar up that long."""
        while not self._ended:
            with self.idle:
                await trio.sleep_forever()
            self.idle = trio.CancelScope()
            await self._release()

    async def end(self) -> None:
        self._ended = True
        self.idle.cancel()
        await self._release()

    async def _release(self) -> None:
        # A dialog can be answered only through the debugger session that saw it open.
        mine = [tab for tab in self.tabs.values() if self.browser.owned.get(tab.id) is tab]
        leaving = [tab for tab in mine if self._ended or not tab.dialog]
        for tab in leaving:
            del self.browser.owned[tab.id]
            tab.forget_state()
        async with trio.open_nursery() as nursery:
            for tab in leaving:
                nursery.start_soon(self._tell_release, tab)

    async def _tell_release(self, tab: Tab) -> None:
        with suppress(Failure):
            await tab.peer.call(wire.RELEASE_TAB, wire.Release(tab=tab.id, run=self.job.id, ended=self._ended))


def _describe_dialog(tab: Tab, dialog: wire.Dialog, guard: Guard) -> list[str | Untrusted]:
    opened = f"A JavaScript {dialog.kind} dialog is open in {tab.name}; answer it with the dialog action."
    origin = origin_of(dialog.url) or origin_of(tab.url)
    if not (dialog.message and origin and is_readable(origin, guard)):
        return [opened]
    guard.note_read(origin)
    return [opened, Untrusted(dialog.message)]
