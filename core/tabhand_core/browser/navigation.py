"""Takes a tab to another page, with leave to go there."""

import re
from contextlib import suppress
from typing import Any, Literal
from urllib.parse import urljoin

import trio

from tabhand_core.browser.browsing import Browsing
from tabhand_core.browser.reach import check_reachable, is_reachable
from tabhand_core.browser.tab import ABORTED, TOP, Tab
from tabhand_core.failure import Failure
from tabhand_core.permissions.needs import Send, UseSite
from tabhand_core.permissions.origins import origin_of, origins_named_in
from tabhand_core.protocol import browser as wire
from tabhand_core.protocol.base import Nothing
from tabhand_core.tools.tool import Guard

START_SECONDS = 10
GLANCE_SECONDS = 2  # a page that hangs must not keep a tab from leaving it
QUIET_SECONDS = 2
_CONTENT_REQUESTS = ("xmlhttprequest", "script")

Move = Literal["go", "back", "forward", "reload"]


def full_url(typed: str, base: str) -> str:
    """A URL as people and models write it: perhaps without its scheme, or as a path on the current site."""
    url = typed.strip()
    if url.startswith(("/", "?", "#", "./", "../")):
        url = urljoin(base, url)
    elif not re.match(r"[a-z][a-z0-9+.-]*:(?!\d+([/?#]|$))", url, re.IGNORECASE):
        local = re.match(r"(([\w-]+\.)*localhost|[\d.]+|\[[\da-f:]+\])([:/?#]|$)", url, re.IGNORECASE)
        url = f"http://{url}" if local else f"https://{url}"
    return re.sub(r"^(https?://[^/\\?#]+)(?=[?#]|$)", r"\1/", url)


async def permit_url(url: str, browsing: Browsing, guard: Guard) -> bool:
    """Gives whether the URL is a link that the job has come across, and so carries nothing of the model's."""
    if not (origin := origin_of(url)) and url.lower().startswith(("http:", "https:", "/")):
        raise Failure("bad_url", "That is not a URL. Write it like https://example.com/page.")
    origin = check_reachable(origin, guard)
    if url not in browsing.links:
        for tab in list(browsing.tabs.values()):
            await gather_links(tab, browsing, guard)
    by_link = url in browsing.links
    visit = UseSite(origin, "read", "Open and read a page", by_link)
    await guard.require(visit, *(Send(place, url) for place in origins_named_in(url) if not by_link))
    return by_link


async def gather_links(tab: Tab, browsing: Browsing, guard: Guard) -> None:
    for document in list(tab.documents.values()):
        if document.readable(guard):
            with suppress(Failure):
                browsing.links.update((await document.call(guard, wire.FIND_LINKS, Nothing(), GLANCE_SECONDS)).urls)


async def navigate(tab: Tab, move: Move, guard: Guard, url: str = "") -> bool:
    """Gives whether the tab shows a page as a result: a download, or a dialog that holds it back, leaves none."""
    if tab.broken and tab.broken.code == "tab_crashed":
        tab.broken = None
    with suppress(Failure):
        await tab.attach(GLANCE_SECONDS)  # first, so that the logs and dialogs of the load are caught
    moves, dialog = tab.moves, tab.dialog
    through_history = move in ("back", "forward")
    if tab.attached and through_history:
        await _traverse(tab, -1 if move == "back" else 1, guard)
    else:
        await tab.peer.call(wire.NAVIGATE, wire.Navigate(tab=tab.id, action=move, url=url, origin=origin_of(url) or ""))

    def asked_to_stay() -> bool:
        return tab.dialog not in (None, dialog)

    # With no debugger, the end of the history shows only in that nothing happens.
    blind = through_history and not tab.attached
    with trio.move_on_after(GLANCE_SECONDS if blind else START_SECONDS) as start:
        await tab.until(lambda: asked_to_stay() or tab.moves > moves or (TOP in tab.navigating and not tab.dialog))
    if blind and start.cancelled_caught:
        raise Failure("no_history", f"There is no page to go {move} to.")
    await tab.arrive()
    if tab.dialog:
        return False
    if TOP in tab.navigating or tab.moves == moves:
        raise Failure("not_loaded", f"The page has not come yet. {tab.name} may still load it: look again later.")
    if tab.load_error and tab.load_error != ABORTED:
        raise Failure("not_loaded", f"The page did not load ({tab.load_error}). Check the URL, or try again later.")
    await _await_content(tab)
    return not (tab.load_error or tab.dialog)


async def _traverse(tab: Tab, step: int, guard: Guard) -> None:
    """The browser's own back and forward skip each page that no person has touched."""
    history: dict[str, Any] = (await tab.debug(("Page.getNavigationHistory", {})))[0]
    index = history["currentIndex"] + step
    entry = history["entries"][index] if 0 <= index < len(history["entries"]) else None
    if not entry or not is_reachable(origin_of(entry["url"]), guard):
        raise Failure("no_history", f"There is no page to go {'back' if step < 0 else 'forward'} to.")
    with suppress(Failure):  # the dialog of a page that asks to stay ends the call, and is seen by the caller
        await tab.debug(("Page.navigateToHistoryEntry", {"entryId": entry["id"]}))


async def _await_content(tab: Tab) -> None:
    """Many pages load empty and then fetch what they show, or send the visitor on to another page."""
    with trio.move_on_after(QUIET_SECONDS):
        await tab.until(lambda: tab.dialog or not any(r.kind in _CONTENT_REQUESTS for r in tab.requests.values()))
    if tab.parsing or TOP in tab.navigating:
        await tab.arrive()
