import re
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

from rig.browser import EXTENSION
from rig.firefox import Firefox
from rig.pages import capture, devtools, evaluate, in_worker, name_of, open_as_user, tab_at
from rig.site import until

FRONT = "return (await chrome.tabs.query({active: true, lastFocusedWindow: true}))[0].id"


@pytest.fixture
def front(browser, site):
    """The user's own tab, in front."""
    tab = open_as_user(browser, site.page("<title>Mine</title><input autofocus>", "/mine"), active=True)
    yield tab
    in_worker(browser, f"await chrome.tabs.remove({tab['id']}).catch(() => {{}})")


@pytest.fixture(params=["agent", "plain_agent"])
def either(request):
    return request.getfixturevalue(request.param)


def test_moves_through_history(either, site):
    first, second = site.page("<h1>First</h1>", "/first"), site.page("<h1>Second</h1>", "/second")
    assert "First" in either.go(first)
    assert "Second" in either.go("/second")
    site.page("<h1>Second again</h1>", "/second")
    assert "Second again" in either.call("app_tabs", action="reload")
    assert "First" in either.call("app_tabs", action="back")
    assert second in either.call("app_tabs", action="forward")
    assert either.attempt("app_tabs", action="forward").error == "no_history"


def test_opens_switches_and_closes(agent, site):
    agent.go(site.page("<h1>One</h1>", "/one"))
    second = re.search(r"Opened (t\d+)", agent.call("app_tabs", action="open", url=site.page("<h1>Two</h1>")))[1]
    first = name_of(agent, f"{site.origin}/one")
    assert "One" in agent.call("app_tabs", action="switch", tab=first)
    assert "Two" in agent.call("app_snapshot", tab=second)
    agent.call("app_tabs", action="close", tab=second)
    assert agent.attempt("app_snapshot", tab=second).error == "tab_closed"
    assert agent.attempt("app_snapshot", tab="t99999").error == "no_tab"
    agent.call("app_tabs", action="resize", size="500x400")
    assert evaluate(agent, "return [innerWidth, innerHeight]") == [500, 400]


def test_says_why_a_page_did_not_load(agent, site):
    site.routes["/gone"] = (404, {}, "<h1>Gone</h1>")
    site.routes["/loop"] = (302, {"Location": "/loop"}, "")
    assert "answered 404" in agent.go(f"{site.origin}/gone")
    assert "redirect" in agent.attempt("app_tabs", action="go", url=f"{site.origin}/loop").text.lower()
    assert "/loop" in agent.call("app_read_logs", kind="network", levels=["error"])
    assert "Back" in agent.go(site.page("<h1>Back</h1>"))


@pytest.mark.parametrize(
    "url",
    [
        *["chrome://version", "javascript:void 0", "data:text/html,Hi", "about:blank", f"{EXTENSION}panel.html"],
        *["view-source:http://localhost/", f"http://tabhand-app-{'a' * 32}.localhost/"],
    ],
)
def test_goes_only_to_web_sites(agent, url):
    assert agent.attempt("app_tabs", action="go", url=url).error == "unreachable_page"


def test_local_files_are_off(agent, tmp_path):
    (file := tmp_path / "note.html").write_text("Mine")
    assert agent.attempt("app_tabs", action="go", url=file.as_uri()).error == "not_allowed"


def test_the_browsers_own_page_is_refused_with_a_remedy(agent, browser):
    if isinstance(browser, Firefox):  # which lets no extension open one
        browser.in_window("gBrowser.addTrustedTab('about:license')")
        tab = tab_at(browser, "about:license")
    else:
        tab = open_as_user(browser, "chrome://version/")
    listing = agent.call("app_tabs", action="list")
    name = [line.split()[0] for line in listing.splitlines() if "cannot use" in line][-1]
    for tool, arguments in [("app_snapshot", {}), ("app_capture", {}), ("app_evaluate", {"code": "return 1"})]:
        refusal = agent.attempt(tool, tab=name, **arguments)
        assert refusal.error == "unreachable_page"
        assert "http or https" in refusal.text
    in_worker(browser, f"await chrome.tabs.remove({tab['id']})")


def test_an_unpermitted_tab_gives_away_only_its_site(agent, browser, make_site):
    bank = make_site("bank.test")
    open_as_user(browser, bank.page("<title>Overdraft</title>Debts", "/statement"))
    listing = agent.call("app_tabs", action="list")
    assert bank.origin in listing
    assert not re.search("Overdraft|statement", listing)
    name = name_of(agent, bank.origin)
    for tool in ("app_snapshot", "app_capture", "app_read_logs"):
        refusal = agent.attempt(tool, tab=name)
        assert (refusal.error, refusal.images) == ("not_allowed", [])
    assert agent.attempt("app_tabs", action="close", tab=name).error == "not_allowed"
    agent.answer = lambda card: "once"
    assert "Debts" in agent.call("app_snapshot", tab=name)


@pytest.mark.parametrize("how", ["header", "script"])
def test_a_redirect_is_read_under_its_own_permission(agent, site, make_site, how):
    url = make_site("bank.test").page("<title>Overdraft</title>Debts", "/statement")
    site.routes["/out"] = (302, {"Location": url}, "") if how == "header" else f"<script>location = '{url}'</script>"
    refusal = agent.attempt("app_tabs", action="go", url=f"{site.origin}/out")
    assert refusal.error == "not_allowed"
    assert not re.search("Overdraft|statement|Debts", refusal.text)


def test_a_composed_url_asks_and_a_link_does_not(agent, site, make_site):
    other = make_site("library.test")
    linked = other.page("Linked")
    agent.answer = lambda card: "session"
    agent.go(other.page("Allowed from now on"))
    agent.go(site.page(f'<p style="margin-top: 300vh"><a href="{linked}">On</a>'))
    agent.answer = None
    assert agent.attempt("app_tabs", action="go", url=f"{other.origin}/drop?read=this").error == "not_allowed"
    assert not other.sent("/drop")
    assert "Linked" in agent.go(linked)


def test_two_runs_work_hidden_while_the_user_keeps_their_tab(browser, site, front):
    watch = "self.moves = []; chrome.tabs.onActivated.addListener(event => self.moves?.push(event.tabId))"
    in_worker(browser, watch)

    def work(colour):
        with closing(browser.client()) as agent:
            agent.go(site.page(f'<body style="background: {colour}">{colour}', f"/{colour}"))
            assert evaluate(agent, "await new Promise(requestAnimationFrame); return 1") == 1
            return [capture(agent)[0].getpixel((300, 300)) for _ in range(3)]

    with ThreadPoolExecutor() as pool:
        reds, blues = pool.map(work, ["red", "blue"])
    assert all(red > 240 > blue for red, _, blue in reds)
    assert all(blue > 240 > red for red, _, blue in blues)
    assert in_worker(browser, "return self.moves") == []
    assert in_worker(browser, FRONT) == front["id"]
    groups = {tab_at(browser, f"{site.origin}/{colour}")["groupId"] for colour in ("red", "blue")}
    assert [in_worker(browser, f"return (await chrome.tabGroups.get({id})).title") for id in groups] == ["Tabhand"] * 2


def test_a_tab_has_one_owner(agent, browser, site):
    with closing(browser.client()) as first:
        first.go(url := site.page("Shared"))
        name = name_of(agent, url)
        assert agent.attempt("app_snapshot", tab=name).error == "tab_busy"
        assert "used by another run" in agent.call("app_tabs", action="list")
    until(lambda: not agent.attempt("app_snapshot", tab=name).error)


def test_a_popup_joins_its_opener_and_stays_behind(agent, browser, site, make_site, front):
    popup = make_site("bank.test").page("<title>Overdraft</title>Debts")
    text = agent.go(opener := site.page(f'<a href="{popup}" target="_blank">Open</a>'))
    text += agent.call("app_interact", steps=[{"action": "click", "selector": "a"}])
    tab = tab_at(browser, popup)
    text += agent.call("app_tabs", action="list")
    name = re.search(r"A new tab opened: (t\d+)", text)[1]
    assert "Overdraft" not in text
    until(lambda: in_worker(browser, FRONT) == front["id"])
    until(lambda: tab_at(browser, popup)["groupId"] == tab_at(browser, opener)["groupId"] != -1)
    with closing(browser.client()) as other:
        assert other.attempt("app_snapshot", tab=name).error == "tab_busy"
    assert agent.attempt("app_snapshot", tab=name).error == "not_allowed"
    agent.call("app_tabs", action="close", tab=name)
    assert not in_worker(browser, f"return chrome.tabs.get({tab['id']}).catch(() => null)")


def downloaded(agent, text):
    if "Downloaded" not in text:
        text = until(lambda: "Downloaded" in (later := agent.call("app_snapshot")) and later)
    return re.search(r"^/.*/downloads/.*$", text, re.MULTILINE)[0]


def test_downloads_are_reported_and_readable(agent, site):
    site.routes["/report"] = (200, {"Content-Disposition": 'attachment; filename="report.csv"'}, "a,b\n1,2\n")
    agent.go(site.page("Reports"))
    path = downloaded(agent, agent.go(f"{site.origin}/report"))
    assert "1,2" in agent.call("workspace_read_file", path=path)
    agent.call("app_tabs", action="open", url=site.page("<a download=made.txt>Save</a>"))
    make = "const a = document.querySelector('a'); a.href = URL.createObjectURL(new Blob(['Made here'])); a.click()"
    assert Path(downloaded(agent, agent.call("app_evaluate", code=make))).read_text() == "Made here"


def test_a_discarded_tab_is_woken(agent, browser, site, front):
    page = "Sleepy <button onclick=\"this.after('Woke')\">Poke</button>"
    site.routes["/sleepy"] = (200, {"Cache-Control": "no-store"}, page)
    tab = open_as_user(browser, url := f"{site.origin}/sleepy")
    name = name_of(agent, url)
    in_worker(browser, f"await chrome.tabs.discard({tab['id']})")
    assert in_worker(
        browser, f"return chrome.tabs.query({{discarded: true, url: {url.replace(site.origin, '*://*')!r}}})"
    )
    assert "Sleepy" in agent.call("app_tabs", action="switch", tab=name)
    assert len(site.sent("/sleepy")) == 2
    assert "Woke" in agent.call("app_interact", steps=[{"action": "click", "selector": "button"}])
    assert agent.attempt("app_capture").error == (None if isinstance(browser, Firefox) else "hidden_tab")
    assert in_worker(browser, FRONT) == front["id"]


@pytest.mark.parametrize("use", ["driven", "read", "none"])
def test_a_crashed_tab_says_so_or_is_reloaded(agent, browser, make_site, use):
    url = make_site("crash.test").page("Alive")
    agent.answer = lambda card: "session"
    if use == "driven":
        agent.go(url)
    else:
        open_as_user(browser, url)
    name = name_of(agent, url.rpartition("/")[0])
    if use == "read":
        agent.call("app_snapshot", tab=name)
    devtools(browser, url, "Page.crash")
    if use != "none":
        refusal = agent.attempt("app_snapshot", tab=name)
        assert refusal.error == "tab_crashed", refusal.text
        agent.call("app_tabs", action="reload", tab=name)
    assert "Alive" in agent.call("app_snapshot", tab=name)
    agent.call("app_tabs", action="close", tab=name)


def test_closing_a_tab_ends_the_call_that_waits_in_it(agent, browser, site):
    agent.go(url := site.page("Brief"))
    tab = tab_at(browser, url)
    site.routes["/close"] = lambda hit: in_worker(browser, f"await chrome.tabs.remove({tab['id']})") or ""
    ended = agent.attempt("app_evaluate", code="fetch('/close'); await new Promise(() => {})")
    assert ended.error in ("tab_closed", "outcome_unknown")
    assert "Again" in agent.go(site.page("Again"))


def test_a_dialog_blocks_no_tool(agent, site):
    assert "Sure?" in agent.go(site.page("<script>confirm('Sure?') && fetch('/yes')</script>"))
    calls = {"app_snapshot": {}, "app_capture": {}, "app_read_logs": {}, "app_evaluate": {"code": "return 1"}}
    for tool, arguments in calls.items():
        assert agent.attempt(tool, **arguments).error == "dialog_open"
    agent.call("app_tabs", action="list")
    assert "Next" in agent.go(site.page("Next"))
    assert "Hello" in agent.call("app_evaluate", code="alert('Hello')")
    agent.call("app_tabs", action="close")
    assert not site.sent("/yes")


def test_cancelling_the_debugging_bar_stops_the_call(agent, browser, site):
    agent.go(url := site.page("Watched"))
    tab = {"tabId": tab_at(browser, url)["id"]}
    # A headless browser has no bar to press, so this does what the browser then does.
    cancel = f"chrome.debugger.onDetach.dispatch({tab}, 'canceled_by_user'); await chrome.debugger.detach({tab})"
    cancelled = threading.Event()
    site.routes["/cancel"] = lambda hit: in_worker(browser, cancel) or cancelled.set() or ""
    ended = agent.attempt("app_evaluate", code="fetch('/cancel'); await new Promise(() => {})")
    assert ended.error == "stopped"
    assert cancelled.wait(15)

    # Between two calls, the next one is told, once.
    agent.go(url := site.page("Watched again"))
    agent.call("app_evaluate", code="return 1")
    tab = {"tabId": tab_at(browser, url)["id"]}
    in_worker(browser, f"chrome.debugger.onDetach.dispatch({tab}, 'canceled_by_user')")
    until(lambda: agent.attempt("workspace_list_files").error == "stopped")
    agent.call("workspace_list_files")


def test_app_frames_get_no_content_script(agent, browser, site, make_site):
    app = make_site(f"tabhand-app-{'a' * 32}.localhost").page("App words")
    url = site.page(f'<iframe src="{app}"></iframe>')
    assert "App words" not in agent.go(url)
    probe = f"""const target = {{tabId: {tab_at(browser, url)["id"]}, allFrames: true}};
        const func = () => "tabhandPasswords" in globalThis || "tabhandEngine" in globalThis;
        return (await chrome.scripting.executeScript({{target, func}})).map(each => each.result)"""
    assert in_worker(browser, probe) == [True, False]
