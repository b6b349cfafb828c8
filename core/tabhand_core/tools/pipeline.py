"""The one way that a tool is called: validate, permit, run, scrub, bound."""

import logging
import math
import secrets
import traceback
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from typing import Any

import trio
from pydantic import JsonValue, ValidationError

from tabhand_core.context.tokens import head, weight
from tabhand_core.failure import Failure
from tabhand_core.protocol.approvals import Card, Question
from tabhand_core.protocol.tools import ToolOutput
from tabhand_core.tools.tool import AskUser, Call, Guard, Job, Result, Tool, Untrusted
from tabhand_core.tools.untrusted import render

SILENCE_SECONDS = 60
CLEANUP_SECONDS = 1
PREVIEW_CHARS = 1_500
log = logging.getLogger(__name__)

ToolSource = Callable[[], Sequence[Tool[Any]]]


@asynccontextmanager
async def open_job(job: Job) -> AsyncIterator[Job]:
    try:
        yield job
    finally:
        with trio.move_on_after(CLEANUP_SECONDS, shield=True):
            await job.cleanup.aclose()


@dataclass
class Toolbox:
    guard: Callable[[Job, AskUser], Guard]
    scrub: Callable[[str], str]  # removes the values of stored secrets
    load_secrets: Callable[[], Awaitable[None]] = trio.lowlevel.checkpoint_if_cancelled  # brings `scrub` up to date
    sources: list[ToolSource] = field(default_factory=list)

    def add(self, *tools: Tool[Any]) -> None:
        self.sources.append(lambda: tools)

    def tools(self) -> dict[str, Tool[Any]]:
        """All that exist now, by name. A run keeps its own choice of them."""
        return {tool.name: tool for source in self.sources for tool in source()}

    async def call(
        self,
        job: Job,
        offered: dict[str, Tool[Any]],
        name: str,
        arguments: dict[str, JsonValue],
        *,
        on_progress: Callable[[str], None] = lambda text: None,
        turn: str = "",
        call_id: str = "",
    ) -> ToolOutput:
        """Gives exactly one output, unless it is cancelled. The caller records it."""
        silence = trio.CancelScope(relative_deadline=SILENCE_SECONDS)

        def progress(text: str) -> None:
            if silence.deadline != math.inf:
                silence.relative_deadline = SILENCE_SECONDS
            if text:
                on_progress(self.scrub(text))

        async def ask(question: Card | Question) -> str | None:
            silence.deadline = math.inf
            try:
                return await job.ask(question)
            finally:
                job.answered_at = trio.current_time()
                silence.relative_deadline = SILENCE_SECONDS

        if not (tool := offered.get(name)):
            missing = f"There is no tool {name!r}. Use one of: {', '.join(offered)}."
            return self._finish(job, Result([missing], error="unknown_tool"), paged=True)
        unknown = f"No answer in {SILENCE_SECONDS} s. It may or may not have happened: look before trying again."
        result = Result([unknown], error="outcome_unknown")
        with silence:
            await self.load_secrets()
            call = Call(job, self.guard(job, ask), ask, progress, turn, call_id, self.scrub)
            result = await run_tool(tool, arguments, call)
        return self._finish(job, result, paged=tool.paged)

    def _finish(self, job: Job, result: Result, *, paged: bool) -> ToolOutput:
        parts = [Untrusted(self.scrub(p.text)) if isinstance(p, Untrusted) else self.scrub(p) for p in result.parts]
        text = render(parts)
        if not paged and weight(text) > job.result_chars:
            text = render(_spill(job, parts))
        return ToolOutput(
            text=f"{result.error}: {text}" if result.error else text,
            images=list(result.images) if job.images else [],
            error=result.error,
            summary=self.scrub(result.summary),
            detail={key: self._scrub_json(value) for key, value in result.detail.items()},
        )

    def _scrub_json(self, value: JsonValue) -> JsonValue:
        if isinstance(value, dict):
            return {key: self._scrub_json(item) for key, item in value.items()}
        if isinstance(value, list):
            return [self._scrub_json(item) for item in value]
        return self.scrub(value) if isinstance(value, str) else value


async def run_tool(tool: Tool[Any], arguments: dict[str, JsonValue], call: Call) -> Result:
    """Only for a call that is already in the pipeline."""
    try:
        checked = tool.arguments.model_validate(arguments)
    except ValidationError as error:
        return Result([f"{describe_invalid(error)}. Correct it and call again."], error="bad_arguments")
    try:
        return await tool.run(checked, call)
    except Failure as failure:
        return Result.of(failure)
    except Exception as error:
        # The exception's own words may quote a page, and logs hold no page text.
        log.error("%s in %s\n%s", type(error).__name__, tool.name, "".join(traceback.format_tb(error.__traceback__)))
        cause = error.strerror if isinstance(error, OSError) else type(error).__name__
        return Result([f"The tool broke ({cause}). It may have partly run: look before trying again."], error="fault")


def describe_invalid(error: ValidationError) -> str:
    """Names the first few faults without repeating the input."""
    faults = error.errors(include_input=False, include_url=False)[:4]
    return "; ".join(f"{'.'.join(map(str, fault['loc'])) or 'value'}: {fault['msg']}" for fault in faults)


def _spill(job: Job, parts: Sequence[str | Untrusted]) -> list[str | Untrusted]:
    whole = "\n".join(part.text if isinstance(part, Untrusted) else part for part in parts)
    name = f"results/{secrets.token_hex(4)}.txt"
    file = job.folder / name
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(whole, encoding="utf-8")
    except OSError as error:
        where = f"The rest could not be saved: {error.strerror}."
    else:
        where = f"file: {file if job.outside else name}"
    start = head(whole, min(PREVIEW_CHARS, job.result_chars // 2))
    return [f"The result has {len(whole):,} characters, and starts:", Untrusted(start), where]
