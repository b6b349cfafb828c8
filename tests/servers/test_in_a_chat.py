import shlex

from playwright.sync_api import expect

from rig.model import call
from rig.panel import open_panel
from rig.servers import UNRULY


def test_a_server_added_in_the_settings_serves_a_chat(make_browser, model, user):
    model.connect(user)
    model.script(call("box__grow"), call("server_call_tool", name="box__sprout"), call("box__write", to="me"), "Sown.")
    with open_panel(make_browser()) as panel:
        panel.get_by_role("button", name="Settings").click()
        panel.get_by_role("button", name="Servers More tools").click()
        panel.get_by_role("button", name="Add a server").click()
        panel.get_by_label("Name").fill("box")
        panel.get_by_label("Command or URL").fill(shlex.join(UNRULY))
        panel.get_by_label("Variables").fill("BOX_TOKEN=hunter2-hunter2")
        panel.get_by_role("button", name="Save").click()
        expect(panel.get_by_text("10 tools")).to_be_visible()
        panel.keyboard.press("Escape")
        panel.keyboard.press("Escape")
        panel.get_by_role("textbox", name="Message").fill("Sow the bed")
        panel.keyboard.press("Enter")
        panel.get_by_role("button", name="Allow once").click()
        expect(panel.get_by_text("Sown.").first).to_be_visible()
    first, last = model.requests[0], model.requests[-1]
    assert first.body["tools"] == last.body["tools"]
    assert '["sprout", {}]' in last.results[1]
    assert '["write", {"to": "me"}]' in last.results[2]
