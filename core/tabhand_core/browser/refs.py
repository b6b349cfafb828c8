"""Which document each ref belongs to. The document itself knows the element."""

import re
from bisect import bisect_right, insort
from dataclasses import dataclass, field
from typing import TypeVar
from weakref import WeakKeyDictionary

from tabhand_core.browser.browsing import Browser, Browsing
from tabhand_core.browser.document import Document
from tabhand_core.browser.tab import Tab
from tabhand_core.failure import Failure
from tabhand_core.protocol.base import Method
from tabhand_core.protocol.outline import MATCH, MatchSelector, Numbered, Numbering
from tabhand_core.tools.tool import Call, Guard

MOST_FRAMES = 20
P = TypeVar("P", bound=Numbered)
R = TypeVar("R", bound=Numbering)

# All of a browser's jobs draw on one sequence, so that one job's ref can never pass for another's.
_next_number: WeakKeyDictionary[Browser, int] = WeakKeyDictionary()


@dataclass(frozen=True, slots=True, order=True)
class _Span:
    first: int
    end: int
    document: Document = field(compare=False)


class _Spans(list[_Span]):
    """One job's refs, in order."""


async def call_numbering(
    guard: Guard, browsing: Browsing, document: Document, method: Method[P, R], params: P, most: int
) -> R:
    """Lends the document `most` numbers for new refs, and takes back the unused ones unless others are out too."""
    browser = browsing.browser
    first = _next_number.get(browser, 1)
    _next_number[browser] = first + most
    used = first
    try:
        result = await document.call(guard, method, params.model_copy(update={"first_ref": first}))
        used = result.next_ref
    finally:
        if _next_number[browser] == first + most:
            _next_number[browser] = used
    if used > first:
        insort(browsing.keep(_Spans), _Span(first, used, document))
    return result


def plain_ref(ref: str) -> str:
    """Models also write `[e12]` and `ref=e12`."""
    if not (found := re.fullmatch(r"\[?(?:@|ref=)?e(\d{1,9})\]?", ref.strip())):
        raise Failure("bad_ref", f"{ref[:20]!r} is not a ref. Use one like e12 from a snapshot.")
    return f"e{int(found[1])}"


def document_of(browsing: Browsing, ref: str) -> Document:
    """Takes no round trip. A document that has since been replaced answers any call with `navigated`."""
    ref = plain_ref(ref)
    number, spans = int(ref[1:]), browsing.keep(_Spans)
    at = bisect_right(spans, number, key=lambda span: span.first)
    if not at or number >= spans[at - 1].end:
        raise Failure("stale_ref", f"{ref} is not from this run. Take a snapshot and use a ref from it.")
    document = spans[at - 1].document
    if document.tab.documents.get(document.frame, document) is not document:
        raise earlier_page(ref)
    return document


def earlier_page(ref: str) -> Failure:
    return Failure("stale_ref", f"{ref} is from an earlier page. Take a snapshot and use a ref from it.")


async def match_selector(call: Call, browsing: Browsing, tab: Tab, selector: str) -> tuple[Document, str]:
    """The selector's one observable match, and a ref for it. Permitted frames are searched if the page has none."""
    top = await tab.top()
    await top.permit(call.guard, "read", "Find an element")
    documents, matches = [top], []
    for document in documents:
        match = await call_numbering(call.guard, browsing, document, MATCH, MatchSelector(selector=selector), 1)
        if match.ref:
            matches.append((document, match.ref))
        children = [await document.child(key) for key in match.frames[: MOST_FRAMES - len(documents)]]
        documents += [child for child in children if child and child.readable(call.guard)]
    if len(matches) > 1:
        raise Failure("ambiguous", f"The selector matches in {len(matches)} frames. Narrow it, or use a ref.")
    if not matches:
        raise Failure("no_match", "Nothing matches the selector. Take a snapshot, or use `find`.")
    return matches[0]
