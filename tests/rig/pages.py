"""For tests of the page tools: other kinds of browser, a view from the browser's side, and readers of results."""

import base64
import csv
import io
import json
import re
import shutil
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

from PIL import Image
from websockets.sync.client import connect

from rig.browser import EXTENSION, Browser, User
from rig.firefox import BACKGROUND, Firefox
from rig.site import until


def start_without_debugger(folder):
    """Firefox's situation too. Allows what the shared browser does."""
    user = User(folder)
    user.allow("http://127.0.0.1:*")
    user.allow("http://localhost:*")
    browser = Browser(user)
    browser.extension = shutil.copytree(browser.extension, folder / "extension")
    manifest = json.loads((browser.extension / "manifest.json").read_bytes())
    manifest["permissions"].remove("debugger")
    (browser.extension / "manifest.json").write_text(json.dumps(manifest))
    return browser.register().start()


def target_at(browser, url):
    """The address of its DevTools socket."""

    def find():
        with build_opener(ProxyHandler({})).open(f"{browser.cdp}/json") as listing:
            return [target for target in json.load(listing) if target["url"].startswith(url)]

    return until(find, what=url)[0]["webSocketDebuggerUrl"]


class DevToolsRefusal(Exception):
    pass


def devtools(browser, url, method, /, **params):
    """One command to the target at this URL. No other target is attached to, so hidden tabs stay hidden."""
    with connect(target_at(browser, url), proxy=None, max_size=None) as socket:
        socket.send(json.dumps({"id": 1, "method": method, "params": params}))
        while (answer := json.loads(socket.recv(60))).get("id") != 1:
            if answer["method"] == "Inspector.targetCrashed":
                return None
        if "error" in answer:
            raise DevToolsRefusal(answer["error"])
        return answer["result"]


def run_at(browser, url, code):
    if isinstance(browser, Firefox):
        return browser.document(url).run(code)
    expression = f"(async () => {{ {code} }})()"
    answer = devtools(browser, url, "Runtime.evaluate", expression=expression, awaitPromise=True, returnByValue=True)
    assert "exceptionDetails" not in answer, answer
    return answer["result"].get("value")


def in_worker(browser, code):
    """Runs an async function body with the extension's APIs, to do and see what a user would."""
    return run_at(browser, BACKGROUND if isinstance(browser, Firefox) else f"{EXTENSION}background.js", code)


def press_as_user(browser, url, key):
    if isinstance(browser, Firefox):
        browser.press(url, key)
    else:
        devtools(browser, url, "Input.dispatchKeyEvent", type="keyDown", key=key, text=key)


def close_test_tabs(browser):
    """Those on names under `.test`. The last tab would take the browser with it."""
    code = """const tabs = await chrome.tabs.query({url: "http://*.test/*"});
    if (tabs.length === (await chrome.tabs.query({})).length) await chrome.tabs.create({url: "about:blank"});
    await Promise.allSettled(tabs.map(tab => chrome.tabs.remove(tab.id)));"""
    in_worker(browser, code)


def tab_at(browser, url):
    """The browser's own record of the tab, once it has loaded."""
    code = f"return (await chrome.tabs.query({{status: 'complete'}})).find(tab => tab.url === {url!r})"
    return until(lambda: in_worker(browser, code), what=f"a tab at {url}")


def open_as_user(browser, url, active=False):
    in_worker(browser, f"await chrome.tabs.create({{url: {url!r}, active: {json.dumps(active)}}})")
    return tab_at(browser, url)


def name_of(agent, place):
    """Of the tab whose line in the list holds this text."""
    return next(line.split()[0] for line in agent.call("app_tabs", action="list").splitlines() if place in line)


def ref_of(text, name):
    return re.search(rf'"{re.escape(name)}" \[(e\d+)\]', text)[1]


def evaluate(agent, code, **arguments):
    """The value that the script returns."""
    return json.loads(agent.call("app_evaluate", code=code, **arguments).splitlines()[-2])


def extract(agent, to="work/t.csv", **arguments):
    text = agent.call("app_extract", **{"as": "table", "to": to}, **arguments)
    file = Path(re.search("file: (.*)", text)[1])
    if file.suffix != ".csv":
        return file, text
    with file.open(encoding="utf-8-sig", newline="") as lines:
        return list(csv.reader(lines)), text


def capture(agent, **arguments):
    output = agent.attempt("app_capture", **arguments)
    assert not output.error, output.text
    return Image.open(io.BytesIO(base64.b64decode(output.images[0]["data"]))).convert("RGB"), output.text
