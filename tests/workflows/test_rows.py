"""One run for each row, through faults, and schedules."""

import os
import signal
import subprocess
import threading
from datetime import UTC, datetime
from types import SimpleNamespace

import openpyxl
import pytest
import trio

from rig.browser import Browser, User
from rig.client import Refused
from rig.site import until
from rig.workflows import replay, step, write
from tabhand_core.protocol.chat import SessionQuery
from tabhand_host.store.runs import RunStore
from tabhand_host.store.sessions import SessionStore
from tabhand_host.workflows import scheduler
from tabhand_host.workflows.timetable import Schedule, Timetable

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
    os.kill(pid := browser.door().pid, signal.SIGKILL)
    browser.door(after=pid)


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


def test_rows_of_a_workbook_are_not_skipped_unasked_once_a_shared_value_differs(own_browser, site, tmp_path):
    site.routes["/add"] = lambda hit: f"Added {hit.body.decode()}"
    steps = [step("fill", "textbox", "Name", "{{name}} to {{event}}"), STEPS[1]]
    write(own_browser.user, "invite", site.page(FORM), *steps, patience=30, name="Ada", event="tea")
    book, client = openpyxl.Workbook(), own_browser.client()
    for row in (["Guests"], [], ["Name"], ["Bo"], [7]):
        book.active.append(row)
    book.save(table := tmp_path / "guests.xlsx")
    assert "Sent 2 of 2" in replay(client, "invite", rows=str(table))["answer"]
    assert replay(client, "invite", rows=str(table), values={"event": "golf"})["code"] == "rows_repeated"
    assert [hit.body for hit in site.sent("/add")] == [b"Bo to tea", b"7 to tea"]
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


def test_the_command_makes_and_ends_a_schedule(own_browser, site):
    user = own_browser.user
    write(user, "leap", site.page(FORM), *STEPS, name="Ada")
    assert "-02-29 at 09:30" in user.cli("workflow", "schedule", "leap", "30 9 29 2 *", "--set", "name=Bo").stdout
    with user.storage() as storage:
        assert [view.values for view in Timetable(storage).views("leap")] == [{"name": "Bo"}]
        user.cli("workflow", "schedule", "leap", "off")
        assert Timetable(storage).views("leap") == []


async def test_a_schedule_fires_at_each_of_its_times_though_one_run_breaks(user, monkeypatch, nursery, autojump_clock):
    fired, start = [], datetime(2027, 3, 1, 8, 10, tzinfo=UTC).timestamp() - trio.current_time()

    async def fire(schedule):
        fired.append(f"{datetime.fromtimestamp(clock.time(), UTC):%H:%M:%S}")
        raise OSError

    monkeypatch.setattr(scheduler, "time", clock := SimpleNamespace(time=lambda: start + trio.current_time()))
    monkeypatch.setattr(scheduler, "local_zone", lambda: UTC)
    with user.storage() as storage:
        Timetable(storage).put(
            Schedule(name="a", profile="p", cron="@hourly", values={}, grants=[], since=clock.time())
        )
        host = SimpleNamespace(storage=storage, nursery=nursery, hello=SimpleNamespace(profile="p"))
        host.service = lambda build: SimpleNamespace(fire=fire)
        with trio.move_on_after(2 * 3600):
            await scheduler.Scheduler(host).serve()
    assert fired == ["09:00:00", "10:00:00"]
