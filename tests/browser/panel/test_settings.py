from playwright.sync_api import expect

from rig.panel import audit, button, choose, finished, open_settings, send
from rig.site import until
from tabhand_host.cli.connect import open_doors


def offer_skill(panel, name):
    text = f"---\nname: {name}\ndescription: Grows {name}.\n---\nWater the {name} daily.\n"
    with panel.expect_file_chooser() as chooser:
        button(panel, "Import a file").click()
    chooser.value.set_files({"name": "SKILL.md", "mimeType": "text/markdown", "buffer": text.encode()})
    expect(panel.get_by_role("dialog")).to_contain_text(f"Water the {name} daily.")


def test_cancelling_releases_a_pending_import_and_keeps_finished_ones(desk, panel, model):
    scratch = desk.browser.user.home.folder("scratch")
    open_settings(panel, "Skills")
    offer_skill(panel, "leeks")
    audit(panel, "skill-import")
    button(panel, "Install").click()
    expect(panel.get_by_role("switch", name="leeks")).to_be_checked()
    offer_skill(panel, "beans")
    assert list(scratch.iterdir())
    button(panel, "Cancel").click()
    until(lambda: not list(scratch.iterdir()))
    panel.get_by_role("switch", name="research").click()
    expect(panel.get_by_role("switch", name="research")).not_to_be_checked()
    audit(panel, "settings-skills")

    panel.reload()
    model.script("Hello.")
    send(panel, "Hello")
    finished(panel, "Hello.")
    system = model.requests[0].system
    assert ("leeks" in system, "beans" in system, "research:" in system, "forms:" in system) == (
        True,
        False,
        False,
        True,
    )
    open_settings(panel, "Skills")
    panel.get_by_role("switch", name="research").click()
    expect(panel.get_by_role("switch", name="research")).to_be_checked()


def test_a_tool_that_is_switched_off_is_not_offered(panel, model):
    button(panel, "Settings").click()
    expect(panel.get_by_role("button", name="Appearance")).to_be_visible()
    audit(panel, "settings")
    button(panel, "Back").click()
    for offered in (False, True):
        open_settings(panel, "Tools")
        switch = panel.get_by_role("switch", name="Run a script")
        switch.click()
        expect(switch).to_be_checked(checked=offered)
        if offered:
            audit(panel, "settings-tools")
        panel.reload()
        model.script(f"Offered: {offered}")
        send(panel, "Hello")
        finished(panel, f"Offered: {offered}")
        assert ("app_evaluate" in model.requests[-1].tools) is offered


def test_a_connection_is_edited(panel, model):
    open_settings(panel, "Models")
    expect(panel.get_by_text("In use", exact=True)).to_be_visible()
    audit(panel, "settings-models")
    choose(panel, "Actions for first", "Edit")
    button(panel, "Advanced").click()
    panel.get_by_label("Context tokens").fill("12")
    button(panel, "Test and save").click()
    expect(panel.get_by_role("alert")).to_contain_text("The context window must be")
    audit(panel, "edit-model")
    panel.get_by_label("Context tokens").fill("120000")
    model.script("I only talk.")
    button(panel, "Test and save").click()
    expect(panel.locator(".toast")).to_contain_text("did not call the test’s tool")
    choose(panel, "Actions for first", "Edit")
    button(panel, "Advanced").click()
    expect(panel.get_by_label("Context tokens")).to_have_value("120000")


def test_the_switch_for_local_agents_closes_and_opens_the_door(desk, panel):
    open_settings(panel, "Local agents")
    for opened in (False, True):
        panel.get_by_role("switch").click()
        until(lambda opened=opened: bool(open_doors(desk.browser.user.home)) is opened)
        expect(panel.get_by_role("switch")).to_be_checked(checked=opened)
    audit(panel, "settings-agents")


def test_content_width_narrows_only_a_wide_panel(panel):
    def width_in(panel_width):
        panel.set_viewport_size({"width": panel_width, "height": 700})
        return panel.locator(".dock").bounding_box()["width"]

    assert width_in(900) == 900
    open_settings(panel, "Appearance")
    expect(panel.locator("kbd")).to_have_text("Alt+Shift+H")
    audit(panel, "settings-appearance")
    panel.get_by_label("Content width").select_option("Narrow")
    panel.reload()
    assert (width_in(900), width_in(400)) == (520, 400)
    panel.evaluate("localStorage.clear()")


def test_cancel_drops_unsaved_instructions(panel):
    open_settings(panel, "Instructions")
    box = panel.get_by_label("Your instructions")
    saved = box.input_value()
    box.fill("Shout.")
    button(panel, "Cancel").click()
    expect(box).to_have_value(saved)
