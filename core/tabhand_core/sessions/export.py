"""A whole session as Markdown or JSON."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from pydantic_core import to_json

from tabhand_core.context.tokens import total_usage
from tabhand_core.model import Usage
from tabhand_core.protocol.records import (
    CompactionRecord,
    NoteRecord,
    Record,
    ResultRecord,
    RunInfo,
    SessionInfo,
    TurnRecord,
    UserRecord,
)

_CODE_BLOCK = re.compile(r"^```\w*\n(?:(?!```).)*\n```$", re.MULTILINE | re.DOTALL)


def as_json(session: SessionInfo, runs: Sequence[RunInfo], records: Iterable[Record]) -> str:
    whole: dict[str, Any] = session.model_dump() | {
        "usage": total_usage(*(run.usage for run in runs)),
        "runs": runs,
        "records": [record.model_dump(exclude={"html", "replay"}) for record in records],
    }
    return to_json(whole, indent=2).decode() + "\n"


def as_markdown(session: SessionInfo, runs: Sequence[RunInfo], records: Iterable[Record]) -> str:
    """What came from pages stays in code, where no viewer takes it for markup."""
    blocks: dict[str, list[str]] = {run.id: [] for run in runs}
    for record in records:
        blocks.setdefault(record.run, []).extend(_blocks(record))
    parts = [f"# {_escaped(session.title)}", f"{_tokens(total_usage(*(run.usage for run in runs)))}."]
    for number, run in enumerate(runs, 1):
        facts = filter(None, [run.reason.rstrip("."), run.model and f"Model: {run.model}", _tokens(run.usage)])
        parts += [f"## Run {number}: {run.status}", _escaped(". ".join(facts)) + ".", *blocks[run.id]]
    return "\n\n".join(parts) + "\n"


@dataclass(frozen=True)
class Format:
    write: Callable[[SessionInfo, Sequence[RunInfo], Iterable[Record]], str]
    suffix: str
    media_type: str


FORMATS = {
    "markdown": Format(as_markdown, ".md", "text/markdown"),
    "json": Format(as_json, ".json", "application/json"),
}


def _blocks(record: Record) -> Iterator[str]:
    if isinstance(record, UserRecord):
        yield f"### App page {_escaped(record.app)}" if record.app else "### You"
        yield _inert(record.text)
        yield from (_fenced(enclosure.text) for enclosure in record.enclosures)
    elif isinstance(record, TurnRecord):
        yield "### Tabhand"
        if record.thinking:
            yield from ("Thinking:", _fenced(record.thinking))
        if record.text:
            yield _inert(record.text)
        for call in record.calls:
            yield _fenced(f"{call.name} {call.malformed or to_json(call.arguments).decode()}")
    elif isinstance(record, ResultRecord):
        yield f"Result of {_escaped(record.tool)}:"
        yield _fenced("\n".join([record.text, *(f"image: {image.path}" for image in record.images)]))
    elif isinstance(record, CompactionRecord):
        yield from (f"### Compacted from {record.before:,} to {record.after:,} tokens", _inert(record.summary))
    elif isinstance(record, NoteRecord):
        yield f"*{_escaped(record.text)}*"


def _tokens(usage: Usage) -> str:
    return f"Tokens: {usage.input:,} in ({usage.cached:,} cached), {usage.output:,} out"


def _inert(markdown: str) -> str:
    """Text that could hold an image or HTML is shown as source, or a viewer would load what it names.

    So is text that may leave a code block open: the next fence would close it, and turn a page's text into markup.
    """
    unpaired = re.search("```|~~~", _CODE_BLOCK.sub("", markdown))
    return _fenced(markdown) if unpaired or re.search(r"!\[|<[A-Za-z!?/]", markdown) else markdown


def _fenced(text: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}\n{text}\n{fence}"


def _escaped(text: str) -> str:
    return re.sub(r"[\\`*\[\]<>]", r"\\\g<0>", " ".join(text.split()))
