"""`app_extract`."""

import base64
import itertools
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import trio
from pydantic import Field, JsonValue

from tabhand_core.browser.browsing import Browser, Browsing
from tabhand_core.browser.credentials import WITHHELD, without_credentials
from tabhand_core.browser.document import Document
from tabhand_core.browser.extraction.gathering import SLICE_SECONDS, enter
from tabhand_core.browser.extraction.harvest import Harvest
from tabhand_core.browser.extraction.paging import Pages
from tabhand_core.browser.refs import MOST_FRAMES, document_of, earlier_page, match_selector, plain_ref
from tabhand_core.failure import Failure
from tabhand_core.protocol import extraction as wire
from tabhand_core.protocol.chat import MOST_FILE_BYTES
from tabhand_core.tools.tool import Arguments, Call, Result, Tool, Untrusted
from tabhand_core.workspace.formats import TABLE_SUFFIXES, Formats, Grid, as_csv, in_thread
from tabhand_core.workspace.paths import name_of, resolve_writable, save, shown

MOST_ROWS = 1_000_000
INLINE_CHARS = 6_000  # a smaller table is given whole, unless a file was asked for
PREVIEW_ROWS, PREVIEW_CELL_CHARS, PREVIEW_CHARS = 3, 60, 600
FIND_SECONDS = 1
MOST_OF_A_PAGE = 0.9
_URL = re.compile(r"(?<=\]\()https?://[^\s)]+")

DESCRIPTION = (
    "A whole article or PDF as markdown, or all rows of a table, grid or list, scrolling as needed. "
    "next: ref of the next-page control. to: work/NAME.csv|xlsx|json|md."
)
_TEXT: JsonValue = {"type": "string"}
SCHEMA: dict[str, JsonValue] = {
    "type": "object",
    "properties": {
        "as": {"type": "string", "enum": ["markdown", "table"]},
        **dict.fromkeys(("ref", "selector", "next", "to"), _TEXT),
        "limit": {"type": "integer"},
        "tab": _TEXT,
    },
    "required": ["as"],
}


class Extract(Arguments):
    form: Literal["markdown", "table"] = Field(alias="as")
    ref: str | None = None
    selector: str | None = Field(None, max_length=2_000)
    next: str | None = None
    to: str | None = None
    limit: int | None = Field(None, ge=0, le=MOST_ROWS)
    tab: str | None = None


@dataclass
class _Subject:
    document: Document
    ref: str | None
    nature: wire.Nature


@dataclass
class _Extraction:
    wish: Extract
    call: Call
    browsing: Browsing
    formats: Formats

    async def run(self) -> Result:
        wish = self.wish
        file = resolve_writable(self.call.job, wish.to) if wish.to else None
        if file and (file.suffix.lower() in TABLE_SUFFIXES) != (wish.form == "table"):
            raise Failure("bad_path", "A table goes to a .csv, .xlsx or .json file, and markdown to a .md file.")
        if wish.ref and wish.selector:
            raise Failure("bad_arguments", "Give ref or selector, not both.")
        if wish.next and wish.form != "table":
            raise Failure("bad_arguments", "next is for tables only.")
        subject = await self._subject()
        if wish.form == "markdown":
            return await self._text(subject, file)
        if subject.nature.pdf:
            raise Failure("no_table", "This is a PDF, which has text and no rows. Use as=markdown.")
        return await self._table(subject, file)

    async def _subject(self) -> _Subject:
        wish, browsing = self.wish, self.browsing
        if given := wish.ref or (not wish.selector and wish.next):
            document, ref = document_of(browsing, given), wish.ref and plain_ref(wish.ref)
            await browsing.tab(document.tab.name)
        elif wish.selector:
            document, ref = await match_selector(self.call, browsing, await browsing.tab(wish.tab), wish.selector)
        else:
            document, ref = await (await browsing.tab(wish.tab)).top(), None
        try:
            return await self._look_at(document, ref or None)
        except Failure as failure:
            raise earlier_page(given) if given and failure.code == "navigated" else failure from None

    async def _look_at(self, document: Document, ref: str | None) -> _Subject:
        await enter(self.call, document)
        nature = await document.call(self.call.guard, wire.NATURE, wire.Subject(ref=ref), SLICE_SECONDS)
        if nature.enter is None:
            return _Subject(document, ref, nature)
        if not (inner := await document.child(nature.enter)):
            raise Failure("unreachable_page", "The browser lets no extension into that frame. Try app_capture.")
        return await self._look_at(inner, None)

    async def _text(self, subject: _Subject, file: Path | None) -> Result:
        call, document, notes = self.call, subject.document, []
        if subject.nature.pdf:
            title, text = "the PDF", await in_thread(call, self.formats.pdf_text, await self._bytes(document))
        else:
            await enter(call, document, "article")
            article = await document.call(call.guard, wire.ARTICLE, wire.Subject(ref=subject.ref), SLICE_SECONDS)
            self.browsing.links.update(_URL.findall(article.markdown))
            title, text = f"“{article.title}”", _URL.sub(lambda url: without_credentials(url[0]), article.markdown)
            if article.share < MOST_OF_A_PAGE:
                notes.append(f"This is the main text, {article.share:.0%} of the page's. selector=body gives it all.")
            if subject.nature.frames:
                notes.append("Frames are left out: give one's ref to read it.")
        if not text.strip():
            return Result(["There is no text to read there.", *notes], f"Read {title}")
        if not file:
            return Result([Untrusted(text), *notes], f"Read {title}")
        text = call.scrub(text)
        save(file, text.encode())
        parts: list[str | Untrusted] = [f"{len(text):,} characters, starting:", Untrusted(text[:PREVIEW_CHARS]), *notes]
        name = name_of(call.job, file)
        return Result([*parts, f"file: {shown(call.job, file)}"], f"Saved {title} to {name}", detail={"file": name})

    async def _bytes(self, document: Document) -> bytes:
        data = bytearray()
        while True:
            wish = wire.TakeBytes(start=len(data), most=MOST_FILE_BYTES)
            piece = await document.call(self.call.guard, wire.TAKE_BYTES, wish, SLICE_SECONDS)
            data += base64.b64decode(piece.data)
            self.call.progress("")
            if not piece.more:
                return bytes(data)

    async def _table(self, subject: _Subject, file: Path | None) -> Result:
        await subject.document.tab.attach()  # a hidden tab draws no rows without it
        document, found = await self._find_rows(subject)
        pages = Pages(self.call, self.browsing, document, found, self.wish.limit or MOST_ROWS)
        await (pages.read_all(self.wish.next) if self.wish.next else pages.read_one())
        return await self._deliver(pages.harvest, file, 0 if subject.ref else found.others)

    async def _find_rows(self, subject: _Subject) -> tuple[Document, wire.FoundRows]:
        """In the subject, or else in the frames in it that may be read."""
        subjects, guard = [subject], self.call.guard
        for each in subjects:
            wish = wire.FindRows(ref=each.ref, seconds=0 if each.nature.frames else FIND_SECONDS)
            if (found := await each.document.call(guard, wire.FIND_ROWS, wish, SLICE_SECONDS)).like:
                return each.document, found
            for key in each.nature.frames[: MOST_FRAMES - len(subjects)]:
                if (inner := await each.document.child(key)) and inner.readable(guard):
                    subjects.append(await self._look_at(inner, None))
        raise Failure("no_table", "No table or repeated items are there. Give the ref of one, or of its frame.")

    async def _deliver(self, harvest: Harvest, file: Path | None, others: int) -> Result:
        call = self.call
        grid = harvest.grid(call.scrub)
        whole = len(grid.rows) < INLINE_CHARS and len(text := as_csv(grid.lines())) <= INLINE_CHARS
        if not (file or whole):
            names = (resolve_writable(call.job, f"work/table-{number}.csv") for number in itertools.count(1))
            file = next(name for name in names if not name.exists())
        count = f"{len(harvest.rows)} rows, {len(grid.header)} columns"
        parts: list[str | Untrusted] = [count + f", from {harvest.pages} pages" * (harvest.pages > 1)]
        parts += [Untrusted(_preview(grid) if file else text.rstrip("\n")), *_remarks(harvest, grid, others)]
        parts += [f"complete: {'no' if harvest.gaps else 'yes'}", *dict.fromkeys(harvest.gaps)]
        detail: dict[str, JsonValue] = {"rows": len(harvest.rows), "complete": not harvest.gaps}
        summary = f"Read {len(harvest.rows):,} rows"
        if file:
            file = await self._save(grid, file, parts)
            parts.append(f"file: {shown(call.job, file)}")
            detail["file"] = name_of(call.job, file)
            summary = f"Saved {len(harvest.rows):,} rows to {detail['file']}"
        return Result(parts, summary + ", which may not be all" * bool(harvest.gaps), detail=detail)

    async def _save(self, grid: Grid, file: Path, parts: list[str | Untrusted]) -> Path:
        try:
            data = await in_thread(
                self.call, lambda suffix: self.formats.table_bytes(grid, suffix), file.suffix.lower()
            )
        except Failure as failure:
            parts.append(f"{failure.message} The rows were saved as CSV.")
            names = (file.with_name(f"{file.stem}-{number}.csv") for number in itertools.count(1))
            return await self._save(grid, next(name for name in names if not name.exists()), parts)
        await trio.to_thread.run_sync(save, file, data)
        return file


def _preview(grid: Grid) -> str:
    def short(cell: str) -> str:
        return cell if len(cell) <= PREVIEW_CELL_CHARS else f"{cell[:PREVIEW_CELL_CHARS]}…"

    lines = itertools.islice(grid.lines(), PREVIEW_ROWS + grid.named)
    text = as_csv([short(cell) for cell in row] for row in lines).rstrip("\n")
    return text if len(text) <= PREVIEW_CHARS else f"{text[:PREVIEW_CHARS]}…"


def _remarks(harvest: Harvest, grid: Grid, others: int) -> list[str]:
    remarks = {
        "The page gives no header, so none is written.": not grid.named,
        f"The table's footer follows the rows (lines: {len(harvest.footer)}).": harvest.footer,
        f"Private values are withheld as {WITHHELD}.": any(WITHHELD in "".join(row) for row in grid.rows),
        f"This is the largest table. Give a ref for one of the {others} others.": others,
    }
    return [remark for remark, applies in remarks.items() if applies]


def extract_tool(browser: Browser, formats: Formats) -> Tool[Extract]:
    async def extract(wish: Extract, call: Call, browsing: Browsing) -> Result:
        return await _Extraction(wish, call, browsing, formats).run()

    return Tool("app_extract", DESCRIPTION, Extract, browser.serve(extract), schema=SCHEMA)
