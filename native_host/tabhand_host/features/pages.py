"""The page tools."""

from tabhand_core.browser.actions.tool import interact_tool
from tabhand_core.browser.browsing import Browser
from tabhand_core.browser.capture import capture_tool
from tabhand_core.browser.evaluate import evaluate_tool
from tabhand_core.browser.logs import logs_tool
from tabhand_core.browser.snapshot import snapshot_tool
from tabhand_core.browser.tabs_tool import tabs_tool
from tabhand_host.host import Host


def build_browser(host: Host) -> Browser:
    browser = Browser(host.browser, host.nursery)
    browser.listen(host.router)
    return browser


def attach(host: Host) -> None:
    browser = host.service(build_browser)
    host.toolbox.add(
        snapshot_tool(browser),
        interact_tool(browser),
        tabs_tool(browser),
        capture_tool(browser),
        evaluate_tool(browser),
        logs_tool(browser),
    )
