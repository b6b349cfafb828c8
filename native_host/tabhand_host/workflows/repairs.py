"""Hands a step that stopped a replay to the assistant, and writes what it did into the workflow."""

from datetime import date

from tabhand_core.failure import Failure
from tabhand_core.protocol.chat import Draft
from tabhand_core.protocol.records import RunInfo
from tabhand_core.protocol.workflows import ReplayState
from tabhand_core.runs.run import Run
from tabhand_core.sessions.naming import new_id
from tabhand_core.workflows.definition import Expect, Step, Workflow
from tabhand_core.workflows.generalising import Generaliser
from tabhand_core.workflows.permits import sites_of
from tabhand_core.workflows.placeholders import fill
from tabhand_core.workflows.recording import Recording
from tabhand_core.workflows.replay import Place, Stop
from tabhand_core.workflows.rows import Mark, digest
from tabhand_host.chat.news import News
from tabhand_host.chat.runner import Runner, Sender
from tabhand_host.chat.sending import Sending
from tabhand_host.host import Host
from tabhand_host.workflows.journal import StoredJournal
from tabhand_host.workflows.replays import Replayed, Replays
from tabhand_host.workflows.workflow_file import written


class Repairs:
    def __init__(self, host: Host) -> None:
        self._host, self._news, self._replays = host, host.service(News), host.service(Replays)

    def state(self, session: str) -> ReplayState:
        if not (last := self._replays.shelf(session).get("last")):
            return ReplayState()
        step = last.stop.step if last.stop else None
        repaired = bool(step and self._repairing_runs(session, last))
        return ReplayState(name=last.wish.name, step=step, rows=bool(last.wish.rows), repaired=repaired)

    async def again(self, session: str) -> Run:
        if not (last := self._replays.shelf(session).get("last")):
            raise Failure("no_replay", "No workflow was replayed in that chat.")
        return await self._replays.start(session, last.wish, Sender())

    async def hand_over(self, session: str, sender: Sender) -> Run:
        last, stop, workflow = self._stopped(session)
        # The message counts as the user's own words, so what was read from a page stays out of it.
        given = {name: value for name, value in stop.values.items() if name in workflow.parameters}
        step = fill(str(workflow.course[stop.step]), given, date.today())
        task = (
            "That was done, but did not lead where it used to. Do not do it again: do only what is still missing of it"
            if stop.acted
            else "The page has changed. Look at it, and do what that step was meant to do"
        )
        text = f"The workflow {last.wish.name} stopped at step {stop.step}: {step}. {task}. Leave the steps after it."
        if stop.row:  # the assistant may send the row
            StoredJournal(self._host.storage, last.wish.name).write([stop.row], Mark(state="begun"))
        return await self._host.service(Sending).ask(session, new_id(), Draft(text=text), "", sender)

    async def keep(self, session: str, sender: Sender) -> Run:
        """Then goes on from the step after it."""
        last, stop, workflow = self._stopped(session)
        runs, recording = {run.id for run in self._repairing_runs(session, last)}, Recording()
        recording.add(record for record in self._news.sessions.records(session) if record.run in runs)
        general = Generaliser(self._news.runs.typed(session), date.today(), dict(stop.values), fixed=True)
        new = general.steps(recording.steps(), sites_of(workflow, stop.values, date.today())[stop.step])
        if not new:
            where = self._replays.library.file(last.wish.name)
            raise Failure("no_repair", f"The assistant has completed no step to keep. You can edit {where} yourself.")
        old = workflow.steps[stop.step - 1]
        if old.expect.text and not new[-1].expect.text:  # a repair never leaves less checked
            new[-1] = new[-1].model_copy(update={"expect": new[-1].expect.model_copy(update={"text": old.expect.text})})
        kept: list[Step] = [old.model_copy(update={"expect": Expect()})] if stop.acted else []
        steps = [*workflow.steps[: stop.step - 1], *kept, *new, *workflow.steps[stop.step :]]
        self._replays.library.keep_uploads(last.wish.name, new, session)
        self._replays.library.write(last.wish.name, written(workflow.model_copy(update={"steps": steps})))
        following = stop.step + len(kept) + len(new)
        at = Place(step=following, values=general.values, row=stop.row)
        return await self._replays.start(session, last.wish, sender, at=at)

    def _stopped(self, session: str) -> tuple[Replayed, Stop, Workflow]:
        last = self._replays.shelf(session).get("last")
        if not (last and last.stop and last.stop.step):
            raise Failure("no_replay", "No replay has stopped at a step in that chat.")
        workflow = self._replays.library.open(last.wish.name)
        if digest(workflow.model_dump()) != last.workflow:
            raise Failure("workflow_changed", f"{last.wish.name} has been changed since. Run it again.")
        mark = StoredJournal(self._host.storage, last.wish.name).read().get(last.stop.row)
        if mark and mark.state == "sent":
            raise Failure("row_sent", "Another run has sent that row since, so it is not taken up again.")
        if self._host.service(Runner).last_tabs.get(session) is None:
            raise Failure("no_tab", "The replay's tab is not in this browser any more. Run the workflow again.")
        return last, last.stop, workflow

    def _repairing_runs(self, session: str, last: Replayed) -> list[RunInfo]:
        runs = self._news.runs.of_session(session)
        since = [run for run in runs[[run.id for run in runs].index(last.run) :] if run.kind == "chat"]
        return since if since and since[-1].status == "completed" else []
