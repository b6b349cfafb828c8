"""Recording and replaying in the real browser."""

import json
import time
from datetime import date, timedelta

import pytest

from rig.model import ScriptedModel, call
from rig.workflows import FIELDS, TASK, click, file_of, order_form, ordering, record, replay, step, write


@pytest.fixture(scope="module")
def model(browser):
    model = ScriptedModel().connect(browser.user)
    yield model
    model.close()


def hurry(user, name):
    file_of(user, name).write_text(f"patience: 0.5\n{file_of(user, name).read_text()}")


def test_ten_steps_outlast_a_restyling_stop_at_a_lost_button_and_are_repaired(browser, agent, model, site):
    user, url = browser.user, site.page(order_form(), "/crates")
    site.routes["/order"] = lambda hit: f"<h1>Order {len(site.hits)} is placed for {hit.form['name']}</h1>"
    saved = record(browser, model, "crate", TASK, url, *ordering(), by_command=True)
    assert [each["action"] for each in saved["steps"]] == [*["fill"] * 5, "select", "set_checked", *["click"] * 3]
    assert saved["parameters"] == {name.lower(): value for name, value in FIELDS.items()} | {"size": "Large"}
    assert saved["steps"][-1]["expect"] == {"url": f"{site.origin}/order", "text": "is placed for {{name}}"}
    asked, first = len(model.requests), site.sent("/order")[0].form

    site.page(order_form(seed=7), "/crates")
    done = user.cli("workflow", "run", "crate", "--set", "name=Bo {{town}} & co")
    assert "All 10 steps held" in done.stdout
    assert site.sent("/order")[1].form == first | {"name": "Bo {{town}} & co"}

    hurry(user, "crate")
    site.page(order_form(seed=3, send="Dispatch"), "/crates")
    stopped = user.cli("workflow", "run", "crate", "--json", check=False)
    outcome = json.loads(stopped.stdout)
    assert (stopped.returncode, outcome["status"], outcome["code"]) == (1, "failed", "not_found")
    assert "step 10 of 10" in outcome["reason"]
    assert (len(site.sent("/order")), len(model.requests)) == (2, asked)

    model.script(call("app_snapshot"), click("Dispatch"), "Done.")
    assert agent.request("workflows.repair", session=outcome["session"])["status"] == "completed"
    assert agent.request("workflows.keep", session=outcome["session"])["status"] == "completed"
    assert replay(agent, "crate", values={"name": "Cy"})["status"] == "completed"
    assert [hit.form["name"] for hit in site.sent("/order")[2:]] == ["Ada Lovelace", "Cy"]


def test_dates_read_values_secrets_uploads_frames_and_shadow_roots(browser, agent, model, site, make_site, tmp_path):
    inner, tomorrow = make_site("localhost"), f"{date.today() + timedelta(1)}"
    form = """<label>Code <input name=code></label><label>Day <input name=day></label>
        <label>Key <input name=key type=password></label>
        <input type=file name=note aria-label=Note><button>Book</button>"""
    frame = inner.page(f"""<div id=host></div><script>host.attachShadow({{mode: "closed"}}).innerHTML =
        `<form method=post action=/book enctype=multipart/form-data>{form}</form>`</script>""")
    inner.page("<p role=status>Booked as number 12</p>", "/book")
    site.routes["/"] = lambda hit: f"<p>Your code is K{len(site.hits)}7Q, for now.</p><iframe title=Desk src={frame}>"
    browser.user.cli("secret", "set", "desk", "--site", inner.origin, stdin="hunter2-desk\n")
    (note := tmp_path / "note.txt").write_text("Bring skis")

    def book(asked):
        values = {"Code": "K17Q", "Day": tomorrow, "Key": "{{secret:desk}}"}
        steps = [{"action": "fill", "ref": asked.ref(name), "value": value} for name, value in values.items()]
        steps.append({"action": "upload", "ref": asked.ref("Note"), "value": "attachments/note.txt"})
        return call("app_interact", steps=[*steps, {"action": "click", "ref": asked.ref("Book")}])

    saved = record(browser, model, "desk", "Book a desk for tomorrow", f"{site.origin}/", book, "Booked.", files=[note])
    assert saved["parameters"] == {"day": "{{today+1}}"}
    assert saved["steps"][0] == {"action": "read", "into": "code", "after": "Your code is", "before": ", for"}
    assert saved["steps"][-1]["expect"] == {"text": "Booked as number"}
    outcome = replay(agent, "desk")
    assert outcome["status"] == "completed", outcome
    body = inner.sent("/book")[1].body.decode()
    assert all(f"\r\n{part}\r\n" in body for part in ("K27Q", tomorrow, "hunter2-desk", "Bring skis"))
    shown = browser.user.cli("session", "show", outcome["session"], "--json").stdout
    assert "hunter2" not in shown + file_of(browser.user, "desk").read_text()


def test_a_field_that_was_filled_by_its_focus_is_saved_by_its_name(browser, model, site):
    url = site.page("<button onclick='who.hidden = false; who.focus()'>Edit</button><input id=who hidden title=Who>")
    steps = [{"action": "click", "selector": "button"}, {"action": "fill", "value": "Ada"}]
    saved = record(browser, model, "edit", "Call it Ada", url, call("app_interact", steps=steps), "Done.")
    assert saved["steps"][1]["target"] == {"role": "textbox", "name": "Who"}


def test_a_paged_table_is_extracted_anew(browser, agent, model, site):
    def serve(*fruits):
        for page, fruit in enumerate(fruits):
            rows = f"<tr><th>Fruit<th>Kilos<tr><td>{fruit}<td>1<tr><td>Dried {fruit}<td>2"
            site.page(f"<table>{rows}</table>" + f"<a href=/{page + 1}>Next</a>" * (fruit != fruits[-1]), f"/{page}")

    def extract(asked):
        return call("app_extract", **{"as": "table"}, next=asked.ref("Next"), to="work/fruit.csv")

    serve("fig", "pear")
    record(browser, model, "fruit", "Save the table", f"{site.origin}/0", extract, "Saved.")
    serve("plum", "date", "lime")
    outcome = replay(agent, "fruit")
    assert outcome["status"] == "completed", outcome
    file = browser.user.home.session_folder(outcome["session"]) / "work/fruit.csv"
    assert [line.split(",")[0] for line in file.read_text().splitlines()[1::2]] == ["plum", "date", "lime"]
    assert str(file) in outcome["answer"]


def cards(*names):
    card = "<div class=card><b>{0}</b> <button onclick=\"fetch('/pick?{0}');this.remove()\">Pick</button></div>"
    return "".join(map(card.format, names))


@pytest.mark.parametrize(
    ("page", "context", "code"),
    [
        (cards("Pear", "Fig 100", "Fig 1003"), "Fig 100", ""),
        (cards("Fig 100"), "Fig 100", ""),
        (cards("Pear", "Fig 100", "Fig 1003"), "{{*}}100{{*}}", ""),
        (cards("Pear", "Fig 100 copy"), "Fig 100", "not_found"),
        (cards("Pear") + "<p>Fig 100", "Fig 100", "not_found"),
        (cards("Fig 100", "Fig 100"), "Fig 100", "ambiguous"),
    ],
    ids=["among others", "the last", "wildcard", "a likeness", "another's", "twins"],
)
def test_a_target_is_the_one_in_its_row_or_none(browser, agent, site, page, context, code):
    write(browser.user, "pick", site.page(page), step("click", "button", "Pick", context=context), patience=0.2)
    assert replay(agent, "pick")["code"] == code
    assert len(site.sent("/pick")) == (not code)


@pytest.mark.parametrize(
    ("action", "expect", "code"),
    [
        ("out.textContent = 'Failed'", {"text": "Saved"}, "check_failed"),
        ("out.textContent = 'Saved'; fetch('/fails', {method: 'POST'})", {"text": "Saved"}, "refused"),
        ("location = '/fails'", {}, "refused"),
        ("out.role = 'alert'; out.textContent = 'No such town'", {"changed": True}, "check_failed"),
        ("alert('No such town')", {"dialog": "alert", "text": "Saved"}, "dialog_open"),
        ("", {"url": "{{site}}/form"}, "check_failed"),
        ("out.textContent = 'Saved'; fetch('/drops', {method: 'POST'})", {"text": "Saved"}, "refused"),
        ("form.action = '/drops'; form.submit()", {}, "outcome_unknown"),
        ("form.action = '/expired'; form.submit()", {}, "sign_in"),
    ],
    ids=[
        "other text",
        "refused request",
        "error page",
        "alert",
        "other dialog",
        "no navigation",
        "cut request",
        "cut form",
        "signed out",
    ],
)
def test_what_went_wrong_is_no_success(browser, agent, site, action, expect, code):
    site.routes["/fails"] = (500, {}, "Oh dear")
    site.routes["/drops"] = (200, {"Content-Length": "1", "content-length": "2"}, "")  # no browser accepts this
    site.routes["/expired"] = (303, {"Location": site.page("<input type=password>", "/door")}, "")
    url = site.page(f'<form method=post><button type=button onclick="{action}">Save</button></form><p id=out>', "/form")
    write(browser.user, "save", url, step("click", "button", "Save", expect=expect), patience=0.4, site=site.origin)
    outcome = replay(agent, "save")
    assert (outcome["status"], outcome["code"]) == ("failed", code)


def test_a_page_is_not_left_before_its_site_has_answered(browser, agent, site):
    site.routes["/slow"] = lambda hit: time.sleep(2.5) or (500, {}, "")  # longer than an action waits
    url = site.page("<button onclick=\"fetch('/slow', {method: 'POST'}); this.after('Saved')\">Save</button>")
    steps = [step("click", "button", "Save", expect={"text": "Saved"}), step("go", value=site.page("Home"))]
    write(browser.user, "hasty", url, *steps, patience=30)
    assert replay(agent, "hasty")["code"] == "refused"


def test_it_waits_for_a_late_target_and_follows_dialogs_and_popups(browser, agent, site):
    popup = site.page("<button onclick=\"if (confirm('Send it?')) location = '/done'\">Send</button>")
    late = f"<a target=_blank href={popup}>Next</a>"
    url = site.page(f"<body><script>setTimeout(() => document.body.innerHTML = `{late}`, 400)</script>")
    site.page("Sent", "/done")
    steps = [step("click", "link", "Next"), step("switch", value="2"), step("click", "button", "Send")]
    write(browser.user, "late", url, *steps, step("dialog", value="accept", expect={"text": "Sent"}), patience=15)
    outcome = replay(agent, "late")
    assert outcome["status"] == "completed", outcome


def test_an_unexpected_sign_in_pauses_it(browser, agent, site):
    signed_in = []
    page = "<label>Email <input></label>"
    site.routes["/work"] = lambda hit: f"{page}<button>Go</button>" if signed_in else (302, {"Location": "/door"}, "")
    site.routes["/ready"] = lambda hit: "yes" if signed_in else "no"
    wait = "setInterval(async () => { if (await (await fetch('/ready')).text() == 'yes') location = '/home' }, 100)"
    site.page(f"{page}<input type=password oninput=\"fetch('/typed')\"><script>{wait}</script>", "/door")
    site.page("Welcome", "/home")
    steps = [step("fill", "textbox", "Email", "a@example.com"), step("click", "button", "Go")]
    write(browser.user, "work", f"{site.origin}/work", *steps, patience=15)
    assert replay(agent, "work")["code"] == "sign_in"

    # The terminal never answers: the replay must see for itself that the user has signed in.
    def signing_in(name):
        signed_in.clear()
        request = {"jsonrpc": "2.0", "id": "run", "method": "workflows.run"}
        agent.socket.send(json.dumps(request | {"params": {"name": name, "interactive": True}}))
        while (message := json.loads(agent.socket.recv(60))).get("id") != "run":
            if message.get("method") == "waiting.ask":
                assert "sign in" in message["params"]["ask"]["text"]
                signed_in.append(True)
        return message["result"]["status"], message["result"]["code"], signed_in

    assert signing_in("work") == ("completed", "", [True])
    # The sign-in ends on the very page that the form would have led to.
    url = site.page("<form method=post action=/work><button>Go</button></form>")
    write(browser.user, "lost", url, step("click", "button", "Go", expect={"url": f"{site.origin}/home"}), patience=15)
    assert signing_in("lost") == ("failed", "outcome_unknown", [True])


def test_one_card_allows_one_replay_and_secrets_stay_on_their_site(browser, agent, make_site):
    shop, user = make_site("shop.test"), browser.user
    url = shop.page("<label>Why <input></label><button onclick=\"fetch('/gone'); this.remove()\">Delete all</button>")
    write(
        user, "wipe", url, step("fill", "textbox", "Why", "{{why}}"), step("click", "button", "Delete all"), why="Old"
    )
    refused = replay(agent, "wipe")
    assert (refused["code"], shop.hits) == ("not_allowed", [])
    assert f"tabhand site allow {shop.origin} --level act" in refused["reason"]

    agent.answer = lambda card: "once"
    assert replay(agent, "wipe")["status"] == "completed"
    [card] = agent.cards
    assert [shop.origin in line["text"] for line in card["lines"]] == [True, True]
    assert "Delete all" in card["lines"][1]["text"]
    assert replay(agent, "wipe", values={"why": "{{secret:desk}}"})["code"] == "not_allowed"
    assert (len(agent.cards), len(shop.sent("/gone"))) == (2, 1)
