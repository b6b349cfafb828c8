"""The four `workspace_*` tools."""

import base64
import itertools
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import Field

from tabhand_core.context.tokens import head
from tabhand_core.failure import Failure
from tabhand_core.protocol.tools import Image
from tabhand_core.sessions.files import MOST_IMAGE_BYTES, SEEN_TYPES, media_type_of
from tabhand_core.skills.catalog import expand_macros
from tabhand_core.tools.tool import MOST_RESULT_CHARS, Arguments, Call, Result, Tool, Untrusted
from tabhand_core.workspace.formats import in_thread
from tabhand_core.workspace.paths import files_under, name_of, resolve, resolve_writable, save, shown

MOST_WRITE_CHARS = 16 << 20
MOST_LISTED, MOST_MATCHES = 300, 50
_AROUND_MATCH = 80
_PAGE_FRAME_CHARS = 120  # the marks, and the line that says how to go on


class ReadFile(Arguments):
    path: str
    offset: int = Field(0, ge=0)


class ListFiles(Arguments):
    path: str = ""


class SearchFiles(Arguments):
    query: str = Field(min_length=1)
    path: str = ""


class WriteFile(Arguments):
    path: str
    content: str = Field(max_length=MOST_WRITE_CHARS)


@dataclass(frozen=True)
class Workspace:
    text_of: Callable[[Path], str]  # a file of any supported format as text, or a `Failure`; it may be slow

    def tools(self) -> list[Tool[Any]]:
        return [
            Tool("workspace_read_file", "Read a session file or skill.", ReadFile, self.read, paged=True),
            Tool("workspace_list_files", "List session files.", ListFiles, self.listing),
            Tool("workspace_search_files", "Find text in session files.", SearchFiles, self.search),
            Tool("workspace_write_file", "Write a text file under work/.", WriteFile, self.write),
        ]

    async def read(self, arguments: ReadFile, call: Call) -> Result:
        job, file = call.job, resolve(call.job, arguments.path)
        if not file.is_file():
            raise Failure("not_found", "There is no such file. workspace_list_files shows what there is.")
        name = _note_source(call, file)
        if (media_type := media_type_of(file.name)) in SEEN_TYPES:
            return _image(call, file, media_type, name)
        # Scrubbed whole, since a page's edge could cut a secret in two.
        text = call.scrub(await in_thread(call, self.text_of, file))
        if is_skill := name.startswith("skills/"):
            text = expand_macros(text, job.macros)
        page = head(text[arguments.offset :], (job.page_chars or MOST_RESULT_CHARS) - _PAGE_FRAME_CHARS)
        end = arguments.offset + len(page)
        parts: list[str | Untrusted] = [page if is_skill else Untrusted(page)]
        if end < len(text):
            parts.append(f"More: read again with offset {end} (of {len(text)} characters).")
        return Result(parts, f"Read {name}")

    async def listing(self, arguments: ListFiles, call: Call) -> Result:
        files = list(itertools.islice(files_under(call.job, arguments.path), MOST_LISTED + 1))
        lines = [f"{shown(call.job, file)} ({file.stat().st_size:,} bytes)" for file in files[:MOST_LISTED]]
        more = ["There are more: list one folder."] * (len(files) > MOST_LISTED)
        return Result([Untrusted("\n".join(lines)), *more] if lines else ["There are no files."], "Listed files")

    async def search(self, arguments: SearchFiles, call: Call) -> Result:
        lines: list[str] = []
        unreadable = 0
        for file in files_under(call.job, arguments.path):
            try:
                text = call.scrub(await in_thread(call, self.text_of, file))
            except Failure:
                unreadable += 1
                continue
            name = _note_source(call, file)  # even "no match" tells something of a file
            found = itertools.islice(_matches(text, arguments.query), MOST_MATCHES + 1 - len(lines))
            lines += [f"{name} offset {offset}: {excerpt}" for offset, excerpt in found]
            call.progress("")
            if len(lines) > MOST_MATCHES:
                break
        parts: list[str | Untrusted] = [Untrusted("\n".join(lines[:MOST_MATCHES])) if lines else "No match."]
        parts += ["There are more: narrow the search."] * (len(lines) > MOST_MATCHES)
        parts += [f"Not searched, as they hold no readable text: {unreadable} files."] * bool(unreadable)
        return Result(parts, f"Searched files for {arguments.query[:60]}")

    async def write(self, arguments: WriteFile, call: Call) -> Result:
        file = resolve_writable(call.job, arguments.path)
        save(file, call.scrub(arguments.content).encode())
        name = name_of(call.job, file)
        return Result([f"file: {shown(call.job, file)}"], f"Wrote {name}", detail={"file": name})


def _note_source(call: Call, file: Path) -> str:
    name = name_of(call.job, file)
    if name.startswith("attachments/"):
        call.guard.note_read(f"file:{file.name}")
    return name


def _image(call: Call, file: Path, media_type: str, name: str) -> Result:
    if not call.job.images:
        raise Failure("unreadable", "This is an image, and this model does not accept images.")
    if file.stat().st_size > MOST_IMAGE_BYTES:
        raise Failure("too_large", f"An image may be at most {MOST_IMAGE_BYTES / 1e6} MB.")
    image = Image(media_type=media_type, data=base64.b64encode(file.read_bytes()).decode())
    return Result(["The image follows."], f"Looked at {name}", images=[image])


def _matches(text: str, query: str) -> Iterator[tuple[int, str]]:
    for found in re.finditer(re.escape(query), text, re.IGNORECASE):
        start = max(0, found.start() - _AROUND_MATCH)
        yield start, " ".join(text[start : found.end() + _AROUND_MATCH].split())
