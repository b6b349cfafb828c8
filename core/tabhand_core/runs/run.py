"""One run while it lasts, whatever drives it: a model, or a workflow."""

import logging
import traceback
from collections import deque
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol, TypeVar

import trio
from pydantic import JsonValue

from tabhand_core.failure import Failure
from tabhand_core.model import Delta, ToolCall
from tabhand_core.protocol.approvals import Card, Question
from tabhand_core.protocol.chat import MessageTab
from tabhand_core.protocol.records import EndStatus, Record, ResultRecord, RunInfo, TurnRecord, UserRecord
from tabhand_core.protocol.tools import ToolOutput
from tabhand_core.runs.ask_user import ASK_USER
from tabhand_core.sessions.files import save_images
from tabhand_core.sessions.naming import new_id
from tabhand_core.tools.pipeline import Toolbox, open_job
from tabhand_core.tools.tool import Job, Tool

log = logging.getLogger(__name__)
R = TypeVar("R", bound=Record)


@dataclass(frozen=True)
class Sent:
    """A message that was accepted, and is not yet in the history."""

    record: UserRecord  # as yet without the snapshots of its tabs
    tab: MessageTab | None = None
    tabs: Sequence[MessageTab] = ()
    url: str = ""  # a page to go to first


@dataclass(frozen=True)
class Ending:
    status: EndStatus
    code: str = ""
    reason: str = ""


class Outlet(Protocol):
    """Where a run's work goes: to the store, and then to whoever is watching."""

    def save(self, record: R) -> R:
        """Gives it back with its number, once it is committed."""
        ...

    def announce(self, info: RunInfo) -> None: ...

    def stream(self, turn: str, delta: Delta) -> None: ...

    def progress(self, turn: str, call: str, text: str) -> None: ...

    def queue(self, texts: Sequence[str]) -> None: ...


Driver = Callable[["Run"], Awaitable[Ending]]


class Run:
    """Working, waiting and compacting follow each other freely. After cancelling comes only an end."""

    def __init__(self, info: RunInfo, job: Job, toolbox: Toolbox, outlet: Outlet) -> None:
        self.info, self.job, self.toolbox, self.outlet = info, job, toolbox, outlet
        self.inbox = deque[Sent]()  # each stays until its record is saved
        self.listening = True  # whether a message sent now would still be read
        self.ended = trio.Event()
        self._scope, self._question = trio.CancelScope(), trio.CancelScope()
        self._cancelled = Ending("cancelled")
        self._ask_user, job.ask, job.stop = job.ask, self._ask, self.cancel

    async def drive(self, driver: Driver) -> Ending:
        """Never raises, unless the host itself is ending."""
        try:
            async with open_job(self.job):
                with self._scope:
                    try:
                        return await driver(self)
                    finally:
                        self.listening = False
                return self._cancelled
        except Failure as failure:
            return Ending("failed", failure.code, failure.message)
        except Exception as error:
            # The exception's own words may quote a page, and logs hold no page text.
            log.error("%s in a run\n%s", type(error).__name__, "".join(traceback.format_tb(error.__traceback__)))
            return Ending("failed", "fault", f"Tabhand broke ({type(error).__name__}). Its log has the details.")

    def update(self, **changes: object) -> None:
        if self.info.status == "cancelling":
            changes.pop("status", None)
        if (info := self.info.model_copy(update=changes)) != self.info:
            self.info = info
            self.outlet.announce(info)

    def cancel(self, reason: str = "") -> None:
        if self.listening:
            self.listening, self._cancelled = False, Ending("cancelled", "cancelled", reason)
            self._scope.cancel()
            self.update(status="cancelling")

    def steer(self, sent: Sent) -> None:
        """A user who writes a message while a question is open has answered it that way."""
        self.inbox.append(sent)
        if self.info.kind == "compaction":  # it now owes an answer, and can be continued like any other
            self.update(kind="chat")
        self.job.user_words += filter(None, [sent.record.typed, sent.url])
        self.outlet.queue(self.queued)
        if not sent.record.app:
            self._question.cancel()

    @property
    def queued(self) -> list[str]:
        return [sent.record.text for sent in self.inbox]

    async def perform(self, tool: Tool[Any], arguments: dict[str, JsonValue]) -> ResultRecord:
        """One step of a driver that is no model. It is recorded as a turn, so that a model can carry on from it."""
        await trio.lowlevel.checkpoint_if_cancelled()
        call = ToolCall(id=new_id(), name=tool.name, arguments=arguments)
        turn = self.outlet.save(TurnRecord(run=self.info.id, turn=new_id(), calls=[call]))
        return await self.answer(turn.turn, call, {tool.name: tool})

    async def answer(self, turn: str, call: ToolCall, tools: dict[str, Tool[Any]]) -> ResultRecord:
        """Makes one call of a saved turn, and saves its result. Calls are made in order, one at a time."""
        if call.malformed is not None:
            complaint = "bad_arguments: They were not a whole JSON object. Call again, with less if it was cut off."
            output = ToolOutput(text=complaint, error="bad_arguments")
        elif call.name == ASK_USER.name and any(not sent.record.app for sent in self.inbox):
            output = ToolOutput(text="Not asked: the user has just written. Read that, and ask again if need be.")
        else:
            output = await self.toolbox.call(
                self.job,
                tools,
                call.name,
                call.arguments,
                on_progress=lambda text: self.outlet.progress(turn, call.id, text),
                turn=turn,
                call_id=call.id,
            )
        if output.error:
            # The run's end may be what broke the call, and then nobody knows how far it got.
            await trio.lowlevel.checkpoint_if_cancelled()
        result = ResultRecord(
            run=self.info.id,
            turn=turn,
            call=call.id,
            tool=call.name,
            text=output.text,
            images=save_images(self.job.folder, output.images),
            error=output.error,
            summary=output.summary,
            detail=output.detail,
        )
        return self.outlet.save(result)

    async def _ask(self, question: Card | Question) -> str | None:
        self.update(status="waiting")
        try:
            if isinstance(question, Card):
                return await self._ask_user(question)
            with trio.CancelScope() as self._question:
                return await self._ask_user(question)
            return ""
        finally:
            self.update(status="working")
