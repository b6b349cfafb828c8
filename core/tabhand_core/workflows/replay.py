"""Drives a run through a workflow, once or once for each row."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import islice

from tabhand_core.protocol.base import Wire
from tabhand_core.protocol.records import TurnRecord
from tabhand_core.protocol.workflows import Replaying
from tabhand_core.runs.run import Ending, Run
from tabhand_core.sessions.naming import new_id
from tabhand_core.workflows.definition import LOOKING, MOVING, Step, Workflow
from tabhand_core.workflows.performing import Numbered, Performer
from tabhand_core.workflows.permits import sites_of
from tabhand_core.workflows.placeholders import fill, fill_url, names_in
from tabhand_core.workflows.rows import Journal, Mark, Row, Sorting, digest


class Place(Wire):
    """A step of one pass, with the values that the pass has by then."""

    step: int = 0
    values: dict[str, str] = {}
    row: str = ""  # its key in the journal


class Stop(Place):
    acted: bool  # the step was done, and what it expects did not hold
    code: str
    why: str


@dataclass
class Replay:
    run: Run
    name: str
    workflow: Workflow
    performer: Performer
    on_stop: Callable[[Stop], None]
    notes: Sequence[str]  # on its table
    read: dict[str, str] = field(default_factory=dict)

    async def once(self, start: Place) -> Ending:
        if stop := await self._pass(start):
            return self._stopped(stop, "")
        count = len(self.workflow.steps)
        values = [f"\n- {name}: {_code(value)}" for name, value in self.read.items()]
        return self._completed(f"{'Its one step' if count == 1 else f'All {count} steps'} held.{''.join(values)}")

    async def each(self, rows: Sequence[Row], journal: Journal, wish: Replaying, start: Place) -> Ending:
        """`start` holds the values that all rows share, or the place from which one row is finished first."""
        shared = dict(start.values)
        sorting = Sorting(rows, journal, self.run.job.ask, digest(sorted(wish.values.items())))
        if start.row and (stop := await self._row(start, sorting)):
            return self._stopped(stop, "In the repaired row: ")
        await sorting.settle_repeats(wish.repeated)
        await sorting.settle_unknown(wish.unknown)
        marks = journal.read()
        due = [row for row in rows if row.key not in marks]
        for count, row in enumerate(due):
            if stop := await self._row(Place(values=shared | row.values, row=row.key), sorting):
                tally = f" {count:,} of {len(due):,} rows were sent. Run it again to go on: none is sent twice."
                return self._stopped(stop, f"In the row on {row}: ", tally)
        unknown = [row for row in rows if row.key in marks and marks[row.key].state == "begun"]
        skipped = len(rows) - len(due) - len(unknown)
        tally = f"Sent {len(due):,} of {len(rows):,} rows." + f" Skipped {skipped:,} sent before." * bool(skipped)
        if unknown:
            which = "; ".join(map(str, unknown[:5])) + f" and {len(unknown) - 5} more" * (len(unknown) > 5)
            remedy = "Look at the site, then run it again and answer, or give --unknown skip or --unknown send."
            return Ending("failed", "rows_unknown", f"{tally} Begun, and not seen to end: {which}. {remedy}")
        journal.write([row.key for row in rows], Mark(state="sent", table=sorting.table, given=sorting.given))
        return self._completed(tally + "".join(f"\n- {_code(note)}" for note in self.notes))

    async def _row(self, start: Place, sorting: Sorting) -> Stop | None:
        mark = partial(sorting.journal.write, [start.row])
        self.performer.before_sending = partial(mark, Mark(state="begun"))
        if not (stop := await self._pass(start)):
            mark(Mark(state="sent", given=sorting.given))
        elif not self.performer.trail.touched:
            mark(None)
        return stop

    async def _pass(self, start: Place) -> Stop | None:
        values, course, job = dict(start.values), self.workflow.course, self.run.job
        today, own_words = self.performer.today, list(job.user_words)
        self.performer.trail.touched = start.step > 0
        # What the user's workflow and table say is the user's own. What was read from a page is not.
        given = {name: value for name, value in values.items() if name in self.workflow.parameters}
        texts = [text for step in course for text in step.values]
        job.user_words += [form(text, given, today) for text in texts for form in (fill, fill_url)]
        sites = sites_of(self.workflow, given, today)
        steps = list(enumerate(course))[start.step :]
        if start.step and (shown := course[start.step - 1].expect).text and not shown.dialog:
            # The assistant did that step, and its word for it is not enough.
            steps.insert(0, (start.step - 1, Step(action="wait", value=shown.text)))
        try:
            for number, step in steps:
                if not step.expect.dialog and [later.action for later in course[number + 1 :][:1]] == ["dialog"]:
                    step = step.model_copy(update={"expect": step.expect.model_copy(update={"dialog": "any"})})
                used = {name: values[name] for text in step.texts() for name in names_in(text)}
                acting = (later for later in course[number + 1 :] if later.action not in (*LOOKING, "extract"))
                leaves, last = all(later.action in MOVING for later in islice(acting, 1)), number == len(course) - 1
                numbered = Numbered(number=number, step=step, site=sites[number], values=used, last=last, leaves=leaves)
                result = await self.run.perform(self.performer.tool, numbered.model_dump(exclude_defaults=True))
                if result.error:
                    why = str(result.detail.get("why") or result.text.partition("\n")[0])
                    acted = self.performer.acted or number < start.step
                    place = {"step": number, "values": values, "row": start.row}
                    return Stop.model_validate(place | {"acted": acted, "code": result.error, "why": why})
                if file := result.detail.get("file"):
                    self.read["file"] = str(job.folder / str(file))
                if step.into:
                    values[step.into] = self.read[step.into] = str(result.detail["read"])
        finally:
            job.user_words[:] = own_words
        return None

    def _stopped(self, stop: Stop, where: str, tally: str = "") -> Ending:
        self.on_stop(stop)
        step = fill(str(self.workflow.course[stop.step]), stop.values, self.performer.today)
        which = f"step {stop.step} of {len(self.workflow.steps)} ({step})" if stop.step else "its first page"
        return Ending("failed", stop.code, f"{where}{'stopped' if where else 'Stopped'} at {which}. {stop.why}{tally}")

    def _completed(self, report: str) -> Ending:
        text = f"Replayed {_code(self.name)}, with no model. {report}"
        self.run.outlet.save(TurnRecord(run=self.run.info.id, turn=new_id(), text=text))
        return Ending("completed")


def _code(text: str) -> str:
    """So that it stays text in Markdown."""
    ticks = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{ticks} {text} {ticks}" if len(ticks) > 1 else f"`{text}`"
