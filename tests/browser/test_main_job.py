"""Install, connect a model, ask in the side panel, and the assistant works a real page.

`TABHAND_UNDER_TEST` names another `tabhand` command to install from, such as one from a wheel. The live test takes the
first endpoint in `TABHAND_LIVE`, written `API,URL,MODEL[,KEY_VARIABLE]`.
"""

import os
import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from rig.browser import TABHAND, Browser, User
from rig.garden import join
from rig.model import call
from rig.panel import attached, button, composer, finished, open_settings, send
from tabhand_host.practice.garden import Entry
from tabhand_host.practice.server import practice_site

LIVE_MS = 300_000


@pytest.fixture
def garden():
    with practice_site(port=0) as site:
        yield site


@pytest.fixture
def installed(tmp_path):
    browser = Browser(User(tmp_path, os.environ.get("TABHAND_UNDER_TEST") or TABHAND))
    browser.user.cli("install", "--browser", "chromium", "--user-data-dir", browser.profile)
    browser.extension = Path(browser.user.cli("path").stdout.strip())
    yield browser.start()
    browser.kill()


def connect(panel, url, model, api="openai-chat", key=""):
    panel.get_by_label("Provider").select_option("")
    panel.get_by_label("API format").select_option(api)
    panel.get_by_label("Address").fill(url)
    panel.get_by_label("API key").fill(key)
    panel.get_by_role("combobox", name="Model").fill(model)
    button(panel, "Connect").click()


def test_a_form_is_filled_and_sent_in_two_model_calls_and_the_chat_outlasts_the_browser(installed, garden, model):
    with attached(installed) as desk:
        panel = desk.open_panel()
        model.script(call("ping", word="hello"))
        connect(panel, model.url, "scripted")
        desk.visit(garden.origin)
        expect(button(panel, "Help me fill in this form")).to_be_visible()
        model.requests.clear()

        model.script(join, ["You are ", "on the list."])
        send(panel, "Put me on this waiting list: Ada Holm, ada@example.com, a small plot.")
        expect(button(panel, "Allow once")).to_be_visible()
        assert garden.entries == []
        button(panel, "Allow once").click()
        finished(panel, "You are on the list.")

    assert garden.entries == [Entry("Ada Holm", "ada@example.com", "Small")]
    first, second = model.requests
    assert first.tokens <= 3_000
    assert "You are number 1" in second.results[0]

    installed.quit()
    with attached(installed.start()) as desk:
        finished(desk.open_panel(), "You are on the list.")


def offer_only(panel, tool):
    open_settings(panel, "Tools")
    expect(panel.get_by_role("switch", name="List files")).to_be_visible()
    for switch in panel.get_by_role("switch").all():
        wanted = switch.get_attribute("aria-label") == tool
        if switch.is_checked() != wanted:
            switch.click()
            expect(switch).to_have_attribute("aria-checked", str(wanted).lower())
    panel.reload()


@pytest.mark.live
@pytest.mark.timeout(1200)
def test_a_real_model_answers_calls_a_tool_and_stops(installed, garden):
    def ask(text):
        button(panel, "New chat").click()
        expect(panel.locator(".welcome")).to_be_visible()
        send(panel, text)

    api, url, model, *variable = os.environ["TABHAND_LIVE"].split()[0].split(",")
    with attached(installed) as desk:
        panel = desk.open_panel()
        answer = panel.locator(".answer[aria-busy=false] .markdown")
        connect(panel, url, model, api, os.environ[variable[0]] if variable else "")
        expect(composer(panel)).to_be_visible(timeout=LIVE_MS)
        # A tiny model calls whatever it is offered, so it gets no tool yet. With reading turned off, only a message
        # from `ask --url` brings its page's snapshot. The server samples, so the model has three tries.
        offer_only(panel, None)
        installed.user.cli("install", "--browser", "chromium", "--user-data-dir", installed.profile, "--local-agents")
        question = ["ask", "How long is the wait for a plot?", "--url", garden.origin]
        said = (installed.user.cli(*question, timeout=LIVE_MS / 1000).stdout for _ in range(3))
        assert any(re.search("(eight|8) months", text) for text in said)

        offer_only(panel, "List files")
        ask("Call the tool workspace_list_files, then say what it returned.")
        expect(answer).to_be_visible(timeout=LIVE_MS)
        expect(panel.locator(".step:not(.failed) .icon-file")).not_to_have_count(0)

        offer_only(panel, None)
        ask("Write a story of 2,000 words about a garden.")
        expect(panel.locator(".answer[aria-busy=true]")).to_be_visible(timeout=LIVE_MS)
        button(panel, "Stop").click()
        expect(panel.locator(".notice")).to_contain_text("Stopped")
        expect(button(panel, "Continue")).to_be_visible()
