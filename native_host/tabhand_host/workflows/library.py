"""The user's workflows, one file each, over the built-in ones."""

import re
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from tabhand_core.browser.credentials import without_credentials
from tabhand_core.failure import Failure
from tabhand_core.permissions.origins import origin_of
from tabhand_core.protocol.records import RunInfo, UserRecord
from tabhand_core.protocol.workflows import SavedWorkflow, SaveWorkflow, WorkflowView
from tabhand_core.sessions.files import find_file
from tabhand_core.sessions.naming import shorten
from tabhand_core.workflows.definition import MOST_STEPS, Step, Workflow
from tabhand_core.workflows.generalising import Generaliser
from tabhand_core.workflows.recording import Recording
from tabhand_host.home import BUNDLE, write_private
from tabhand_host.storage import Storage
from tabhand_host.store.runs import RunStore
from tabhand_host.store.sessions import SessionStore
from tabhand_host.workflows.journal import StoredJournal
from tabhand_host.workflows.timetable import Timetable
from tabhand_host.workflows.workflow_file import MOST_BYTES, parse, written

BUILT_IN = BUNDLE / "default/workflows"
_NAME = re.compile(r"[^\W_][\w-]{0,63}")


@dataclass(frozen=True)
class Library:
    storage: Storage

    def own_file(self, name: str) -> Path:
        if not _NAME.fullmatch(name):
            raise Failure("bad_name", "A workflow's name is up to 64 letters, digits, hyphens or underscores.")
        return self.storage.home.folder("workflows") / f"{name}.yaml"

    def file(self, name: str) -> Path:
        """By its exact name, which also names its journal, even where the disk ignores case."""
        for file in (self.own_file(name), BUILT_IN / f"{name}.yaml"):
            if file.name in (each.name for each in file.parent.glob("*.yaml")):
                return file
        raise Failure("no_workflow", f"There is no workflow {name!r}. `tabhand workflow list` shows them.")

    def uploads(self, name: str) -> Path:
        return self.own_file(name).with_suffix(".files")

    def source(self, name: str) -> bytes:
        with _naming_faults(), self.file(name).open("rb") as stream:
            return stream.read(MOST_BYTES + 1)

    def open(self, name: str) -> Workflow:
        return parse(self.source(name), str(self.file(name)))

    def write(self, name: str, text: str) -> None:
        parse(text, name)
        with _naming_faults():
            write_private(self.own_file(name), text)

    def views(self) -> list[WorkflowView]:
        files = [*self.storage.home.folder("workflows").glob("*.yaml"), *BUILT_IN.glob("*.yaml")]
        return [self.view(name) for name in sorted({file.stem for file in files if _NAME.fullmatch(file.stem)})]

    def view(self, name: str) -> WorkflowView:
        file, schedules = self.file(name), Timetable(self.storage).views(name)
        view = WorkflowView(name=name, file=str(file), built_in=file.parent == BUILT_IN, schedules=schedules)
        try:
            workflow = self.open(name)
        except Failure as failure:
            return view.model_copy(update={"fault": failure.message})
        about = {"description": workflow.description, "steps": len(workflow.steps), "parameters": workflow.parameters}
        return view.model_copy(update=about)

    def remove(self, name: str) -> None:
        if (file := self.file(name)).parent == BUILT_IN:
            raise Failure("built_in", f"{name} comes with Tabhand, and cannot be removed.")
        with _naming_faults():
            file.unlink()
        shutil.rmtree(self.uploads(name), ignore_errors=True)
        Timetable(self.storage).remove(name)
        StoredJournal(self.storage, name).clear()

    def save(self, wish: SaveWorkflow) -> SavedWorkflow:
        if self.own_file(wish.name).exists() and not wish.replace:
            raise Failure("name_taken", f"There is a workflow {wish.name} already. Choose another name, or replace it.")
        run = self._run_to_save(wish)
        records = list(SessionStore(self.storage).records(wish.session))
        own, before, recording = [r for r in records if r.run == run.id], Recording(), Recording()
        recording.add(own)
        done, url = recording.steps(), ""
        if done and done[0].step.action in ("go", "open") and not any(d.step.action == "switch" for d in done):
            url = done.pop(0).step.values[0]
        elif not recording.url:  # it went on in the tab of an earlier run
            before.add(record for record in records if record.seq < own[0].seq)
        url = url or recording.shareable(recording.url or before.here)
        if not (0 < len(done) <= MOST_STEPS and origin_of(url)):
            why = f"has over {MOST_STEPS:,} steps" if len(done) > MOST_STEPS else "did nothing in a page but look"
            raise Failure("not_replayable", f"That run {why}, so it cannot be a workflow.")
        words = RunStore(self.storage).typed(wish.session)
        general = Generaliser(words, date.fromtimestamp(run.started))
        steps = general.steps(done, origin_of(url) or "")
        task = next((record.text for record in own if isinstance(record, UserRecord)), "")
        # The task may spell out what went into a sensitive field.
        description = "" if recording.withheld else without_credentials(shorten(task, 160))
        workflow = Workflow(description=description, url=url, parameters=general.parameters, steps=steps)
        self.keep_uploads(wish.name, steps, wish.session)
        self.write(wish.name, written(workflow))
        return SavedWorkflow(workflow=self.view(wish.name), notes=list(dict.fromkeys(recording.notes + general.notes)))

    def _run_to_save(self, wish: SaveWorkflow) -> RunInfo:
        SessionStore(self.storage).existing(wish.session)
        runs = [run for run in RunStore(self.storage).of_session(wish.session) if run.kind != "compaction"]
        runs = runs[: 1 + next((at for at, run in enumerate(runs) if run.id == wish.run), len(runs))]
        if not runs or runs[-1].kind != "chat":
            raise Failure("not_replayable", "Only a run of the assistant can be saved, and that one is a replay.")
        if runs[-1].status != "completed":
            raise Failure("not_replayable", f"That run is {runs[-1].status}. Only a completed one can be saved.")
        return runs[-1]

    def keep_uploads(self, name: str, steps: Sequence[Step], session: str) -> None:
        """The chat may be deleted. What a run downloads or extracts, its replay gets anew."""
        made = [step.value for step in steps if step.action == "extract"]
        for path in (path for step in steps if step.action == "upload" for path in step.values if path not in made):
            folder = self.storage.home.session_folder(session).resolve()
            file = find_file(folder, path)
            copy = self.uploads(name) / file.relative_to(folder)
            if not file.is_relative_to(folder / "downloads"):
                with _naming_faults():
                    copy.parent.mkdir(parents=True, exist_ok=True)
                    shutil.copyfile(file, copy)

    def lend_uploads(self, name: str, folder: Path) -> None:
        if self.uploads(name).is_dir():
            with _naming_faults():
                shutil.copytree(self.uploads(name), folder, dirs_exist_ok=True)


@contextmanager
def _naming_faults() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise Failure("cannot_write", f"{error.filename or 'A file'} could not be used: {error.strerror}.") from None
