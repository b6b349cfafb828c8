"""Waits for the requests and navigations that an action set off, and for the page's answer to them."""

from dataclasses import dataclass, field

import trio

from tabhand_core.browser.document import Document
from tabhand_core.browser.tab import TOP, Request, Tab
from tabhand_core.failure import Failure
from tabhand_core.protocol.actions import SETTLE, Settle, Settled
from tabhand_core.tools.tool import Guard

REQUEST_SECONDS = 2
START_SECONDS = 1  # from a page's word that it is leaving to the browser's
INTERRUPTIONS = ("navigated", "dialog_open", "tab_closed")  # after input, each is a sign that it arrived
_AWAITED = ("xmlhttprequest", "script", "stylesheet", "sub_frame")


class LongPolls(set[str]):
    """Addresses that one job has waited for in vain."""


@dataclass
class Wake:
    """What follows from one action. Made just before it."""

    guard: Guard
    tab: Tab
    long_polls: LongPolls
    began: float = field(default_factory=trio.current_time)
    patient: bool = False  # also waits for requests that were under way before

    def __post_init__(self) -> None:
        self._moves = self.tab.moves
        self._deadline = self.began + REQUEST_SECONDS
        self._polling = {request.url for request in self.tab.requests.values() if not self.patient}

    def pending(self) -> list[Request]:
        return [r for r in self.tab.requests.values() if r.began >= self.began and r.kind in _AWAITED]

    def _awaited(self) -> list[Request]:
        return [r for r in self.pending() if r.url not in self.long_polls and r.url not in self._polling]

    def busy(self) -> bool:
        if self.tab.dialog or self.tab.broken:
            return False
        loading = TOP in self.tab.navigating or self.tab.parsing
        return trio.current_time() < self._deadline and bool(loading or self._awaited())

    async def settle(self, document: Document, wish: Settle) -> Settled | None:
        """None if the document went away, or a dialog holds it."""
        settled = await self._ask(document, wish)
        self._deadline = trio.current_time() + REQUEST_SECONDS
        if not document.parent and (settled.leaving if settled else not self.tab.dialog):
            await self._until_it_leaves()
        while self.busy():
            await self._until_quiet()
            later = await self._ask(document, Settle())
            # A field that was right when its page left has done its job.
            if later and settled:
                later = later.model_copy(update={"prompts": settled.prompts + later.prompts})
                later = later.model_copy(update={"unsent": settled.unsent})
            settled = later or settled
        return settled

    async def catch_up(self) -> None:
        """For what the browser told of only after the page had settled."""
        await self._until_quiet()
        if document := self.tab.documents.get(TOP):
            await self._ask(document, Settle())

    async def _ask(self, document: Document, wish: Settle) -> Settled | None:
        try:
            return await document.call(self.guard, SETTLE, wish)
        except Failure as failure:
            if failure.code not in INTERRUPTIONS:
                raise
            return None

    async def _until_it_leaves(self) -> None:
        tab = self.tab
        with trio.move_on_after(START_SECONDS):
            await tab.until(lambda: tab.broken or tab.dialog or tab.navigating or tab.moves > self._moves)

    async def _until_quiet(self) -> None:
        tab = self.tab
        if TOP in tab.navigating or tab.parsing:
            await tab.arrive()
            # The new page gets its own time to fetch what it shows, unless it has not come at all.
            arrived = TOP not in tab.navigating and not tab.parsing and trio.current_time() < self.began + 30
            self._deadline = trio.current_time() + REQUEST_SECONDS * arrived
        with trio.move_on_at(self._deadline):
            await tab.until(lambda: tab.broken or tab.dialog or TOP in tab.navigating or not self._awaited())
            return
        self.long_polls.update(request.url for request in self._awaited() if request.method == "GET")
