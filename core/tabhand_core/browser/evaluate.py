"""`app_evaluate`. A script is sent once, whatever becomes of it."""

import secrets
from contextlib import suppress

from pydantic import Field

from tabhand_core.browser.browsing import Browser, Browsing
from tabhand_core.browser.document import Document
from tabhand_core.browser.reach import check_reachable
from tabhand_core.browser.snapshot import void_cursors
from tabhand_core.failure import Failure
from tabhand_core.permissions.needs import RunScript
from tabhand_core.protocol import inspection as wire
from tabhand_core.tools.tool import Arguments, Call, Guard, Result, Tool, Untrusted

DESCRIPTION = (
    'Run an async function body in the page; return JSON. api.ref("e1") is an element; context has url, title.'
)
LONGEST_CODE = 100_000
DEFAULT_SECONDS, MOST_SECONDS = 15, 45
GRACE_SECONDS = 5  # for the service worker's own word on a time-out
NOT_UNDONE = "What it did is not undone: look before running it again."


class EvaluateArguments(Arguments):
    code: str = Field(min_length=1, max_length=LONGEST_CODE)
    seconds: int | None = Field(None, ge=1, le=MOST_SECONDS)
    tab: str | None = None


async def _evaluate(arguments: EvaluateArguments, call: Call, browsing: Browsing) -> Result:
    tab = await browsing.tab(arguments.tab)
    top = await tab.top()
    origin = check_reachable(top.origin, call.guard)
    sites = {origin: call.guard.private_selectors(origin)}
    # A script can reach into the frames and popups of its own origin.
    near = [page for each in browsing.tabs.values() for page in each.documents.values() if page.origin == origin]
    search = wire.SecretSearch(tab=tab.id, sites=sites, origin=origin, values=call.guard.secrets_of(origin))
    stored = await tab.ask(wire.FIND_STORED_SECRET, search)
    await call.guard.require(RunScript(origin, arguments.code, stored.held or any(page.holds_secret for page in near)))
    await tab.attach()
    channel = await _lend_refs(top, [page for page in near if page.tab is tab and page.parent], call.guard)
    void_cursors(browsing)
    seconds = arguments.seconds or DEFAULT_SECONDS
    script = wire.Script(
        tab=tab.id, sites=sites, origin=origin, code=arguments.code, channel=channel, name=tab.name, seconds=seconds
    )
    try:
        outcome = await tab.ask(wire.RUN_SCRIPT, script, seconds + GRACE_SECONDS)
    except Failure as failure:
        if failure.code == "dialog_open":
            return Result(["A dialog has paused the script. It goes on once that is answered; its result is lost."])
        if failure.code != "unresponsive":
            raise
        outcome = wire.ScriptOutcome(end="timeout")
    return _result(outcome, seconds)


async def _lend_refs(top: Document, frames: list[Document], guard: Guard) -> str:
    lend = wire.Lend(channel=secrets.token_hex(12))
    for frame in frames:
        with suppress(Failure):
            await frame.call(guard, wire.LEND_REFS, lend)
    await top.call(guard, wire.LEND_REFS, lend)  # which also fails if the page has changed since the approval
    return lend.channel


def _result(outcome: wire.ScriptOutcome, seconds: int) -> Result:
    match outcome.end:
        case "returned":
            return Result([Untrusted(outcome.text)], "Ran a script")
        case "nothing":
            return Result(["The script ran and returned nothing. Use `return` for a value."], "Ran a script")
        case "threw":
            return Result(["The script threw:", Untrusted(outcome.text)], "A script failed", error="script_error")
        case "timeout":
            raise Failure("timeout", f"The script did not return in {seconds} s, and may still run. {NOT_UNDONE}")
        case "interrupted":
            raise Failure("outcome_unknown", f"The page went away before the script returned. {NOT_UNDONE}")
        case "elsewhere":
            raise Failure("navigated", "The tab has left that site, so the script was not run. Take a snapshot.")


def evaluate_tool(browser: Browser) -> Tool[EvaluateArguments]:
    return Tool("app_evaluate", DESCRIPTION, EvaluateArguments, browser.serve(_evaluate))
