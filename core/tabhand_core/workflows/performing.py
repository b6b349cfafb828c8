"""One step of a replay, as a tool: find its target, have the ordinary tool do it, and check what came of it."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import date
from typing import Any

import trio
from pydantic import JsonValue

from tabhand_core.browser.actions.steps import WAIT_SECONDS, pause_in
from tabhand_core.browser.browsing import Browser, Browsing
from tabhand_core.browser.navigation import full_url, navigate, permit_url
from tabhand_core.browser.snapshot import MOST_TOKENS
from tabhand_core.browser.tab import ABORTED, Tab
from tabhand_core.failure import Failure
from tabhand_core.permissions.origins import origin_of
from tabhand_core.sessions.naming import shorten
from tabhand_core.tools.pipeline import run_tool
from tabhand_core.tools.tool import Arguments, Call, Result, Tool, Untrusted
from tabhand_core.workflows.definition import LOOKING, Step
from tabhand_core.workflows.outlines import values_between, words_in
from tabhand_core.workflows.placeholders import check_plain, fill, fill_url, names_in, url_pattern
from tabhand_core.workflows.recording import address
from tabhand_core.workflows.scout import NOT_YET, Scout, Trail

MOST_READ_PAGES = 10
_NOTHING_DONE = (*NOT_YET, "not_allowed", "bad_arguments", "user_active")


class Numbered(Arguments):
    number: int
    step: Step
    site: str
    values: dict[str, str] = {}  # those that the step uses
    last: bool = False
    leaves: bool = False  # no later step acts in its page


@dataclass
class _Before:
    moves: int = -1
    writes: int = 0
    rejections: int = 0
    began: float = field(default_factory=trio.current_time)

    @classmethod
    def of(cls, tab: Tab) -> "_Before":
        return cls(tab.moves, tab.writes, tab.rejections)


@dataclass
class Performer:
    browser: Browser
    tools: dict[str, Tool[Any]]
    patience: float
    today: date
    trail: Trail = field(default_factory=Trail)
    before_sending: Callable[[], None] = lambda: None  # called before the first thing that a site could keep
    acted: bool = False  # the last step was done, whatever came of it
    _others: set[int] = field(default_factory=set)  # the tabs of earlier passes

    @property
    def tool(self) -> Tool[Numbered]:
        """It is never offered to a model."""
        return Tool("workflow_step", "", Numbered, self.browser.serve(self._perform))

    async def _perform(self, numbered: Numbered, call: Call, browsing: Browsing) -> Result:
        step, self.acted = numbered.step, False
        scout = Scout(call, browsing, self.trail, numbered.site, numbered.values, self.today, self.patience)
        try:
            if numbered.number == 0:
                await self._begin_pass(scout)
            result, before = await self._act(step, scout)
            self.acted = True
            await self._check(numbered, scout, result, before)
        except Failure as failure:
            advice, _, evidence = failure.message.partition("\n")
            summary = shorten(fill(str(step), numbered.values, self.today), 160)
            parts: list[str | Untrusted] = [advice, *[Untrusted(evidence)] * bool(evidence)]
            return Result(parts, summary[0].upper() + summary[1:], failure.code, detail={"why": advice})
        return Result(
            result.parts, result.summary, detail={k: v for k, v in result.detail.items() if k in ("read", "file")}
        )

    async def _begin_pass(self, scout: Scout) -> None:
        """Each pass starts in the first tab, and closes what the one before it opened."""
        first, *opened = self.trail.tabs or [(await scout.browsing.tab()).id]
        for tab in (tab for tab in opened if tab in scout.browsing.tabs):
            await self._use("app_tabs", scout, action="close", tab=self.browser.name_of(tab))
        scout.call.job.tab, self._others = first, set(scout.browsing.tabs)
        scout.trail = self.trail = Trail([first])

    async def _act(self, step: Step, scout: Scout) -> tuple[Result, _Before]:
        tab = await scout.browsing.tab() if step.action not in ("switch", "open") else None
        before = _Before.of(tab) if tab else _Before()
        value = fill(step.values[0], scout.values, self.today) if step.values else ""
        match step.action:
            case "go" | "open":
                return await self._go(step, scout), before
            case "switch":
                return await self._switch(int(value), scout), before
            case "back" | "forward" | "reload" | "close":
                return await self._use("app_tabs", scout, action=step.action), before
            case "wait":
                if (seconds := pause_in(value)) is None:
                    await scout.until(lambda tab: scout.check_text(tab, value))
                else:
                    await trio.sleep(min(seconds, WAIT_SECONDS))
                return Result([], f"Waited for {value}"), before
            case "read":
                return await scout.until(lambda tab: self._read(step, scout, tab)), before
            case "evaluate":
                await scout.until(scout.top)
                self._touch()
                return await self._use("app_evaluate", scout, code=step.values[0]), before
            case "extract":
                return await self._extract(step, scout, value), before
        return await scout.until(lambda tab: self._interact(step, scout, tab))

    async def _go(self, step: Step, scout: Scout) -> Result:
        guard, url = scout.call.guard, full_url(fill_url(step.values[0], scout.values, self.today), scout.site)
        await permit_url(url, scout.browsing, guard)
        tab = await (scout.browsing.open() if step.action == "open" else scout.browsing.tab())
        if any(names_in(step.values[0])):
            self._touch()  # an address can carry a row
        self.trail.opened = url
        shown = await navigate(tab, "go", guard, url)
        turned_away = tab.status >= 400 or address(tab.url).rstrip("/") != address(url).rstrip("/")
        if shown and turned_away and not self._is_expected(step, scout, tab) and await scout.at_sign_in(tab):
            await scout.pause(tab, reopen=True)
        return Result([], f"Opened {shorten(address(url), 120)}")

    async def _switch(self, number: int, scout: Scout) -> Result:
        with trio.move_on_after(self.patience):
            while len(self._tabs(scout)) < number:
                scout.call.progress("")
                await trio.sleep(0.02)
        if len(tabs := self._tabs(scout)) < number:
            raise Failure("not_found", f"The replay has no tab number {number}.")
        await (await scout.browsing.tab(self.browser.name_of(tabs[number - 1]))).arrive()
        scout.call.job.tab = tabs[number - 1]
        return Result([], f"Switched to tab {number}")

    def _tabs(self, scout: Scout) -> list[int]:
        known = {*self._others, *self.trail.tabs}
        self.trail.tabs += [tab for tab in scout.browsing.tabs if tab not in known]
        return self.trail.tabs

    async def _interact(self, step: Step, scout: Scout, tab: Tab) -> tuple[Result, _Before]:
        values: list[JsonValue] = [fill(value, scout.values, self.today) for value in step.values]
        wish: dict[str, JsonValue] = {"action": step.action}
        if values:
            wish["value"] = values if isinstance(step.value, list) else values[0]
        for key, target in (("ref", step.target), ("to", step.to)):
            if target:
                wish[key] = await scout.find(tab, target)
        if not step.target and step.action != "dialog":
            await scout.top(tab)
        untouched, before = not self.trail.touched, _Before.of(tab)
        if step.action not in LOOKING:
            self._touch()
        try:
            return await self._use("app_interact", scout, steps=[wish]), before
        except Failure as failure:
            if step.action in ("type", "drag") and failure.code in NOT_YET:  # part of it may have happened
                raise Failure("step_failed", failure.message) from None
            if untouched and failure.code in _NOTHING_DONE:
                self.trail.touched = False
            raise

    async def _read(self, step: Step, scout: Scout, tab: Tab) -> Result:
        await scout.top(tab)
        outlines: list[str] = []
        wish: dict[str, JsonValue] = {"all": True}
        while wish and len(outlines) < MOST_READ_PAGES:
            page = await self._use("app_snapshot", scout, budget=MOST_TOKENS, **wish)
            outlines.append(_page_text(page))
            cursor = page.parts[-1]
            wish = {"cursor": cursor} if isinstance(cursor, str) and cursor.startswith("cursor:") else {}
        after, before = (fill(text, scout.values, self.today) for text in (step.after, step.before))
        found = values_between("\n".join(outlines), after, before)
        if wish:
            raise Failure("too_large", "The page is too long to be sure that it has only one such value.")
        if len(found) != 1:
            count = f"{len(found)} different values" if found else "no value"
            raise Failure("ambiguous" if found else "not_found", f"The page has {count} after “{after}”.")
        if "•••" in (value := check_plain(found.pop(), "The page's text")):
            raise Failure("not_allowed", f"The value after “{after}” is private.")
        return Result([Untrusted(value)], f"Read {step.into}: {shorten(value)}", detail={"read": value})

    async def _extract(self, step: Step, scout: Scout, path: str) -> Result:
        async def refs(tab: Tab) -> dict[str, JsonValue]:
            await scout.top(tab)
            return {key: await scout.find(tab, t) for key, t in (("ref", step.target), ("next", step.to)) if t}

        form = "markdown" if path.lower().endswith((".md", ".txt")) else "table"
        result = await self._use("app_extract", scout, **{"as": form, "to": path}, **await scout.until(refs))
        if result.detail.get("complete") is False:
            raise Failure("incomplete", f"{path} may not hold the whole table.")
        return result

    async def _use(self, tool: str, scout: Scout, **arguments: JsonValue) -> Result:
        if tool not in self.tools:
            raise Failure("not_allowed", f"This step needs {tool}, which is turned off in the settings.")
        result = await run_tool(self.tools[tool], arguments, scout.call)
        if result.error:
            advice = re.sub(r"^\w+(?: e\d+)? failed\. ", "", next((p for p in result.parts if isinstance(p, str)), ""))
            raise Failure(result.error, f"{advice}\n{_page_text(result)}")
        return result

    def _touch(self) -> None:
        if not self.trail.touched:
            self.before_sending()
            self.trail.touched = True

    def _is_expected(self, step: Step, scout: Scout, tab: Tab) -> bool:
        wanted = url_pattern(step.expect.url.rstrip("/"), scout.values, self.today)
        here = tab.url if re.search(r"\?|(?<!\{\{)#", step.expect.url) else address(tab.url)
        return bool(wanted and re.fullmatch(wanted, here.rstrip("/"), re.IGNORECASE))

    async def _check(self, numbered: Numbered, scout: Scout, result: Result, before: _Before) -> None:
        step, expect = numbered.step, numbered.step.expect
        text, steps = fill(expect.text, scout.values, self.today), result.detail.get("steps")
        self._tabs(scout)
        if step.action in ("close", "switch"):
            return
        sends, pauses = steps and (await scout.browsing.tab()).writes > before.writes, scout.pauses

        async def holds(tab: Tab) -> None:
            if tab.dialog or expect.dialog:
                return _check_dialog(tab, expect.dialog, text)
            if tab.moves > before.moves and tab.status >= 400 and not await scout.at_sign_in(tab):
                raise Failure("refused", f"The site answered with the error {tab.status}.")
            if tab.moves > before.moves and tab.load_error not in ("", ABORTED):
                raise Failure("outcome_unknown", f"The page that it leads to did not load ({tab.load_error}).")
            if sends and not expect.url and tab.moves > before.moves and await scout.at_sign_in(tab):
                raise Failure("check_failed", "It led to a sign-in page.")
            if expect.url and not (tab.moves > before.moves and self._is_expected(step, scout, tab)):
                now = f"it shows {origin_of(tab.url)}" if origin_of(tab.url) != scout.site else "it did not"
                wanted = fill_url(expect.url, scout.values, self.today)
                raise Failure("check_failed", f"The tab should have gone to {wanted}, and {now}.")
            return await scout.check_text(tab, text) if text else None

        await scout.until(holds)
        if sends and scout.pauses > pauses and not text:  # a site leads on after a sign-in, but drops what it was sent
            raise Failure("outcome_unknown", "The site asked for a sign-in in its place. Look whether it was done.")
        tab = await scout.browsing.tab()
        effects: Any = steps[0] if isinstance(steps, list) else {"effects": {"changed": True}}
        if expect.changed and not effects["effects"]["changed"]:
            raise Failure("check_failed", "It should have changed the page, and did not.")
        if numbered.leaves and steps and not tab.dialog:
            await self._see_through(tab, before, scout, confirmed=bool(text))
            if numbered.last and not text and any(words.kind == "alert" for words in words_in(_page_text(result))):
                raise Failure(
                    "check_failed", "The page raised an alert. If that is its way to say yes, expect its text."
                )
        if tab.rejections > before.rejections and (numbered.leaves or not text):
            raise Failure("refused", "What the page sent to the site got an error, or no answer.")

    async def _see_through(self, tab: Tab, before: _Before, scout: Scout, *, confirmed: bool) -> None:
        """Pages often say "Saved" before their server has, and leaving would cut the request off."""

        def is_sending() -> bool:
            sent = (r for r in tab.requests.values() if r.method != "GET" and r.began >= before.began)
            return any(tab.is_own(request.url) for request in sent)

        scout.call.progress("")
        with trio.move_on_after(min(self.patience, 50)):
            await tab.until(lambda: not is_sending())
        if is_sending() and not confirmed:
            raise Failure("outcome_unknown", "The site has not answered what the page sent it.")


def _check_dialog(tab: Tab, kind: str | None, text: str) -> None:
    if not tab.dialog:
        raise Failure("check_failed", "No dialog opened.")
    if kind not in (tab.dialog.kind, "any") or text.lower() not in " ".join(tab.dialog.message.lower().split()):
        raise Failure("dialog_open", f"The page opened a {tab.dialog.kind} dialog that the workflow does not expect.")


def _page_text(result: Result) -> str:
    return "\n".join(part.text for part in result.parts if isinstance(part, Untrusted))
