"""The real side panel, as a Playwright page."""

import contextlib
import json
from urllib.request import ProxyHandler, build_opener

from playwright.sync_api import expect, sync_playwright

from rig.browser import EXTENSION
from rig.site import until

PANEL_URL = EXTENSION + "panel.html"
PATIENCE_MS = 30_000
expect.set_options(timeout=PATIENCE_MS)


class Desk:
    """Playwright attached to a `Browser`. While it is attached, every tab counts as visible."""

    def __init__(self, playwright, browser):
        self.playwright, self.browser, self.connection = playwright, browser, None
        until(lambda: self._targets("service_worker"), 60, "the extension's start")
        self._attach()

    @property
    def context(self):
        return self.connection.contexts[0]

    @property
    def worker(self):
        """The extension's service worker, to call browser APIs with `evaluate`."""
        return next(worker for worker in self.context.service_workers if worker.url.startswith(EXTENSION))

    def panels(self):
        return [page for page in self.context.pages if page.url == PANEL_URL]

    def open_panel(self, window=None):
        """Attaches anew, which is how Playwright finds a side panel, so pages got earlier stop working."""
        known = self._panel_targets()
        opener = self.context.new_page()
        opener.goto(EXTENSION + "icons/logo.svg")
        opener.evaluate(
            "async id => chrome.sidePanel.open({windowId: id ?? (await chrome.windows.getCurrent()).id})", window
        )
        (target,) = until(lambda: self._panel_targets() - known, 30, "the side panel's opening")
        opener.close()
        self._attach()
        return next(page for page in self.panels() if self._target_of(page) == target)

    def close_panel(self, panel):
        target = self._target_of(panel)
        panel.evaluate("setTimeout(close)")
        until(lambda: target not in self._panel_targets(), 30, "the side panel's closing")

    def visit(self, url):
        """Shows the URL in the first tab."""
        page = next(page for page in self.context.pages if not page.url.startswith(EXTENSION))
        page.goto(url)
        page.bring_to_front()
        return page

    def _attach(self):
        if self.connection:
            self.connection.close()
        self.connection = self.playwright.chromium.connect_over_cdp(self.browser.cdp)
        self.context.set_default_timeout(PATIENCE_MS)

    def _target_of(self, page):
        session = self.context.new_cdp_session(page)
        target = session.send("Target.getTargetInfo")["targetInfo"]["targetId"]
        session.detach()
        return target

    def _targets(self, kind):
        with build_opener(ProxyHandler({})).open(f"{self.browser.cdp}/json") as listing:
            return [each for each in json.load(listing) if each["type"] == kind and each["url"].startswith(EXTENSION)]

    def _panel_targets(self):
        return {target["id"] for target in self._targets("page") if target["url"] == PANEL_URL}


@contextlib.contextmanager
def attached(browser):
    """A thread can hold only one of these at a time, and runs no trio test meanwhile."""
    with sync_playwright() as playwright:
        yield Desk(playwright, browser)


@contextlib.contextmanager
def open_panel(browser):
    """The side panel of the browser's window, closed again afterwards."""
    with attached(browser) as desk:
        try:
            yield desk.open_panel()
        finally:
            for panel in desk.panels():
                desk.close_panel(panel)
