"""Work in hidden tabs. While it goes on, no CDP client is attached to anything."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

from rig.grids import all_rows, feed, feed_cards, virtual_grid
from rig.model import call
from rig.pages import extract, in_worker, name_of, open_as_user, run_at, tab_at

MINE = """<input id=mine><script>const losses = []; mine.focus();
for (const type of ["blur", "focusout", "visibilitychange"]) addEventListener(type, () => losses.push(type), true)
</script>"""
FORM = "<form method=post action=/paint><label>Colour <input name=colour></label><button>Paint</button></form>"


def test_two_chats_work_at_once_while_the_user_keeps_their_tab_and_focus(browser, model, site):
    site.routes["/paint"] = lambda hit: f"<h1>Painted {hit.form['colour']}</h1>"
    colours, both = ["red", "blue"], threading.Barrier(2)

    def reply(asked):
        both.wait(60)
        if asked.results:
            return asked.last
        fill = {"action": "fill", "ref": asked.ref("Colour"), "value": "red" if "Make it red" in asked.text else "blue"}
        return call("app_interact", steps=[fill, {"action": "click", "ref": asked.ref("Paint")}])

    def chat(colour):
        with closing(browser.client()) as client:
            return client.request("chat.ask", text=f"Make it {colour}", url=site.page(FORM, f"/{colour}"))["answer"]

    model.connect(browser.user).otherwise = reply
    front = open_as_user(browser, mine := site.page(MINE), active=True)
    in_worker(browser, "self.moves = []; chrome.tabs.onActivated.addListener(event => self.moves?.push(event.tabId))")
    run_at(browser, mine, "losses.length = 0")
    with ThreadPoolExecutor() as pool:
        answers = list(pool.map(chat, colours))

    assert all(f"Painted {colour}" in answer for colour, answer in zip(colours, answers, strict=True)), answers
    assert sorted(hit.form["colour"] for hit in site.sent("/paint")) == sorted(colours)
    assert run_at(browser, mine, "return [losses, document.activeElement.id, document.hidden]") == [[], "mine", False]
    assert (in_worker(browser, "return self.moves"), tab_at(browser, mine)["active"]) == ([], True)
    titles = in_worker(browser, "return (await chrome.tabGroups.query({})).map(group => group.title)")
    assert {"Make it red", "Make it blue"} <= set(titles)
    in_worker(browser, f"await chrome.tabs.remove({front['id']})")


def test_with_no_debugger_a_grid_is_read_whole_and_a_feed_is_doubted(plain_browser, plain_agent, site):
    site.routes["/more"] = lambda hit: feed_cards(5, 10) * (hit.query["from"] == "5")
    open_as_user(plain_browser, url := site.page(virtual_grid(120)))
    rows, text = extract(plain_agent, tab=name_of(plain_agent, url))
    assert rows == all_rows(120) and "complete: yes" in text
    open_as_user(plain_browser, url := site.page(feed(5)))
    rows, text = extract(plain_agent, tab=name_of(plain_agent, url))
    assert len(rows) == 6 and "complete: no" in text and "hidden" in text
