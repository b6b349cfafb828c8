"""`tabhand ask` in the real browser."""

import json
import re
import subprocess

import pytest

from rig.model import Hold, call
from rig.site import until

FORM = """<title>Waiting list</title><h1>Join the waiting list</h1><form method=post action=/join>
<label>Name <input name=name></label><label>Email <input name=email type=email></label>
<label>Town <input name=town></label><button>Join</button></form>"""
COUNTER = """<title>Counter</title><button onclick="press()">Next</button><p id=now>Item 0</p><script>
let count = 0;
function press() { now.textContent = `Item ${++count}: ` + `details of item ${count}, `.repeat(12) }
</script>"""


def test_ask_starts_on_its_url_and_goes_on_in_the_same_tab(browser, model, site):
    url = site.page("<title>Tides</title><h1>High water at 14:05</h1>")
    model.connect(browser.user).script("At five past two.", call("app_tabs", action="reload"), "Still.")
    first = json.loads(browser.user.cli("ask", "When is high water?", "--url", url, "--json").stdout)
    assert (first["status"], first["answer"]) == ("completed", "At five past two.")
    assert "High water at 14:05" in model.requests[0].last

    second = browser.user.cli("ask", "And now?", "--session", first["session"])
    assert second.stdout == "Still.\n"
    assert "Reloaded" in second.stderr
    assert "High water at 14:05" in model.requests[2].last


def test_a_form_takes_two_model_calls_and_the_first_is_small(browser, model, site):
    def fill(asked):
        values = {"Name": "Ada", "Email": "ada@example.com", "Town": "Køge"}
        steps = [{"action": "fill", "ref": asked.ref(name), "value": value} for name, value in values.items()]
        return call("app_interact", steps=[*steps, {"action": "click", "ref": asked.ref("Join")}])

    site.page("<h1>You are number 12</h1>", "/join")
    model.connect(browser.user, images=True).script(fill, "You are on the list.")
    done = browser.user.cli("ask", "Put Ada, ada@example.com, Køge on this list", "--url", site.page(FORM))
    assert done.stdout == "You are on the list.\n"
    assert [hit.form for hit in site.sent("/join")] == [{"name": "Ada", "email": "ada@example.com", "town": "Køge"}]
    first, second = model.requests
    assert "You are number 12" in second.last
    assert first.tokens <= 3_000
    assert len(json.dumps(first.body["tools"], separators=(",", ":"))) // 4 <= 1_500


@pytest.mark.timeout(300)
def test_200_steps_fit_a_16k_window_with_no_panel(browser, model, site):
    instruction = "Press Next until item 200, and never press anything else."

    def step(asked):
        """Knows only what its request shows, as a model would."""
        item = max(map(int, re.findall(r"Item (\d+)", asked.text)))
        if item == 200:
            return "Reached 200."
        press = call("app_interact", steps=[{"action": "click", "selector": "button"}])
        return [press, call("app_snapshot")] if item % 10 == 0 else press

    model.window, model.otherwise = 16_384, step
    model.connect(browser.user)
    done = browser.user.cli("ask", instruction, "--url", site.page(COUNTER), "--json", timeout=280)
    outcome = json.loads(done.stdout)
    assert (outcome["status"], outcome["answer"], model.refused) == ("completed", "Reached 200.", [])
    assert all(instruction in asked.text for asked in model.requests)
    assert sum(not asked.is_summary for asked in model.requests) == 201
    records = json.loads(browser.user.cli("session", "show", outcome["session"], "--json").stdout)["records"]
    assert not [record for record in records if record.get("error")]
    assert sum(record["kind"] == "compaction" for record in records) >= 3


def test_a_command_that_ends_cancels_its_run(browser, model, tmp_path):
    user, file = browser.user, tmp_path / "notes å.txt"
    file.write_text("Bring skis")
    model.connect(user).script(
        call("workspace_read_file", path="attachments/notes å.txt"), call("ask_user", question="Sure?"), hold := Hold()
    )
    command = [user.command, "ask", "Read my notes", "--attach", file]
    with subprocess.Popen(command, env=user.env, stdin=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as asking:
        hold.wait()
        asking.kill()
    read, asked = model.requests[-1].results
    assert "Bring skis" in read
    assert asked.startswith("no_user")
    session = json.loads(user.cli("session", "list", "--json").stdout)[0]["id"]
    until(lambda: "Run 1: cancelled" in user.cli("session", "show", session).stdout)
