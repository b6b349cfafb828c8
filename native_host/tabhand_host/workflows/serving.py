"""The workflow methods, for panels and commands."""

from collections.abc import Awaitable, Callable
from contextlib import ExitStack
from pathlib import Path

from tabhand_core.failure import Failure
from tabhand_core.protocol import workflows as wire
from tabhand_core.protocol.base import Nothing, Role
from tabhand_core.protocol.chat import ASK_PROGRESS, AskProgress, InSession, Outcome, Receipt
from tabhand_core.protocol.peer import Peer
from tabhand_core.protocol.records import Record, ResultRecord, TurnRecord
from tabhand_core.runs.run import Run
from tabhand_core.sessions.naming import new_id, shorten
from tabhand_host.chat.asking import LINE_CHARS, attach_file
from tabhand_host.chat.news import News
from tabhand_host.chat.runner import Sender
from tabhand_host.features.waiting import Waitlist
from tabhand_host.host import Host
from tabhand_host.workflows.repairs import Repairs
from tabhand_host.workflows.replays import Replays
from tabhand_host.workflows.scheduler import Scheduler
from tabhand_host.workflows.timetable import Timetable


class Serving:
    """Each method answers the protocol's `workflows.NAME`."""

    def __init__(self, host: Host) -> None:
        self._host, self._replays, self._repairs = host, host.service(Replays), host.service(Repairs)
        self._library = self._replays.library

    async def list(self, params: Nothing, peer: Peer) -> wire.WorkflowList:
        """With this profile's schedules alone."""
        profile, views = self._host.hello.profile, []
        for view in self._library.views():
            own = [schedule for schedule in view.schedules if schedule.profile == profile]
            views.append(view.model_copy(update={"schedules": own}))
        return wire.WorkflowList(workflows=views)

    async def save(self, wish: wire.SaveWorkflow, peer: Peer) -> wire.SavedWorkflow:
        return self._library.save(wish)

    async def read(self, which: wire.WorkflowName, peer: Peer) -> wire.WorkflowText:
        return wire.WorkflowText(name=which.name, text=self._library.source(which.name).decode(errors="replace"))

    async def write(self, file: wire.WorkflowText, peer: Peer) -> wire.WorkflowList:
        await self._host.toolbox.load_secrets()
        self._library.write(file.name, self._host.toolbox.scrub(file.text))
        return await self.list(Nothing(), peer)

    async def remove(self, which: wire.WorkflowName, peer: Peer) -> wire.WorkflowList:
        self._library.remove(which.name)
        return await self.list(Nothing(), peer)

    async def table(self, which: wire.TableFor, peer: Peer) -> wire.TableFit:
        return await self._replays.fit(which)

    async def start(self, wish: wire.StartReplay, peer: Peer) -> Receipt:
        replaying = wire.Replaying.model_validate(wish.model_dump())
        return Receipt(run=(await self._replays.start(wish.session, replaying, Sender())).info.id)

    async def state(self, which: InSession, peer: Peer) -> wire.ReplayState:
        return self._repairs.state(which.session)

    async def again(self, which: InSession, peer: Peer) -> Receipt:
        return Receipt(run=(await self._repairs.again(which.session)).info.id)

    async def permits(self, wish: wire.Filling, peer: Peer) -> wire.Permits:
        return wire.Permits(permits=self._replays.lacking(wish))

    async def schedule(self, wish: wire.NewSchedule, peer: Peer) -> wire.ScheduleView:
        ask = self._host.service(Waitlist).asker("", "", patient=False, terminal=_terminal(wish, peer))
        view = await self._replays.schedule(wish, wish.approved if peer.role is Role.PANEL else [], ask)
        self._host.service(Scheduler).look_again()
        return view

    async def unschedule(self, which: wire.WorkflowName, peer: Peer) -> wire.WorkflowList:
        Timetable(self._host.storage).remove(which.name, self._host.hello.profile)
        return await self.list(Nothing(), peer)

    async def run(self, wish: wire.RunReplay, peer: Peer) -> Outcome:
        session = new_id()

        async def start(sender: Sender) -> Run:
            with ExitStack() as undo:  # one that is refused leaves nothing behind
                undo.callback(self._host.service(News).sessions.delete, session)
                folder = self._host.storage.home.session_folder(session)
                rows = wish.rows and attach_file(folder, Path(wish.rows)).path
                replaying = wire.Replaying.model_validate(wish.model_dump() | {"rows": rows})
                run = await self._replays.start(session, replaying, sender)
                undo.pop_all()
            return run

        return await _see_through(session, start, wish, peer)

    async def repair(self, wish: wire.Mending, peer: Peer) -> Outcome:
        return await _see_through(wish.session, lambda by: self._repairs.hand_over(wish.session, by), wish, peer)

    async def keep(self, wish: wire.Mending, peer: Peer) -> Outcome:
        if not self._repairs.state(wish.session).repaired:
            raise Failure("no_repair", "The assistant has not repaired a step in that chat.")
        return await _see_through(wish.session, lambda by: self._repairs.keep(wish.session, by), wish, peer)


def _terminal(wish: wire.FromCommand, peer: Peer) -> Peer | None:
    return peer if wish.interactive and peer.role is Role.COMMAND else None


async def _see_through(
    session: str, start: Callable[[Sender], Awaitable[Run]], wish: wire.FromCommand, peer: Peer
) -> Outcome:
    if peer.role is Role.PANEL:
        return Outcome(session=session, status=(await start(Sender())).info.status, answer="")
    answer = ""

    def hear(record: Record) -> None:
        nonlocal answer
        if isinstance(record, TurnRecord):
            answer = "" if record.calls else record.text
        elif isinstance(record, ResultRecord) and not record.error:
            peer.notify(ASK_PROGRESS, AskProgress(session=session, text=shorten(record.summary, LINE_CHARS)))

    run = await start(Sender(False, _terminal(wish, peer), hear))
    try:
        await run.ended.wait()
    finally:
        run.cancel("The command that started it was ended.")
    return Outcome(session=session, status=run.info.status, answer=answer, code=run.info.code, reason=run.info.reason)
