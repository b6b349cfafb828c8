import re

from playwright.sync_api import expect

from rig.model import Hold, ScriptedModel
from rig.panel import audit, button, choose, composer, finished, open_settings, send
from rig.site import until

ADD = "Add to the message"
PASTE_IMAGE = """async box => {
    const canvas = new OffscreenCanvas(60, 40);
    Object.assign(canvas.getContext("2d"), {fillStyle: "teal"}).fillRect(0, 0, 60, 40);
    const clipboardData = new DataTransfer();
    clipboardData.items.add(new File([await canvas.convertToBlob()], "pasted.png", {type: "image/png"}));
    box.dispatchEvent(new ClipboardEvent("paste", {clipboardData, bubbles: true}));
}"""


def test_the_tab_chip_follows_the_tab_and_can_be_removed(desk, panel, model, site):
    model.script("Seen.", "Unseen.")
    desk.visit(site.page("<title>Roses</title><p>Prune in March"))
    expect(panel.locator(".chips")).to_have_text("Roses")
    send(panel, "When?")
    finished(panel, "Seen.")
    assert "Prune in March" in model.requests[0].text

    other = desk.context.new_page()
    other.goto(site.page("<title>Bank</title><p>Balance 4711"))
    expect(panel.locator(".chips")).to_have_text("Bank")
    finished(panel, "Seen.")  # the chat stays
    button(panel, "Remove Bank").click()
    until(lambda: "leftOutTab" in str(panel.evaluate("chrome.storage.session.get()")))
    panel.reload()
    finished(panel, "Seen.")
    send(panel, "And roses?")
    finished(panel, "Unseen.")
    other.close()
    assert "4711" not in model.requests[1].text


def test_other_tabs_files_and_pasted_images_go_with_the_message(desk, panel, model, site):
    other = desk.context.new_page()
    other.goto(site.page("<title>Tulips and other spring bulbs</title><p>Plant in October"))
    desk.visit(site.page("<title>Roses</title><p>Prune in March"))
    expect(panel.locator(".chips")).to_have_text("Roses")
    button(panel, ADD).click()
    tulips = panel.get_by_role("menuitem", name="Tulips")
    expect(tulips).to_be_visible()
    audit(panel, "add-menu")
    tulips.click()
    with panel.expect_file_chooser() as chooser:
        choose(panel, ADD, "Files or images")
    chooser.value.set_files([{"name": name, "mimeType": "text/csv", "buffer": b"a,b"} for name in ("a.csv", "b.csv")])
    button(panel, "Remove b.csv").click()
    composer(panel).evaluate(PASTE_IMAGE)
    expect(panel.locator(".chips img")).to_be_visible()
    audit(panel, "chips")

    model.script("Got them.")
    send(panel, "Compare")
    finished(panel, "Got them.")
    other.close()
    (asked,) = model.requests
    assert all(text in asked.text for text in ("Prune in March", "Plant in October", "a.csv"))
    assert "b.csv" not in asked.text
    assert len(asked.images) == 1
    panel.get_by_role("button", name="pasted.png").click()
    audit(panel, "image")


def test_the_selection_and_a_picked_element_keep_what_is_sensitive_out(desk, panel, model, site):
    page = desk.visit(
        site.page("""<title>Bill</title><p id=note>Skip this. Due on <b>Friday</b> for
            <span data-tabhand-sensitive>DK-5512</span> <span hidden>unseen</span>now. Skip that.</p>
            <div id=pay><button onclick="document.title='Paid'">Pay 40</button> <input type=password value=hunter22>""")
    )
    expect(panel.locator(".chips")).to_have_text("Bill")
    choose(panel, ADD, "Selected text")
    expect(panel.locator(".toast")).to_have_text("Select some text on the page first.")
    page.evaluate("getSelection().setBaseAndExtent(note.firstChild, 11, note.lastChild, 4)")
    choose(panel, ADD, "Selected text")
    expect(panel.locator(".chip").last).to_have_text("Due on Friday for ••• now.")

    outline = page.locator("[data-tabhand-omit]")
    choose(panel, ADD, "Pick an element")
    expect(outline).to_be_attached()
    panel.keyboard.press("Escape")
    expect(outline).to_have_count(0)
    choose(panel, ADD, "Pick an element")
    expect(outline).to_be_attached()
    page.get_by_role("button").hover()
    page.keyboard.press("ArrowUp")
    page.get_by_role("button").click()
    expect(panel.locator(".chip").last).to_have_text("Pay 40 •••")
    expect(outline).to_have_count(0)
    assert page.title() == "Bill"

    button(panel, "Remove Bill").click()
    model.script("Noted.")
    send(panel, "What is this?")
    finished(panel, "Noted.")
    sent = model.requests[0].text
    assert "Due on Friday" in sent
    assert page.locator(re.search("selector: (.*)", sent)[1]).get_attribute("id") == "pay"
    assert not any(text in sent for text in ("DK-5512", "hunter22", "unseen", "Skip"))


def test_each_session_keeps_its_draft_and_a_refused_send_clears_nothing(panel, model):
    model.script("Yes.")
    send(panel, "Drafty chat")
    finished(panel, "Yes.")
    composer(panel).fill("for the old chat")
    button(panel, "New chat").click()
    expect(composer(panel)).to_have_value("")
    composer(panel).fill("for a new chat")
    button(panel, "History").click()
    button(panel, "Drafty chat").click()
    expect(composer(panel)).to_have_value("for the old chat")
    button(panel, "New chat").click()
    expect(composer(panel)).to_have_value("for a new chat")

    composer(panel).fill(too_long := "word " * 41_000)
    composer(panel).press("Enter")
    expect(panel.locator(".toast")).to_contain_text("Attach the text as a file")
    assert composer(panel).input_value() == too_long


def test_enter_never_sends_during_composition(desk, panel, model):
    model.script("你好。")
    composer(panel).focus()
    keyboard = desk.context.new_cdp_session(panel)
    keyboard.send("Input.imeSetComposition", {"text": "nihao", "selectionStart": 5, "selectionEnd": 5})
    keyboard.send("Input.dispatchKeyEvent", {"type": "rawKeyDown", "key": "Enter", "windowsVirtualKeyCode": 13})
    keyboard.send("Input.insertText", {"text": "你好"})
    # Safari's order: the key that ends a composition comes after it, and only its code tells.
    keyboard.send("Input.dispatchKeyEvent", {"type": "rawKeyDown", "key": "Enter", "windowsVirtualKeyCode": 229})
    panel.keyboard.press("Shift+Enter")
    panel.keyboard.type("!")
    panel.keyboard.press("Enter")
    finished(panel, "你好。")
    assert panel.locator(".bubble").all_text_contents() == ["You said: 你好\n!"]


def test_slash_finds_skills_by_keyboard(panel, model):
    composer(panel).press_sequentially("/")
    expect(panel.get_by_role("option", name="/forms")).to_be_visible()
    audit(panel, "slash")
    composer(panel).press("Escape")
    expect(panel.get_by_role("listbox")).to_have_count(0)
    composer(panel).press_sequentially("resea")
    expect(panel.get_by_role("option").first).to_contain_text("/research")
    composer(panel).press("Enter")
    expect(composer(panel)).to_have_value("/research ")
    assert model.requests == []


def test_model_and_effort_apply_to_the_next_send_and_stay_in_step_with_settings(desk, panel, model):
    second = ScriptedModel().script("From the second.")
    where = ["--api", "openai-chat", "--url", second.url, "--model", "other", "--context", 32_000]
    desk.browser.user.cli("model", "add", "second", *where)
    model.script(["From ", hold := Hold(), "the first."])
    send(panel, "One")
    open_settings(panel, "Instructions")
    panel.get_by_label("Your instructions").fill("Rhyme.")
    for _ in range(2):
        panel.keyboard.press("Escape")

    button(panel, "Model: first").press("Enter")
    expect(panel.get_by_role("menuitemradio", name="second")).to_be_visible()
    audit(panel, "model-menu")
    for key in ("ArrowDown", "Enter"):
        panel.keyboard.press(key)
    expect(button(panel, "Model: second")).to_be_focused()
    choose(panel, "Reasoning effort", "High")
    hold.release()
    finished(panel, "From the first.")

    open_settings(panel, "Instructions")
    expect(panel.get_by_label("Your instructions")).to_have_value("Rhyme.")
    expect(panel.get_by_role("combobox", name="Model")).to_have_value("second")
    expect(panel.get_by_role("combobox", name="Reasoning effort")).to_have_value("high")
    audit(panel, "settings-instructions")
    button(panel, "Save").click()
    expect(panel.locator(".toast")).to_have_text("Saved")
    panel.reload()
    send(panel, "Two")
    finished(panel, "From the second.")
    assert "Rhyme." in second.requests[0].system
    assert (second.requests[0].body["reasoning_effort"], model.requests[0].body.get("reasoning_effort")) == (
        "high",
        None,
    )

    choose(panel, "Reasoning effort", "Default")
    choose(panel, "Model: second", "Manage models")
    choose(panel, "Actions for second", "Remove")
    button(panel.get_by_role("dialog"), "Remove").click()
    expect(panel.locator(".notice")).to_contain_text("Choose another")
    choose(panel, "Actions for first", "Use this model")
    until(lambda: panel.locator(".badge").count())
    second.close()


def test_a_page_out_of_reach_and_a_huge_file_name_their_cause(desk, panel, model):
    desk.visit("chrome://version")
    expect(panel.locator(".chips")).to_contain_text("Version")
    choose(panel, ADD, "Pick an element")
    expect(panel.locator(".toast")).to_have_text("The browser keeps extensions out of this page.")
    composer(panel).evaluate("""box => {
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File([new Uint8Array(33 << 20)], "huge.bin"));
        box.dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true}));
    }""")
    expect(panel.locator(".toast")).to_have_text("huge.bin is larger than the limit of 32 MiB.")
    audit(panel, "toast")
    model.script("I cannot see it.")
    send(panel, "What is this?")
    finished(panel, "I cannot see it.")
    expect(panel.locator(".enclosures")).to_contain_text("Not read")
