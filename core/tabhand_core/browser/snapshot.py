"""`app_snapshot`, and the two looks at a tab that other tools end with."""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass, field

import trio
from pydantic import Field

from tabhand_core.browser.browsing import Browser, Browsing
from tabhand_core.browser.credentials import without_credentials
from tabhand_core.browser.document import Document
from tabhand_core.browser.outline import Reader
from tabhand_core.browser.refs import document_of, earlier_page, match_selector, plain_ref
from tabhand_core.browser.tab import READ_TRIES, Tab
from tabhand_core.context.tokens import tokens_in
from tabhand_core.failure import Failure
from tabhand_core.protocol.base import Method
from tabhand_core.protocol.outline import CHANGES, SNAPSHOT, Look, Outline
from tabhand_core.tools.tool import Arguments, Call, Result, Tool, Untrusted

DEFAULT_TOKENS = 2_000
NO_CHANGE = "Nothing changed."
CHANGE_TOKENS = 1_000
LEAST_TOKENS = 200
MOST_TOKENS = 25_000
CHARS_PER_TOKEN = 8  # only a bound, for text that is cheap in tokens
START_SECONDS = 3  # for a page that is blank until its scripts have run
BLANK_POLL_SECONDS = 0.1
WRAPPING_TOKENS, WRAPPING_CHARS = 30, 60  # the marks around untrusted text, and the cursor's line

DESCRIPTION = (
    'Outline of the screen, then a map of the rest. button "Save" [e1] has ref e1; a bare "Name" [e2] is a link. '
    "root (a ref), selector (CSS) or all read in full; find gives refs to matching text. "
    "cursor continues; budget is in tokens."
)


class SnapshotArguments(Arguments):
    root: str | None = None
    selector: str | None = Field(None, max_length=2_000)
    find: str | None = Field(None, max_length=500)
    all: bool | None = None
    cursor: str | None = None
    budget: int | None = Field(None, ge=0)
    tab: str | None = None


@dataclass(frozen=True, slots=True)
class _Cursor:
    document: Document
    look: Look
    budget: int


@dataclass
class _Looks:
    """What one job has seen."""

    cursors: dict[str, _Cursor] = field(default_factory=dict)
    last: dict[int, tuple[Document, str]] = field(default_factory=dict)  # each tab's page and its URL


def void_cursors(browsing: Browsing) -> None:
    """For whatever acts on a page: what was read before may have moved."""
    browsing.keep(_Looks).cursors.clear()


async def snapshot_of(call: Call, browsing: Browsing, tab: Tab) -> Result:
    """What is on screen. An application that has only just fetched its scripts is given time to draw."""
    began = trio.current_time()
    while True:
        result = await _snapshot_top(call, browsing, tab, Look(), DEFAULT_TOKENS)
        blank = not any(isinstance(part, Untrusted) and "\n" in part.text for part in result.parts)
        now = trio.current_time()
        if not blank or tab.script_heard is None or now > min(tab.script_heard, began + START_SECONDS) + START_SECONDS:
            return result
        await trio.sleep(BLANK_POLL_SECONDS)


async def changes_in(call: Call, browsing: Browsing, tab: Tab, filled: Sequence[str] = ()) -> Result:
    """What has changed since the job last looked at the tab, or a snapshot if it shows another page by now.

    `filled` are the refs of fields whose values the model knows.
    """
    void_cursors(browsing)
    seen = browsing.keep(_Looks).last
    document, url = seen.get(tab.id, (None, ""))
    try:
        if document is await tab.top():
            await document.permit(call.guard, "read", "Read the page")
            look = Look(filled=[plain_ref(ref) for ref in filled])
            outline = await _read(call, browsing, document, CHANGES, look, CHANGE_TOKENS)
            seen[tab.id] = document, outline.url
            lines = [outline.heading] * (outline.url != url) + outline.lines
            return Result([Untrusted("\n".join(lines)) if lines else "Nothing else changed." if filled else NO_CHANGE])
    except Failure as failure:
        if failure.code != "navigated":
            raise
        await tab.arrive()
    return await snapshot_of(call, browsing, tab)


async def _snapshot(arguments: SnapshotArguments, call: Call, browsing: Browsing) -> Result:
    budget = arguments.budget and min(max(arguments.budget, LEAST_TOKENS), MOST_TOKENS)
    if arguments.cursor:
        return await _continue(call, browsing, arguments.cursor, budget)
    if arguments.root and arguments.selector:
        raise Failure("bad_arguments", "Give root or selector, not both.")
    budget = budget or DEFAULT_TOKENS
    look = Look(find=(arguments.find or "").strip() or None, all=bool(arguments.all))
    if arguments.root:
        document, root = document_of(browsing, arguments.root), plain_ref(arguments.root)
        await browsing.tab(document.tab.name)
    elif arguments.selector:
        document, root = await match_selector(call, browsing, await browsing.tab(arguments.tab), arguments.selector)
    else:
        return await _snapshot_top(call, browsing, await browsing.tab(arguments.tab), look, budget)
    try:
        return await _snapshot_in(call, browsing, document, look.model_copy(update={"root": root}), budget)
    except Failure as failure:
        raise earlier_page(root) if failure.code == "navigated" else failure from None


async def _continue(call: Call, browsing: Browsing, name: str, budget: int | None) -> Result:
    void = Failure(
        "stale_cursor", "The cursor no longer holds: the page was acted on or replaced. Start again without it."
    )
    if not (cursor := browsing.keep(_Looks).cursors.get(name.removeprefix("cursor:").strip())):
        raise void
    await browsing.tab(cursor.document.tab.name)
    try:
        return await _snapshot_in(call, browsing, cursor.document, cursor.look, budget or cursor.budget)
    except Failure as failure:
        raise void if failure.code == "navigated" else failure from None


async def _snapshot_top(call: Call, browsing: Browsing, tab: Tab, look: Look, budget: int) -> Result:
    for _ in range(READ_TRIES):
        try:
            return await _snapshot_in(call, browsing, await tab.top(), look, budget)
        except Failure as failure:
            if failure.code != "navigated":
                raise
            await tab.arrive()
    raise Failure("navigated", f"{tab.name} keeps loading new pages. Wait, then look again.")


async def _snapshot_in(call: Call, browsing: Browsing, document: Document, look: Look, budget: int) -> Result:
    await document.permit(call.guard, "read", "Read a frame in the page" if document.parent else "Read the page")
    outline = await _read(call, browsing, document, SNAPSHOT, look, budget)
    if outline.enter is not None:
        if not (inner := await document.child(outline.enter)):
            raise Failure("unreachable_page", "The browser lets no extension into that frame. Try app_capture.")
        return await _snapshot_in(call, browsing, inner, Look(all=True, find=look.find), budget)
    looks = browsing.keep(_Looks)
    if not document.parent:
        looks.last[document.tab.id] = document, outline.url
    whole_page = not (look.root or look.find) and look.resume is None
    lines = [outline.heading] * whole_page + outline.lines
    nothing = "Nothing matches." if look.find else "There is nothing to see there."
    parts: list[str | Untrusted] = [Untrusted("\n".join(lines)) if lines else nothing]
    if outline.rest is not None:
        name = f"c{secrets.token_hex(3)}"
        looks.cursors[name] = _Cursor(document, look.model_copy(update={"resume": outline.rest}), budget)
        parts.append(f"cursor: {name}")
    return Result(
        parts, _summary(look, outline), detail={"url": without_credentials(outline.url), "title": outline.title}
    )


async def _read(
    call: Call, browsing: Browsing, document: Document, method: Method[Look, Outline], look: Look, budget: int
) -> Outline:
    chars = budget * CHARS_PER_TOKEN
    if most := call.job.page_chars:
        budget, chars = min(budget, max(tokens_in(most), LEAST_TOKENS)), min(chars, most)
    reader = Reader(call.guard, browsing, budget - WRAPPING_TOKENS, chars - WRAPPING_CHARS)
    return await reader.read(document, method, look)


def _summary(look: Look, outline: Outline) -> str:
    page = f"“{outline.title}”" if outline.title else "the page"
    if look.find:
        return f"Searched {page} for “{look.find}”"
    if look.resume is not None:
        return f"Read more of {page}"
    return f"Read part of {page}" if look.root else f"Read {page}" if look.all else f"Looked at {page}"


def snapshot_tool(browser: Browser) -> Tool[SnapshotArguments]:
    return Tool("app_snapshot", DESCRIPTION, SnapshotArguments, browser.serve(_snapshot), paged=True)
