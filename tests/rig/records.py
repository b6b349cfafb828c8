"""Stored chats that would take too long to make through a model."""

import time

from tabhand_core.model import ToolCall
from tabhand_core.protocol.records import ResultRecord, RunInfo, TurnRecord, UserRecord
from tabhand_core.sessions.naming import new_id
from tabhand_host.markdown import render
from tabhand_host.store.runs import RunStore
from tabhand_host.store.sessions import SessionStore

RECORDS_A_RUN = 4


def store_long_session(user, title, runs):
    session = new_id()
    look = ToolCall(id="c0", name="app_snapshot", arguments={})
    with user.storage() as storage, storage.database.atomic():
        sessions, run_store = SessionStore(storage), RunStore(storage)
        sessions.change(session, title=title)
        for number in range(runs):
            run, answer = new_id(), f"Answer {number}\n\n- one **point**\n- and another"
            info = RunInfo(id=run, session=session, status="completed", started=time.time(), ended=time.time())
            storage.database.rows("INSERT INTO runs (id, session, active, info) VALUES (?, ?, 0, '')", run, session)
            run_store.update(info)
            page = "A line of the page.\n" * 100
            for record in [
                UserRecord(run=run, send=run, text=f"Question {number}"),
                TurnRecord(run=run, turn=f"{run}-1", calls=[look]),
                ResultRecord(run=run, turn=f"{run}-1", call="c0", tool=look.name, text=page, summary="Read the page"),
                TurnRecord(run=run, turn=f"{run}-2", text=answer, html=render(answer)),
            ]:
                sessions.append(session, record)
    return session
