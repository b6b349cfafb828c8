"""Mouse and keys: through the debugger where there is one, and as synthetic events where there is not."""

from collections.abc import Iterator, Sequence
from typing import Literal

from pydantic import JsonValue

from tabhand_core.browser.actions.keys import ON_MAC
from tabhand_core.browser.actions.target import Target
from tabhand_core.browser.tab import TOP, Command
from tabhand_core.failure import Failure
from tabhand_core.protocol.actions import CHECK_FOCUS, KEYS, MOUSE, Key, MouseEvent, MouseEvents, Point, Stroke, Strokes
from tabhand_core.protocol.base import Nothing
from tabhand_core.tools.tool import Guard

_KINDS = {"move": "mouseMoved", "down": "mousePressed", "up": "mouseReleased"}
_BUTTONS = {"none": 0, "left": 1, "right": 2}


def clicks(point: Point, button: Literal["left", "right"] = "left", times: int = 1) -> list[MouseEvent]:
    events = [MouseEvent(kind="move", point=point)]
    for count in range(1, times + 1):
        events.append(MouseEvent(kind="down", point=point, button=button, count=count))
        events.append(MouseEvent(kind="up", point=point, button=button, count=count))
    return events


async def move_mouse(guard: Guard, target: Target, events: Sequence[MouseEvent], *, trusted: bool = True) -> None:
    """The events' points are in the target's own document."""
    document, inner, outer = target.document, target.seen.point, target.on_screen
    if not (trusted and document.tab.attached and inner and outer):
        await document.call(guard, MOUSE, MouseEvents(events=list(events)))
        return
    await document.tab.debug(*(_mouse_command(event, outer.x - inner.x, outer.y - inner.y) for event in events))


def _mouse_command(event: MouseEvent, right: float, down: float) -> Command:
    return "Input.dispatchMouseEvent", {
        "type": _KINDS[event.kind],
        "x": event.point.x + right,
        "y": event.point.y + down,
        "button": event.button,
        "buttons": 0 if event.kind == "up" else _BUTTONS[event.button],
        "clickCount": event.count,
    }


async def strike_keys(
    guard: Guard,
    target: Target,
    strokes: list[Stroke],
    text: str | None = None,
    *,
    replace: bool = False,
    secret: bool = False,
) -> None:
    """The debugger's keys go to whichever frame has the focus by then, so a secret never goes that way."""
    tab = target.document.tab
    trusted = tab.attached and not secret
    wish = Strokes(strokes=strokes, trusted=trusted, text=text, replace=replace, secret=secret)
    await target.document.call(guard, KEYS, wish)
    if trusted:
        # One at a time, since pages move the caret or the focus in a task after each.
        for done, stroke in enumerate(strokes):
            if done and not await _keeps_keys(guard, target):
                raise Failure(
                    "interrupted",
                    f"After {done} of {len(strokes)} keys the page began to leave, or the focus went to another frame. "
                    "Look before going on.",
                )
            await tab.debug(*_key_commands(stroke))


async def _keeps_keys(guard: Guard, target: Target) -> bool:
    """Whether the next key would still go to the document that it was permitted for."""
    try:
        focus = await target.document.call(guard, CHECK_FOCUS, Nothing())
    except Failure as failure:
        if failure.code != "navigated":
            raise
        return False
    return focus.kept and not {TOP, target.document.frame} & target.document.tab.navigating


def _key_commands(stroke: Stroke) -> Iterator[Command]:
    def command(kind: str, key: Key, modifiers: int, **more: JsonValue) -> Command:
        names: dict[str, JsonValue] = {"key": key.key, "code": key.code, "windowsVirtualKeyCode": key.number}
        return "Input.dispatchKeyEvent", {"type": kind, "modifiers": modifiers, **names, **more}

    for key in stroke.held:
        yield command("rawKeyDown", key, stroke.modifiers)
    # On macOS the menu bar turns shortcuts into commands, and the debugger's keys go past it.
    commands: JsonValue = [stroke.command] if stroke.command and ON_MAC else []
    kind = "keyDown" if stroke.text else "rawKeyDown"
    yield command(kind, stroke.key, stroke.modifiers, text=stroke.text, commands=commands)
    yield command("keyUp", stroke.key, stroke.modifiers)
    for key in reversed(stroke.held):
        yield command("keyUp", key, 0)
