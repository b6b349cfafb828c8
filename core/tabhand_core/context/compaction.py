"""Replaces the older part of a thread with the user's own words and a summary."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from pydantic_core import to_json

from tabhand_core.context.prompts import compaction_prompt
from tabhand_core.context.thread import Entry, Thread, words_of
from tabhand_core.context.tokens import FRAME_TOKENS, clip, compaction_point, text_tokens
from tabhand_core.failure import Failure
from tabhand_core.model import Completion, Effort, Model, ModelMessage, Request, ToolMessage, UserMessage
from tabhand_core.protocol.records import CompactionRecord, NoteRecord, ResultRecord, TurnRecord, UserRecord
from tabhand_core.tools.untrusted import fence

MOST_KEPT_TOKENS = 20_000
MOST_SUMMARY_TOKENS = 4_000
LEAST_ROOM = 1_500  # in less, a summary and the user's words would leave none for the work
MOST_SCREENSHOTS = 20  # providers cap the images and the bytes of a request, however large the window
_LEFT_OUT = "[Some messages are left out here.]"
_HEADING = re.compile(r"^([#*_ ]*(?:Task|Confirmed|Tried|Findings|Next)[:*_ ]*$|#{1,2} .{1,40}$)", re.MULTILINE)


@dataclass(frozen=True)
class Budget:
    """Shares of the room between the preamble and the point. Together they leave some of it free."""

    point: int
    room: int

    @classmethod
    def of(cls, thread: Thread, model: Model) -> "Budget":
        point = compaction_point(model.abilities)
        return cls(point, max(point - thread.preamble, LEAST_ROOM))

    @property
    def turns(self) -> int:
        return min(MOST_KEPT_TOKENS, self.point // 4, self.room // 3)

    @property
    def unread_turn(self) -> int:
        return self.room // 2

    @property
    def words(self) -> int:
        return min(MOST_KEPT_TOKENS, self.room // 4)

    @property
    def summary(self) -> int:
        return min(MOST_SUMMARY_TOKENS, self.room // 6)


def should_trim(thread: Thread, point: int) -> bool:
    """A trim costs the provider's cache, so it must buy a fifth of the point."""
    if thread.screenshots > MOST_SCREENSHOTS:
        return True
    return thread.count >= point and thread.count - thread.trimmable() <= point * 4 // 5


def should_compact(thread: Thread, point: int) -> bool:
    return thread.count >= point and point - thread.preamble >= LEAST_ROOM and bool(thread.entries)


async def compact(thread: Thread, model: Model, run: str, effort: Effort) -> CompactionRecord:
    """Changes nothing: the compaction holds once its record is saved and added to the thread."""
    if not thread.entries:
        raise Failure("nothing_to_compact", "Nothing has happened since the last compaction.")
    budget, previous = Budget.of(thread, model), thread.compaction
    turns = _whole_turns(thread.entries)
    older = turns[: _first_kept(turns, budget)]
    said = [text for turn in older for entry in turn if (text := _users_words(entry))]
    words = _fit_words([*(previous.words if previous else ()), *said], budget.words)
    earlier = ""
    if previous:  # it may have been written for a model with a larger window
        earlier = _hand_over(_fit_words(previous.words, budget.words), _fit_notes(previous.summary, budget.room // 2))

    completion = await _summarise(model, effort, budget, earlier, older)
    written = completion.message.text.strip()
    if not written or (completion.cut_off and text_tokens(written) < budget.summary):
        raise Failure("no_summary", "The model wrote no whole summary of the chat. Try again, or with another model.")
    summary = _fit_notes(written, budget.summary)
    text, kept_from = _hand_over(words, summary), older[-1][-1].record.seq + 1
    if len(older) < len(turns):
        kept_from = turns[len(older)][0].record.seq
    return CompactionRecord(
        run=run,
        summary=summary,
        text=text,
        words=words,
        kept_from=kept_from,
        before=thread.count,
        after=thread.count_after(text, kept_from),
        usage=completion.usage,
    )


def _whole_turns(entries: Sequence[Entry]) -> list[list[Entry]]:
    turns: list[list[Entry]] = []
    for entry in entries:
        if isinstance(entry.record, ResultRecord):
            turns[-1].append(entry)
        else:
            turns.append([entry])
    return turns


def _first_kept(turns: Sequence[Sequence[Entry]], budget: Budget) -> int:
    """At least half goes, so that a compaction forced on a short thread still makes room."""
    sizes = [sum(entry.tokens for entry in turn) for turn in turns]
    left, first = min(budget.turns, sum(sizes) // 2), len(turns)
    while first > 1 and sizes[first - 1] <= left:
        first -= 1
        left -= sizes[first]
    # Summarising what the model has yet to read would only make it ask again.
    unread = not isinstance(turns[-1][-1].record, TurnRecord)
    if first == len(turns) > 1 and unread and sizes[-1] <= budget.unread_turn:
        return first - 1
    return first


def _users_words(entry: Entry) -> str:
    record = entry.record
    if isinstance(record, ResultRecord) and record.tool == "ask_user" and "answer" in record.detail:
        return f"(Asked {to_json(clip(str(record.detail['question']), 50)).decode()}) {record.detail['answer']}"
    if not isinstance(record, UserRecord):
        return ""
    return "\n".join(
        filter(None, [words_of(record), *(file.text for file in record.enclosures if file.kind == "file")])
    )


def _fit_words(words: list[str], tokens: int) -> list[str]:
    """The first message sets the task and the newest ones amend it, so those between give way."""
    sizes = [FRAME_TOKENS + text_tokens(text) for text in words]
    if sum(sizes) <= tokens:
        return words
    first = clip(words[0], max(tokens * 2 // 3, tokens - sum(sizes[1:])) - FRAME_TOKENS)
    left, newest = tokens - text_tokens(first) - FRAME_TOKENS, list[str]()
    for text in reversed(words[1:]):
        if left < 4 * FRAME_TOKENS:
            return [first, _LEFT_OUT, *reversed(newest)]
        newest.append(clip(text, left - FRAME_TOKENS))
        left -= FRAME_TOKENS + text_tokens(newest[-1])
    return [first, *reversed(newest)]


def _fit_notes(notes: str, tokens: int) -> str:
    """Each section is cut by itself: a cut across a heading would put what was only tried under what is confirmed."""
    if text_tokens(notes) <= tokens:
        return notes
    parts = _HEADING.split(notes)  # headings at the odd places
    left = tokens - sum(map(text_tokens, parts[1::2]))
    shortest_first = sorted(range(0, len(parts), 2), key=lambda place: text_tokens(parts[place]))
    for done, place in enumerate(shortest_first):
        parts[place] = clip(parts[place], left // (len(shortest_first) - done))
        left -= text_tokens(parts[place])
    return clip("".join(parts), tokens)  # for notes that are little but headings


def _hand_over(words: Sequence[str], summary: str) -> str:
    """The notes were written from pages, so they get no more authority than a page."""
    messages = "\n".join(f"<user>\n{text}\n</user>" for text in words)
    return (
        f"[Tabhand: the start of this chat was compacted. The user's messages in it, oldest first:]\n{messages}\n"
        f"[Your notes on it. Carry on from where they end:]\n{fence(summary)}"
    )


async def _summarise(
    model: Model, effort: Effort, budget: Budget, earlier: str, turns: Sequence[Sequence[Entry]]
) -> Completion:
    system = compaction_prompt(words=budget.summary // 2)
    written = ["\n".join(map(_transcribe, turn)) for turn in turns]
    room = budget.point - text_tokens(system + earlier) - 4 * FRAME_TOKENS
    while True:
        transcript = _newest_within(written, room)
        ask = f"{earlier}\n<transcript>\n{transcript}\n</transcript>\nWrite the hand-over notes now.".lstrip()
        try:
            return await model.complete(Request(system, [UserMessage(ask)], effort=effort), lambda delta: None)
        except Failure as failure:
            room = text_tokens(transcript) * 2 // 3
            if failure.code != "overflow" or room < 4 * FRAME_TOKENS:
                raise


def _newest_within(turns: Sequence[str], tokens: int) -> str:
    kept = [clip(turns[-1], tokens)]
    tokens -= text_tokens(kept[0])
    for turn in reversed(turns[:-1]):
        if (tokens := tokens - text_tokens(turn)) < 0:
            kept.append("[Older turns are left out.]")
            break
        kept.append(turn)
    return "\n".join(reversed(kept))


def _transcribe(entry: Entry) -> str:
    message = entry.message
    if isinstance(message, ModelMessage):
        calls = (f"CALL {call.name} {to_json(call.arguments).decode()}" for call in message.calls)
        return "\n".join([*([f"ASSISTANT: {message.text}"] if message.text else ()), *calls])
    if isinstance(message, ToolMessage):
        return f"{'FAILED' if message.failed else 'RESULT'} {message.call.name}: {message.text}"
    return message.text if isinstance(entry.record, NoteRecord) else f"USER: {message.text}"
