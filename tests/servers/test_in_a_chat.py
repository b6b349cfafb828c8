import contextlib
import re
import shlex

from playwright.sync_api import expect

from rig.chat import PipedHost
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


def test_the_sdk_is_imported_only_once_a_server_is_set_up(user, model, tmp_path):
    def imported():
        return set(re.findall(r"\| +(mcp|mcp_types|hypercorn)\b", imports.read_text()))

    imports = tmp_path / "imports"
    user.env["PYTHONPROFILEIMPORTTIME"] = "1"
    with imports.open("w") as stderr, contextlib.closing(PipedHost(user, stderr=stderr)) as host:
        panel = host.panel()
        panel.use(model.script(call("workspace_list_files"), "Nothing."))
        panel.open(new=True)
        panel.here("apps.watch")
        assert panel.request("servers.list") == {"servers": []}
        assert panel.say("Look")["status"] == "completed"
        assert not imported()
        panel.request("servers.add", name="box", target=shlex.join(UNRULY))
        panel.request("servers.act", name="box", action="connect")
        assert imported() == {"mcp", "mcp_types"}
