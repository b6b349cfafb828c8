"""App pages in the real side panel, from real MCP servers, shown by a scripted model."""

import contextlib
import json
import shutil
import sys
from pathlib import Path

from playwright.sync_api import expect
from websockets.sync.client import connect

from rig.browser import Browser, User
from rig.model import ScriptedModel, call
from rig.panel import attached, button, finished, send
from rig.site import Site, until

SERVERS = Path(__file__).parent.parent / "app_servers"


def official(name, *arguments):
    script = SERVERS / f"node_modules/@modelcontextprotocol/server-{name}/dist/index.js"
    assert script.exists(), f"Run `npm ci` in {SERVERS}."
    return [shutil.which("node"), script, "--stdio", *arguments]


class Studio:
    """A browser of its own, since its user has servers. `pages` is `app_servers/pages.py`."""

    def __init__(self, desk, model, declared):
        self.desk, self.model, self.declared, self.user = desk, model, declared, desk.browser.user
        self.journal_file, self.answers = self.user.folder / "journal", 0
        self.panel = desk.open_panel()

    def add_server(self, name, command=None):
        command = command or [sys.executable, SERVERS / "pages.py", self.journal_file, self.declared.origin]
        self.user.cli("server", "add", name, "--", *command)

    def journal(self):
        """What the test servers were sent in this test."""
        return [line.strip() for line in self.journal_file.read_text().splitlines()]

    def new_chat(self):
        if not self.desk.panels():
            self.panel = self.desk.open_panel()
        self.journal_file.write_text("")
        self.model.requests.clear()
        self.button("New chat").click()
        expect(self.panel.get_by_role("heading", level=1)).to_have_text("New chat")
        expect(self.cards).to_have_count(0)

    def button(self, name, within=None):
        return button(within or self.panel, name)

    def send(self, text="Go on"):
        send(self.panel, text)

    def run(self, *replies, text="Go on", answer="", allow=False):
        """One whole run: these replies, then an answer."""
        self.answers += 1
        self.model.script(*replies, f"{answer} Answer {self.answers}.")
        self.send(text)
        if allow:
            self.button("Allow once").click()
        finished(self.panel, f"Answer {self.answers}.")

    def show(self, tool, /, server="pages", **arguments):
        """The frame of the test server's page, once it has had this call's result."""
        self.run(call(f"{server}__{tool}", **arguments))
        return self.fed()

    def fed(self, card=None):
        frame = self.frame(card)
        frame.wait_for_function("heard.some(m => m.method == 'ui/notifications/tool-result')", polling=20)
        return frame

    def generate(self, html, path="work/page.html"):
        self.run(call("workspace_write_file", path=path, content=html), answer=f"[My page]({path})")
        return self.frame()

    @property
    def cards(self):
        return self.panel.locator(".app-card")

    @property
    def pane(self):
        return self.panel.locator(".app-pane")

    @property
    def iframes(self):
        return self.panel.locator("iframe")

    def frame(self, holder=None):
        element = (holder or self.cards.last).locator("iframe").element_handle()
        frame = self.until(element.content_frame)
        element.dispose()
        return frame

    def choose(self, item, card=None):
        self.button("Page options", card or self.cards.last).click()
        self.panel.get_by_role("menuitem", name=item, exact=True).click()

    @contextlib.contextmanager
    def without_playwright(self):
        """Gives a function that evaluates in the panel. Playwright takes any frame's crash for its whole page's."""
        (target,) = (each for each in self.desk._targets("page") if each["url"] == self.panel.url)
        self.desk.connection.close()
        with connect(target["webSocketDebuggerUrl"], proxy=None) as socket:

            def evaluate(expression):
                socket.send(json.dumps({"id": 1, "method": "Runtime.evaluate", "params": {"expression": expression}}))
                return json.loads(socket.recv(30))["result"]["result"].get("value")

            yield evaluate
        self.desk._attach()
        (self.panel,) = self.desk.panels()

    def until(self, condition):
        """Playwright hears of nothing while the test sleeps, so this gives it turns."""
        return until(lambda: self.panel.evaluate("0") or condition(), 30)


def ask(frame, method, /, **params):
    """The answer to a request from the test server's page."""
    return frame.evaluate("([method, params]) => ask(method, params)", [method, params])


def start_asking(frame, method, /, **params):
    """`frame.evaluate("asked")` waits for the answer."""
    frame.evaluate("([method, params]) => { window.asked = ask(method, params) }", [method, params])


def ask_on_click(frame, method, /, **params):
    frame.evaluate(
        "([method, params]) => { window.onAct = () => window.asked = ask(method, params) }", [method, params]
    )
    frame.click("#act")


def heard(frame, method):
    return frame.evaluate("method => heard.filter(m => m.method == method).map(m => m.params)", method)


@contextlib.contextmanager
def open_studio(folder, *flags):
    with contextlib.ExitStack() as stack:
        user, model, declared = User(folder), ScriptedModel(), Site()
        stack.callback(model.close)
        stack.callback(declared.close)
        stack.callback((browser := Browser(user, *flags).register().start()).kill)
        model.connect(user, images=True)
        yield Studio(stack.enter_context(attached(browser)), model, declared)
