"""One step's looks at the page. Each looks once, and raises what is amiss; `until` waits for that to pass."""

import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from datetime import date
from typing import TypeVar

import trio

from tabhand_core.browser.browsing import Browsing
from tabhand_core.browser.document import Document
from tabhand_core.browser.navigation import navigate
from tabhand_core.browser.refs import MOST_FRAMES, call_numbering
from tabhand_core.browser.tab import TOP, Tab
from tabhand_core.failure import Failure
from tabhand_core.permissions.origins import origin_of
from tabhand_core.protocol.actions import AWAIT, Await
from tabhand_core.protocol.approvals import Question
from tabhand_core.protocol.workflows import SEEK, Seek, Sightings, Sought
from tabhand_core.tools.tool import Call
from tabhand_core.workflows.definition import Frame, Target
from tabhand_core.workflows.placeholders import Values, fill, longest_word, pattern
from tabhand_core.workflows.recording import address

T = TypeVar("T")
# After these nothing has been done, and a page that is still at work may yet put them right.
NOT_YET = (
    *("not_found", "ambiguous", "elsewhere", "check_failed", "navigated"),
    *("stale_ref", "hidden", "covered", "disabled", "out_of_view", "no_option"),
)
SIGN_IN_GRACE = 0.7  # seconds in which a page with a sign-in form of its own may still show what is sought
LEAST_REST, MOST_REST = 0.01, 0.25
_SIGN_IN_ADDRESS = re.compile(r"[/._-](log[_-]?(in|on)|sign[_-]?in|sso|saml|oauth2?|auth|2fa|mfa)(?![a-z])", re.I)
_GO_ON, _STOP = "I have signed in", "Stop the replay"


@dataclass
class Trail:
    """Where one pass through a workflow has been."""

    tabs: list[int] = field(default_factory=list)
    opened: str = ""  # the last URL that it went to
    familiar: str = ""  # a sign-in page that is no surprise
    touched: bool = False  # it may have sent something


@dataclass
class Scout:
    call: Call
    browsing: Browsing
    trail: Trail
    site: str
    values: Values
    today: date
    patience: float
    pauses: int = 0

    async def until(self, look: Callable[[Tab], Awaitable[T]]) -> T:
        began, rest = trio.current_time(), LEAST_REST
        while True:
            tab = await self.browsing.tab()
            if TOP in tab.navigating or tab.parsing:
                await tab.arrive()
            try:
                return await look(tab)
            except Failure as failure:
                waited = trio.current_time() - began
                if failure.code not in NOT_YET:
                    raise
                if waited >= min(SIGN_IN_GRACE, self.patience) and await self.at_sign_in(tab):
                    await self.pause(tab, reopen=not self.trail.touched)
                    began, rest = trio.current_time(), LEAST_REST
                elif waited >= self.patience:
                    raise
            self.call.progress("")
            await trio.sleep(rest)  # between two looks: a page does not say when it has what is sought
            rest = min(rest * 1.5, MOST_REST)

    async def top(self, tab: Tab) -> Document:
        if (origin := origin_of(tab.url)) != self.site:
            raise Failure("elsewhere", f"The tab shows {origin or 'no site'}, and this step is for {self.site}.")
        document = await tab.top()
        await document.permit(self.call.guard, "read", "Read the page")
        return document

    async def find(self, tab: Tab, target: Target) -> str:
        """The ref of the one element that fits."""
        documents = [await self.top(tab)]
        for frame in target.frames:
            documents = [inner for document in documents for inner in await self._frames(document, frame)]
        context, group = (pattern(text, self.values, self.today) or None for text in (target.context, target.group))
        name = pattern(target.name, self.values, self.today)
        sought = Sought(role=target.role, name=name, context=context, group=group, word=longest_word(target.name))
        seen = [await self._seek(document, sought) for document in documents]
        shown = target.reworded(lambda text: fill(text, self.values, self.today))
        if (count := sum(each.count for each in seen)) != 1:
            if count:
                raise Failure("ambiguous", f"The page has {count} of {shown}, and nothing tells them apart.")
            raise Failure("not_found", f"The page has no {shown}.")
        found = next(each for each in seen if each.ref)
        self.trail.familiar = address(tab.url) if found.sign_in or _SIGN_IN_ADDRESS.search(address(tab.url)) else ""
        return found.ref or ""

    async def _frames(self, document: Document, frame: Frame) -> list[Document]:
        fitting = [each for each in (await self._seek(document)).frames if frame.name in ("", each.name)]
        inner = [await document.child(each.key) for each in fitting[:MOST_FRAMES]]
        frames = [each for each in inner if each and each.origin == frame.origin]
        for each in frames:
            await each.permit(self.call.guard, "read", "Read a frame in the page")
        return frames

    async def _seek(self, document: Document, sought: Sought | None = None) -> Sightings:
        return await call_numbering(self.call.guard, self.browsing, document, SEEK, Seek(target=sought), 1)

    async def check_text(self, tab: Tab, text: str) -> None:
        guard, documents = self.call.guard, [await tab.top()]
        if not documents[0].readable(guard):
            raise Failure("elsewhere", f"The tab shows {documents[0].origin}, which the workflow does not use.")
        for document in documents:
            awaited = await document.call(guard, AWAIT, Await(text=text, seconds=0))
            if awaited.found:
                return
            children = [await document.child(key) for key in awaited.frames[: MOST_FRAMES - len(documents)]]
            documents += [child for child in children if child and child.readable(guard)]
        raise Failure("check_failed", f"The page does not show “{text}”.")

    async def at_sign_in(self, tab: Tab) -> bool:
        here = address(tab.url)
        if here == self.trail.familiar or tab.dialog:
            return False
        if _SIGN_IN_ADDRESS.search(here) and here != address(self.trail.opened):
            return True
        try:
            document = await tab.top()
            return document.readable(self.call.guard) and (await self._seek(document)).sign_in
        except Failure as failure:
            if failure.code not in ("navigated", "unreachable_page"):
                raise
            return False

    async def pause(self, tab: Tab, *, reopen: bool) -> None:
        """Until the user has signed in, or says so."""
        place, self.pauses = origin_of(tab.url), self.pauses + 1
        text = f"{place} asks you to sign in. Do that in the tab of “{self.call.job.title}”, and the replay goes on."
        answer: str | None = _GO_ON

        async def watch(scope: trio.CancelScope) -> None:
            calm = 0
            while calm < 2 and not tab.broken:  # a sign-in of several pages is between two of them for a moment
                await trio.sleep(MOST_REST)
                try:
                    away = tab.navigating or tab.parsing or origin_of(tab.url) != self.site
                    calm = 0 if away or await self.at_sign_in(tab) else calm + 1
                except Failure:
                    calm = 0
            scope.cancel()

        async with trio.open_nursery() as nursery:
            nursery.start_soon(watch, nursery.cancel_scope)
            try:
                answer = await self.call.ask(Question(text=text, options=[_GO_ON, _STOP]))
            except Failure:  # the command that was asked has gone
                answer = None
            nursery.cancel_scope.cancel()
        if answer in (None, _STOP):
            raise Failure("sign_in", f"{place} asks for a sign-in. Sign in there, then run the workflow again.")
        if await self.at_sign_in(tab):
            self.trail.familiar = address(tab.url)
        if reopen and tab.url != self.trail.opened:  # many sites go on to their home page
            await navigate(tab, "go", self.call.guard, self.trail.opened)
