"""The chain that every step goes through: find, permit, act, settle, read back."""

import re
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field

import trio
from pydantic import JsonValue

from tabhand_core.browser.actions.needs import consent_needs, needs_of
from tabhand_core.browser.actions.prompts import HOW_TO_ACCEPT, Prompts
from tabhand_core.browser.actions.settling import INTERRUPTIONS, LongPolls, Wake
from tabhand_core.browser.actions.steps import Place, Step
from tabhand_core.browser.actions.target import Purpose, Target, find
from tabhand_core.browser.browsing import Browsing
from tabhand_core.browser.document import Document
from tabhand_core.browser.reach import is_readable
from tabhand_core.browser.tab import TOP, Tab
from tabhand_core.failure import Failure
from tabhand_core.permissions.needs import Confirm, Need
from tabhand_core.permissions.origins import origin_of
from tabhand_core.protocol.actions import Reading, Settle, Settled
from tabhand_core.tools.tool import Call

USER_PAUSE_SECONDS = 3  # without a key or a click, after which the user is taken to have finished
MOST_YIELD_SECONDS = 45
POPUP_SECONDS = 1
MOST_TRIES = 4
_FAULTS = {
    "cut": "The page cut the value short.",
    "undone": "The page undid it.",
    "refused": "The page did not take it.",
    "changed": "The page changed the value.",
}


@dataclass
class Confirmed:
    """Whether a job's last action was one that pays or deletes. Its "Are you sure?" is then not asked about again."""

    last: bool = False


@dataclass
class Chain:
    """One call's steps, in one tab."""

    call: Call
    browsing: Browsing
    tab: Tab
    number: int = 0  # of the step under way
    target: Target | None = None  # of that step
    wake: Wake | None = None  # of the last action
    notes: list[str] = field(default_factory=list)  # on the step under way, in the host's words
    said: list[str] = field(default_factory=list)  # by the dialogs that it could not keep open
    shows: str | None = None  # what its field holds, if not what it was given
    intact: dict[Document, list[str]] = field(default_factory=dict)
    destination: Target | None = None  # of its drag
    stopped_outside: bool = False  # its press was stopped in a document around the target's
    _changed: bool = False
    _moves: int = 0

    @property
    def prompts(self) -> Prompts:
        return self.browsing.keep(Prompts)

    def begin_step(self, next_step: Step | None) -> None:
        self.number += 1
        self.prompts.next_step, self.said = next_step, []
        self.target = self.destination = self.shows = None
        self.notes, self._changed, self._moves = [], False, self.tab.moves

    def effects(self) -> dict[str, JsonValue]:
        """What the step under way has led to, for a replay to check."""
        arrived = self.tab.moves > self._moves and is_readable(origin_of(self.tab.url) or "", self.call.guard)
        return {
            "changed": self._changed,
            "shows": self.shows,
            "url": re.sub(r"[?#].*", "", self.tab.url) if arrived else None,
            "dialog": self.tab.dialog.kind if self.tab.dialog else None,
        }

    async def find(self, place: Place, purpose: Purpose) -> Target:
        if TOP in self.tab.navigating and not self.tab.dialog:
            await self.tab.arrive()
        target = await find(self.call, self.browsing, self.tab, place, purpose)
        if purpose != "name" and self._user_is_at(target):
            await self._yield_to_user(place)
        return target

    async def take(
        self, step: Step, purpose: Purpose, more: Callable[[Target], Sequence[Need]] | None = None
    ) -> Target:
        """The step's target, with leave to act on it as it is now."""
        return await self.permitted(step, lambda: self.find(step.place, purpose), more)

    async def permitted(
        self, step: Step, look: Callable[[], Awaitable[Target]], more: Callable[[Target], Sequence[Need]] | None = None
    ) -> Target:
        for _ in range(MOST_TRIES):
            target = await look()
            self.target = self.target or target
            needs = [*needs_of(step, target.document, target.seen, self.number), *(more(target) if more else ())]
            if not (self.browsing.keep(Confirmed).last or any(isinstance(need, Confirm) for need in needs)):
                needs += consent_needs(step, target.document.origin, target.seen, self.number)
            answered = self.call.job.answered_at
            await self.call.guard.require(*needs)
            # While a card is up the page can become another, so it is looked at again.
            if self.call.job.answered_at == answered:
                self.browsing.keep(Confirmed).last = any(isinstance(need, Confirm) for need in needs)
                return target
        raise Failure("unstable", "The page kept changing while the user was asked. Look again.")

    async def act(self, target: Target, action: Callable[[], Awaitable[object]], patience: float = 0) -> Settled | None:
        """Gives how the page took it, or none if that ended the document or opened a dialog."""
        document, guard = target.document, self.call.guard
        if self.tab.documents.get(document.frame) is not document:
            raise Failure("navigated", "The page was replaced before anything was done. Take a new snapshot.")
        if not self.tab.attached and guard.allows(document.origin, "act"):
            await self.prompts.stand_by(guard, document)
        popups = len(self.browsing.popups)
        self.wake = wake = Wake(guard, self.tab, self.browsing.keep(LongPolls))
        try:
            await action()
        except Failure as failure:
            # The page engine answers before its document goes, so there `navigated` means that it never acted.
            if failure.code == "navigated" or failure.code not in INTERRUPTIONS:
                raise
        cursor = None if document.parent else target.on_screen
        settled = await wake.settle(document, Settle(patience=patience, cursor=cursor))
        self.stopped_outside = False
        self._changed |= not settled or settled.changed
        for outer, _ in target.frames:
            around = await wake.settle(outer, Settle(cursor=None if outer.parent else target.on_screen))
            self.stopped_outside |= bool(around and around.pointer == "stopped")
        self.prompts.heard = settled.prompts if settled else []
        await self._tell_prompts(popups)
        if settled:
            self.intact[document] = settled.intact
            if settled.chooser:
                self.notes.append("it asks for a file: use upload on it")
            if settled.unsent:
                raise Failure("form_invalid", f"The browser did not send the form. Mend this field:\n{settled.unsent}")
        return settled

    async def _tell_prompts(self, popups_before: int) -> None:
        for dialog in self.prompts.dialogs:
            self.said.append(dialog.text)
            if dialog.kind == "alert":
                self.notes.append("it showed an alert")
            elif not dialog.accepted and not self.prompts.answer_step:
                self.notes.append(f"a {dialog.kind} dialog opened and had to be DISMISSED. {HOW_TO_ACCEPT}")
        for popup in (prompt for prompt in self.prompts.heard if prompt.kind == "popup"):
            with trio.move_on_after(POPUP_SECONDS):
                await self.tab.until(lambda: len(self.browsing.popups) > popups_before)
            if len(self.browsing.popups) == popups_before:
                advice = "The browser blocked the window that it opens. Open this with app_tabs, or ask the user."
                raise Failure("popup_blocked", f"{advice}\n{popup.text}")

    def check(self, settled: Settled | None) -> None:
        """Fails unless the field holds what it was given."""
        if not (settled and settled.reading):
            cause = "a dialog opened" if self.tab.dialog else "the page moved on"
            self.notes.append(f"{cause} before it could be read back")
            return
        reading = settled.reading
        if reading.verdict == "gone":
            self.notes.append("it then left the page, so it could not be read back")
        elif reading.verdict == "reformatted":
            self.shows = reading.value
        elif reading.verdict != "held":
            raise _not_held(reading)

    def _user_is_at(self, target: Target) -> bool:
        idle = target.user_idle
        # What they did before answering a question, such as signing in, was asked of them.
        return idle is not None and idle < min(USER_PAUSE_SECONDS, trio.current_time() - self.call.job.answered_at)

    async def _yield_to_user(self, place: Place) -> None:
        with trio.move_on_after(MOST_YIELD_SECONDS):
            try:
                while self._user_is_at(target := await self.find(place, "name")):
                    self.call.progress("Waiting while you use the page")
                    await trio.sleep(USER_PAUSE_SECONDS - (target.user_idle or 0))
            except Failure as failure:
                if failure.code not in ("stale_ref", "navigated", "no_match", "hidden"):
                    raise
        raise Failure(
            "user_active",
            "The user has been typing or clicking in this tab, so nothing was done. "
            "See what they changed, and go on only if it still fits.",
        )


def _not_held(reading: Reading) -> Failure:
    advice = f"{_FAULTS[reading.verdict]} Do not count it as done."
    return Failure(f"value_{reading.verdict}", f"{advice} It now holds:\n{reading.value}" if reading.value else advice)
