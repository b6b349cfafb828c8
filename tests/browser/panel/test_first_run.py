import json
import re
import shutil
import sys
from pathlib import Path

from playwright.sync_api import expect

from rig.browser import Browser
from rig.model import Refusal, call
from rig.panel import Desk, audit, button, composer, finished

SOURCE = Path(__file__).parents[3] / "extension"


def host_of_protocol(version):
    code = f"from tabhand_core.protocol import base; base.PROTOCOL_VERSION = {version}"
    return f"exec '{sys.executable}' -c '{code}; import runpy; runpy.run_module(\"tabhand_host\", None, \"__main__\")'"


def test_from_no_host_to_a_first_answer(playwright, user, model, site):
    user.env["TABHAND_LOCAL_MODELS"] = f"llama.cpp={model.url}"
    browser = Browser(user).start()
    try:
        desk = Desk(playwright, browser)
        panel = desk.open_panel()
        expect(panel.get_by_role("alert")).to_contain_text("not registered with this browser")
        expect(panel.locator(".command")).to_have_text("tabhand install")
        audit(panel, "host-missing")
        launcher = user.folder / "host"
        for script, words, command in [
            ("exit 1", "program stopped", "tabhand doctor"),
            (host_of_protocol(0), "program is too old", "tabhand install"),
            (host_of_protocol(999), "extension is too old", "tabhand install"),
        ]:
            if not launcher.exists():
                working = browser.register() and launcher.read_text()
            launcher.write_text(f"#!/bin/sh\n{script}\n")
            panel.reload()
            expect(panel.get_by_role("alert")).to_contain_text(words)
            expect(panel.locator(".command")).to_have_text(command)
        audit(panel, "host-too-new")
        launcher.write_text(working)
        panel.reload()

        expect(panel.get_by_label("API key")).to_be_visible()
        audit(panel, "connect")
        button(panel, "Watch a replay first").click()
        finished(panel, "with no model. All 8 steps held")
        expect(panel.get_by_role("heading", level=1)).to_have_text("Replay of practice")
        audit(panel, "replay")
        desk.visit("about:blank")
        button(panel, "New chat").click()
        panel.get_by_label("API key").fill("meant-for-another-provider")
        button(panel, "Find models on this computer").click()
        panel.get_by_role("button", name="llama.cpp").click()
        expect(panel.get_by_role("combobox", name="Model")).to_have_value("scripted")
        expect(panel.get_by_label("Address")).to_have_value(model.url)
        expect(panel.get_by_label("API key")).to_have_value("")
        model.script(
            Refusal(401, "Incorrect API key.", "invalid_api_key"), call("ping", word="hello"), "It is compost."
        )
        button(panel, "Connect").click()
        expect(panel.get_by_role("alert")).to_contain_text("key")
        audit(panel, "connect-failed")
        panel.get_by_label("API key").fill("the-right-key")
        button(panel, "Connect").click()

        expect(button(panel, "What can you do?")).to_be_visible()
        desk.visit(site.page("<article>" + "<p>Turn the heap." * 8))
        button(panel, "Summarise this article").click()
        expect(composer(panel)).to_have_value(re.compile("^Summarise"))
        composer(panel).press("Enter")
        finished(panel, "It is compost.")
        assert "Bearer the-right-key" in model.requests[-1].headers.values()
    finally:
        browser.kill()


def test_in_simplified_chinese(playwright, user, model, make_site):
    browser = Browser(user).register()
    # Debian's browser comes in English alone, so Chinese is made the extension's only language.
    browser.extension = shutil.copytree(browser.extension, user.folder / "zh", ignore=shutil.ignore_patterns("en"))
    manifest = browser.extension / "manifest.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_bytes()) | {"default_locale": "zh_CN"}))
    browser.start()
    try:
        model.connect(user).script(
            lambda asked: call("app_interact", steps=[{"action": "click", "ref": asked.ref("搜索")}]), "好了。"
        )
        desk = Desk(playwright, browser)
        panel = desk.open_panel()
        desk.visit(make_site("shop.test").page("<title>商店</title><button>搜索</button>"))
        expect(panel.locator(".chips")).to_have_text("商店")
        assert panel.locator("html").get_attribute("lang") == "zh-CN"
        panel.get_by_role("textbox", name="消息").fill("点一下搜索")
        button(panel, "发送").click()
        expect(panel.get_by_role("region", name="允许操作此网站吗？")).to_be_visible()
        audit(panel, "chinese")
        button(panel, "允许一次").click()
        finished(panel, "好了。")
    finally:
        browser.kill()


def test_every_text_is_in_both_languages_with_the_same_blanks():
    files = [json.loads(file.read_bytes()) for file in (SOURCE / "locales").glob("*.json")]
    texts = {key: text for file in files for key, text in file.items()}
    assert len({key.lower() for key in texts}) == sum(map(len, files))  # the browser ignores case in keys
    for key, text in texts.items():
        assert sorted(re.findall(r"\$\d", text["en"])) == sorted(re.findall(r"\$\d", text["zh_CN"])), key
    code = "".join(file.read_text() for file in (SOURCE / "src").rglob("*.ts*"))
    assert set(re.findall(r'\b(?:t|getMessage)\("(\w+)"', code)) - set(texts) == set()
    assert {f"{key}_other" for key in re.findall(r'\bcounted\("(\w+)"', code)} - set(texts) == set()
