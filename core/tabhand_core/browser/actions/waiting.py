"""The actions that have no target: waiting, and answering a dialog."""

import re

import trio

from tabhand_core.browser.actions.chain import Chain, Confirmed
from tabhand_core.browser.actions.needs import dialog_needs
from tabhand_core.browser.actions.settling import LongPolls, Wake
from tabhand_core.browser.actions.stakes import stake_of
from tabhand_core.browser.actions.steps import WAIT_SECONDS, Step, pause_in
from tabhand_core.browser.reach import check_reachable
from tabhand_core.browser.refs import MOST_FRAMES
from tabhand_core.browser.tab import TOP
from tabhand_core.failure import Failure
from tabhand_core.permissions.needs import Confirm
from tabhand_core.permissions.origins import origin_of
from tabhand_core.protocol.actions import AIM, AWAIT, Aiming, Await, Settle

TURN_SECONDS = 0.3  # in the top document, between looks into its frames
QUIET_PATIENCE = 0.5
RECENT_SECONDS = 10  # an older request is a long poll


async def wait(chain: Chain, step: Step) -> None:
    if not step.text.strip():
        return await _wait_for_quiet(chain)
    if (seconds := pause_in(step.text)) is not None:
        return await trio.sleep(seconds)
    if re.fullmatch(r"\d{1,4}", step.word):
        chain.notes.append("that number shows as text; for a pause, give one like 2s")
    end = trio.current_time() + WAIT_SECONDS
    while trio.current_time() < end:
        chain.call.progress("")
        try:
            if await _shows(chain, step):
                return None
        except Failure as failure:
            if failure.code != "navigated":
                raise
            await chain.tab.arrive()
    raise Failure("timeout", f"The text did not show within {WAIT_SECONDS} s. Look at the page, or wait again.")


async def _shows(chain: Chain, step: Step) -> bool:
    guard, top = chain.call.guard, await chain.tab.top()
    await top.permit(guard, "read", "Wait for text on the page")
    documents = [top]
    for document in documents:
        awaited = await document.call(guard, AWAIT, Await(text=step.text, seconds=TURN_SECONDS * (document is top)))
        if awaited.found:
            return True
        children = [await document.child(key) for key in awaited.frames[: MOST_FRAMES - len(documents)]]
        documents += [child for child in children if child and child.readable(guard)]
    return False


async def _wait_for_quiet(chain: Chain) -> None:
    guard = chain.call.guard
    await chain.tab.arrive()
    top, _ = await chain.tab.read(guard, AIM, Aiming(purpose="hold", page=True), "Wait for the page")
    chain.wake = Wake(guard, chain.tab, LongPolls(), trio.current_time() - RECENT_SECONDS, patient=True)
    await chain.wake.settle(top, Settle(patience=QUIET_PATIENCE))


async def answer_dialog(chain: Chain, step: Step) -> None:
    tab, guard = chain.tab, chain.call.guard
    if not (dialog := tab.dialog):
        return chain.prompts.check_answered(step)
    accept, text = step.accepts, step.reply
    if text is not None and dialog.kind != "prompt":
        raise Failure("bad_value", f"A {dialog.kind} dialog takes accept or dismiss.")
    if text is not None and not origin_of(dialog.url):
        raise Failure(
            "not_allowed", "It is not known which site's frame opened this prompt. Ask the user to answer it."
        )
    origin = check_reachable(origin_of(dialog.url) or origin_of(tab.url), guard)
    needs = dialog_needs(step, origin, dialog.kind)
    stake = accept and dialog.kind != "alert" and stake_of(dialog.message, most_words=40)
    if stake and not chain.browsing.keep(Confirmed).last:
        needs.append(Confirm(origin, dialog.message[:200], stake, step=chain.number))
    await guard.require(*needs)
    if tab.dialog is not dialog:
        raise Failure("no_dialog", "The dialog closed while the user was asked. Look again.")
    typed = text and await guard.fill_secrets(text, origin)
    for document in tab.documents.values():
        document.holds_secret |= typed != text and document.origin == origin
    chain.wake = Wake(guard, tab, chain.browsing.keep(LongPolls))
    await tab.answer_dialog(accept, typed)
    if top := tab.documents.get(TOP):
        await chain.wake.settle(top, Settle())
    return await tab.arrive()
