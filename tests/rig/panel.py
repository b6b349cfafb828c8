"""The real side panel, as a Playwright page."""

import contextlib
import json
import os
import re
import tempfile
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

from playwright.sync_api import expect, sync_playwright

from rig.browser import EXTENSION
from rig.site import until

PANEL_URL = EXTENSION + "panel.html"
AXE = Path(__file__).parents[2] / "extension/node_modules/axe-core/axe.min.js"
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

    @contextlib.contextmanager
    def downloads(self, count=1):
        """Gives a list that afterwards holds the files that the browser saved meanwhile."""
        folder, saved = Path(tempfile.mkdtemp(dir=self.browser.user.folder)), []
        session = self.connection.new_browser_cdp_session()
        session.send("Browser.setDownloadBehavior", {"behavior": "allow", "downloadPath": str(folder)})
        yield saved

        def complete():
            return sorted(file for file in folder.iterdir() if file.suffix != ".crdownload" and file.stat().st_size)

        until(lambda: len(complete()) == count, 30, "the download")
        saved.extend(complete())
        session.detach()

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


def composer(panel):
    return panel.get_by_role("textbox", name="Message", exact=True)


def button(within, name):
    return within.get_by_role("button", name=name, exact=True)


def send(panel, text):
    """Returns once the host has accepted it."""
    composer(panel).fill(text)
    composer(panel).press("Enter")
    expect(composer(panel)).to_have_value("")


def finished(panel, answer):
    """Waits for the last run to end with this answer, and gives the answer's element."""
    last = panel.locator(".answer[aria-busy=false]").last
    expect(last).to_contain_text(answer)
    expect(panel.locator(".status")).to_have_count(0)
    return last


def choose(panel, menu, item):
    panel.get_by_role("button", name=menu).click()
    panel.locator("[role^=menuitem]", has_text=item).click()


def open_settings(panel, section):
    button(panel, "Settings").click()
    panel.get_by_role("button", name=re.compile(f"^{section}")).click()
    expect(panel.get_by_role("heading", level=1)).to_have_text(section)


def audit(panel, name):
    """Asserts that axe-core finds nothing in either theme, and that nothing sticks out of a narrow panel.

    With `TABHAND_SHOTS` set to a folder, it also saves the screen there in both themes and at three widths.
    """
    if not panel.evaluate("'axe' in window"):
        panel.evaluate(AXE.read_text() + ";0")
    size = panel.evaluate("({width: innerWidth, height: innerHeight})")
    for scheme in ("dark", "light"):
        panel.emulate_media(color_scheme=scheme, reduced_motion="reduce")
        assert panel.evaluate(_VIOLATIONS) == [], f"{name}, {scheme}"
        for width in (320, 400, 800) if (folder := os.environ.get("TABHAND_SHOTS")) else ():
            panel.set_viewport_size({"width": width, "height": 700})
            panel.screenshot(path=f"{folder}/{name}-{scheme}-{width}.png")
    panel.set_viewport_size(size | {"width": 320})
    assert panel.evaluate(_STICKING_OUT) == [], name
    panel.set_viewport_size(size)


_VIOLATIONS = """async () => (await axe.run({resultTypes: ["violations"], iframes: false})).violations
    .flatMap(({id, nodes}) => nodes.map(node => `${id}: ${node.html} ${node.failureSummary}`))"""
_STICKING_OUT = """async () => {
    for (const _ of [1, 2]) await new Promise(requestAnimationFrame);
    return [...document.querySelectorAll("#app *:not(pre *, table, table *, .clip *, svg *)")]
        .filter(element => element.checkVisibility({visibilityProperty: true}))
        .filter(element => element.getBoundingClientRect().right > innerWidth + 1)
        .map(element => element.outerHTML.slice(0, 200));
}"""
