"""Faults at random moments of real runs in real Chromium, and what must hold after each.

A round is one chat, in which the model places three numbered orders on a site that counts them. A fault strikes, the
round checks what is left, and presses Continue until the task is done. It strikes only what it started itself.
"""

import contextlib
import itertools
import json
import random
import sqlite3
import threading
import time
from collections import Counter

import psutil
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

from rig.browser import EXTENSION, Browser
from rig.chat import Panel
from rig.model import CUT, Called, Hold, call
from rig.pages import DevToolsRefusal, devtools, in_worker, run_at, target_at
from rig.servers import UNRULY
from rig.site import until

PANEL_URL = EXTENSION + "panel.html"
ANSWER = "All three are ordered."
SHOP = """<title>Shop</title><form method=post action=/order><label>Item <input id=item name=item></label>
<button id=post>Add</button><button id=here type=button
onclick="fetch('/order', {method: 'POST', body: new URLSearchParams({item: item.value})})">Add here</button></form>"""
SHOP_TABS = "chrome.tabs.query({url: 'http://127.0.0.1/*'})"
LOST_PAGE = ("tab_closed", "tab_crashed", "blank_tab", "unreachable_page", "no_match")
HASTY = "import tabhand_host.mcp.supervised as s; s.PROBE_SECONDS = 1"  # until a silent server is ended

# For each fault, how the run that it strikes may end.
ENDINGS = {
    "host killed": {"interrupted"},
    "worker stopped": {"interrupted"},
    "extension reloaded": {"interrupted"},
    "browser quit": {"interrupted"},
    "browser killed": {"interrupted"},
    "tab closed": {"completed"},
    "tab crashed": {"completed"},
    "stream cut": {"completed"},
    "stream stalled": {"cancelled"},
    "server hung": {"cancelled"},
    "server hung, host killed": {"interrupted"},
    "disk full": {"failed"},
    "disk full, host killed": {"interrupted"},
    "store locked": {"failed"},
    "store locked briefly": {"completed"},
}


def is_gone(process):
    try:
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def family_of(process):
    return [process, *process.children(recursive=True)]


def wait_until_gone(processes):
    until(lambda: all(map(is_gone, processes)), 30, f"the end of {processes}")


def stop_worker(browser, page=PANEL_URL):
    with connect(target_at(browser, page), proxy=None) as socket:
        for number, method in enumerate(["ServiceWorker.enable", "ServiceWorker.stopAllWorkers"]):
            socket.send(json.dumps({"id": number, "method": method}))
            while json.loads(socket.recv(60)).get("id") != number:
                pass


class PanelPort:
    """A second port to the service worker from the panel's page, which hears all that a panel is shown."""

    OPEN = """new Promise(ready => {
        window.port?.disconnect();
        window.port = chrome.runtime.connect({name: "link"});
        port.onMessage.addListener(got => got.host?.state === "ready" ? ready() : heard(JSON.stringify(got)));
    })"""

    def __init__(self, browser):
        until(lambda: run_at(browser, PANEL_URL, "return Boolean(chrome.runtime?.id)"), 60, "the panel's page")
        self._stack, self._ids, self._ready = contextlib.ExitStack(), itertools.count(1), threading.Event()
        self._socket = self._stack.enter_context(connect(target_at(browser, PANEL_URL), proxy=None, max_size=None))
        self.panel = Panel(self, f"p{time.monotonic_ns()}")
        self._send("Runtime.enable")
        self._send("Runtime.addBinding", name="heard")
        self._opening = self._send("Runtime.evaluate", expression=self.OPEN, awaitPromise=True)
        threading.Thread(target=self._read, daemon=True).start()
        assert self._ready.wait(60), "the panel's port was never ready"

    def write(self, envelope):
        self._send("Runtime.evaluate", expression=f"port.postMessage({json.dumps(envelope['message'])})")

    def close(self):
        self._stack.close()

    def _send(self, method, **params):
        self._socket.send(json.dumps({"id": (number := next(self._ids)), "method": method, "params": params}))
        return number

    def _read(self):
        with contextlib.suppress(ConnectionClosed):
            for event in map(json.loads, self._socket):
                if event.get("id") == self._opening:
                    self._ready.set()
                elif message := json.loads(event.get("params", {}).get("payload", "{}")).get("message"):
                    self.panel.hear(message)
                    self._allow(message)

    def _allow(self, message):
        """Once a chat has used a server, typing into a site asks first."""
        for card in message["params"]["waiting"] if message.get("method") == "waiting.changed" else ():
            reply = {"id": card["id"], "answer": "once"}
            self.write({"message": {"jsonrpc": "2.0", "id": 0, "method": "waiting.reply", "params": reply}})


class Task:
    """The model's and the site's side of a round. Its moments are where the model writes or the site is asked."""

    def __init__(self, name, url, fault, chance):
        self.name, self.url, self.fault = name, url, fault
        self.due, self.struck, self.stall = threading.Event(), threading.Event(), Hold()
        self.buttons = [chance.choice(["#post", "#here"]) for _ in range(3)]
        self.waits = chance.random() < 0.4  # else the run goes on, and the fault comes wherever it has got to
        self.delay = chance.random() ** 2 * 0.3
        self._moments_left = chance.randrange(3 if fault.startswith("tab") else 0, 14)

    def moment(self, last=False):
        """Whether the fault is due now."""
        self._moments_left -= 1
        if now := (last or self._moments_left < 0) and not self.due.is_set():
            self.due.set()
            if self.waits and not self.fault.startswith(("stream", "server")):
                self.struck.wait(60)
        return now

    def at_site(self):
        if not self.fault.startswith(("stream", "server")):
            self.moment()

    def reply(self, asked):
        """It follows from the history alone, so a request that is sent again gets the same calls again."""
        parts, was_due = ["Next. "], False
        for whole in (calls := self._calls(asked)):
            parts += [Called(whole.name, whole.arguments[:20]), Called("", whole.arguments[20:])]
        for part in parts:
            yield part
            if self.moment(last=not calls):
                was_due = True
                yield {"stream cut": CUT, "stream stalled": self.stall}.get(self.fault, "")
        if was_due and self.fault.startswith("server"):
            yield call("unruly__hang")
        elif not calls:
            self.struck.wait(60)
            yield ANSWER

    def _calls(self, asked):
        written = [each["function"] for message in asked.messages for each in message.get("tool_calls", ())]
        placed = sum(each["name"] == "app_interact" for each in written)
        if placed == 3:
            return []
        if not written or asked.results[-1].startswith(LOST_PAGE):
            return [call("app_tabs", action="go", url=self.url)]
        return [self._order(number) for number in ([0, 1] if placed == 0 else [2])]

    def _order(self, number):
        fill = {"action": "fill", "selector": "#item", "value": f"{self.name}-{number}"}
        return call("app_interact", steps=[fill, {"action": "click", "selector": self.buttons[number]}])


class FaultRun:
    """With `rest`, a host has lived that many seconds before it is ended, so that its return has no back-off."""

    def __init__(self, user, site, model, rest=0):
        self.user, self.site, self.model, self.rest = user, site, model, rest
        self.returns, self.outcomes = [], Counter()  # each return is a fault and its seconds
        self._task, self._numbers, self._saved = None, itertools.count(1), {}
        self._url = site.page(SHOP, "/shop")
        site.routes["/order"] = self._take_order
        model.otherwise = lambda asked: self._task.reply(asked)
        user.allow(site.origin, "act")
        user.cli("server", "add", "unruly", "--", *UNRULY)
        self.browser = Browser(user).register(HASTY)
        (self.browser.profile / "Default").mkdir()
        preferences = {"extensions": {"ui": {"developer_mode": True}}}  # without it, a reloaded extension stays off
        (self.browser.profile / "Default/Preferences").write_text(json.dumps(preferences))

    def __enter__(self):
        self.browser.start()
        try:
            self.host = psutil.Process(self.browser.door().pid)
            self._connect()
            self.panel.use(self.model)
        except BaseException:
            self.browser.kill()
            raise
        return self

    def __exit__(self, *error):
        self._port.close()
        self.browser.kill()

    def round(self, fault, seed):
        task = self._task = Task(f"item{next(self._numbers)}", self._url, fault, random.Random(seed))
        if "interrupted" in ENDINGS[fault]:
            time.sleep(max(0, self._ready_at + self.rest - time.monotonic()))
        self._shown = []
        self.panel.open(new=True)
        self.session, run = self.panel.session, self.panel.send(f"Order three of {task.name} at {self._url}")
        assert task.due.wait(60), f"the run never got there: {self.panel.here('records.page')}"
        time.sleep(task.delay)
        self._strike(fault, run)
        task.struck.set()
        until(lambda: self._current()["ended"], 90, "the run's end")
        asked, before = len(self.model.requests), self._check()
        status = self._current()["status"]
        assert status in ENDINGS[fault], self._current()
        assert (status == "completed") == before[-1].get("text", "").endswith(ANSWER)
        if status != "completed":
            assert len(self.model.requests) == asked, "a run that had ended went on"
            ending = self.panel.ended(self.panel.here("chat.continue")["run"])
            assert ending["status"] == "completed", ending
        after = self._check()
        assert after[: len(before)] == before
        self._check_tab(fault, before, after)
        self.outcomes.update(record["error"] or "done" for record in after if record.get("tool") == "app_interact")
        self._saved[self.session] = after
        in_worker(self.browser, f"await chrome.tabs.remove((await {SHOP_TABS}).map(tab => tab.id))")

    def finish(self):
        """Every chat is still as it was, and nothing outlives the browser."""
        for session, records in self._saved.items():
            assert self.panel.request("records.page", session=session, limit=500)["records"] == records
        assert set(self._orders().values()) <= {1}
        family = family_of(psutil.Process(self.browser.process.pid))
        self.browser.quit()
        wait_until_gone(family)
        with contextlib.closing(sqlite3.connect(self.user.home.root / "tabhand.db")) as store:
            assert store.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
            assert store.execute("SELECT count(*) FROM runs WHERE active").fetchone() == (0,)
        assert " ERROR " not in self.log, self.log

    @property
    def log(self):
        return "".join(file.read_text() for file in self.user.home.root.glob("logs/*"))

    def _strike(self, fault, run):
        if fault.startswith("server hung"):
            self.panel.wait(lambda: self.panel.heard("run.progress", run=run, text="1"), "the server's hang")
        match fault:
            case "host killed" | "server hung, host killed":
                self._lose_host(fault, self.host.kill)
            case "worker stopped":
                self._lose_host(fault, lambda: stop_worker(self.browser))
            case "extension reloaded":
                self._lose_host(fault, lambda: in_worker(self.browser, "setTimeout(() => chrome.runtime.reload())"))
            case "browser quit" | "browser killed":
                self._lose_host(None, lambda: self._restart_browser(kill=fault == "browser killed"))
            case "tab closed":
                until(lambda: in_worker(self.browser, f"return (await {SHOP_TABS}).length"))
                in_worker(self.browser, f"await chrome.tabs.remove((await {SHOP_TABS})[0].id)")
            case "tab crashed":
                until(self._crash_tab)
            case "stream stalled":
                self._task.stall.wait()
                self.panel.here("chat.cancel")
                self._task.stall.release()
            case "server hung":
                servers = self.host.children(recursive=True)
                self.panel.here("chat.cancel")
                wait_until_gone(servers)
            case "disk full" | "store locked":
                with self._full_disk() if fault == "disk full" else self._locked_store():
                    self._task.struck.set()
                    self.panel.ended(run)
                    assert self._current()["code"] in ("store_locked", "store_unwritable")
                until(lambda: not self.panel.open(session=self.session)["session"]["active"], 30, "the end's saving")
            case "disk full, host killed":
                with self._full_disk():
                    self._lose_host(fault, self.host.kill)
            case "store locked briefly":
                with self._locked_store():
                    self._task.struck.set()
                    time.sleep(0.3)

    def _lose_host(self, fault, end):
        old, family, began = self.host, family_of(self.host), time.monotonic()
        end()
        self._task.struck.set()
        self.host = psutil.Process(self.browser.door(after=old.pid).pid)
        if fault:
            self.returns.append((fault, time.monotonic() - began))
        wait_until_gone(family)
        self._gather_shown()
        self._port.close()
        self._connect()

    def _restart_browser(self, kill):
        family = family_of(psutil.Process(self.browser.process.pid))
        if kill:
            self.browser.process.kill()  # only the main process, as in a crash
            self.browser.process.wait(30)
        else:
            self.browser.quit()
        wait_until_gone(family)
        self.browser.start()

    @contextlib.contextmanager
    def _full_disk(self):
        """The kernel refuses every write of the host's to a file."""
        host, limits = self.host, self.host.rlimit(psutil.RLIMIT_FSIZE)
        host.rlimit(psutil.RLIMIT_FSIZE, (0, limits[1]))
        yield
        if not is_gone(host):
            host.rlimit(psutil.RLIMIT_FSIZE, limits)

    @contextlib.contextmanager
    def _locked_store(self):
        with contextlib.closing(sqlite3.connect(self.user.home.root / "tabhand.db", 30)) as other:
            other.execute("BEGIN IMMEDIATE")
            yield

    def _connect(self):
        self._ready_at = time.monotonic()
        if not in_worker(self.browser, "return (await chrome.runtime.getContexts({contextTypes: ['TAB']})).length"):
            in_worker(self.browser, f"await chrome.tabs.create({{url: {PANEL_URL!r}}})")
        self._port = PanelPort(self.browser)
        self.panel = self._port.panel

    def _current(self):
        return self.panel.open(session=self.session)["current"]

    def _gather_shown(self):
        for page in self.panel.heard("records.saved", session=self.session):
            self._shown += page["records"]

    def _check(self):
        """Gives the chat's records."""
        records = self.panel.here("records.page", limit=500)["records"]
        self._gather_shown()
        assert [record["seq"] for record in records] == list(range(1, len(records) + 1))
        assert [record for record in self._shown if record not in records] == [], "shown as saved, and lost"
        assert sum(record["kind"] == "user" for record in records) == 1
        calls = {(r["turn"], each["id"]): each for r in records for each in r.get("calls", ())}
        results = [record for record in records if record["kind"] == "result"]
        assert [(result["turn"], result["call"]) for result in results] == list(calls), "one result for each call"
        possible = set()
        for result in (result for result in results if result["tool"] == "app_interact"):
            item = calls[result["turn"], result["call"]]["arguments"]["steps"][0]["value"]
            # A click that the page took can still be on its way to the site when the tab or the browser goes.
            if not result["error"] and not self._task.fault.startswith(("tab", "browser")):
                until(lambda item=item: self._orders()[item], 30, f"the arrival of {item}, which is said to be done")
            if result["error"] not in ("not_run", *LOST_PAGE[2:]):
                possible.add(item)
        for item, count in self._orders().items():
            assert count == 1, f"{item} was ordered {count} times"
            assert item in possible or not item.startswith(f"{self._task.name}-"), f"{item} is said not to be ordered"
        return records

    def _check_tab(self, fault, before, after):
        """Continue goes on in the same tab, for as long as the browser and the extension have lasted."""
        went = any(r.get("tool") == "app_tabs" and not r["error"] for r in before[:-2])
        if went and not fault.startswith(("tab", "browser", "extension")):
            assert [r for r in after[len(before) :] if r.get("error")] == []

    def _crash_tab(self):
        with contextlib.suppress(DevToolsRefusal):  # as it is while the tab is between two documents
            devtools(self.browser, self.site.origin, "Page.crash")
            return True

    def _take_order(self, hit):
        self._task.at_site()
        return (303, {"Location": "/shop"}, b"") if hit.headers["Sec-Fetch-Mode"] == "navigate" else (204, {}, b"")

    def _orders(self):
        return Counter(hit.form.get("item", "") for hit in self.site.sent("/order"))
