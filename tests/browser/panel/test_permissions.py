"""Approval cards, read-only mode, and the settings for sites and secrets."""

import re

from playwright.sync_api import expect

from rig.model import call
from rig.panel import audit, button, choose, composer, finished, open_settings, send

NOTE = "<title>Notes</title><label>Note <input></label><p class=account>Account 998877"


def write(text):
    return lambda asked: call("app_interact", steps=[{"action": "fill", "ref": asked.ref("Note"), "value": text}])


def visit_notes(desk, panel, make_site):
    site = make_site("notes.test")
    page = desk.visit(site.page(NOTE))
    expect(panel.locator(".chips")).to_have_text("Notes")
    return site, page


def test_a_card_refuses_allows_for_good_and_its_grant_is_revoked(desk, panel, model, make_site):
    site, page = visit_notes(desk, panel, make_site)
    card = panel.get_by_role("region", name="Allow acting on this site?")
    model.script(write("one"), "Refused.")
    send(panel, "Write one")
    expect(card).to_contain_text(site.origin)
    expect(panel.locator(".status")).to_have_text("Waiting for you")
    expect(composer(panel)).to_be_focused()
    audit(panel, "approval")
    button(card, "Don’t allow").click()
    finished(panel, "Refused.")
    expect(panel.locator(".step")).to_contain_text("not allowed")
    assert page.get_by_label("Note").input_value() == ""

    model.script(write("two"), write("three"), "Written.")
    send(panel, "Write two, then three")
    button(card, "Always allow").click()
    finished(panel, "Written.")
    assert page.get_by_label("Note").input_value() == "three"

    open_settings(panel, "Sites")
    revoke = button(panel, f"Revoke {site.origin}: Read and act")
    expect(revoke).to_be_visible()
    audit(panel, "settings-sites")
    revoke.click()
    expect(revoke).to_have_count(0)
    panel.reload()
    model.script(write("four"), "Once.")
    send(panel, "Write four")
    button(card, "Allow once").click()
    finished(panel, "Once.")


def test_a_script_card_shows_the_code_and_what_a_lasting_answer_lifts(desk, panel, model, make_site):
    visit_notes(desk, panel, make_site)
    code = "const title = document.title;\nreturn `<${title}>`;"
    model.script(call("app_evaluate", code=code), call("ask_user", question="Which note?", options=["A", "B"]), "Fine.")
    send(panel, "Run it")
    expect(panel.locator(".card pre")).to_have_text(code)
    expect(button(panel, "Always allow")).to_have_accessible_description(re.compile("A script can do anything"))
    audit(panel, "approval-script")
    button(panel, "Allow once").click()
    expect(panel.get_by_role("region", name="Which note?")).to_be_visible()
    audit(panel, "question")
    send(panel, "Neither of them")
    finished(panel, "Fine.")
    assert "<Notes>" in model.requests[-1].results[0]
    assert "Neither of them" in model.requests[-1].results[1]


def test_read_only_holds_for_its_chat_alone(desk, panel, model, site):
    page = desk.visit(site.page(NOTE))
    expect(panel.locator(".chips")).to_have_text("Notes")
    choose(panel, "Add to the message", "Read-only")
    expect(button(panel, "Remove Read-only")).to_be_visible()
    model.script(write("no"), "I could not.", write("yes"), "I could.")
    send(panel, "Write no")
    finished(panel, "I could not.")
    assert page.get_by_label("Note").input_value() == ""
    button(panel, "New chat").click()
    expect(button(panel, "Remove Read-only")).to_have_count(0)
    send(panel, "Write yes")
    finished(panel, "I could.")
    assert page.get_by_label("Note").input_value() == "yes"


def test_rules_private_regions_and_secrets_from_the_settings_hold(desk, panel, model, make_site):
    site, page = visit_notes(desk, panel, make_site)
    dialog = panel.get_by_role("dialog")
    open_settings(panel, "Sites")
    button(panel, "Add a rule").click()
    expect(dialog.get_by_label("Site")).to_have_value(site.origin)
    dialog.get_by_label("Site").fill("not a site")
    dialog.get_by_label("Rule").select_option("act")
    button(dialog, "Add").click()
    expect(dialog.get_by_role("alert")).to_contain_text("is not a site")
    audit(panel, "new-rule")
    dialog.get_by_label("Site").fill(site.origin)
    button(dialog, "Add").click()
    for typed, selector in [(site.origin, ".account"), (f"{site.origin}/another/page", "#other")]:
        button(panel, "Hide part of a site").click()
        dialog.get_by_label("Site").fill(typed)
        dialog.get_by_label("CSS selector").fill(selector)
        button(dialog, "Add").click()
        expect(button(panel, f"Remove {selector}")).to_be_visible()

    panel.reload()
    open_settings(panel, "Secrets")
    button(panel, "Add a secret").click()
    dialog.get_by_label("Name").fill("gate")
    dialog.get_by_label("Value").fill("open-sesame-42")
    button(dialog, "Save").click()
    expect(button(panel, "Remove gate")).to_be_visible()
    audit(panel, "settings-secrets")

    panel.reload()
    page.evaluate("getSelection().selectAllChildren(document.body)")
    choose(panel, "Add to the message", "Selected text")
    expect(panel.locator(".chip").last).to_have_text("Note •••")
    model.script(write("{{secret:gate}}"), "Typed.")
    send(panel, "Type the gate's secret")
    finished(panel, "Typed.")
    assert page.get_by_label("Note").input_value() == "open-sesame-42"
    assert not any(hidden in asked.text for asked in model.requests for hidden in ("open-sesame-42", "998877"))

    open_settings(panel, "Secrets")
    button(panel, "Remove gate").click()
    button(dialog, "Remove").click()
    expect(button(panel, "Remove gate")).to_have_count(0)


def test_a_long_card_keeps_its_answers_in_view_and_takes_the_keyboard(desk, panel, model, make_site):
    visit_notes(desk, panel, make_site)
    model.script(call("app_evaluate", code="// a remark\n" * 200 + "return 1;"), "Not run.")
    send(panel, "Run it")
    expect(button(panel, "Allow once")).to_be_in_viewport(ratio=1)
    expect(composer(panel)).to_be_in_viewport(ratio=1)
    audit(panel, "approval-long")
    panel.keyboard.press("Enter")  # in the composer, where it answers nothing
    while panel.evaluate("document.activeElement.textContent") != "Don’t allow":
        panel.keyboard.press("Shift+Tab")
    panel.keyboard.press("Enter")
    finished(panel, "Not run.")
    expect(composer(panel)).to_be_focused()
    assert model.requests[-1].results[0].startswith("not_allowed")
