"""`app_interact`: runs a batch, and tells how each step went and what changed."""

import re
from collections.abc import Awaitable, Callable
from contextlib import suppress

from pydantic import JsonValue

from tabhand_core.browser.actions import pointing, waiting, writing
from tabhand_core.browser.actions.chain import Chain
from tabhand_core.browser.actions.needs import needs_of, sentence, shown_value
from tabhand_core.browser.actions.steps import Batch, Step
from tabhand_core.browser.browsing import Browser, Browsing
from tabhand_core.browser.refs import document_of
from tabhand_core.browser.snapshot import NO_CHANGE, changes_in, void_cursors
from tabhand_core.browser.tab import Tab
from tabhand_core.failure import Failure
from tabhand_core.permissions.needs import Need
from tabhand_core.tools.tool import Call, Result, Tool, Untrusted

DESCRIPTION = (
    "Runs steps in order until one fails; returns what changed. "
    "Target: ref, selector (CSS or text=Whole text), or x and y. "
    "value: text for fill (replaces) and type (keystrokes), {{secret:NAME}} allowed; press: key, as Control+a; "
    "select: option(s); set_checked: true|false; scroll: up|down|left|right|top|bottom, or none to reveal; "
    "upload: workspace path(s); dialog: accept|dismiss|text; wait: text, 2s, or none. "
    "drag: to is a ref, selector or x,y."
)
_ACTIONS: dict[str, Callable[[Chain, Step], Awaitable[None]]] = {
    **dict.fromkeys(("click", "double_click", "right_click"), pointing.click),
    "hover": pointing.hover,
    "set_checked": pointing.set_checked,
    "scroll": pointing.scroll,
    "drag": pointing.drag,
    "fill": writing.fill,
    "type": writing.type_text,
    "press": writing.press,
    "select": writing.select,
    "upload": writing.upload,
    "dialog": waiting.answer_dialog,
    "wait": waiting.wait,
}
_TEXT: JsonValue = {"type": "string"}
_STEP: JsonValue = {
    "action": {"type": "string", "enum": list(_ACTIONS)},
    "ref": _TEXT,
    "selector": _TEXT,
    "x": {"type": "number"},
    "y": {"type": "number"},
    "value": {"anyOf": [_TEXT, {"type": "boolean"}, {"type": "array", "items": _TEXT}]},
    "to": _TEXT,
}
SCHEMA: dict[str, JsonValue] = {
    "type": "object",
    "properties": {
        "steps": {"type": "array", "items": {"type": "object", "properties": _STEP, "required": ["action"]}},
        "tab": _TEXT,
    },
    "required": ["steps"],
}
MOST_CHANGE_CHARS = 2_000  # of the changes that a step's record keeps

Parts = list[str | Untrusted]


async def _interact(batch: Batch, call: Call, browsing: Browsing) -> Result:
    batch.check_keys()
    chain = Chain(call, browsing, await _tab_for(batch, browsing))
    void_cursors(browsing)
    if not chain.tab.dialog:
        await chain.tab.attach()  # first, since its bar changes the size of the view
        if len(batch.steps) > 1:
            await call.guard.require(*await _foresee(chain, batch.steps))
    parts: Parts = []
    records: list[dict[str, JsonValue]] = []
    filled: list[str] = []
    error = None
    redrawn = False  # by a step of the kind that works on pictures
    for number, step in enumerate(batch.steps, 1):
        label = f"{number}. " * (len(batch.steps) > 1) + f"{step.action} {step.place.ref}".strip()
        chain.begin_step(batch.steps[number] if number < len(batch.steps) else None)
        try:
            await _ACTIONS[step.action](chain, step)
        except Failure as failure:
            error = failure.code
            parts = _refusal(label, failure, len(batch.steps) - number, parts)
        else:
            parts += _outcome(label, chain)
            redrawn |= bool((step.place.point or step.action == "drag") and chain.effects()["changed"])
            filled += [chain.target.ref] if chain.target and step.action in ("fill", "select", "set_checked") else []
        records.append(_record(chain, step, error))
        if error:
            break
        call.progress(str(records[-1]["sentence"]))
    looked = chain.wake or not error or error in ("user_active", "timeout")
    changes = await _changes(chain, filled, quietly=bool(error)) if looked else []
    text = "\n".join(part.text for part in changes if isinstance(part, Untrusted))
    if redrawn and changes == [NO_CHANGE]:
        changes = ["No text or control changed, but the page's look did. app_capture shows it."]
    detail: dict[str, JsonValue] = {
        "steps": list(records),
        "changes": re.sub(r" ?\[e\d+\]", "", text)[:MOST_CHANGE_CHARS],
    }
    return Result([*parts, *changes], "; ".join(str(record["sentence"]) for record in records), error, detail=detail)


async def _tab_for(batch: Batch, browsing: Browsing) -> Tab:
    """A ref says which tab it is in."""
    if batch.tab is not None:
        return await browsing.tab(str(batch.tab))
    ref = next((step.place.ref for step in batch.steps if step.place.ref), None)
    with suppress(Failure):  # a bad ref fails at its own step
        if ref:
            return await browsing.tab(document_of(browsing, ref).tab.name)
    return await browsing.tab()


async def _foresee(chain: Chain, steps: list[Step]) -> list[Need]:
    """All that the batch can be seen to need, for one card. Each step asks again about what it really finds."""
    needs: list[Need] = []
    document, focus = await chain.tab.top(), None
    for number, step in enumerate(steps, 1):
        if step.action == "dialog":
            continue
        seen = None if step.place or step.action not in ("type", "press") else focus
        if step.place:
            try:
                target = await chain.find(step.place, "name")
                document, seen = target.document, target.seen
            except Failure as failure:
                if failure.code == "not_allowed":
                    raise
                if step.place.ref:
                    break  # the batch will stop there
            focus = seen
        needs += needs_of(step, document, seen, number)
        if step.action == "upload":
            with suppress(Failure):
                needs += writing.upload_needs(chain.call.job, step, document.origin)
    return list(dict.fromkeys(needs))


def _outcome(label: str, chain: Chain) -> Parts:
    line = "; ".join([f"{label}: ok", *dict.fromkeys(chain.notes)])
    parts: Parts = [f"{line}; it now shows:", Untrusted(chain.shows)] if chain.shows else [line]
    return [*parts, *map(Untrusted, filter(None, chain.said))]


def _refusal(label: str, failure: Failure, left: int, before: Parts) -> Parts:
    """A failure's second line is the page's own words."""
    advice, _, evidence = failure.message.partition("\n")
    rest = f"The {left} steps after it were not run." if left > 1 else "The step after it was not run."
    return [f"{label} failed. {advice}", *[Untrusted(evidence)] * bool(evidence), *[rest] * bool(left), *before]


def _record(chain: Chain, step: Step, error: str | None) -> dict[str, JsonValue]:
    seen = chain.target.seen if chain.target else None
    wish = sentence(step, seen)
    value = shown_value(step, seen)
    return {
        "action": step.action,
        "value": list(step.values) if value is not None and isinstance(step.value, list) else value,
        "sentence": f"Could not {wish[0].lower()}{wish[1:]}" if error else sentence(step, seen, done=True),
        "error": error,
        "origin": chain.target.document.origin if chain.target else None,
        "target": chain.target.descriptor() if chain.target else None,
        "to": chain.destination.descriptor() if chain.destination else None,
        "effects": chain.effects(),
    }


async def _changes(chain: Chain, filled: list[str], *, quietly: bool) -> Parts:
    """The steps have happened, so a failure to look is told and is not the call's failure."""
    tab, wake = chain.tab, chain.wake
    known = [ref for refs in chain.intact.values() for ref in refs if ref in filled]
    parts: Parts = []
    try:
        parts += (await changes_in(chain.call, chain.browsing, tab, known)).parts
        if wake and wake.busy():
            await wake.catch_up()
            later = (await changes_in(chain.call, chain.browsing, tab, known)).parts
            parts = [part for part in parts if isinstance(part, Untrusted)]
            parts += [part for part in later if isinstance(part, Untrusted) or not parts]
    except Failure as failure:
        if failure.code == "tab_closed" and tab.opener and not tab.opener.broken:
            return await _back_in_opener(chain, tab.opener)
        if failure.code != "dialog_open":  # a dialog is told of with every tool's result
            parts.append(f"The page cannot be seen now ({failure.code}). {failure.message}")
        return parts
    if quietly:
        parts = [part for part in parts if isinstance(part, Untrusted)]
    if wake and wake.pending():
        parts.append("A request is still under way; what it changes comes with the next result.")
    return parts


async def _back_in_opener(chain: Chain, opener: Tab) -> Parts:
    """A popup that closes itself has usually handed its result to the page that opened it."""
    if chain.call.job.tab == chain.tab.id:
        chain.call.job.tab = opener.id
    parts: Parts = [f"{chain.tab.name} closed itself. In {opener.name}, which opened it:"]
    try:
        return [*parts, *(await changes_in(chain.call, chain.browsing, await chain.browsing.tab(opener.name))).parts]
    except Failure as failure:
        return [*parts, f"The page cannot be seen now ({failure.code}). {failure.message}"]


def interact_tool(browser: Browser) -> Tool[Batch]:
    return Tool("app_interact", DESCRIPTION, Batch, browser.serve(_interact), schema=SCHEMA)
