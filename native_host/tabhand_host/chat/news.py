"""Tells panels and hooks what has happened to sessions, in this process or in another."""

from collections.abc import Sequence
from contextlib import suppress

import trio

from tabhand_core.failure import Failure
from tabhand_core.protocol import chat as wire
from tabhand_core.protocol.base import Role
from tabhand_core.protocol.records import Record, RunInfo, SessionInfo
from tabhand_core.sessions.brief import brief
from tabhand_host.chat.hooks import ChatHooks
from tabhand_host.host import Host
from tabhand_host.store.runs import RunStore
from tabhand_host.store.sessions import SessionStore

SETTLE_SECONDS = 1


class News:
    def __init__(self, host: Host) -> None:
        self._host, self._hooks = host, host.service(ChatHooks)
        self.sessions, self.runs = SessionStore(host.storage), RunStore(host.storage)
        self._revisions = self.sessions.revisions()
        self._look = trio.Event()

    def page_of(self, session: str, records: Sequence[Record]) -> wire.RecordPage:
        return wire.RecordPage(session=session, records=list(map(brief, records)), runs=self.runs.of_records(records))

    def saved(self, info: RunInfo, record: Record) -> None:
        page = wire.RecordPage(session=info.session, records=[brief(record)], runs=[info])
        self._host.broadcast(wire.RECORDS_SAVED, page)
        for hook in self._hooks.saved:
            hook(info.session, record)

    def run_changed(self, info: RunInfo) -> None:
        self._host.broadcast(wire.RUN_CHANGED, info, Role.PANEL | Role.BROWSER)

    def session_changed(self, session: str) -> SessionInfo:
        if (info := self.sessions.info(session)).title:
            self._revisions[session] = self.sessions.revision(session)
        self._host.broadcast(wire.SESSION_CHANGED, info)
        return info

    def deleted(self, session: str) -> None:
        self._revisions.pop(session, None)
        self._host.broadcast(wire.SESSION_DELETED, wire.InSession(session=session))
        for hook in self._hooks.deleted:
            hook(session)

    def look_again(self) -> None:
        self._look.set()

    async def watch(self) -> None:
        """A host that is killed writes nothing, so while another has a run, its lock is tried every second."""
        while True:
            self._look, unsettled = trio.Event(), True
            with suppress(Failure):
                unsettled = self.runs.settle()
                self._compare()
            with trio.move_on_after(SETTLE_SECONDS if unsettled else float("inf")):
                await self._look.wait()

    def _compare(self) -> None:
        now = self.sessions.revisions()
        for session in self._revisions.keys() - now.keys():
            self.deleted(session)
        for session in [session for session, revision in now.items() if self._revisions.get(session) != revision]:
            self.session_changed(session)
            if (run := self.runs.newest(session)) and not self.runs.is_held(run.id):
                # The newest record is enough: a panel fetches those that it finds missing.
                self._host.broadcast(wire.RECORDS_SAVED, self.page_of(session, self.sessions.page(session, limit=1)))
                self._host.broadcast(wire.RUN_CHANGED, run)
