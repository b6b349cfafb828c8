"""Where one run's work goes: to the store first, and then to whoever is watching."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

from tabhand_core.failure import Failure
from tabhand_core.model import Delta
from tabhand_core.protocol.chat import QUEUE_CHANGED, STEP_PROGRESS, Queued, StepProgress
from tabhand_core.protocol.records import CompactionRecord, Record, RunInfo, TurnRecord
from tabhand_core.runs.run import R
from tabhand_host.chat.hooks import ChatHooks
from tabhand_host.chat.news import News
from tabhand_host.chat.previews import Previews
from tabhand_host.host import Host


class HostOutlet:
    def __init__(self, host: Host, info: RunInfo, listener: Callable[[Record], object]) -> None:
        self._host, self._news, self._info, self._listener = host, host.service(News), info, listener
        self.previews = Previews(host, info.session, info.id)

    def save(self, record: R) -> R:
        saved: R = self._news.sessions.append(self._info.session, _with_html(record))
        if isinstance(saved, TurnRecord):
            self.previews.drop()
        self._news.saved(self._info, saved)
        self._listener(saved)
        return saved

    def announce(self, info: RunInfo) -> None:
        if (info.kind, info.status, info.usage) != (self._info.kind, self._info.status, self._info.usage):
            with suppress(Failure):  # Stop must work on a full disk, and the run's end stores it all again
                self._news.runs.update(info)
        self._info = info
        self._news.run_changed(info)

    def stream(self, turn: str, delta: Delta) -> None:
        self.previews.add(turn, delta)
        for hook in self._host.service(ChatHooks).streaming:
            hook(self._info.session, turn, delta)

    def progress(self, turn: str, call: str, text: str) -> None:
        step = StepProgress(session=self._info.session, run=self._info.id, turn=turn, call=call, text=text)
        self._host.broadcast(STEP_PROGRESS, step)

    def queue(self, texts: Sequence[str]) -> None:
        self._host.broadcast(QUEUE_CHANGED, Queued(session=self._info.session, texts=list(texts)))


def _with_html(record: Record) -> Any:
    if not isinstance(record, TurnRecord | CompactionRecord):
        return record
    from tabhand_host.markdown import render

    return record.model_copy(update={"html": render(record.text if isinstance(record, TurnRecord) else record.summary)})
