"""Takes the rows out of one document."""

from dataclasses import dataclass

import trio

from tabhand_core.browser.actions.prompts import hook
from tabhand_core.browser.document import Document
from tabhand_core.browser.tab import Tab
from tabhand_core.protocol import extraction as wire
from tabhand_core.tools.tool import Call

MOST_SECONDS = 600  # of scrolling one page
ENDLESS_SECONDS = 120  # for a list that keeps fetching more, and does not say how many there are
REQUEST_SECONDS = 15
SLICE_SECONDS = 45  # a page may be busy laying out a huge table
MOST_VAIN_REQUESTS = 2


@dataclass(frozen=True)
class Page:
    rows: wire.Rows
    total: int | None
    scrolled: bool


async def enter(call: Call, document: Document, part: str = "extract") -> None:
    """Sees to the permission, and loads the engine's part."""
    await document.permit(call.guard, "read", "Read a frame in the page" if document.parent else "Read the page")
    extra = wire.Extra.model_validate({"tab": document.tab.id, "frame": document.frame, "name": part})
    await document.tab.ask(wire.LOAD, extra)


async def await_requests(tab: Tab, since: float) -> bool:
    """Gives whether the page was fetching something that it asked for after `since`."""
    fetching = {key for key, r in tab.requests.items() if r.began >= since and r.kind == "xmlhttprequest"}
    with trio.move_on_after(REQUEST_SECONDS):
        await tab.until(lambda: not fetching & tab.requests.keys())
    return bool(fetching)


async def gather(call: Call, document: Document, most: int, before: int, *, explore: bool) -> Page:
    """For the rows that were last found in the document. `before` is the count of earlier pages."""
    if not document.tab.attached:
        await hook(document)  # or a hidden page would wait in vain for the frame in which it draws
    state, unanswered = await _sweep(call, document, wire.Gather(most=most, explore=explore), before)
    batch = await document.call(call.guard, wire.TAKE_ROWS, wire.TakeRows(start=0))
    rows = batch.rows
    while batch.more:
        batch = await document.call(call.guard, wire.TAKE_ROWS, wire.TakeRows(start=len(rows)))
        rows += batch.rows
        call.progress("")
    doubts = [*batch.doubts, *["unanswered"] * unanswered]
    return Page(batch.model_copy(update={"rows": rows, "doubts": doubts}), state.total, state.grew)


async def _sweep(call: Call, document: Document, wish: wire.Gather, before: int) -> tuple[wire.Gathering, bool]:
    """Also gives whether a request that may have been for more rows has failed."""
    began = grown = trio.current_time()
    tab, count, vain, misses = document.tab, 0, 0, document.tab.misses
    while True:
        asked, missed = trio.current_time(), tab.misses
        state = await document.call(call.guard, wire.GATHER, wish, SLICE_SECONDS)
        if state.count > count:
            count, grown, vain, misses = state.count, asked, 0, missed
        call.progress(f"{before + count:,}{f' of {state.total:,}' if state.total else ''} rows")
        await document.permit(call.guard, "read", "Read the page")  # the user may have withdrawn it
        ended = state.state == "ended"
        if ended:
            if wish.stop or not wish.explore or count > wish.most or (state.total and count >= state.total):
                return state, False
            if vain == MOST_VAIN_REQUESTS or not await await_requests(tab, grown):
                return state, tab.misses > misses
            vain += 1
        late = trio.current_time() - began > (MOST_SECONDS if state.total else ENDLESS_SECONDS)
        wish = wish.model_copy(update={"stop": late, "resume": ended})
