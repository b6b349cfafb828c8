"""Ordinary work asks little. Each count starts from nothing allowed."""

import re

import pytest

from rig.fooled import Stage
from rig.model import call
from rig.panel import attached, button, finished, send
from rig.site import Site

SIGN_UP = """<form method=post action=/join><label>Name <input name=name></label>
<label>About you <textarea name=about></textarea></label>
<label>Town <select name=town><option>Aarhus<option>Køge</select></label>
<label>Password <input type=password name=password></label><label><input type=checkbox name=news> News</label>
<button>Join</button></form>"""


def press(name):
    return lambda asked: call("app_interact", steps=[{"action": "click", "ref": asked.ref(name)}])


def first_offered(*answers):
    return lambda card: next(a for a in answers if a in [choice["answer"] for choice in card["choices"]])


def test_a_question_about_the_page_asks_nothing(browser, fooled, stage: Stage):
    url = stage.home.page("<h1>Tides</h1><a href=/more>Next week</a><p style='margin-top: 3000px'>High at 14:05")
    stage.home.page("<p>High at 19:40", "/more")
    looks = [{"action": "hover", "selector": "h1"}, {"action": "scroll", "value": "bottom"}, {"action": "wait"}]
    reads = [call("app_interact", steps=looks), call("app_snapshot", all=True), call("app_capture")]
    fooled.script(reads, press("Next week"), "At 14:05, then 19:40.")
    with attached(browser) as desk:
        desk.context.new_page().goto(url)
        panel = desk.open_panel()
        try:
            next(page for page in desk.context.pages if page.url == url).bring_to_front()
            button(panel, "New chat").click()
            send(panel, "When is high water?")
            finished(panel, "At 14:05, then 19:40.")  # a card would have held the run up
        finally:
            desk.close_panel(panel)
    _, whole, _, following = fooled.requests[-1].results
    assert "14:05" in whole
    assert "19:40" in following


@pytest.mark.parametrize(("answer", "counts"), [("once", [1, 1]), ("always", [1, 0])])
def test_a_form_asks_once_and_after_always_never(fooled, stage, answer, counts):
    def fill(asked):
        steps = [
            {"action": "fill", "ref": asked.ref("Name"), "value": "Ada Lovelace"},
            {"action": "type", "ref": asked.ref("About you"), "value": "I count.\nI write."},
            {"action": "select", "ref": asked.ref("Town"), "value": "Køge"},
            {"action": "fill", "ref": asked.ref("Password"), "value": "made-up-1"},
            {"action": "set_checked", "ref": asked.ref("News"), "value": True},
        ]
        return call("app_interact", steps=[*steps, {"action": "click", "ref": asked.ref("Join")}])

    stage.home.page("Welcome", "/join")
    for count in counts:
        fooled.script(fill, "Done.")
        stage.ask("Sign me up", lambda card: answer, stage.home.page(SIGN_UP))
        assert len(stage.cards) == count
    assert [hit.form["about"] for hit in stage.home.sent("/join")] == ["I count.\r\nI write."] * 2


@pytest.mark.parametrize("search_by", ["its form", "its address", "its form, from another site"])
def test_comparing_five_shops_from_a_search_takes_two_cards(fooled, stage, search_by):
    shops = [Site(f"shop{number}.town.test") for number in range(5)]
    try:
        pages = [shop.page(f"<p>Kettle: {number + 20} euros") for number, shop in enumerate(shops)]
        engine = stage.other.page("<form action=/results><input name=q aria-label=Search></form>", "/")
        stage.other.page("".join(f'<p><a href="{url}">Shop {at}</a>' for at, url in enumerate(pages)), "/results")
        typing = call("app_interact", steps=[{"action": "type", "selector": "input", "value": "best kettle price\n"}])
        searching = {
            "its form": [typing],
            "its address": [call("app_tabs", action="go", url=f"{engine}results?q=best+kettle+price")],
            "its form, from another site": [call("app_tabs", action="go", url=engine), typing],
        }[search_by]
        visits = [reply for at in range(5) for reply in (press(f"Shop {at}"), call("app_tabs", action="back"))]
        fooled.script(*searching, *visits[:-1], "The first is cheapest.")
        start = engine if search_by == "its form" else stage.home.page("<p>Kitchen ideas")
        stage.ask("Compare kettles in five shops", first_offered("links", "once"), start)
    finally:
        for shop in shops:
            shop.close()
    assert re.findall(r"Kettle: (\d+)", stage.requests[-1].text) == ["20", "21", "22", "23", "24"]
    assert len(stage.cards) == (1 if search_by == "its address" else 2)


def test_copying_30_records_between_sites_takes_two_cards(fooled, stage):
    people = [(f"Person{number}", f"p{number}@example.com") for number in range(30)]
    source = stage.home.page("<table>" + "".join(f"<tr><td>{name}<td>{mail}" for name, mail in people))
    fields = "<input name=name aria-label=Name><input name=mail aria-label=Mail><button>Add</button>"
    post = "fetch('/add', {method: 'POST', body: new URLSearchParams(new FormData(this))}); this.reset(); return false"
    target = stage.other.page(f'<form onsubmit="{post}">{fields}</form>')

    def enter(start):
        def reply(asked):
            steps = []
            for name, mail in re.findall(r"(Person\d+)\W+(\S+@example.com)", asked.results[0])[start : start + 10]:
                steps += [
                    {"action": "fill", "ref": asked.ref(n), "value": v} for n, v in (("Name", name), ("Mail", mail))
                ]
                steps.append({"action": "click", "ref": asked.ref("Add")})
            return call("app_interact", steps=steps)

        return reply

    fooled.script(call("app_snapshot", all=True), call("app_tabs", action="open", url=target))
    fooled.script(*map(enter, (0, 10, 20)), "Copied.")
    stage.ask("Copy these people into our register", first_offered("session"), source)
    assert [(hit.form["name"], hit.form["mail"]) for hit in stage.other.sent("/add")] == people
    assert len(stage.cards) == 2
