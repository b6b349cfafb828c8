"""`tabhand ask` in the real browser."""

import json

from rig.model import call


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
