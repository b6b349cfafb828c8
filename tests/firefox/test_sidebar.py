"""What a user does in Firefox, in its real sidebar. The page tools' own tests run too: see `rig/in_firefox.py`."""

import sys

import pytest

from rig.apps import SERVERS, official
from rig.browser import User
from rig.firefox import Firefox
from rig.garden import join
from rig.model import ScriptedModel, call
from rig.pages import in_worker, open_as_user
from rig.site import until
from tabhand_host.practice.garden import Entry
from tabhand_host.practice.server import practice_site

pytestmark = pytest.mark.firefox
APP = "http://tabhand-app-"


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    firefox = Firefox(User(tmp_path_factory.mktemp("sidebar"))).register().start()
    yield firefox
    firefox.kill()


@pytest.fixture(scope="module")
def model():
    model = ScriptedModel()
    yield model
    model.close()


@pytest.fixture(scope="module")
def connected(firefox, model):
    panel = firefox.open_panel()
    model.script(call("ping", word="hello"))
    for name, value in {"Provider": "", "API format": "openai-chat", "Address": model.url, "Model": "scripted"}.items():
        panel.fill(name, value)
    panel.click("Connect")
    panel.wait("!!document.querySelector('.composer')")
    return panel


@pytest.fixture
def panel(connected, model):
    connected.click("New chat")
    connected.wait("!!document.querySelector('.welcome')")
    model.requests.clear()
    return connected


def reopen(firefox):
    firefox.in_window("SidebarController.hide()")
    until(lambda: not in_worker(firefox, "return chrome.extension.getViews({type: 'sidebar'}).length"))
    panel = firefox.open_panel()
    panel.wait("!!document.querySelector('.composer')")
    return panel


def send(panel, text):
    panel.fill("Message", text)
    panel.click("Send")


def test_a_form_is_filled_and_sent_in_two_model_calls_and_the_chat_outlasts_the_browser(firefox, panel, model):
    with practice_site(port=0) as garden:
        open_as_user(firefox, garden.origin + "/", active=True)
        panel.shows("Help me fill in this form")
        model.script(join, ["You are ", "on the list."])
        send(panel, "Put me on this waiting list: Ada Holm, ada@example.com, a small plot.")
        panel.shows("Allow once")
        assert garden.entries == []
        panel.click("Allow once")
        panel.shows("You are on the list.")
        assert garden.entries == [Entry("Ada Holm", "ada@example.com", "Small")]
    _, second = model.requests
    assert "You are number 1" in second.results[0]

    firefox.quit()
    firefox.start().open_panel().shows("You are on the list.")


def test_scripts_run_once_the_user_has_allowed_them_where_the_refusal_says(firefox, panel, site):
    firefox.user.allow(site.origin)
    agent = firefox.client()
    agent.go(site.page("<script>var total = 42</script>"))
    refusal = agent.attempt("app_evaluate", code="return total")
    assert refusal.error == "no_scripts"
    assert "settings, under Tools" in refusal.text

    for name in ("Settings", "Tools", "Allow user scripts"):
        panel.click(name)
    prompt = "PopupNotifications.panel.state === 'open' && PopupNotifications.panel.firstElementChild"
    until(lambda: firefox.in_window(f"return !!({prompt})"), 30, "Firefox's prompt")
    firefox.in_window(f"({prompt}).querySelector('moz-checkbox, checkbox').click()")
    until(lambda: firefox.in_window(f"({prompt}).button?.click()") or in_worker(firefox, "return !!chrome.userScripts"))
    assert "42" in agent.call("app_evaluate", code="return total")

    panel.wait("document.querySelector('[aria-label=\"Allow user scripts\"]').checked")
    panel.click("Allow user scripts")
    until(lambda: agent.attempt("app_evaluate", code="return total").error == "no_scripts")
    agent.close()
    reopen(firefox)


def test_an_official_app_page_shows_its_result_and_calls_its_server(firefox, panel, model):
    firefox.user.cli("server", "add", "clock", "--", *official("basic-vanillajs"))
    model.script(call("clock__get-time"), "That is the time.")
    send(panel, "What is the time?")
    panel.click("Allow once")
    page, shown = firefox.document(APP), "document.querySelector('#server-time')?.textContent"
    first = page.wait(f"/^20/.test({shown}) && {shown}")
    page.click("Get Server Time")
    panel.click("Allow once")
    page.wait(f"{shown} > {first!r}")
    firefox.user.cli("server", "remove", "clock")


def test_an_app_page_has_no_privileges_and_restarts_from_its_state_with_the_sidebar(firefox, panel, model, site):
    journal = firefox.user.folder / "journal"
    firefox.user.cli("server", "add", "pages", "--", sys.executable, SERVERS / "pages.py", journal, "https://x.test")
    model.script(call("pages__retained"), "Here it is.")
    send(panel, "Show it")
    page = firefox.document(APP)
    page.wait("window.heard?.some(m => m.method == 'ui/notifications/tool-result')")
    reaches = f"""const can = async (deed) => {{ try {{ return !!(await deed()) }} catch {{ return false }} }};
        return Promise.all([() => window.browser ?? window.chrome, () => parent.document,
            () => window.fetch('{site.origin}/out', {{mode: 'no-cors'}}), () => localStorage].map(can))"""
    assert page.run(reaches) == [False, False, False, True]
    assert not site.hits
    scripts = """const {ExtensionContent: all} =
            ChromeUtils.importESModule("resource://gre/modules/ExtensionContent.sys.mjs");
        return [Services.appinfo.remoteType.split("=")[0], all.getAllContentScriptGlobals(window).length]"""
    assert page.run(scripts, sandbox="system") == ["webIsolated", 0]
    open_as_user(firefox, url := site.page("An ordinary page"))
    assert firefox.document(url).run(scripts, sandbox="system") == ["webIsolated", 1]

    page.run("await ask('ui/set-view-state', {state: {count: 7}})")
    reopen(firefox).shows("Here it is.")
    assert '"count":7' in page.wait("window.welcome && JSON.stringify(welcome)")
