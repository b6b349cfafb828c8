"""Turns records into the messages of a request.

Adding a record only appends, so a provider's prefix cache survives. The two exceptions are records themselves, a trim
and a compaction, which is why the same records always give the same messages.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from pydantic_core import to_json

from tabhand_core.context.tokens import FRAME_TOKENS, message_tokens, text_tokens
from tabhand_core.model import Message, ModelMessage, ToolCall, ToolMessage, UserMessage
from tabhand_core.protocol.records import (
    CompactionRecord,
    NoteRecord,
    Record,
    ResultRecord,
    SavedImage,
    TrimRecord,
    TurnRecord,
    UserRecord,
)
from tabhand_core.protocol.tools import Image

KEPT_SCREENSHOTS = 2  # by a trim
SNAPSHOT_STUB = "[An older snapshot was removed here. A later one shows that page, which may have changed.]"
SCREENSHOT_STUB = "[An old screenshot was here.]"

LoadImages = Callable[[Sequence[SavedImage]], list[Image]]


@dataclass(frozen=True, slots=True)
class Entry:
    record: UserRecord | TurnRecord | ResultRecord | NoteRecord
    message: Message
    tokens: int


class Thread:
    """`model` is the name of the one that will read it: only its own counts say how big the thread is to it."""

    def __init__(self, model: str, preamble: int, load_images: LoadImages) -> None:
        self.preamble = preamble  # the tokens of the system prompt and the tools
        self.entries: list[Entry] = []
        self.compaction: CompactionRecord | None = None
        self.count = preamble  # the last reported usage, plus an estimate of what came since
        self.screenshots = 0
        self._model, self._load_images = model, load_images
        self._calls: dict[str, ToolCall] = {}  # of the newest turn

    def messages(self) -> list[Message]:
        summary = [UserMessage(self.compaction.text)] if self.compaction else []
        return [*summary, *(entry.message for entry in self.entries)]

    def add(self, record: Record) -> None:
        if isinstance(record, CompactionRecord):
            self.compaction, self.count = record, self.count_after(record.text, record.kept_from)
            self._keep([entry for entry in self.entries if entry.record.seq >= record.kept_from])
        elif isinstance(record, TrimRecord):
            self.count = max(self.count - self.trimmable(), self.preamble)
            self._keep(self._trimmed())
        elif isinstance(record, TurnRecord):
            self._add_turn(record)
        elif isinstance(record, ResultRecord):
            images = self._load_images(record.images)
            self.screenshots += bool(images)
            self._append(record, ToolMessage(self._calls[record.call], record.text, images, bool(record.error)))
        elif isinstance(record, UserRecord):
            images = self._load_images([image for enclosure in record.enclosures for image in enclosure.images])
            self._append(record, UserMessage(_words_and_enclosures(record), images))
        else:
            self._append(record, UserMessage(f"[Tabhand: {record.text}]"))

    def count_after(self, summary: str, kept_from: int) -> int:
        kept = sum(entry.tokens for entry in self.entries if entry.record.seq >= kept_from)
        return self.preamble + FRAME_TOKENS + text_tokens(summary) + kept

    def trimmable(self) -> int:
        """The tokens that a trim would free."""
        return sum(old.tokens - new.tokens for old, new in zip(self.entries, self._trimmed(), strict=True))

    def _add_turn(self, turn: TurnRecord) -> None:
        self._calls = {call.id: call for call in turn.calls}
        if not turn.text.strip() and not turn.calls:
            return  # providers refuse an empty turn
        self._append(turn, ModelMessage(turn.text, turn.thinking, turn.calls, turn.replay))
        if turn.usage.input and turn.model == self._model:
            self.count = turn.usage.input + (turn.usage.output or self.entries[-1].tokens)

    def _append(self, record: UserRecord | TurnRecord | ResultRecord | NoteRecord, message: Message) -> None:
        self.entries.append(Entry(record, message, message_tokens(message)))
        self.count += self.entries[-1].tokens

    def _keep(self, entries: list[Entry]) -> None:
        self.entries = entries
        self.screenshots = sum(isinstance(e.message, ToolMessage) and bool(e.message.images) for e in entries)

    def _trimmed(self) -> list[Entry]:
        return list(self._trim_backwards())[::-1]

    def _trim_backwards(self) -> Iterator[Entry]:
        """Only a later look at the same view supersedes a snapshot: another page's may hold what the job is after."""
        later_views, screenshots = set[str](), 0
        for entry in reversed(self.entries):
            record, message = entry.record, entry.message
            if isinstance(record, UserRecord) and isinstance(message, UserMessage):
                message = replace(message, text=_words_and_enclosures(record, later_views))
                later_views.update(e.url for e in record.enclosures if e.kind == "page" and not e.error)
            elif isinstance(record, ResultRecord) and isinstance(message, ToolMessage):
                if view := _view_of(record, message.call):
                    message = replace(message, text=SNAPSHOT_STUB) if view in later_views else message
                    later_views.add(view)
                screenshots += bool(message.images)
                if message.images and screenshots > KEPT_SCREENSHOTS:
                    message = replace(message, text=f"{message.text}\n{SCREENSHOT_STUB}", images=())
            yield entry if message is entry.message else Entry(record, message, message_tokens(message))


def _view_of(result: ResultRecord, call: ToolCall) -> str | None:
    """A page's URL, and after it whatever narrowed the snapshot."""
    url = result.detail.get("url")
    if result.error or not isinstance(url, str) or call.name not in ("app_snapshot", "app_tabs"):
        return None
    narrowing = {key: value for key, value in call.arguments.items() if value and key != "tab"}
    return f"{url} {to_json(narrowing).decode()}" if narrowing and call.name == "app_snapshot" else url


def _words_and_enclosures(record: UserRecord, superseded: set[str] | frozenset[str] = frozenset()) -> str:
    """The user's words come last, where a model heeds them best."""
    enclosed = (SNAPSHOT_STUB if e.kind == "page" and e.url in superseded else e.text for e in record.enclosures)
    return "\n\n".join(filter(None, [*enclosed, words_of(record)]))


def words_of(record: UserRecord) -> str:
    return f"[Sent by an app page in this chat, not typed by the user:]\n{record.text}" if record.app else record.text
