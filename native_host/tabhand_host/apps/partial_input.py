"""Shows a page its tool's arguments while the model is still writing them."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace

import trio
from pydantic_core import from_json

from tabhand_core.apps.declared import object_at, resource_of
from tabhand_core.apps.ports import ServerCall
from tabhand_core.failure import Failure
from tabhand_core.model import Delta
from tabhand_core.protocol.approvals import Card, Question
from tabhand_core.protocol.records import Record, ResultRecord, TurnRecord
from tabhand_core.servers.tools import need_of
from tabhand_host.apps.calls import Calls
from tabhand_host.apps.runtime import Runtime
from tabhand_host.chat.hooks import ToolOffer
from tabhand_host.host import Host

BEAT_SECONDS = 0.1
MOST_PARTIAL_CHARS = 500_000


@dataclass(eq=False)
class Written:
    call: ServerCall
    text: str = ""
    open: bool = True  # the model may add to it
    due: bool = False
    shown: bool = False


@dataclass
class Streams:
    """One run's calls, from their first piece until they have a result. None stands for a call without a page."""

    offer: ToolOffer
    calls: dict[tuple[str, str], Written | None] = field(default_factory=dict)


class PartialInput:
    def __init__(self, host: Host) -> None:
        self._host, self._runtime, self._calls = host, host.service(Runtime), host.service(Calls)
        self._runs: dict[str, Streams] = {}

    def on_offer(self, offer: ToolOffer) -> None:
        def end() -> None:
            self._close(streams, lambda call: True)
            if self._runs.get(offer.job.session) is streams:
                del self._runs[offer.job.session]

        self._runs[offer.job.session] = streams = Streams(offer)
        offer.job.cleanup.callback(end)

    def on_delta(self, session: str, turn: str, delta: Delta) -> None:
        if not (streams := self._runs.get(session)):
            return
        if delta.kind == "restart":
            self._close(streams, lambda call: True)
        if delta.kind != "arguments":
            return
        if (turn, delta.call) not in streams.calls:
            streams.calls[turn, delta.call] = self._begin(streams.offer, turn, delta)
        if (written := streams.calls[turn, delta.call]) and len(written.text) < MOST_PARTIAL_CHARS:
            written.text += delta.text
            if not written.due:
                written.due = True
                self._runtime.spawn(lambda: self._show(written))

    def on_saved(self, session: str, record: Record) -> None:
        if not (streams := self._runs.get(session)):
            return
        if isinstance(record, TurnRecord):
            for finished in filter(None, streams.calls.values()):
                finished.open = False
            self._close(streams, lambda call: call not in [(record.turn, made.id) for made in record.calls])
        elif isinstance(record, ResultRecord):
            if (written := streams.calls.get((record.turn, record.call))) and record.error in (None, "tool_failed"):
                written.shown = False  # its page has had the result
            self._close(streams, lambda call: call == (record.turn, record.call))

    def _begin(self, offer: ToolOffer, turn: str, delta: Delta) -> Written | None:
        tool = offer.tools.get(delta.tool)
        found = self._runtime.servers.find_tool(delta.tool) if tool and tool.source else None
        return Written(ServerCall(offer.job, turn, delta.call, *found, {})) if found and resource_of(found[1]) else None

    async def _show(self, written: Written) -> None:
        """A page can pass on what it is shown, so it is shown nothing of a call that would need the user's approval."""
        await trio.sleep(BEAT_SECONDS)
        written.due = False
        with suppress(ValueError, Failure):
            arguments = object_at(from_json(written.text, allow_partial="trailing-strings"))
            call = replace(written.call, arguments=arguments)
            need = need_of(call.server, call.tool, arguments, by_model=True)
            await self._host.toolbox.guard(call.job, _nobody).require(need)
            if written.open:
                written.shown = True
                self._calls.call_started(call, partial=True)

    def _close(self, streams: Streams, matches: Callable[[tuple[str, str]], bool]) -> None:
        for written in filter(None, [streams.calls.pop(call) for call in list(streams.calls) if matches(call)]):
            written.open = False
            if written.shown:
                self._calls.call_dropped(written.call)


async def _nobody(question: Card | Question) -> None:
    return None
