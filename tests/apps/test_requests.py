"""What a page can ask of the host, and the tools that it provides."""

import re

from playwright.sync_api import expect

from rig.apps import ask, ask_on_click, heard, start_asking
from rig.model import Hold, call
from tabhand_host.home import BUNDLE


def said(text):
    return [{"type": "text", "text": text}]


def test_a_page_calls_only_its_servers_app_tools_and_gets_the_raw_result(studio):
    page = studio.show("plain")
    arguments = {"meta": {"own": 1}, "long": "x" * 200_000}
    result = ask(page, "tools/call", name="echo", arguments=arguments)
    assert result["structuredContent"] == arguments and result["_meta"] == {"own": 1}
    for name in ("for_models", "app_snapshot", "pages__echo"):
        assert ask(page, "tools/call", name=name)["error"]["code"] == -32602
    assert "pages__echo" not in studio.model.requests[0].tools

    start_asking(page, "tools/call", name="write")
    studio.button("Don’t allow").click()
    assert page.evaluate("asked")["error"]["message"].startswith("not_allowed")
    assert "tools/call write" not in studio.journal()
    page.evaluate("() => { window.asked = Promise.all([1, 2, 3].map(() => ask('tools/call', {name: 'write'}))) }")
    studio.button("Allow in this chat").click()
    assert all("content" in result for result in page.evaluate("asked"))
    assert len(studio.model.requests) == 2

    flood = page.evaluate("Promise.all(Array.from({length: 300}, () => ask('tools/list')))")
    assert any("rate_limited" in str(answer.get("error")) for answer in flood)


def test_a_message_needs_a_click_or_else_a_confirmation(studio):
    page = studio.show("plain")
    studio.model.script("First reply", "Second reply")
    ask_on_click(page, "ui/message", role="user", content=said("Clicked"))
    assert page.evaluate("asked") == {}
    expect(studio.panel.get_by_text("First reply").first).to_be_visible()

    page.evaluate("document.getElementById('count').click()")
    start_asking(page, "ui/message", role="user", content=said("Unasked"))
    studio.button("Discard").click()
    assert page.evaluate("asked") == {"isError": True}
    start_asking(page, "ui/message", role="user", content=said("Unasked again"))
    box = studio.panel.get_by_role("textbox", name="wants to send")
    expect(box).to_have_value("Unasked again")
    box.fill("Edited")
    studio.button("Send it").click()
    expect(studio.panel.get_by_text("Second reply").first).to_be_visible()
    text = studio.model.requests[-1].text
    assert "Clicked" in text and "Edited" in text and "Unasked" not in text

    start_asking(page, "ui/message", role="user", content=said("Left over"))
    expect(box).to_be_visible()
    studio.choose("Close the page")
    expect(box).to_have_count(0)


def test_context_is_a_chip_that_outlives_its_page(studio):
    page = studio.show("plain")
    ask(page, "ui/update-model-context", content=said("Removed"))
    studio.button("Remove plain").click()
    expect(studio.button("Remove plain")).to_have_count(0)
    for text in ("Replaced", "Row 7 is chosen"):
        ask(page, "ui/update-model-context", content=said(text), structuredContent={"row": 7})
    studio.choose("Close the page")
    studio.until(page.is_detached)
    studio.run()
    text = studio.model.requests[-1].text
    assert 'Row 7 is chosen\n{"row": 7}' in text and "Replaced" not in text and "Removed" not in text
    expect(studio.button("Remove plain")).to_have_count(0)


def test_links_downloads_logs_and_the_theme(studio, site):
    page = studio.show("plain")
    for url in ("javascript:alert(1)", "file:///", "chrome://version", page.url):
        assert ask(page, "ui/open-link", url=url) == {"isError": True}
    ask_on_click(page, "ui/open-link", url=site.origin + "/local")  # a click is not enough for this machine
    studio.button("Don’t allow").click()
    start_asking(page, "ui/open-link", url=site.origin + "/allowed")
    expect(studio.panel.get_by_text("/allowed")).to_be_visible()
    studio.button("Allow once").click()
    studio.until(lambda: site.hits)
    assert [hit.path for hit in site.hits] == ["/allowed"]

    embedded = {"type": "resource", "resource": {"uri": "file:///../table.csv", "text": "town\nKøge"}}
    start_asking(
        page, "ui/download-file", contents=[embedded, {"type": "resource_link", "uri": "n://a/b.txt", "name": "b"}]
    )
    expect(studio.panel.get_by_text("table.csv (10 bytes)")).to_be_visible()
    with studio.desk.downloads(2) as saved:
        studio.button("Allow once").click()
        assert page.evaluate("asked") == {}
    assert {file.name: file.read_text() for file in saved} == {
        "table.csv": "town\nKøge",
        "b.txt": "The text of n://a/b.txt",
    }

    page.evaluate("tell('notifications/message', {level: 'info', data: '<b>logged</b>'})")
    studio.choose("Show its log")
    expect(studio.cards).to_contain_text("info: <b>logged</b>")
    studio.panel.emulate_media(color_scheme="dark")
    studio.until(lambda: any(c.get("theme") == "dark" for c in heard(page, "ui/notifications/host-context-changed")))
    studio.panel.emulate_media(color_scheme="light")


def test_a_server_is_subscribed_once_for_all_its_pages(studio):
    first, second = studio.show("plain"), studio.show("other")
    for page in (first, second):
        assert ask(page, "resources/subscribe", uri="note://a") == {}
    ask(first, "resources/unsubscribe", uri="note://a")
    studio.button("Collapse", studio.cards.last).click()
    ask(first, "tools/call", name="touch", arguments={"uri": "note://a"})
    assert studio.until(lambda: heard(second, "notifications/resources/updated")) == [{"uri": "note://a"}]
    assert not heard(first, "notifications/resources/updated")
    assert [line for line in studio.journal() if "subscribe" in line] == ["resources/subscribe note://a"]
    studio.choose("Close the page")
    studio.until(lambda: "resources/unsubscribe note://a" in studio.journal())


def test_sampling_needs_consent_and_stays_outside_the_chat(studio):
    page = studio.show("plain")
    request = {"messages": [{"role": "user", "content": said("A rhyme for cat")[0]}], "maxTokens": 50}
    start_asking(page, "sampling/createMessage", **request)
    studio.button("Don’t allow").click()
    assert "error" in page.evaluate("asked") and len(studio.model.requests) == 2

    studio.model.script([hold := Hold(), "Hat"])
    start_asking(page, "sampling/createMessage", **request)
    studio.button("Allow in this chat").click()
    hold.wait()
    assert ask(page, "sampling/createMessage", **request)["error"]["message"].startswith("busy")
    studio.button("Open at full height").click()
    studio.frame(studio.pane)
    hold.release()
    assert page.evaluate("asked")["content"] == said("Hat")[0]
    sampled = studio.model.requests[-1]
    assert sampled.text.strip() == "A rhyme for cat" and not sampled.tools
    studio.run()
    assert "rhyme" not in studio.model.requests[-1].text


def test_a_pages_own_tools_run_once_can_be_cancelled_and_vanish_with_it(studio):
    def use(name):
        return lambda asked: call("server_call_tool", name=re.findall(rf"pages__page\w+_{name}", asked.text)[-1])

    page = studio.show("plain")
    studio.until(lambda: heard(page, "tools/list"))
    studio.run(call("server_find_tools", query="open page"), use("count"), allow=True)
    assert "Now 1" in studio.model.requests[-1].last
    expect(page.locator("#count")).to_have_text("1")

    studio.model.script(use("never"))
    studio.send()
    studio.button("Allow once").click()
    studio.until(lambda: len(heard(page, "tools/call")) == 2)
    studio.button("Stop").click()
    studio.until(lambda: heard(page, "notifications/cancelled"))

    page.evaluate("tools = Array.from({length: 60}, (_, n) => `t${n}`); tell('notifications/tools/list_changed')")
    studio.until(lambda: len(heard(page, "tools/list")) == 2)
    studio.run(call("server_find_tools"))
    assert len(re.findall(r"pages__page\w+", studio.model.requests[-1].last)) == 50
    studio.choose("Close the page")
    studio.run(use("t1"))
    assert studio.model.requests[-1].last.startswith("unknown_tool")


def test_a_read_only_chat_takes_no_message_sampling_or_change(studio):
    page = studio.show("plain")
    studio.panel.get_by_role("button", name="Add").first.click()
    studio.panel.get_by_role("menuitemcheckbox", name="Read-only").click()
    expect(studio.button("Remove Read-only")).to_be_visible()
    assert ask(page, "tools/call", name="write")["error"]["message"].startswith("not_allowed")
    ask_on_click(page, "ui/message", role="user", content=said("Do it"))
    assert page.evaluate("asked") == {"isError": True}
    assert not {"message", "sampling"} & set(studio.show("plain").evaluate("welcome.hostCapabilities"))


def test_a_generated_page_draws_from_files_keeps_state_and_follows_up(studio):
    html = """<p id=out></p>
    <button onclick="tabhand.saveState({n: 4}).then(() => tabhand.sendMessage('Why?'))">Ask</button>
    <script>Promise.all([tabhand.readFile('work/t.csv'), tabhand.loadState()]).then(([csv, state]) =>
        out.textContent = `${csv} ${state?.n}`)</script>"""
    studio.run(call("workspace_write_file", path="work/t.csv", content="Køge"))
    page = studio.generate(html)
    expect(page.locator("#out")).to_have_text("Køge undefined")
    studio.model.script("Because")
    page.click("button")
    expect(studio.panel.get_by_text("Because").first).to_be_visible()
    assert "Why?" in studio.model.requests[-1].last

    studio.run(call("workspace_write_file", path="work/t.csv", content="Odense"), answer="[Again](work/page.html)")
    studio.until(page.is_detached)
    expect(studio.cards).to_have_count(1)
    again = studio.frame()
    expect(again.locator("#out")).to_have_text("Odense 4")
    assert again.url.split("/")[2] != page.url.split("/")[2]


def test_the_example_in_the_skill_draws(studio):
    example = re.search(r"```html\n(.*)```", (BUNDLE / "default/skills/make-page/SKILL.md").read_text(), re.DOTALL)[1]
    sales = '\ufeffMonth,Sales\r\n"May, ""wet""","1,200"\r\n<b>June</b>,600\r\n'
    studio.run(call("workspace_write_file", path="work/sales.csv", content=sales))
    page = studio.generate(example)
    expect(page.locator("#bars > div")).to_have_text(['May, "wet"', "", "1,200", "<b>June</b>", "", "600"])
