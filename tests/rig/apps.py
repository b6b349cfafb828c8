"""App pages in the real side panel, from real MCP servers, shown by a scripted model."""

import contextlib
import json
import shutil
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import trio
from playwright.sync_api import expect
from websockets.sync.client import connect

from rig.browser import Browser, User
from rig.model import ScriptedModel, call
from rig.panel import attached, button, finished, send
from rig.site import Site, until
from tabhand_core.failure import Failure
from tabhand_host.mcp.settings import Address, NewServer, ServerSettings
from tabhand_host.store.sessions import SessionStore
from tabhand_host.vault import Vault

SERVERS = Path(__file__).parent.parent / "app_servers"


def official(name, *arguments):
    script = SERVERS / f"node_modules/@modelcontextprotocol/server-{name}/dist/index.js"
    assert script.exists(), f"Run `npm ci` in {SERVERS}."
    return [shutil.which("node"), script, "--stdio", *arguments]


def pages_server(journal, declared=""):
    return [sys.executable, "-S", str(SERVERS / "pages.py"), str(journal), declared]


class Studio:
    """A browser of its own, since its user has servers. `pages` is `app_servers/pages.py`."""

    def __init__(self, browser, model, declared):
        self.browser, self.model, self.declared, self.user = browser, model, declared, browser.user
        self.journal_file, self.answers = self.user.folder / "journal", 0

    @contextlib.contextmanager
    def attached(self):
        with attached(self.browser) as self.desk:
            self.panel = next(iter(self.desk.panels()), None) or self.desk.open_panel()
            yield self

    def add_server(self, name, command=None):
        """The host's own start of it finds its tools, where a command would load the SDK and start it once more."""
        address = Address(command=list(map(str, command or pages_server(self.journal_file, self.declared.origin))))
        server = self._in_settings(ServerSettings.add, NewServer(name, address))
        self.button("Open an app").click()
        with self.user.storage() as storage:
            until(lambda: ServerSettings(storage, None).listings.get(server.id), 60, "the server's start")
        self.panel.keyboard.press("Escape")

    def remove_server(self, name):
        self._in_settings(ServerSettings.remove, name)

    def _in_settings(self, change, argument):
        def run():
            with self.user.storage() as storage:
                (vault := Vault(storage.home))._keyring = None
                return trio.run(change, ServerSettings(storage, vault), argument)

        with ThreadPoolExecutor() as apart_from_playwright:
            return apart_from_playwright.submit(run).result()

    def delete_chats(self):
        """Their pages end with them."""
        with self.user.storage() as storage:
            for session in (sessions := SessionStore(storage)).revisions():
                with contextlib.suppress(Failure):  # its run has not ended
                    sessions.delete(session)

    def settle_frames(self, count):
        """Before Playwright attaches anew: it waits for ever on a frame that goes meanwhile."""
        expect(self.iframes).to_have_count(count)

    def journal(self):
        """What the test servers were sent in this test."""
        return [line.strip() for line in self.journal_file.read_text().splitlines()]

    def new_chat(self):
        if not self.desk.panels():
            self.panel = self.desk.open_panel()
        # A tab left on a site would count as read by the next chat, and one that shows an error stalls Playwright.
        self.panel.evaluate("""async () => {
            const used = (await chrome.tabs.query({})).filter(tab => tab.url != 'about:blank');
            if (used.length) await chrome.tabs.create({url: 'about:blank'});
            await chrome.tabs.remove(used.map(tab => tab.id));
        }""")
        self.journal_file.write_text("")
        self.model.requests.clear()
        self.button("New chat").click()
        expect(self.panel.get_by_role("heading", level=1)).to_have_text("New chat")
        expect(self.cards).to_have_count(0)
        self.delete_chats()

    def button(self, name, within=None):
        return button(within or self.panel, name)

    def send(self, text="Go on"):
        send(self.panel, text)

    def run(self, *replies, text="Go on", answer="", allow=False):
        """One whole run: these replies, then an answer."""
        self.answers += 1
        text_of_answer, reached = f"{answer} Answer {self.answers}.", threading.Event()
        self.model.script(*replies, lambda asked: reached.set() or text_of_answer)
        self.send(text)
        if allow:
            self.button("Allow once").click()
        assert reached.wait(60), "the run did not reach its answer"  # Playwright would look ever more rarely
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
        """Gives a function that evaluates in the document at a URL. Playwright takes a frame's crash for its page's."""
        self.desk.connection.close()
        with build_opener(ProxyHandler({})).open(f"{self.browser.cdp}/json") as listing:
            sockets = {target["url"]: target["webSocketDebuggerUrl"] for target in json.load(listing)}

        def evaluate(url, expression, until_crash=False):
            with connect(sockets[url], proxy=None) as socket:
                socket.send(json.dumps({"id": 1, "method": "Runtime.evaluate", "params": {"expression": expression}}))
                while (message := json.loads(socket.recv(30))).get("method") != "Inspector.targetCrashed":
                    if not until_crash:
                        return message["result"]["result"].get("value")
                return None

        try:
            yield evaluate
        finally:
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
        yield Studio(browser, model, declared)
