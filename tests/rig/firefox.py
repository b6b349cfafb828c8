"""Real Firefox, with the built extension and a real native host, in a throwaway home, driven by WebDriver BiDi."""

import contextlib
import itertools
import json
import os
import shutil
import signal
import subprocess
import threading
from concurrent.futures import Future
from pathlib import Path

from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

from rig.browser import HOST_MANIFEST, Browser
from rig.site import until

ADDON = HOST_MANIFEST["firefox"]["allowed_extensions"][0]
UUID = "7ab4a2d0-0000-4000-8000-000000000000"  # Firefox draws one for each profile
EXTENSION = f"moz-extension://{UUID}/"
BACKGROUND = EXTENSION + "_generated_background_page.html"
TEST_NAMES = ["bank", "closed", "crash", "library", "shop"]
PREFERENCES = {
    # Automation's own preferences would turn off the pop-up blocker and the slowing of hidden tabs.
    "remote.prefs.recommended": False,
    "extensions.webextensions.uuids": json.dumps({ADDON: UUID}),
    "extensions.background.idle.timeout": 3_000,  # the port to the host must keep the background page alive
    # No name is looked up, and nothing runs that would want to.
    "network.dns.disabled": True,
    "network.dns.localDomains": ",".join(f"{name}.test" for name in TEST_NAMES),
    "network.proxy.type": 0,
    "network.trr.mode": 5,
    "services.settings.server": "data:,#remote-settings-dummy/v1",
    "browser.region.network.url": "",
    **dict.fromkeys(
        """app.normandy.enabled app.update.auto browser.discovery.enabled browser.ml.enable browser.newtabpage.enabled
        browser.newtab.preload browser.safebrowsing.blockedURIs.enabled browser.safebrowsing.downloads.enabled
        browser.safebrowsing.malware.enabled browser.safebrowsing.phishing.enabled browser.search.update
        browser.topsites.contile.enabled browser.translations.enable datareporting.healthreport.uploadEnabled
        datareporting.policy.dataSubmissionEnabled datareporting.usage.uploadEnabled dom.push.connection.enabled
        extensions.getAddons.cache.enabled extensions.systemAddon.update.enabled extensions.update.enabled
        media.gmp-manager.updateEnabled network.captive-portal-service.enabled network.connectivity-service.enabled
        toolkit.telemetry.unified""".split(),  # noqa: SIM905
        False,
    ),
    "browser.tabs.closeWindowWithLastTab": False,
    # A profile that has been used before.
    "browser.aboutwelcome.enabled": False,
    "browser.preonboarding.enabled": False,
    "browser.startup.homepage_override.mstone": "ignore",
    "termsofuse.bypassNotification": True,
}


class Bidi:
    """Threads may call at once, as when a site's handler acts while the test waits."""

    def __init__(self, url):
        self._stack = contextlib.ExitStack()
        self._socket = self._stack.enter_context(connect(url, proxy=None, max_size=None, ping_interval=None))
        self._ids, self._awaited = itertools.count(1), {}
        threading.Thread(target=self._read, daemon=True).start()

    def __call__(self, method, /, **params):
        number = next(self._ids)
        awaited = self._awaited[number] = Future()
        self._socket.send(json.dumps({"id": number, "method": method, "params": params}))
        answer = awaited.result(60)
        assert answer["type"] == "success", f"{method}: {answer['error']}: {answer['message']}"
        return answer["result"]

    def _read(self):
        with self._stack, contextlib.suppress(ConnectionClosed):
            for message in map(json.loads, self._socket):
                if awaited := self._awaited.pop(message.get("id"), None):
                    awaited.set_result(message)


class Firefox(Browser):
    """The names in `TEST_NAMES` resolve to loopback under `.test`."""

    def __init__(self, user, preferences=None):
        super().__init__(user, profile="firefox")
        self.preferences = PREFERENCES | (preferences or {})

    def register(self):
        self.user.cli("install", "--browser", "firefox", "--local-agents")
        self.extension = Path(self.user.cli("path", "--browser", "firefox").stdout.strip())
        return self

    def start(self, url="about:blank"):
        self.profile.mkdir(exist_ok=True)
        lines = [f"user_pref({json.dumps(name)}, {json.dumps(value)});\n" for name, value in self.preferences.items()]
        (self.profile / "user.js").write_text("".join(lines))
        port_file = self.profile / "WebDriverBiDiServer.json"
        port_file.unlink(missing_ok=True)
        program = shutil.which("firefox")
        assert program, "The tests need `firefox` on PATH."
        remote = [
            "--remote-debugging-port=0",
            "--remote-allow-system-access",
        ]  # for the sidebar and the browser's prompts
        with (self.user.folder / "firefox.log").open("w") as log:
            self.process = subprocess.Popen(
                [
                    program,
                    "--headless",
                    "--no-remote",
                    "--width=1280",
                    "--height=886",
                    *remote,
                    "--profile",
                    self.profile,
                    url,
                ],
                env=self.user.env
                | {
                    "MOZ_DISABLE_NONLOCAL_CONNECTIONS": "1",
                    "MOZ_CRASHREPORTER_DISABLE": "1",
                    "MOZ_HEADLESS_WIDTH": "2800",
                    "MOZ_HEADLESS_HEIGHT": "1400",
                },
                start_new_session=True,
                stdout=log,
                stderr=log,
            )
        try:
            port = json.loads(until(lambda: port_file.exists() and port_file.read_text(), 90, "Firefox's start"))[
                "ws_port"
            ]
            self.bidi = Bidi(f"ws://127.0.0.1:{port}/session")
            session = self.bidi("session.new", capabilities={"alwaysMatch": {"unhandledPromptBehavior": "ignore"}})
            self.bidi("webExtension.install", extensionData={"type": "path", "path": str(self.extension)})
            self._window = self.bidi("browsingContext.getTree", **{"moz:scope": "chrome"})["contexts"][0]["context"]
            self.in_window(f"ChromeUtils.importESModule({_ACTOR!r}).registerCommandsActor({session['sessionId']!r})")
        except BaseException:
            self.kill()
            raise
        return self

    def run_in(self, context, code):
        """Runs an async function body, and gives its result by way of JSON."""
        expression = f"(async () => {{ {code} }})().then(value => JSON.stringify(value ?? null))"
        answer = self.bidi("script.evaluate", expression=expression, target={"context": context}, awaitPromise=True)
        assert answer["type"] == "success", answer["exceptionDetails"]["text"]
        return json.loads(answer["result"]["value"])

    def in_window(self, code):
        """In the browser's own window, where its toolbar, sidebar and prompts are."""
        return self.run_in(self._window, code)

    def tidy(self):
        """Leaves one blank tab, in a view of the size that Chromium's tests have."""
        self.in_window("""const kept = gBrowser.addTrustedTab("about:blank");
            gBrowser.removeAllTabsBut(kept, {skipWarnAboutClosingTabs: true, animate: false});
            window.usualSize ??= [1280, 800 + outerHeight - gBrowser.tabpanels.clientHeight];
            resizeTo(...usualSize)""")
        until(lambda: self.in_window("return outerWidth === usualSize[0] && outerHeight === usualSize[1]"))

    def press(self, url, key):
        """As the user would, who first shows the tab."""
        (tab,) = [tab["context"] for tab in self.bidi("browsingContext.getTree")["contexts"] if tab["url"] == url]
        self.bidi("browsingContext.activate", context=tab)
        strokes = [{"type": kind, "value": key} for kind in ("keyDown", "keyUp")]
        self.bidi("input.performActions", context=tab, actions=[{"type": "key", "id": "keys", "actions": strokes}])

    def crash(self, url):
        tab = f"gBrowser.browsers.find(tab => tab.currentURI.spec === {url!r})"
        os.kill(self.in_window(f"return {tab}.browsingContext.currentWindowGlobal.osPid"), signal.SIGKILL)
        until(lambda: self.in_window(f"return !{tab}?.isRemoteBrowser"))

    def allow_user_scripts(self):
        """As the switch in about:addons does."""
        self.in_window(f"""const {{ExtensionPermissions}} = ChromeUtils.importESModule({_PERMISSIONS!r});
            const {{extension}} = WebExtensionPolicy.getByID({ADDON!r});
            await ExtensionPermissions.add(extension.id, {{permissions: ["userScripts"], origins: []}}, extension)""")
        until(lambda: self.document(BACKGROUND).run("return !!chrome.userScripts"))
        return self

    def open_panel(self):
        """Presses the toolbar button."""
        self.in_window(f"""const {{extension}} = WebExtensionPolicy.getByID({ADDON!r});
            await gUnifiedExtensions.browserActionFor(extension.policy).triggerAction(window)""")
        return self.document(EXTENSION + "panel.html")

    def document(self, url):
        """The one whose address starts so: a tab's, a frame's, the sidebar's or the background page."""
        return Document(self, url)


class Document:
    """BiDi reaches only tabs, so scripts go by way of the actor that Firefox's other driver, Marionette, uses."""

    def __init__(self, firefox, url):
        self.firefox, self.url = firefox, url

    def run(self, code, sandbox=None):
        script = f"return (async () => {{ {code} }})().then(value => JSON.stringify([value]))"
        arguments = json.dumps([ADDON, self.url, script, sandbox])
        found = until(lambda: self.firefox.in_window(f"return ({_RUN})(...{arguments})"), 30, self.url)
        return json.loads(found)[0]

    def wait(self, condition):
        return until(lambda: self.run(f"return {condition}"), 30, condition)

    def shows(self, text):
        self.wait(f"document.body?.innerText.includes({json.dumps(text)})")

    def click(self, name):
        """With the mouse, on the control with this label or first line."""
        x, y = self._with(
            name,
            """control.scrollIntoView({block: "nearest"});
            const {x, y, width, height} = control.getBoundingClientRect(), middle = [x + width / 2, y + height / 2];
            return control.contains(document.elementFromPoint(...middle)) && middle""",
        )
        for event in ("mousedown", "mouseup"):
            self.run(f"window.synthesizeMouseEvent({event!r}, {x}, {y}, {{clickCount: 1}})", sandbox="system")

    def fill(self, name, value):
        self._with(
            name,
            f"""control.value = {json.dumps(value)};
            for (const type of ["input", "change"]) control.dispatchEvent(new Event(type, {{bubbles: true}}));
            return true""",
        )

    def _with(self, name, code):
        find = f"""const control = [...document.querySelectorAll("button, input, select, textarea")].findLast(each => {{
                const name = (each.ariaLabel ?? each.labels[0]?.innerText ?? each.innerText).trim().split("\\n")[0];
                return name === {json.dumps(name)} && !each.disabled && each.checkVisibility();
            }});
            if (!control) return;"""
        return until(lambda: self.run(find + code), 30, f"“{name}”")


_PERMISSIONS = "resource://gre/modules/ExtensionPermissions.sys.mjs"
_ACTOR = "chrome://remote/content/marionette/actors/MarionetteCommandsParent.sys.mjs"
_RUN = """async (addon, url, script, sandboxName) => {
    const views = [...WebExtensionPolicy.getByID(addon).extension.views].map(view => view.xulBrowser);
    const found = [...views, ...BrowserWindowTracker.orderedWindows.flatMap(each => each.gBrowser.browsers)]
        .flatMap(browser => browser?.browsingContext?.getAllBrowsingContextsInSubtree() ?? [])
        .find(context => context.currentWindowGlobal?.documentURI?.spec.startsWith(url));
    const actor = found?.currentWindowGlobal.getActor("MarionetteCommands");
    return actor?.executeScript(script, [], {sandboxName, timeout: 60000});
}"""
