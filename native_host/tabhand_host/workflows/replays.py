"""Starts replays in this host. Each is a run of an ordinary session."""

import shlex
import time
from collections.abc import Sequence
from contextlib import ExitStack
from datetime import date
from pathlib import Path

import trio

from tabhand_core.failure import Failure
from tabhand_core.permissions.standing import Standing
from tabhand_core.protocol.base import Wire
from tabhand_core.protocol.records import Enclosure, UserRecord
from tabhand_core.protocol.sites import Grant
from tabhand_core.protocol.workflows import Filling, NewSchedule, Permit, Replaying, ScheduleView, TableFit, TableFor
from tabhand_core.runs.run import Ending, Run
from tabhand_core.sessions.files import find_file
from tabhand_core.sessions.naming import new_id
from tabhand_core.sessions.profile import is_enabled
from tabhand_core.shelf import Shelf
from tabhand_core.tools.tool import AskUser
from tabhand_core.workflows.definition import Workflow
from tabhand_core.workflows.performing import Performer
from tabhand_core.workflows.permits import approve, lacking
from tabhand_core.workflows.placeholders import with_dates
from tabhand_core.workflows.replay import Place, Replay, Stop
from tabhand_core.workflows.rows import Row, choose_columns, digest, matching_columns, rows_of
from tabhand_host.chat.profile import Profiles
from tabhand_host.chat.runner import Runner, Sender
from tabhand_host.features.pages import build_browser
from tabhand_host.features.permissions import Permissions
from tabhand_host.host import Host
from tabhand_host.tables.layout import Table
from tabhand_host.tables.reading import read_table
from tabhand_host.workflows.journal import StoredJournal
from tabhand_host.workflows.library import Library
from tabhand_host.workflows.timetable import Schedule, Timetable, view_of

PRACTICE = "practice"


class Replayed(Wire):
    """A session's last replay."""

    wish: Replaying
    run: str
    workflow: str  # the digest of its content
    stop: Stop | None = None


def practice_origin(host: Host) -> str:
    """A practice site of this host's own, which lasts as long as the host."""
    from tabhand_host.practice.server import practice_site

    stack = ExitStack()
    site = stack.enter_context(practice_site(port=0))

    async def keep() -> None:
        with stack:
            await trio.sleep_forever()

    host.nursery.start_soon(keep)
    return site.origin


class Replays:
    def __init__(self, host: Host) -> None:
        self._host, self._runner, self._permissions = host, host.service(Runner), host.service(Permissions)
        self.library = Library(host.storage)

    def shelf(self, session: str) -> Shelf[Replayed]:
        return self._host.storage.shelf("replay", Replayed, session)

    async def start(
        self, session: str, wish: Replaying, sender: Sender, approved: Sequence[Grant] = (), at: Place | None = None
    ) -> Run:
        """All that can be refused is refused before anything is stored. `at` goes on in the session's last tab."""
        workflow, wish = self.library.open(wish.name), wish.model_copy(update={"values": await self._scrubbed(wish)})
        values = self._values(wish, workflow)
        rows, notes = await self._rows(session, wish, workflow)
        if self.library.view(wish.name).built_in and wish.name == PRACTICE and not values["site"]:
            values["site"] = self._host.service(practice_origin)
            approved = [Grant(kind="site", subject=values["site"], detail="act")]
        run = self._runner.prepare(session, "replay", f"Replay of {wish.name}", sender)
        replayed = Replayed(wish=wish, run=run.info.id, workflow=digest(workflow.model_dump()))
        profile = self._host.service(Profiles).get()
        tools = {name: tool for name, tool in run.toolbox.tools().items() if is_enabled(profile, tool)}
        performer = Performer(self._host.service(build_browser), tools, workflow.patience, date.today())
        if at:
            run.job.tab = self._runner.last_tabs.get(session)
            performer.trail.tabs += filter(None, [run.job.tab])

        def on_stop(stop: Stop) -> None:
            self.shelf(session).put("last", replayed.model_copy(update={"stop": stop}))

        async def drive(run: Run) -> Ending:
            self.shelf(session).put("last", replayed)
            run.outlet.save(_opening(run, wish))
            self.library.lend_uploads(wish.name, run.job.folder)
            await self._permit(run, wish.name, workflow, values, rows, approved)
            replay, start = Replay(run, wish.name, workflow, performer, on_stop, notes), at or Place(values=values)
            if not rows:
                return await replay.once(start)
            journal = StoredJournal(self._host.storage, wish.name)
            with journal.held():
                return await replay.each(rows, journal, wish, start)

        self._runner.start(run, drive)
        return run

    async def _scrubbed(self, wish: Filling) -> dict[str, str]:
        await self._host.toolbox.load_secrets()
        return {name: self._host.toolbox.scrub(value) for name, value in wish.values.items()}

    def _values(self, wish: Filling, workflow: Workflow) -> dict[str, str]:
        for name in wish.values.keys() - workflow.parameters.keys():
            known = ", ".join(workflow.parameters) or "none"
            raise Failure("bad_parameter", f"{wish.name} has no parameter {name[:80]!r}. It has: {known}.")
        return {name: with_dates(value, date.today()) for name, value in (workflow.parameters | wish.values).items()}

    async def _table(self, session: str, path: str) -> Table:
        file = find_file(self._host.storage.home.session_folder(session), path)
        return await trio.to_thread.run_sync(read_table, file, abandon_on_cancel=True)

    async def fit(self, which: TableFor) -> TableFit:
        parameters, table = self.library.open(which.name).parameters, await self._table(which.session, which.path)
        columns = matching_columns(list(parameters), table.header)
        return TableFit(header=table.header, rows=len(table.rows), columns=columns, notes=table.notes)

    async def _rows(self, session: str, wish: Replaying, workflow: Workflow) -> tuple[list[Row], list[str]]:
        if not wish.rows:
            return [], []
        table = await self._table(session, wish.rows)
        open_names = [name for name in workflow.parameters if name not in wish.values]
        columns = choose_columns(open_names, table.header, wish.columns)
        scrub = self._host.toolbox.scrub
        rows = rows_of(table.header, table.rows, table.lines, columns)
        return [Row(row.line, {name: scrub(v) for name, v in row.values.items()}, row.key) for row in rows], table.notes

    def lacking(self, wish: Filling) -> list[Permit]:
        workflow = self.library.open(wish.name)
        return lacking(workflow, self._values(wish, workflow), date.today(), self._standing("", []))

    def _standing(self, session: str, approved: Sequence[Grant]) -> Standing:
        return Standing([*self._permissions.ledger.in_force(session, self._host.hello.profile), *approved])

    async def _permit(
        self,
        run: Run,
        name: str,
        workflow: Workflow,
        values: dict[str, str],
        rows: list[Row],
        approved: Sequence[Grant],
    ) -> None:
        """One card for the whole replay, in place of one for each step."""
        standing = self._standing(run.info.session, approved)
        if permits := lacking(workflow, values | (rows[0].values if rows else {}), date.today(), standing):
            title = f"Allow the replay of {name}{f' for {len(rows):,} rows' if rows else ''}?"
            approved = [*approved, *await self._approve(permits, title, "Allow once", run.job.ask)]
        self._permissions.guard(run.job, run.job.ask).run_grants.update(approved)

    async def _approve(self, permits: list[Permit], title: str, once: str, ask: AskUser) -> list[Grant]:
        """Gives the grants that do not last."""
        if not await approve(permits, title, once, ask):
            return [permit.grant for permit in permits]
        for permit in permits:
            self._permissions.ledger.add(permit.grant.model_copy(update={"profile": self._host.hello.profile}))
        return []

    async def schedule(self, wish: NewSchedule, shown: Sequence[Grant], ask: AskUser) -> ScheduleView:
        values, profile = await self._scrubbed(wish), self._host.hello.profile
        new = Schedule(name=wish.name, profile=profile, cron=wish.cron, values=values, grants=[], since=time.time())
        view_of(new)  # a bad time is refused before anyone is asked
        permits = self.lacking(Filling(name=wish.name, values=values))
        grants = [permit.grant for permit in permits if permit.grant in shown]
        if unseen := [permit for permit in permits if permit.grant not in shown]:
            grants += await self._approve(unseen, f"Let {wish.name} run by itself?", "Allow for this schedule", ask)
        new = new.model_copy(update={"grants": grants, "since": time.time()})
        Timetable(self._host.storage).put(new)
        return view_of(new)

    async def fire(self, schedule: Schedule) -> None:
        """A schedule that cannot start says so in a chat of its own, since nobody is there to be told."""
        wish, session = Replaying(name=schedule.name, values=schedule.values), new_id()
        try:
            run = await self.start(session, wish, Sender(), schedule.grants)
        except Failure as failure:
            ending = Ending("failed", failure.code, failure.message)

            async def report(run: Run) -> Ending:
                run.outlet.save(_opening(run, wish))
                return ending

            self._runner.start(
                run := self._runner.prepare(session, "replay", f"Replay of {wish.name}", Sender()), report
            )
        await run.ended.wait()


def _opening(run: Run, wish: Replaying) -> UserRecord:
    text = " ".join([f"/{wish.name}", *(f"{name}={shlex.quote(value)}" for name, value in wish.values.items())])
    files = [Enclosure(kind="file", label=Path(wish.rows).name, path=wish.rows)] if wish.rows else []
    return UserRecord(run=run.info.id, send=new_id(), text=text, enclosures=files)
