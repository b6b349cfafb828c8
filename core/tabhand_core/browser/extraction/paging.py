"""Follows a table from page to page, and keeps account of why it stopped."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import trio

from tabhand_core.browser.actions.chain import Chain
from tabhand_core.browser.actions.needs import needs_of
from tabhand_core.browser.actions.pointing import click_on
from tabhand_core.browser.actions.steps import Step
from tabhand_core.browser.actions.target import Target
from tabhand_core.browser.browsing import Browsing
from tabhand_core.browser.document import Document
from tabhand_core.browser.extraction.gathering import await_requests, enter, gather
from tabhand_core.browser.extraction.harvest import Harvest
from tabhand_core.browser.refs import call_numbering, document_of, earlier_page, plain_ref
from tabhand_core.browser.snapshot import void_cursors
from tabhand_core.failure import Failure
from tabhand_core.permissions.needs import Confirm, Need
from tabhand_core.protocol import extraction as wire
from tabhand_core.tools.tool import Call

MOST_PAGES = 2_000
TURN_SECONDS = 3  # for a page to show other rows, once its requests have ended
ENABLE_SECONDS = 0.4
_DOUBTS: dict[wire.Doubt, str] = {
    "limit": "Reading stopped at the limit of rows or time, and the list goes on.",
    "gap": "The list jumped while it was scrolled, so rows may be missing.",
    "loading": "Some rows were still loading.",
    "stuck": "The list has room for more rows, but drew none when it was scrolled.",
    "changed": "The rows changed while they were read.",
    "columns": "Some columns are drawn only when scrolled to, and are missing.",
    "folded": "Some rows are collapsed. Expand them to get what they hold.",
    "unanswered": "The page asked its site for something when it was scrolled, and that failed. Rows may be missing.",
    "unseen": "The tab is hidden, so a list that loads more on scroll could not. Show the tab, and call again.",
}


@dataclass
class Pages:
    call: Call
    browsing: Browsing
    document: Document
    found: wire.FoundRows
    most: int
    harvest: Harvest = field(default_factory=Harvest)
    _sizes: list[int] = field(default_factory=list)
    _seen: set[str] = field(default_factory=set)
    _explore: bool = True
    _pressed: float = 0  # when next last was

    async def read_one(self) -> None:
        await self._read(paged=False)
        self._check_start(await self._look_for_more())
        self._check_total()

    async def read_all(self, ref: str) -> None:
        """Once a page has been read, a failure ends the reading and loses nothing."""
        if document_of(self.browsing, ref) is not self.document:
            raise Failure("bad_target", "next must be in the same page and frame as the table.")
        try:
            pager = await self._pager(wire.FindPager(ref=plain_ref(ref)))
        except Failure as failure:
            raise earlier_page(ref) if failure.code == "navigated" else failure from None
        await self._read()
        try:
            while await self._turn(pager.like):
                await self._read()
            if pager.ref and not (self._pressed or self.harvest.gaps):
                self.harvest.gaps.append("next could not be found again, so only this page was read.")
        except Failure as failure:
            if failure.code == "stopped":
                raise
            advice = failure.message.partition("\n")[0]  # its second line is the page's own words
            self.harvest.gaps.append(f"It stopped after page {self.harvest.pages} ({failure.code}): {advice}")
        self._check_start(pager)
        self._check_total()

    async def _read(self, *, paged: bool = True) -> None:
        harvest = self.harvest
        page = await gather(self.call, self.document, self.most, len(harvest.rows), explore=self._explore)
        if not harvest.fits(page.rows):
            raise Failure("other_table", "The next page has a table with other columns.")
        self._explore = page.scrolled
        self._sizes.append(harvest.add(page.rows))
        self._seen.add(self.found.fingerprint)
        harvest.total = max(page.total or 0, harvest.total or 0) or None
        # A list that has pages does not also load on scroll.
        harvest.gaps += [_DOUBTS[doubt] for doubt in page.rows.doubts if not (paged and doubt == "unseen")]
        if len(harvest.rows) > self.most:
            del harvest.rows[self.most :]
            harvest.gaps.append(_DOUBTS["limit"])

    async def _turn(self, like: wire.Likeness | None) -> bool:
        """Gives whether a new page is there to read."""
        harvest = self.harvest
        due = harvest.total is not None and len(harvest.rows) < harvest.total
        tab, wish = self.document.tab, wire.FindPager(like=like, seconds=TURN_SECONDS if due else ENABLE_SECONDS)
        pager = await self._pager(wish)
        if not pager.ref and self._pressed and await await_requests(tab, self._pressed):
            pager = await self._pager(wish)
        if not (ref := pager.ref):
            if not pager.like and len(harvest.rows) != harvest.total:  # it may only have got another name
                await self._look_for_more()
            return False
        if len(harvest.rows) >= self.most or harvest.pages >= MOST_PAGES:
            harvest.gaps.append(_DOUBTS["limit"])
            return False
        # Scrolling may have left other rows drawn than those that were first found.
        shown = (await self._find("", 0)).fingerprint
        self._pressed, misses = trio.current_time(), tab.misses
        await self._press(ref)
        self.found = await self._find(shown, TURN_SECONDS / 3)
        for _ in range(2):
            if self.found.fingerprint in ("", shown):
                await await_requests(tab, self._pressed)
                self.found = await self._find(shown, TURN_SECONDS / 2)
        return self._is_new(self.found.fingerprint, shown, answered=tab.misses == misses)

    async def _look_for_more(self) -> wire.Pager:
        if (pager := await self._pager(wire.FindPager())).ref:
            self.harvest.gaps.append(f"There is a next page: call again with next={pager.ref}.")
        return pager

    def _is_new(self, fingerprint: str, shown: str, *, answered: bool) -> bool:
        if fingerprint and fingerprint != shown and fingerprint not in self._seen:
            return True
        harvest = self.harvest
        *full, last = self._sizes
        short = answered and len(set(full)) == 1 and last < full[0]  # as only a last page is
        if not (len(harvest.rows) == harvest.total or (short and fingerprint)):
            led = (
                "led to no such table" if not fingerprint else "changed nothing" if fingerprint == shown else "led back"
            )
            harvest.gaps.append(f"After page {harvest.pages}, next {led}. Look whether that was the last page.")
        return False

    async def _press(self, ref: str) -> None:
        chain, step = Chain(self.call, self.browsing, self.document.tab), Step(action="click", ref=ref)

        def harmless(target: Target) -> Sequence[Need]:
            # One approval would otherwise cover a press on every page.
            if any(isinstance(need, Confirm) for need in needs_of(step, target.document, target.seen)):
                raise Failure("bad_target", "That control pays, deletes or signs in, so it is not pressed for paging.")
            return ()

        void_cursors(self.browsing)
        chain.begin_step(None)
        await click_on(chain, lambda: chain.take(step, "click", harmless))

    async def _find(self, unlike: str, seconds: float) -> wire.FoundRows:
        """In whichever document is now in the table's place, under that document's own permission."""
        wish = wire.FindRows(like=self.found.like, unlike=unlike, seconds=seconds)
        tab, parent = self.document.tab, self.document.parent
        for _ in range(3):
            try:
                await tab.arrive()
                document = await parent.child(self.document.key) if parent else await tab.top()
                if not document:
                    break
                await enter(self.call, document)
                self.document = document
                found = await document.call(self.call.guard, wire.FIND_ROWS, wish)
                return found.model_copy(update={"like": wish.like})
            except Failure as failure:
                if failure.code != "navigated":
                    raise
        raise Failure("navigated", "The page that holds the table went away.")

    async def _pager(self, wish: wire.FindPager) -> wire.Pager:
        return await call_numbering(self.call.guard, self.browsing, self.document, wire.FIND_PAGER, wish, 1)

    def _check_start(self, first: wire.Pager) -> None:
        if first.earlier and len(self.harvest.rows) != self.harvest.total:
            self.harvest.gaps.append("It began after the first page. Go back to that one for all the rows.")

    def _check_total(self) -> None:
        harvest = self.harvest
        if harvest.total and len(harvest.rows) < harvest.total:
            harvest.gaps.insert(0, f"The page says that there are {harvest.total:,} rows.")
