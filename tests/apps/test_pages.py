"""The life of a page: where it is shown, when it is shared, and how it ends."""

import psutil
from playwright.sync_api import expect

from rig.apps import ask, ask_on_click, heard
from rig.model import Called, Hold, call
from rig.panel import audit
from rig.site import until

RESULT = "ui/notifications/tool-result"


def mode_of(frame):
    changes = [each for each in heard(frame, "ui/notifications/host-context-changed") if "displayMode" in each]
    return [frame.evaluate("welcome.hostContext"), *changes][-1]["displayMode"]


def test_a_counter_goes_card_pane_hidden_card_with_one_handshake(studio):
    page = studio.show("plain", town="Køge")
    assert [m["method"].rpartition("/")[2] for m in page.evaluate("heard") if "/tool-" in m["method"]] == [
        "tool-input",
        "tool-result",
    ]
    assert heard(page, "ui/notifications/tool-input") == [{"arguments": {"town": "Køge"}}]
    page.evaluate("welcome.first = true")
    page.click("#count")

    audit(studio.panel, "app-card")
    studio.button("Open at full height").click()
    assert studio.frame(studio.pane) is page
    audit(studio.panel, "app-pane")
    studio.until(lambda: mode_of(page) == "fullscreen")
    page.click("#count")
    studio.button("History").click()
    expect(studio.iframes.last).to_be_hidden()
    studio.button("Back").click()
    studio.button("Back to the chat", studio.pane).click()
    studio.button("Collapse").click()
    expect(studio.cards.locator("iframe")).to_have_count(0)
    studio.button("Expand").click()

    assert studio.frame() is page
    page.click("#count")
    expect(page.locator("#count")).to_have_text("3")
    assert mode_of(page) == "inline" and page.evaluate("welcome.first")
    assert studio.journal().count("resources/read ui://plain") == 1


def test_display_modes_are_a_hard_limit(studio):
    inline = studio.show("inline")
    assert ask(inline, "ui/request-display-mode", mode="fullscreen") == {"mode": "inline"}
    expect(studio.button("Open at full height")).to_have_count(0)

    studio.run(call("pages__pip"))
    expect(studio.cards.last).to_contain_text("no view that fits")
    expect(studio.cards.last.locator("iframe")).to_have_count(0)

    studio.run(call("pages__fullscreen"))
    expect(studio.cards.last).to_contain_text("Running")
    expect(studio.pane).to_have_count(0)
    studio.button("Open", studio.cards.last).click()
    assert ask(studio.fed(studio.pane), "ui/request-display-mode", mode="inline") == {"mode": "fullscreen"}
    studio.button("Back to the chat", studio.pane).click()
    expect(studio.pane).to_have_count(0)
    expect(studio.cards.last.locator("iframe")).to_have_count(0)


def test_the_pane_opens_by_itself_once_for_each_call(studio):
    studio.run(call("pages__prefers"))
    studio.fed(studio.pane)
    studio.button("Back to the chat", studio.pane).click()
    studio.run()
    expect(studio.pane).to_have_count(0)
    expect(studio.button("Open", studio.cards.last)).to_be_visible()

    page = studio.show("plain")
    assert ask(page, "ui/request-display-mode", mode="fullscreen") == {"mode": "fullscreen"}
    studio.button("Back to the chat", studio.pane).click()
    assert studio.frame() is page
    assert ask(page, "ui/request-display-mode", mode="fullscreen") == {"mode": "inline"}
    ask_on_click(page, "ui/request-display-mode", mode="fullscreen")
    assert studio.frame(studio.pane) is page


def test_the_height_keeps_within_its_limits_and_never_loops(studio):
    page, anchor = studio.show("plain"), studio.cards.locator(".app-anchor")
    expect(anchor).to_have_css("height", "240px")
    for asked, given in [(5, 80), (99_999, 1_200), (300, 300)]:
        page.evaluate("height => tell('ui/notifications/size-changed', {height})", asked)
        expect(anchor).to_have_css("height", f"{given}px")
    for row in range(1, 5):  # a list that grows is no loop
        page.evaluate("height => tell('ui/notifications/size-changed', {height})", wanted := 300 + 30 * row)
        studio.until(lambda wanted=wanted: page.evaluate("innerHeight") in (wanted, wanted + 1))
    page.evaluate("tell('ui/notifications/size-changed', {height: 300})")
    studio.until(lambda: page.evaluate("innerHeight") == 300)
    page.evaluate("(onresize = () => tell('ui/notifications/size-changed', {height: window.last = innerHeight + 8}))()")
    studio.until(lambda: page.evaluate("last") == 325)
    ask(page, "ping")
    expect(anchor).to_have_css("height", "317px")


def test_pages_are_shared_only_when_asked_and_a_failure_displaces_nothing(studio):
    surface = studio.show("surface", n=1)
    assert studio.show("surface", n=2) is surface
    studio.run(call("pages__surface", n=3, fail=True), call("pages__plain", fail=True))
    expect(studio.cards).to_have_count(1)
    assert [each["isError"] for each in heard(surface, RESULT)] == [False, False, True]
    studio.choose("Reload")
    studio.until(surface.is_detached)
    assert heard(studio.fed(), RESULT)[0]["structuredContent"] == {"n": 2}

    widget = studio.show("plain", meta={"widgetSessionId": "a"})
    studio.run(*(call("pages__plain", meta=meta) for meta in ({"widgetSessionId": "a"}, {"widgetSessionId": "b"}, {})))
    expect(studio.cards).to_have_count(4)
    assert len(heard(widget, RESULT)) == 2
    expect(studio.button("Expand", studio.cards.first)).to_be_visible()


def test_a_page_sees_partial_input_and_a_cancelled_call_leaves_no_card(studio):
    studio.model.script([Called("pages__plain", '{"hang": true, "text": "Once up'), hold := Hold(), Called("", 'on"}')])
    studio.send()
    page = studio.frame()
    (partial,) = studio.until(lambda: heard(page, "ui/notifications/tool-input-partial"))
    assert partial == {"arguments": {"hang": True, "text": "Once up"}}
    hold.release()
    (whole,) = studio.until(lambda: heard(page, "ui/notifications/tool-input"))
    assert whole["arguments"]["text"] == "Once upon"
    page.evaluate("onmessage = ({data}) => /tool-cancelled/.test(data.method) && (localStorage.cancelled = 'told'); 0")
    studio.button("Stop").click()
    expect(studio.cards).to_have_count(0)
    assert studio.show("plain").evaluate("localStorage.cancelled") == "told"


def test_a_page_may_be_16_mib_and_one_that_cannot_start_leaves_the_ordinary_record(studio):
    studio.show("largest")
    studio.run(call("pages__wrong"), call("pages__silent"))
    expect(studio.cards.nth(1)).to_contain_text("not an app page")
    assert all("Done." in result for result in studio.model.requests[-1].results)
    ungreeted = studio.panel.locator("iframe[title=silent]")
    expect(ungreeted).to_be_attached()
    expect(ungreeted).to_be_hidden()


def test_its_own_navigation_is_an_error_and_a_nested_frames_is_not(studio):
    page = studio.show("plain")
    page.evaluate("""async () => {
        const nested = document.body.appendChild(document.createElement('iframe'));
        for (const srcdoc of ['one', 'two']) await new Promise(onload => Object.assign(nested, {onload, srcdoc}));
    }""")
    assert "content" in ask(page, "tools/call", name="echo")
    page.evaluate("setTimeout(() => location.reload())")
    expect(studio.cards).to_contain_text("tried to load another document")
    studio.button("Retry", studio.cards).click()
    ask_on_click(studio.fed(), "tools/call", name="die")
    expect(studio.cards).to_contain_text("Its server stopped")
    studio.button("Retry", studio.cards).click()
    studio.fed()


def test_state_survives_a_release_and_only_the_standard_kind_a_reload(studio):
    page = studio.show("plain")
    assert page.evaluate("welcome.hostContext.viewState") is None
    page.click("#count")
    assert ask(page, "ui/set-widget-state", widgetState={"tab": 2}) == {}
    assert "error" in ask(page, "ui/set-widget-state", widgetState="x" * 300_000)
    origin = page.evaluate("origin")
    studio.choose("Close the page")
    studio.button("Open", studio.cards).click()
    studio.until(page.is_detached)
    page = studio.fed()
    context = page.evaluate("welcome.hostContext")
    assert context["zcode/widgetState"] == {"tab": 2} and page.evaluate("origin") == origin
    assert context["viewState"]["count"] == "1" and context["viewState"]["late"].startswith("gone")
    studio.choose("Reload")
    studio.until(page.is_detached)
    context = studio.fed().evaluate("welcome.hostContext")
    assert "zcode/widgetState" not in context and context["viewState"]


def test_an_app_opens_before_the_first_message_and_stays(studio):
    studio.button("Open an app").click()
    studio.panel.get_by_role("menuitem", name="plain").first.click()
    page = studio.fed()
    page.click("#count")
    assert not studio.model.requests
    studio.run()
    assert studio.frame() is page
    expect(page.locator("#count")).to_have_text("1")


def test_a_retained_page_works_on_with_the_panel_closed(studio):
    studio.show("plain")
    assert ask(studio.show("retained", beat=True), "ui/set-widget-state", widgetState="kept") == {}
    studio.desk.close_panel(studio.panel)
    until(lambda: studio.journal().count("resources/read ui://retained") == 2, 30)
    beats = studio.journal().count("tools/call echo")
    until(lambda: studio.journal().count("tools/call echo") > beats + 3, 30)
    assert studio.journal().count("resources/read ui://plain") == 1

    studio.panel = studio.desk.open_panel()
    studio.fed(studio.cards.first)
    assert studio.fed().evaluate("welcome.hostContext['zcode/widgetState']") == "kept"
    studio.until(lambda: not studio.desk.worker.evaluate("chrome.offscreen.hasDocument()"))
    studio.choose("Close the page")


def test_a_result_off_screen_starts_its_page_without_taking_the_panel(studio):
    studio.model.script([hold := Hold(), call("pages__plain", beat=True)], "Out of sight")
    studio.send("The chat that was left")
    hold.wait()
    studio.button("New chat").click()
    expect(studio.panel.get_by_role("main").get_by_text("The chat that was left")).to_have_count(0)
    hold.release()
    studio.until(lambda: "tools/call echo" in studio.journal())
    expect(studio.cards).to_have_count(0)
    page = studio.panel.frames[-1]
    assert heard(page, RESULT)[0]["structuredContent"] == {"beat": True}
    studio.until(lambda: studio.delete_chats() or page.is_detached())


def test_another_window_offers_show_here(studio):
    ask(studio.show("plain"), "ui/set-widget-state", widgetState="moved")
    studio.settle_frames(1)
    window = studio.desk.worker.evaluate("chrome.windows.create({url: 'about:blank'})")["id"]
    studio.panel = second = studio.desk.open_panel(window)
    (first,) = [panel for panel in studio.desk.panels() if panel is not second]
    expect(studio.cards).to_contain_text("another window")
    studio.button("Show here").click()
    assert studio.fed().evaluate("welcome.hostContext['zcode/widgetState']") == "moved"
    expect(first.locator(".app-card")).to_contain_text("another window")
    studio.desk.close_panel(second)
    studio.desk.worker.evaluate("id => chrome.windows.remove(id)", window)
    studio.panel = first
    studio.fed()


def test_after_a_restart_history_offers_open_on_the_same_origin(studio):
    page = studio.show("plain")
    origin = page.evaluate("localStorage.kept = 'yes', origin")
    ask(page, "ui/set-view-state", state={"kept": True})
    ask(page, "ui/set-widget-state", widgetState="lost")
    psutil.Process(studio.desk.browser.door().pid).terminate()
    studio.button("Open", studio.cards).click()
    page = studio.fed()
    context = page.evaluate("welcome.hostContext")
    assert context["viewState"] == {"kept": True} and "zcode/widgetState" not in context
    assert page.evaluate("[origin, localStorage.kept]") == [origin, "yes"]
