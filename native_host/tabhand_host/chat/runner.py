"""Starts and ends this host's runs, whatever drives them.

A run without a model is `run = runner.prepare(session, "replay", title, sender)`, then `runner.start(run, driver)`
with a driver that calls `Run.perform` for each step.
"""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, dataclass

import trio

from tabhand_core.failure import Failure
from tabhand_core.protocol.peer import Peer
from tabhand_core.protocol.records import Record, RunInfo, RunKind
from tabhand_core.runs.run import Driver, Run, Sent
from tabhand_core.sessions.closing import INTERRUPTED
from tabhand_core.sessions.naming import new_id
from tabhand_core.tools.tool import Job
from tabhand_host.chat.last_tabs import LastTabs
from tabhand_host.chat.news import News
from tabhand_host.chat.outlet import HostOutlet
from tabhand_host.chat.previews import Previews
from tabhand_host.features.waiting import Waitlist
from tabhand_host.host import Host


@dataclass(frozen=True)
class Sender:
    """Who started a run. The default is a panel or a schedule, whose questions wait until someone comes."""

    patient: bool = True
    terminal: Peer | None = None
    listener: Callable[[Record], object] = lambda record: None  # hears of each record that the run saves


class Runner:
    def __init__(self, host: Host) -> None:
        self._host, self._news = host, host.service(News)
        self.live: dict[str, Run] = {}  # by session
        self.last_tabs = LastTabs(host)
        self._previews: dict[str, Previews] = {}
        host.store_watchers.append(self.follow_read_only)

    def prepare(self, session: str, kind: RunKind, title: str, sender: Sender) -> Run:
        """Nothing is stored until `start`. The title is for a session that has none yet."""
        self._news.runs.settle()
        host, stored = self._host, self._news.sessions.info(session)
        info = RunInfo(id=new_id(), session=session, kind=kind, started=time.time())
        job = Job(
            info.id,
            session,
            stored.title or title,
            host.storage.home.session_folder(session),
            host.service(Waitlist).asker(session, info.id, patient=sender.patient, terminal=sender.terminal),
            read_only=stored.read_only,
            user_words=self._news.runs.typed(session),
        )

        def hear(record: Record) -> None:
            self.last_tabs.note(job)
            sender.listener(record)

        return Run(info, job, host.toolbox, HostOutlet(host, info, hear))

    def start(self, run: Run, driver: Driver, sent: Sent | None = None) -> None:
        """Raises `busy` if the session has a run, here or in another host."""
        assert isinstance(run.outlet, HostOutlet)
        session = run.info.session
        self._news.runs.begin(run.info, run.job.title, sent.record if sent else None)
        self.live[session], self._previews[session] = run, run.outlet.previews
        self._host.nursery.start_soon(self._serve, run, driver)
        self._news.session_changed(session)
        run.outlet.announce(run.info)
        if sent:
            run.steer(sent)

    def previews(self, session: str) -> Previews | None:
        return self._previews.get(session)

    async def cancel(self, session: str) -> None:
        while run := self.live.get(session):
            run.cancel()
            await run.ended.wait()
        self._news.runs.settle()
        self._news.look_again()
        if (newest := self._news.runs.newest(session)) and newest.ended is None:
            raise Failure("busy", "That run is going on in another browser. Stop it there.")

    def follow_read_only(self) -> None:
        for session, run in self.live.items():
            run.job.read_only = self._news.sessions.info(session).read_only

    async def _serve(self, run: Run, driver: Driver) -> None:
        ending = INTERRUPTED
        try:
            async with trio.open_nursery() as nursery:
                nursery.start_soon(self._previews[run.info.session].serve)
                ending = asdict(await run.drive(driver))
                nursery.cancel_scope.cancel()
        finally:
            self._end(run, run.info.model_copy(update=ending | {"ended": time.time()}))

    def _end(self, run: Run, info: RunInfo) -> None:
        del self.live[info.session], self._previews[info.session]
        run.info = info
        self.last_tabs.note(run.job)
        try:
            for record in self._news.runs.end(info):
                self._news.saved(info, record)
        except Failure:
            self._news.look_again()
        if run.inbox:
            run.outlet.queue([])
        self._news.run_changed(info)
        with suppress(Failure):
            self._news.session_changed(info.session)
        run.ended.set()
