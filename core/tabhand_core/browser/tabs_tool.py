"""`app_tabs`."""

import re
from contextlib import suppress
from dataclasses import replace
from typing import Literal

from pydantic import Field

from tabhand_core.browser.browsing import Browser, Browsing
from tabhand_core.browser.credentials import without_credentials
from tabhand_core.browser.navigation import Move, full_url, gather_links, navigate, permit_url
from tabhand_core.browser.reach import is_blank, is_reachable, is_readable
from tabhand_core.browser.snapshot import snapshot_of, void_cursors
from tabhand_core.browser.tab import Tab
from tabhand_core.failure import Failure
from tabhand_core.permissions.needs import UseSite
from tabhand_core.permissions.origins import origin_of
from tabhand_core.protocol import browser as wire
from tabhand_core.protocol.sites import Level
from tabhand_core.tools.tool import Arguments, Call, Guard, Result, Tool, Untrusted

DESCRIPTION = "go loads url in the current tab, open in a new one. Gives a snapshot. size is like 800x600."
LONGEST_URL = 32_000
SHOWN_URL, SHOWN_TITLE = 200, 100
SIDES = range(200, 4_097)
_DONE = {"go": "Went to", "back": "Went back to", "forward": "Went forward to", "reload": "Reloaded"}


class TabsArguments(Arguments):
    action: Literal["list", "open", "go", "back", "forward", "reload", "switch", "close", "resize"]
    url: str | None = Field(None, max_length=LONGEST_URL)
    tab: str | None = None
    size: str | None = None


async def _tabs(arguments: TabsArguments, call: Call, browsing: Browsing) -> Result:
    match arguments.action:
        case "list":
            return await _list(call, browsing)
        case "open" | "go":
            return await _go(arguments, call, browsing)
        case "switch":
            return await _switch(arguments.tab, call, browsing)
        case "close":
            return await _close(arguments.tab, call, browsing)
        case "resize":
            return await _resize(arguments, call, browsing)
        case move:
            return await _move(await browsing.tab(arguments.tab), move, call, browsing)


async def _list(call: Call, browsing: Browsing) -> Result:
    lines = []
    for info in await browsing.browser.tabs():
        owner = browsing.browser.owned.get(info.tab)
        states = {
            "current": info.tab == call.job.tab,
            "in front": info.active,
            "used by another run": owner and owner.job is not call.job,
        }
        held = ", ".join(state for state, holds in states.items() if holds)
        name = browsing.browser.name_of(info.tab) + (f" ({held})" if held else "")
        lines.append(f"{name} {_describe(info, call.guard, browsing)}")
    return Result([Untrusted("\n".join(lines))], f"Listed {len(lines)} tab{'s' * (len(lines) != 1)}")


def _describe(info: wire.TabInfo, guard: Guard, browsing: Browsing) -> str:
    origin = origin_of(info.url)
    if not (origin and is_reachable(origin, guard)):
        return "blank" if is_blank(info.url) else "a page that Tabhand cannot use"
    if not is_readable(origin, guard):
        return origin
    guard.note_read(origin)
    browsing.links.add(info.url)
    url, title = without_credentials(info.url), " ".join(without_credentials(info.title).split())
    title = title[:SHOWN_TITLE].translate(str.maketrans('"[]', "'()"))  # a title must not pass for a ref
    return f'{url[:SHOWN_URL].replace("[e", "%5Be")}{"…" * (len(url) > SHOWN_URL)} "{title}"'


async def _go(arguments: TabsArguments, call: Call, browsing: Browsing) -> Result:
    if not (arguments.url or "").strip():
        raise Failure("bad_arguments", f"{arguments.action} needs a url.")
    known = browsing.tabs.get(browsing.browser.id_of(arguments.tab) if arguments.tab else call.job.tab or -1)
    url = full_url(arguments.url or "", known.url if known else "")
    by_link = await permit_url(url, browsing, call.guard)
    if arguments.action == "open":
        return await _move(await browsing.open(), "go", call, browsing, url, by_link, announce=True)
    try:
        tab = await browsing.tab(arguments.tab)
    except Failure as failure:
        if arguments.tab or failure.code != "tab_closed":
            raise
        tab = await browsing.tab()
    return await _move(tab, "go", call, browsing, url, by_link)


async def _move(
    tab: Tab, move: Move, call: Call, browsing: Browsing, url: str = "", by_link: bool = False, announce: bool = False
) -> Result:
    await _permit_leaving(tab, "read", "Leave the page that a tab shows", call.guard)
    if move != "go" or by_link:  # for any other URL, the links have just been searched
        await gather_links(tab, browsing, call.guard)
    void_cursors(browsing)
    call.job.tab = tab.id
    arrived = await navigate(tab, move, call.guard, url)
    if not arrived:
        why = "A dialog holds the page up." if tab.dialog else "That address gave no page, and the tab is as it was."
        return Result([why], why)
    if move == "go":
        tab.by_link = by_link
    notes = [f"Opened {tab.name}."] * announce + [f"The server answered {tab.status}."] * (tab.status >= 400)
    return await _show(tab, call, browsing, notes, _DONE[move])


async def _show(tab: Tab, call: Call, browsing: Browsing, notes: list[str], done: str) -> Result:
    try:
        snapshot = await snapshot_of(call, browsing, tab)
    except Failure as failure:
        place = origin_of(tab.url)
        if failure.code == "not_allowed" and place:
            raise Failure(failure.code, f"{tab.name} is at {place}, which may not be read. {failure.message}") from None
        raise
    page = f"“{title}”" if (title := snapshot.detail.get("title")) else origin_of(tab.url)
    return replace(snapshot, parts=[*notes, *snapshot.parts], summary=f"{done} {page}")


async def _permit_leaving(tab: Tab, level: Level, what: str, guard: Guard) -> None:
    """One of the user's own tabs may hold work that is not saved."""
    origin = origin_of(tab.url)
    led_here = level == "read" and tab.commits
    if not (tab.opened or led_here) and origin and is_reachable(origin, guard):
        await guard.require(UseSite(origin, level, what))


async def _switch(name: str | None, call: Call, browsing: Browsing) -> Result:
    if not name:
        raise Failure("bad_arguments", "switch needs a tab, such as t2.")
    tab = await browsing.tab(name)
    await tab.arrive()
    try:
        result = await _show(tab, call, browsing, [], "Switched to")
    except Failure as failure:
        if failure.code not in ("blank_tab", "dialog_open"):
            raise
        result = Result([failure.message], "Switched tabs")
    call.job.tab = tab.id
    return result


async def _close(name: str | None, call: Call, browsing: Browsing) -> Result:
    if not name and call.job.tab is None:
        raise Failure("bad_arguments", "close needs a tab, such as t2.")
    tab = await browsing.tab(name)
    if not (tab.opened or is_blank(tab.url) or is_reachable(origin_of(tab.url), call.guard)):
        raise Failure("unreachable_page", f"{tab.name} shows a page that Tabhand cannot use. Ask the user to close it.")
    await _permit_leaving(tab, "act", "Close a tab", call.guard)
    await gather_links(tab, browsing, call.guard)
    with suppress(Failure):
        await tab.attach()  # to see a dialog that asks to stay
    try:
        await (tab.peer.call if tab.dialog or tab.broken else tab.ask)(wire.CLOSE_TAB, wire.TabId(tab=tab.id))
    except Failure as failure:
        if failure.code not in ("tab_closed", "navigated"):
            raise
    if call.job.tab == tab.id:
        call.job.tab = next((other for other in reversed(browsing.tabs) if other != tab.id), None)
    current = f" The current tab is {browsing.browser.name_of(call.job.tab)}." if call.job.tab else ""
    return Result([f"Closed {tab.name}.{current}"], "Closed a tab")


async def _resize(arguments: TabsArguments, call: Call, browsing: Browsing) -> Result:
    size = re.fullmatch(r"\s*(\d{1,5})\s*[x×,*]\s*(\d{1,5})\s*", arguments.size or "", re.IGNORECASE)
    if not size or int(size[1]) not in SIDES or int(size[2]) not in SIDES:
        raise Failure("bad_arguments", f"size is like 800x600, each side from {SIDES[0]} to {SIDES[-1]}.")
    tab = await browsing.tab(arguments.tab)
    await (await tab.top()).permit(call.guard, "read", "Resize and read the page")
    await tab.resize(int(size[1]), int(size[2]))
    void_cursors(browsing)
    return await _show(tab, call, browsing, [], "Resized")


def tabs_tool(browser: Browser) -> Tool[TabsArguments]:
    return Tool("app_tabs", DESCRIPTION, TabsArguments, browser.serve(_tabs))
