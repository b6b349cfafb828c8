"""The actions that put values into a page."""

import base64
import mimetypes
import re
from pathlib import Path

import trio

from tabhand_core.browser.actions.chain import Chain
from tabhand_core.browser.actions.hands import strike_keys
from tabhand_core.browser.actions.keys import parse_chord, strokes_for
from tabhand_core.browser.actions.pointing import PATIENCE, click_on
from tabhand_core.browser.actions.prompts import hook
from tabhand_core.browser.actions.steps import Step
from tabhand_core.browser.actions.target import Target, aim_in
from tabhand_core.failure import Failure
from tabhand_core.permissions.needs import Need, Send
from tabhand_core.protocol import actions as wire
from tabhand_core.protocol.actions import Aiming, Expectation, Settled
from tabhand_core.tools.tool import Job
from tabhand_core.workspace.paths import name_of, resolve

MOST_RETYPED_CHARS = 64
MOST_UPLOAD_BYTES = 25 * 2**20
PREVIEW_BYTES = 400
SUGGESTION_PATIENCE = 0.4  # suggestions are commonly held back until the typing pauses
OPTION_SECONDS = 1.5
_WRITABLE = ("text", "editor", "picker")


async def _with_secrets(chain: Chain, target: Target, text: str) -> tuple[str, bool]:
    filled = await chain.call.guard.fill_secrets(text, target.document.origin)
    target.document.holds_secret |= filled != text
    return filled, filled != text


def _failed(settled: Settled | None) -> bool:
    return bool(settled and settled.reading and settled.reading.verdict not in ("held", "reformatted", "gone"))


def _shown(settled: Settled | None) -> str | None:
    return settled.reading.value if settled and settled.reading else None


async def fill(chain: Chain, step: Step) -> None:
    guard = chain.call.guard
    target = await chain.take(step, "write")
    if target.seen.kind == "select":
        return await select(chain, step)
    if target.seen.kind not in _WRITABLE:
        raise Failure("bad_target", "It takes no text. Use click, select, set_checked or press on it instead.")
    text, secret = await _with_secrets(chain, target, step.text)
    patience = SUGGESTION_PATIENCE * (target.seen.role == "combobox")
    put = wire.Text(text=text, secret=secret)
    settled = await chain.act(target, lambda: target.document.call(guard, wire.PUT, put), patience)
    # Some masks and split codes take only one key at a time.
    if _failed(settled) and target.seen.kind == "text" and len(text) <= MOST_RETYPED_CHARS and text.isprintable():
        strokes = [parse_chord("Mod+a"), parse_chord("Backspace"), *strokes_for(text)]
        retyped = await chain.act(
            target, lambda: strike_keys(guard, target, strokes, text, replace=True, secret=secret)
        )
        if not _failed(retyped) or _shown(retyped) != _shown(settled):
            settled = retyped
    return chain.check(settled)


async def type_text(chain: Chain, step: Step) -> None:
    """Enter and Tab can take the focus anywhere, so each is a press of its own, and what follows is aimed anew."""
    guard, where = chain.call.guard, step
    for part in filter(None, re.split(r"([\n\t])", step.text)):
        if part in "\n\t":
            await press(chain, where.model_copy(update={"action": "press", "value": part}))
        else:
            target = await chain.take(where.model_copy(update={"value": part}), "write")
            text, secret = await _with_secrets(chain, target, part)

            async def strike(target: Target = target, text: str = text, secret: bool = secret) -> None:
                await strike_keys(guard, target, strokes_for(text), text, secret=secret)

            settled = await chain.act(target, strike, SUGGESTION_PATIENCE if target.seen.role == "combobox" else 0)
            if target.seen.kind in _WRITABLE:
                chain.check(settled)
            elif settled and not settled.changed:
                raise Failure("no_effect", "No text field has the focus, and the keys changed nothing. Give a target.")
        where = Step(action="type", value=step.text)


async def press(chain: Chain, step: Step) -> None:
    target = await chain.take(step, "keys")
    await chain.act(target, lambda: strike_keys(chain.call.guard, target, [parse_chord(step.text)]), PATIENCE)


async def select(chain: Chain, step: Step) -> None:
    target = await chain.take(step, "write")
    if target.seen.kind == "select":
        choices = wire.Choices(values=step.values)
        chain.check(await chain.act(target, lambda: target.document.call(chain.call.guard, wire.CHOOSE, choices)))
        return
    for value in step.values:
        await _choose_drawn(chain, step, value)


async def _choose_drawn(chain: Chain, step: Step, value: str) -> None:
    """As a person would: open the list, narrow it by typing if it is long, and click the option."""
    target = await chain.take(step, "write")
    aim = Aiming(purpose="click", option=value)

    async def option(seconds: float = 0) -> Target:
        end = trio.current_time() + seconds
        while trio.current_time() < end:
            if found := await shown(aim):
                return found
            await trio.sleep(0.05)
        return await aim_in(chain.call, target.document, aim)

    async def shown(wish: Aiming) -> Target | None:
        try:
            return await aim_in(chain.call, target.document, wish)
        except Failure as failure:
            if failure.code != "no_option":
                raise
            return None

    if not await shown(aim) and not target.seen.expanded:
        await click_on(chain, lambda: chain.take(step, "click"))
    if not await shown(aim):
        takes_text = target.seen.kind == "text" and not target.seen.read_only
        if box := target if takes_text else await shown(Aiming(purpose="write", search=True)):
            await chain.call.guard.require(Send(box.document.origin, value))
            strokes = [parse_chord("Mod+a"), *strokes_for(" ".join(value.split()))]
            await chain.act(box, lambda: strike_keys(chain.call.guard, box, strokes), SUGGESTION_PATIENCE)
    if (await option(OPTION_SECONDS)).seen.checked:
        return
    chain.check(await click_on(chain, lambda: chain.permitted(step, option), expect=Expectation(chosen=value)))


def files_for(job: Job, step: Step) -> list[Path]:
    files = [resolve(job, path) for path in step.values]
    for path, file in zip(step.values, files, strict=True):
        if not file.is_file():
            raise Failure("not_found", f"There is no file {path[:100]!r}. List them with workspace_list_files.")
    if sum(file.stat().st_size for file in files) > MOST_UPLOAD_BYTES:
        raise Failure("too_large", f"One upload takes at most {MOST_UPLOAD_BYTES // 2**20} MB.")
    return files


def upload_needs(job: Job, step: Step, origin: str) -> list[Need]:
    """A file's name may be the user's own words while its content is not, so the content is what is shown."""
    needs: list[Need] = []
    for file in files_for(job, step):
        with file.open("rb") as stream:
            start = stream.read(PREVIEW_BYTES)
        preview = "" if b"\0" in start else f":\n{start.decode(errors='replace')}"
        needs.append(Send(origin, f"The file {name_of(job, file)}, {file.stat().st_size:,} bytes{preview}"))
    return needs


async def upload(chain: Chain, step: Step) -> None:
    job = chain.call.job
    target = await chain.take(step, "upload", lambda target: upload_needs(job, step, target.document.origin))
    files = [
        wire.File(
            name=file.name,
            type=mimetypes.guess_type(file)[0] or "",
            base64=base64.b64encode(file.read_bytes()).decode(),
        )
        for file in files_for(job, step)
    ]
    await hook(target.document)
    wish = wire.Files(files=files)
    settled = await chain.act(target, lambda: target.document.call(chain.call.guard, wire.UPLOAD, wish), PATIENCE)
    if settled and settled.reading:
        chain.check(settled)
