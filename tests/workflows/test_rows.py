"""One run for each row, through faults, and schedules."""

import os
import signal
import subprocess
import threading

import pytest

from rig.browser import Browser, User
from rig.client import Refused
from rig.site import until
from rig.workflows import replay, step, write
from tabhand_core.protocol.chat import SessionQuery
from tabhand_host.store.runs import RunStore
from tabhand_host.store.sessions import SessionStore
from tabhand_host.workflows.timetable import Timetable

FORM = """<label>Name <input id=who></label><button onclick="save()">Add</button><p id=out></p><script>
async function save() { out.textContent = await (await fetch('/add', {method: 'POST', body: who.value})).text() }
</script>"""
STEPS = [step("fill", "textbox", "Name", "{{name}}"), step("click", "button", "Add", expect={"text": "Added {{name}}"})]


@pytest.fixture(scope="module")
def own_browser(tmp_path_factory):
    """Its host gets killed."""
    user = User(tmp_path_factory.mktemp("rows"))
    user.allow("http://127.0.0.1:*", "act")
    browser = Browser(user).register().start()
    yield browser
    browser.kill()


def kill_host(browser):
    pid = browser.door().pid
    os.kill(pid, signal.SIGKILL)
    until(lambda: browser.door().pid != pid, 60, "a new host")


@pytest.mark.timeout(300)
def test_100_rows_with_the_host_killed_half_way_are_each_sent_once(own_browser, site, tmp_path):
    user, names = own_browser.user, [f"Person {number}" for number in [*range(99), 7]]
    half_way, killed = threading.Event(), threading.Event()

    def add(hit):
        if len(site.sent("/add")) == 50:
            half_way.set()
            killed.wait(60)
        return f"Added {hit.body.decode()}"

    site.routes["/add"] = add
    write(user, "people", site.page(FORM), *STEPS, patience=30, name="Ada")
    (table := tmp_path / "people.csv").write_text("\n".join(["Name", *names]))
    command = [user.command, "workflow", "run", "people", "--rows", table]
    own_browser.door()
    with subprocess.Popen(command, env=user.env, stdin=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as first:
        assert half_way.wait(140)
        kill_host(own_browser)
        killed.set()
    assert first.returncode == 1

    client = own_browser.client()
    outcome = replay(client, "people", rows=str(table))
    assert (outcome["status"], outcome["code"]) == ("failed", "rows_unknown")
    assert "Sent 50 of 100 rows. Skipped 49" in outcome["reason"]
    assert "line 51 (Person 49)" in outcome["reason"]
    client.answer = lambda question: question["options"][0]
    assert replay(client, "people", rows=str(table))["status"] == "completed"
    assert ["Person 49" in question["text"] for question in client.cards] == [True]
    client.answer = None
    assert "Sent 0 of 100" in replay(client, "people", rows=str(table))["answer"]
    assert [hit.body.decode() for hit in site.sent("/add")] == names

    table.write_text("name\nPerson 3\nNewcomer")
    assert replay(client, "people", rows=str(table))["code"] == "rows_repeated"
    assert "Sent 1 of 2" in replay(client, "people", rows=str(table), repeated="skip")["answer"]
    for content, code in [("who\nBo", "bad_columns"), ("name\n{{secret:mail}}", "bad_value")]:
        table.write_text(content)
        with pytest.raises(Refused, match=code):
            replay(client, "people", rows=str(table))
    client.close()


def test_a_schedule_catches_up_once_in_its_own_profile_with_what_was_approved(own_browser, make_site):
    user, shop, client = own_browser.user, make_site("shop.test"), own_browser.client()
    shop.routes["/add"] = lambda hit: f"Added {hit.body.decode()}"
    write(user, "daily", shop.page(FORM), *STEPS, patience=30, name="Ada")
    wish = {"name": "daily", "cron": "0 0 29 2 *", "values": {"name": "Bo"}}
    grant = {"kind": "site", "subject": shop.origin, "detail": "act"}
    with pytest.raises(Refused, match="not_allowed"):
        client.request("workflows.schedule", **wish, approved=[grant])
    client.answer = lambda card: "once"
    client.request("workflows.schedule", **wish, interactive=True)
    client.answer = None
    assert replay(client, "daily")["code"] == "not_allowed"
    client.close()

    with user.storage() as storage:
        timetable, sessions = Timetable(storage), SessionStore(storage)
        [schedule] = timetable.all()
        timetable.put(schedule.model_copy(update={"since": 0, "profile": "another", "values": {"name": "Cy"}}))
        timetable.put(schedule.model_copy(update={"since": 0}))
        until(lambda: shop.sent("/add"), 60)
        newest = sessions.listing(SessionQuery()).sessions[0].session
        until(lambda: RunStore(storage).newest(newest.id).status == "completed", 60)
        assert newest.title == "Replay of daily"
        assert {each.profile: each.since > 0 for each in timetable.all()} == {schedule.profile: True, "another": False}
    assert [hit.body for hit in shop.sent("/add")] == [b"Bo"]
