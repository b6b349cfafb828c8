"""The panel can close, double, or hear things late, and the chat is the same."""

import os
import random
import signal

import pytest
from playwright.sync_api import expect

from rig.model import Hold, call
from rig.panel import audit, button, choose, composer, finished, send
from rig.site import until

# Stands between the panel and its port. It keeps back what `wire.holds` picks, and can hand that over in any order.
WIRE = """
if (location.pathname === "/panel.html" && !window.wire) {
    const connect = chrome.runtime.connect;
    window.wire = {held: [], sent: [], holds: () => false};
    chrome.runtime.connect = (...given) => {
        const port = connect(...given);
        const methods = new Map();
        return {
            onDisconnect: port.onDisconnect,
            postMessage(message) {
                methods.set(message.id, message.method);
                wire.sent.push(message.method);
                port.postMessage(message);
            },
            onMessage: {
                addListener(listener) {
                    wire.deliver = listener;
                    port.onMessage.addListener(got => {
                        const method = got.message && (got.message.method ?? methods.get(got.message.id));
                        method && wire.holds(method) ? wire.held.push(got) : listener(got);
                    });
                },
            },
        };
    };
}"""


@pytest.fixture
def wired(panel):
    panel.add_init_script(WIRE)
    panel.reload()
    expect(composer(panel)).to_be_visible()
    return panel


def hold_back(panel, pattern):
    panel.evaluate("pattern => { wire.holds = method => new RegExp(pattern).test(method) }", pattern)


def test_closing_and_reopening_mid_stream_loses_and_repeats_nothing(desk, panel, model):
    first, second = Hold(), Hold()
    model.script(["One.\n\nTwo", first, " and three.\n\nFour", second, " and five."])
    send(panel, "Count")
    expect(panel.locator(".answer")).to_contain_text("Two")
    composer(panel).fill("My next question")
    desk.close_panel(panel)
    first.release()
    second.wait()
    panel = desk.open_panel()
    expect(panel.locator(".answer p")).to_have_text(["One.", "Two and three.", "Four"])
    expect(panel.locator(".status")).to_contain_text("Working")
    expect(composer(panel)).to_have_value("My next question")
    second.release()
    expect(finished(panel, "five").locator("p")).to_have_text(["One.", "Two and three.", "Four and five."])


def test_two_windows_show_one_session(desk, panel, model):
    model.script(
        ["From the ", hold := Hold(), "first."], call("ask_user", question="Which?", options=["This"]), "Good."
    )
    send(panel, "Hello")
    window = desk.worker.evaluate("chrome.windows.create().then(window => window.id)")
    try:
        other = desk.open_panel(window)
        (panel,) = (page for page in desk.panels() if page is not other)
        expect(other.locator(".answer")).to_have_text("From the")
        hold.release()
        finished(other, "From the first.")
        composer(other).fill("Shared words")
        expect(composer(panel)).to_have_value("Shared words")
        composer(other).press("Enter")
        expect(composer(panel)).to_have_value("")
        expect(button(other, "This")).to_be_visible()
        button(panel, "This").click()
        for each in (panel, other):
            finished(each, "Good.")
            expect(each.locator(".card")).to_have_count(0)
            expect(each.locator(".bubble")).to_have_count(2)
    finally:
        desk.worker.evaluate("id => chrome.windows.remove(id)", window)
        until(lambda: len(desk.worker.evaluate("chrome.windows.getAll()")) == 1)


@pytest.mark.parametrize("order", ["reversed", "shuffled", "with losses"])
def test_records_and_previews_in_any_order_give_the_same_transcript(wired, model, order):
    model.script(
        ["First a look.", call("workspace_write_file", path="work/a.txt", content="a")],
        call("workspace_read_file", path="work/missing.txt"),  # with the same call id
        ["The ", hold := Hold(), "answer."],
    )
    hold_back(wired, r"^(records\.saved|run\.|sessions\.changed)")
    send(wired, "Go")
    until(lambda: wired.evaluate("wire.held.some(({message}) => message.params.tail?.includes('The'))"))
    hold.release()
    until(lambda: wired.evaluate("wire.held.some(({message}) => message.params.status === 'completed')"))
    held = wired.evaluate("(wire.holds = () => false, wire.held)")
    if order == "reversed":
        held.reverse()
    else:
        random.Random(6).shuffle(held)
    if order == "with losses":
        held = [got for got in held if got["message"]["params"].get("records", [{}])[0].get("seq") not in (1, 3, 4)]
    for got in held:
        wired.evaluate("got => wire.deliver(got)", got)

    finished(wired, "The answer.")
    expect(wired.locator(".step")).to_have_class(["fold step", "fold step failed"])
    expect(wired.locator(".answer, .bubble")).to_have_count(2)
    shown = wired.locator(".transcript").inner_text()
    wired.reload()
    expect(wired.locator(".transcript")).to_have_text(shown, use_inner_text=True)


def test_a_slow_read_of_the_old_session_never_replaces_the_new_view(wired, model):
    for word in ("Slow", "Quick"):
        model.script(f"{word} answer.")
        send(wired, f"{word} chat")
        finished(wired, f"{word} answer.")
        button(wired, "New chat").click()
        expect(wired.locator(".welcome")).to_be_visible()
    wired.evaluate("wire.sent = []")
    button(wired, "History").click()
    expect(button(wired, "Slow chat")).to_be_visible()
    assert set(wired.evaluate("wire.sent")) == {"sessions.list"}
    hold_back(wired, r"^sessions\.open")
    button(wired, "Slow chat").click()
    until(lambda: wired.evaluate("wire.held.length"))
    hold_back(wired, "^$")
    button(wired, "Quick chat").click()
    finished(wired, "Quick answer.")
    wired.evaluate("async () => { wire.held.forEach(wire.deliver); await new Promise(requestAnimationFrame) }")
    assert wired.locator(".answer .markdown").all_inner_texts() == ["Quick answer."]


def test_a_killed_host_interrupts_the_run_and_a_doubtful_send_is_not_repeated(desk, wired, model):
    model.script(["So far", hold := Hold()], "And the rest.")
    hold_back(wired, r"^chat\.send")
    composer(wired).fill("Only once")
    composer(wired).press("Enter")
    hold.wait()
    expect(composer(wired)).to_have_value("Only once")  # no word of its acceptance has come
    os.kill(desk.browser.door().pid, signal.SIGKILL)
    expect(wired.locator(".notice")).to_contain_text("Interrupted")
    expect(composer(wired)).to_have_value("")
    assert len(model.requests) == 1
    audit(wired, "interrupted")
    button(wired, "Continue").click()
    finished(wired, "And the rest.")
    expect(wired.locator(".bubble")).to_have_count(1)


def test_a_killed_host_interrupts_a_run_that_has_no_record(desk, panel, model):
    for number in range(3):
        model.script(f"Answer {number}. " + "Many words. " * 900)
        send(panel, f"Question {number}")
        finished(panel, f"Answer {number}.")
    model.summary = [hold := Hold(), "Never said."]
    choose(panel, "Context", "Compact now")
    hold.wait()
    expect(panel.locator(".status")).to_contain_text("Compacting")
    os.kill(desk.browser.door().pid, signal.SIGKILL)
    expect(panel.locator(".notice")).to_contain_text("Interrupted")
    expect(panel.locator(".status")).to_have_count(0)


def test_an_upload_that_outlasts_a_switch_of_chat_joins_the_draft(wired, model):
    model.script("Yes.")
    send(wired, "Slow upload")
    finished(wired, "Yes.")
    hold_back(wired, r"^attachments\.add")
    with wired.expect_file_chooser() as chooser:
        choose(wired, "Add to the message", "Files or images")
    chooser.value.set_files({"name": "late.txt", "mimeType": "text/plain", "buffer": b"text"})
    until(lambda: wired.evaluate("wire.held.length"))
    button(wired, "New chat").click()
    expect(wired.locator(".welcome")).to_be_visible()
    button(wired, "History").click()
    button(wired, "Slow upload").click()
    finished(wired, "Yes.")
    composer(wired).fill("Typed meanwhile")
    wired.evaluate("wire.held.forEach(wire.deliver)")
    expect(button(wired, "Remove late.txt")).to_be_visible()
    expect(composer(wired)).to_have_value("Typed meanwhile")


def test_what_is_typed_while_an_answer_is_on_its_way_stays(wired, model):
    model.script(call("ask_user", question="Which?"), "Good.")
    send(wired, "Ask me")
    expect(wired.locator(".card")).to_be_visible()
    hold_back(wired, r"^waiting\.reply")
    composer(wired).fill("This.")
    composer(wired).press("Enter")
    until(lambda: wired.evaluate("wire.held.length"))
    composer(wired).press_sequentially("Next")
    wired.evaluate("wire.held.forEach(wire.deliver)")
    expect(composer(wired)).to_have_value("Next")
