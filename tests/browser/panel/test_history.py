import json

from playwright.sync_api import expect

from rig.model import Hold
from rig.panel import audit, button, choose, composer, finished, send
from rig.records import store_long_session


def title(panel):
    return panel.get_by_role("heading", level=1)


def test_search_rename_export_and_delete(desk, panel, model):
    for question, answer in [("About leeks", "Sow them in trenches."), ("About beans", "Give them poles.")]:
        button(panel, "New chat").click()
        expect(title(panel)).to_have_text("New chat")
        model.script(answer)
        send(panel, question)
        finished(panel, answer)
    button(panel, "History").click()
    expect(panel.locator(".entry-open").first).to_have_text("About beans")
    audit(panel, "history")
    panel.get_by_role("searchbox").fill("no such words")
    expect(panel.get_by_text("No chat has those words.")).to_be_visible()
    panel.get_by_role("searchbox").fill("trenches")
    expect(panel.locator(".entry-open")).to_have_text(["About leeksSow them in trenches."])

    choose(panel, "Actions for About leeks", "Rename")
    panel.get_by_label("Title").fill("Leeks")
    audit(panel, "rename")
    panel.keyboard.press("Enter")
    with desk.downloads(2) as saved:
        choose(panel, "Actions for Leeks", "Export as JSON")
        choose(panel, "Actions for Leeks", "Export as Markdown")
    assert [file.name for file in saved] == ["Leeks.json", "Leeks.md"]
    assert "Sow them in trenches." in json.dumps(json.loads(saved[0].read_text()))
    assert "Sow them in trenches." in saved[1].read_text()

    panel.get_by_role("searchbox").fill("")
    choose(panel, "Actions for About beans", "Delete")
    button(panel.get_by_role("dialog"), "Delete").click()
    expect(button(panel, "About beans")).to_have_count(0)
    panel.reload()
    expect(title(panel)).to_have_text("Leeks")  # the chosen one is gone, so the newest


def test_switching_never_cancels_and_the_choice_is_remembered(panel, model):
    model.script(["Still ", hold := Hold(), "going."])
    send(panel, "A long job")
    hold.wait()
    button(panel, "New chat").click()
    expect(title(panel)).to_have_text("New chat")
    panel.reload()
    expect(composer(panel)).to_be_focused()
    expect(title(panel)).to_have_text("New chat")
    button(panel, "History").click()
    entry = panel.locator(".entry", has_text="A long job")
    expect(entry).to_contain_text("Working")
    hold.release()
    expect(entry).not_to_contain_text("Working")
    button(panel, "A long job").click()
    finished(panel, "Still going.")


def test_escape_closes_the_innermost_thing_only(panel, model):
    model.script("Yes.")
    send(panel, "Layers")
    finished(panel, "Yes.")
    button(panel, "History").click()
    button(panel, "Actions for Layers").click()
    panel.keyboard.press("Escape")
    expect(panel.get_by_role("menu")).to_have_count(0)
    choose(panel, "Actions for Layers", "Delete")
    panel.keyboard.press("Escape")
    expect(panel.get_by_role("dialog")).to_have_count(0)
    expect(button(panel, "Actions for Layers")).to_be_focused()
    panel.get_by_role("searchbox").fill("lay")
    panel.keyboard.press("Escape")
    expect(panel.get_by_role("searchbox")).to_have_value("")
    panel.keyboard.press("Escape")
    expect(composer(panel)).to_be_focused()


def test_a_long_session_loads_its_older_records_as_the_user_scrolls(desk, panel):
    store_long_session(desk.browser.user, "Long ago", runs=50)
    button(panel, "History").click()
    button(panel, "Long ago").click()
    expect(panel.get_by_text("Answer 49", exact=True)).to_be_in_viewport()
    assert panel.locator(".run").count() < 25
    oldest = panel.locator(".bubble").first.element_handle()
    place = "bubble => bubble.getBoundingClientRect().top"
    before = oldest.evaluate(f"bubble => (bubble.closest('.transcript').scrollTop = 0, ({place})(bubble))")
    expect(panel.locator(".run").nth(25)).to_be_attached()
    assert abs(oldest.evaluate(place) - before) < 2
