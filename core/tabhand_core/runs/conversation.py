"""The loop: read new messages, make room, ask the model, make its calls."""

import json
from collections import deque
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import trio

from tabhand_core.context.compaction import compact, should_compact, should_trim
from tabhand_core.context.thread import Thread
from tabhand_core.context.tokens import compaction_point, preamble_tokens, result_chars, total_usage
from tabhand_core.failure import Failure
from tabhand_core.model import Delta, Effort, Model, Request, ToolCall
from tabhand_core.protocol.records import NoteRecord, Record, ResultRecord, TrimRecord, TurnRecord
from tabhand_core.runs.enclosures import PageReader
from tabhand_core.runs.run import Ending, Run
from tabhand_core.sessions.files import load_images
from tabhand_core.sessions.naming import new_id
from tabhand_core.tools.schema import spec_of
from tabhand_core.tools.tool import Tool

MOST_REPEATS = 4  # failures of one call among the last `RECENT_CALLS`, with no success of it between them
RECENT_CALLS = 12


@dataclass(frozen=True)
class Setup:
    """What is frozen when a run starts."""

    model: Model
    effort: Effort
    system: str
    tools: dict[str, Tool[Any]]
    rounds: int


class Conversation:
    """`history` is the records that the newest compaction kept, and all since."""

    def __init__(self, run: Run, setup: Setup, history: Iterable[Record]) -> None:
        self._run, self._setup, self._model = run, setup, setup.model
        self._specs = [spec_of(tool) for tool in setup.tools.values()]
        self._recent_failures = deque[str | None](maxlen=RECENT_CALLS)
        self._thread = Thread(
            setup.model.name,
            preamble_tokens(setup.system, self._specs),
            lambda images: load_images(run.job.folder, images) if run.job.images else [],
        )
        for record in history:
            self._thread.add(record)

    async def converse(self) -> Ending:
        rounds, was_empty = 0, False
        while True:
            if self._run.inbox:
                await self._read_inbox(steering=rounds > 0)
                rounds = 0
            turn = await self._take_turn()
            rounds += 1
            repeated = [call.name for call in turn.calls if self._repeats(call, await self._answer(turn, call))]
            if self._run.inbox:
                continue
            if repeated:
                return Ending("stopped", "repeating", f"The same {repeated[0]} call failed {MOST_REPEATS} times.")
            if not turn.calls:
                if turn.cut_off:
                    return Ending("stopped", "cut_off", "The reply reached the model's reply budget.")
                if turn.text.strip():
                    return Ending("completed")
                if was_empty:
                    return Ending("failed", "empty_reply", "The model replied with nothing. Try another model.")
                self._note("Your reply was empty. Go on with the task, or give your answer.")
            was_empty = not turn.calls
            if rounds >= self._setup.rounds:
                return Ending("stopped", "round_limit", f"The run reached its limit of {rounds} rounds.")

    async def resume(self) -> Ending:
        self._note("The last run ended early, and the user wants you to continue. Old refs and tab ids are void.")
        return await self.converse()

    async def compact_now(self) -> Ending:
        self._run.update(count=self._thread.count)
        await self._compact()
        return await self.converse() if self._run.inbox else Ending("completed")

    async def _read_inbox(self, *, steering: bool) -> None:
        run, reader = self._run, PageReader(self._run, "app_snapshot" in self._setup.tools)
        while run.inbox:
            record, pages = run.inbox[0].record, await reader.read(run.inbox[0], steering=steering)
            self._save(record.model_copy(update={"enclosures": [*pages, *record.enclosures]}))
            run.inbox.popleft()
            run.outlet.queue(run.queued)
        self._recent_failures.clear()

    async def _take_turn(self) -> TurnRecord:
        await trio.lowlevel.checkpoint_if_cancelled()
        point = compaction_point(self._model.abilities)
        if should_trim(self._thread, point):
            self._save(TrimRecord(run=self._run.info.id))
        self._run.update(count=self._thread.count, point=point)
        if should_compact(self._thread, point):
            await self._compact()
        try:
            return await self._ask_model()
        except Failure as failure:
            if failure.code != "overflow" or not self._thread.entries:
                raise
        await self._compact()
        return await self._ask_model()

    async def _ask_model(self) -> TurnRecord:
        run, setup, written = self._run, self._setup, list[str]()
        turn = TurnRecord(run=run.info.id, turn=new_id(), model=self._model.name)

        def hear(delta: Delta) -> None:
            if delta.kind == "restart":
                written.clear()
            elif delta.kind == "text":
                written.append(delta.text)
            run.outlet.stream(turn.turn, delta)

        request = Request(setup.system, self._thread.messages(), self._specs, setup.effort, cache_key=run.job.session)
        try:
            completion = await self._model.complete(request, hear)
        except (Failure, trio.Cancelled):
            if text := "".join(written).strip():  # the user has read it, so it stays
                with suppress(Failure):
                    self._save(turn.model_copy(update={"text": text, "cut_off": True}))
            raise
        # The server may have named a smaller window meanwhile, and a result that does not fit it is never read.
        run.job.page_chars = run.job.result_chars = result_chars(self._model.abilities)
        message = completion.message
        said = {"text": message.text, "thinking": message.thinking, "calls": list(message.calls)}
        about = {"replay": message.replay, "usage": completion.usage, "cut_off": completion.cut_off}
        turn = turn.model_copy(update=said | about)
        self._save(turn)
        run.update(usage=total_usage(run.info.usage, turn.usage), count=self._thread.count)
        return turn

    async def _answer(self, turn: TurnRecord, call: ToolCall) -> ResultRecord:
        await trio.lowlevel.checkpoint_if_cancelled()
        result = await self._run.answer(turn.turn, call, self._setup.tools)
        self._thread.add(result)
        return result

    def _repeats(self, call: ToolCall, result: ResultRecord) -> bool:
        key, recent = call.name + json.dumps(call.arguments, sort_keys=True), self._recent_failures
        while not result.error and key in recent:
            recent.remove(key)
        recent.append(key if result.error else None)
        return recent.count(key) >= MOST_REPEATS

    async def _compact(self) -> None:
        run = self._run
        run.update(status="compacting")
        record = await compact(self._thread, self._model, run.info.id, self._setup.effort)
        self._save(record)
        run.update(status="working", count=self._thread.count, usage=total_usage(run.info.usage, record.usage))

    def _note(self, text: str) -> None:
        self._save(NoteRecord(run=self._run.info.id, text=text))

    def _save(self, record: Record) -> None:
        self._thread.add(self._run.outlet.save(record))
