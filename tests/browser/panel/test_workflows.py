"""Saving, replaying, repairing and scheduling a workflow from the panel."""

import json

from playwright.sync_api import expect

from rig.model import call
from rig.panel import audit, button, composer, finished, open_settings, send
from rig.workflows import click, file_of, step, write

FORM = "<title>Club</title><form method=post action=/join><label>Name <input name=name></label><button>{}</button>"


def test_a_run_is_saved_replayed_for_a_table_and_repaired(desk, panel, model, site, tmp_path):
    def join(asked):
        fill = {"action": "fill", "ref": asked.ref("Name"), "value": "Ada"}
        return call("app_interact", steps=[fill, {"action": "click", "ref": asked.ref("Join")}])

    site.page("<h1>Welcome to the club</h1>", "/join")
    desk.visit(site.page(FORM.format("Join"), "/club"))
    model.script(join, "Joined.")
    send(panel, "Put Ada in the club")
    finished(panel, "Joined.")
    button(panel, "Save as a workflow").click()
    panel.get_by_label("Name", exact=True).fill("join club")
    button(panel, "Save").click()
    expect(panel.get_by_role("dialog")).to_have_count(0)
    file = file_of(desk.browser.user, "join-club")
    file.write_text(f"patience: 0.5\n{file.read_text()}")

    site.page(FORM.format("Sign up"), "/club")
    (table := tmp_path / "people.csv").write_text("Member;Age\nBo;31\nCy;47\n")
    button(panel, "New chat").click()
    composer(panel).fill("/join-c")
    panel.get_by_role("option", name="/join-club").click()
    with panel.expect_file_chooser() as chooser:
        button(panel, "Use a table, for one run a row").click()
    chooser.value.set_files(table)
    panel.get_by_label("Column for name").select_option("Member")
    audit(panel, "workflow-form")
    button(panel, "Replay for 2 rows").click()
    expect(panel.locator(".notice")).to_contain_text("stopped at step 2 of 2")
    expect(button(panel, "Go on with the rows")).to_be_visible()
    audit(panel, "workflow-stopped")

    model.script(call("app_snapshot"), click("Sign up"), "The button has a new name.")
    button(panel, "Hand this step to the assistant").click()
    button(panel, "Keep the repair and go on").click()
    finished(panel, "Sent 1 of 2 rows")
    assert [hit.form["name"] for hit in site.sent("/join")] == ["Ada", "Bo", "Cy"]

    send(panel, '/join-club name="Di Ott"')
    expect(panel.get_by_label("name", exact=True)).to_have_value("Di Ott")
    button(panel, "Replay").click()
    finished(panel, "All 2 steps held")
    assert site.sent("/join")[-1].form == {"name": "Di Ott"}
    file.unlink()


def test_a_schedule_shows_what_it_allows_and_a_bad_edit_is_refused(desk, panel, make_site):
    user, shop = desk.browser.user, make_site("shop.test")
    write(user, "tidy", shop.page(""), step("click", "button", "Delete old orders"))
    open_settings(panel, "Workflows")
    button(panel, "Schedule tidy").click()
    expect(panel.get_by_role("dialog")).to_contain_text(f"Press “Delete old orders” · {shop.origin}")
    panel.get_by_label("Times").fill("0 0 29 2 *")
    audit(panel, "workflow-schedule")
    button(panel, "Allow and save").click()
    expect(panel.locator(".row", has_text="/tidy")).to_contain_text("next on Feb 29")
    assert shop.origin not in json.dumps(user.cli("site", "list").stdout)

    before = file_of(user, "tidy").read_text()
    button(panel, "Edit tidy").click()
    panel.get_by_label("YAML").fill(before.replace('"click"', '"clack"'))
    button(panel, "Save").click()
    expect(panel.get_by_role("dialog").get_by_role("alert")).to_contain_text("Line 1: action")
    assert file_of(user, "tidy").read_text() == before
    button(panel, "Cancel").click()
    button(panel, "Remove tidy").click()
    button(panel, "Remove").click()
    expect(panel.locator(".row", has_text="/tidy")).to_have_count(0)
