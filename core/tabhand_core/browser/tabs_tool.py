"""`app_tabs`."""

from typing import Literal

from tabhand_core.browser.browsing import Browser, Browsing
from tabhand_core.browser.reach import check_reachable
from tabhand_core.permissions.needs import Send, UseSite
from tabhand_core.permissions.origins import origin_of
from tabhand_core.protocol import browser as wire
from tabhand_core.tools.tool import Arguments, Call, Result, Tool


class TabsArguments(Arguments):
    action: Literal["open", "go"]
    url: str
    tab: str | None = None


async def _tabs(arguments: TabsArguments, call: Call, browsing: Browsing) -> Result:
    origin = check_reachable(origin_of(arguments.url), call.guard)
    await call.guard.require(UseSite(origin, "read", "Open a page"), Send(origin, arguments.url))
    tab = await (browsing.open() if arguments.action == "open" else browsing.tab(arguments.tab))
    await tab.attach()
    moves = tab.moves
    await tab.peer.call(wire.NAVIGATE, wire.Navigate(tab=tab.id, action="go", url=arguments.url))
    await tab.until(lambda: tab.moves > moves)
    await tab.arrive()
    return Result([f"{tab.name} {(await tab.top()).origin}"])


def tabs_tool(browser: Browser) -> Tool[TabsArguments]:
    return Tool("app_tabs", "Go to a URL.", TabsArguments, browser.serve(_tabs))
