"""Hosts that die, share a store, or cannot write to it."""

import contextlib
import json
import sqlite3

import pytest
import trio

from rig.chat import open_host
from rig.client import Refused
from rig.model import Hold, call
from tabhand_core.failure import Failure
from tabhand_core.protocol.records import NoteRecord
from tabhand_core.runs.run import Ending
from tabhand_core.tools.tool import Arguments, Result, Tool
from tabhand_host.chat.news import News
from tabhand_host.chat.runner import Runner, Sender


def test_one_run_a_session_across_hosts_and_a_killed_one_is_interrupted(make_host, user, model):
    doomed = make_host("work")
    first, second = doomed.panel(), make_host("home").panel()
    first.use(model)
    first.open(new=True)
    write = call("workspace_write_file", path="work/a.txt", content="once")
    model.script([write, call("ask_user", question="Which?"), write], "Picked up.")
    run = first.send("Go")
    first.waiting()

    assert second.open(session=first.session)["current"]["status"] == "waiting"
    for refused in (lambda: second.send("Mine"), lambda: second.here("sessions.delete")):
        with pytest.raises(Refused, match="busy"):
            refused()
    shown = [record for page in first.heard("records.saved") for record in page["records"]]
    doomed.close(kill=True)
    assert second.ended(run)["status"] == "interrupted"
    assert second.here("records.page")["records"][: len(shown)] == shown
    assert len(model.requests) == 1

    assert second.ended(second.here("chat.continue")["run"])["status"] == "completed"
    assert [text.split(":")[0] for text in model.requests[1].results] == ["file", "outcome_unknown", "not_run"]
    assert not list((user.home.root / "runs").iterdir())

    user.cli("session", "delete", first.session)
    second.wait(lambda: second.heard("sessions.deleted", session=first.session))


def test_a_closing_browser_interrupts_its_run_and_keeps_the_queued_message(make_host, user, model):
    host = make_host()
    panel = host.panel()
    panel.use(model)
    panel.open(new=True)
    model.script(hold := Hold())
    panel.send("Find 北京 trains")
    hold.wait()
    panel.send("Tomorrow")
    host.close()
    assert host.process.returncode == 0

    [listed] = json.loads(user.cli("session", "list", "--json", "--search", "北京").stdout)
    assert (listed["id"], listed["active"]) == (panel.session, False)
    shown = user.cli("session", "show", panel.session).stdout
    assert "interrupted" in shown
    assert "Tomorrow" in shown
    assert "no chat" in user.cli("session", "show", "../x", check=False).stderr
    assert not [path for path in user.home.root.rglob("*") if path.stat().st_mode & 0o077]


@contextlib.contextmanager
def disk_full(storage):
    storage.database.pragma("max_page_count", storage.database.pragma("page_count"))
    yield "disk_full"
    storage.database.pragma("max_page_count", 1 << 30)


@contextlib.contextmanager
def locked(storage):
    storage.database.pragma("busy_timeout", 0)
    with contextlib.closing(sqlite3.connect(storage.database.database)) as other:
        other.execute("BEGIN IMMEDIATE")
        yield "store_locked"


@pytest.mark.parametrize("fault", [disk_full, locked])
async def test_a_store_that_refuses_fails_the_run_and_is_mended_afterwards(user, fault, autojump_clock):
    with user.storage() as storage, contextlib.ExitStack() as faults:
        async with open_host(storage) as host:
            runner, news, codes = host.service(Runner), host.service(News), []

            async def pay(arguments, call):
                codes.append(faults.enter_context(fault(storage)))
                return Result(["Paid. " * 5_000])

            async def driver(run):
                for _ in range(2):
                    await run.perform(Tool("pay", "", Arguments, pay), {})

            runner.start(run := runner.prepare("chat", "replay", "Pay", Sender()), driver)
            await run.ended.wait()
            assert (run.info.status, [run.info.code]) == ("failed", codes)
            assert news.runs.newest("chat") == run.info
            with pytest.raises(Failure, match=codes[0]):
                news.sessions.append("chat", NoteRecord(run=run.info.id, text="x" * 50_000))

            faults.close()
            await trio.sleep(2)
            assert not news.sessions.info("chat").active
            assert [(r.seq, getattr(r, "error", None)) for r in news.sessions.records("chat")] == [
                (1, None),
                (2, "outcome_unknown"),
            ]


async def test_a_run_needs_no_model(user):
    async def replay(run):
        tools = run.toolbox.tools()
        await run.perform(tools["workspace_write_file"], {"path": "work/a.txt", "content": "replayed"})
        read = await run.perform(tools["workspace_read_file"], {"path": "work/a.txt"})
        return Ending("completed" if "replayed" in read.text else "failed")

    with user.storage() as storage:
        async with open_host(storage) as host:
            runner, news = host.service(Runner), host.service(News)
            runner.start(run := runner.prepare("chat", "replay", "Weekly report", Sender()), replay)
            await run.ended.wait()
            assert (news.runs.newest("chat").status, news.sessions.info("chat").title) == ("completed", "Weekly report")
            assert [record.kind for record in news.sessions.records("chat")] == ["turn", "result"] * 2
