"""The actions of the mouse."""

from collections.abc import Awaitable, Callable

from tabhand_core.browser.actions.chain import MOST_TRIES, Chain
from tabhand_core.browser.actions.hands import clicks, move_mouse
from tabhand_core.browser.actions.needs import needs_of
from tabhand_core.browser.actions.steps import Step
from tabhand_core.browser.actions.target import Target
from tabhand_core.failure import Failure
from tabhand_core.protocol import actions as wire
from tabhand_core.protocol.actions import Expectation, MouseEvent, Point, Settled
from tabhand_core.protocol.base import Nothing

PATIENCE = 0.15  # seconds for a first effect to show, which ends the wait
HOVER_PATIENCE = 0.35  # menus and tips wait to see that the pointer stays
DRAG_STOPS = (0.25, 0.5, 0.75, 0.95, 1, 1)
DRAG_START_PIXELS = 12  # past the distance at which libraries tell a drag from a click


def point_of(target: Target) -> Point:
    assert target.seen.point, "a target that was reached has a point"
    return target.seen.point


async def click_on(
    chain: Chain,
    take: Callable[[], Awaitable[Target]],
    events: Callable[[Point], list[MouseEvent]] = clicks,
    expect: Expectation | None = None,
) -> Settled | None:
    """A press that would land on something else is stopped in the page, so aiming again is safe."""
    guard = chain.call.guard
    for tries in range(MOST_TRIES):
        target = await take()
        if expect and expect.checked is not None and target.seen.checked == expect.checked and not target.seen.mixed:
            chain.notes.append("it already was")
            return Settled(reading=wire.Reading(verdict="held"))

        # The browser routes input by what it last drew, which may not yet include a frame that was scrolled to.
        trusted = not (chain.stopped_outside and tries == MOST_TRIES - 1)

        async def press(target: Target = target, trusted: bool = trusted) -> None:
            if expect:
                await target.document.call(guard, wire.EXPECT, expect)
            if target.seen.plain_link and not guard.allows(target.document.origin, "act"):
                await target.document.call(guard, wire.FOLLOW, Nothing())
            else:
                await move_mouse(guard, target, events(point_of(target)), trusted=trusted)

        settled = await chain.act(target, press, PATIENCE)
        if not settled or settled.pointer == "landed" or not guard.allows(target.document.origin, "act"):
            return settled
        if settled.pointer == "absent" and not chain.stopped_outside:
            raise Failure("outcome_unknown", "The click was sent, but not seen to arrive. Look before trying again.")
    raise Failure("unstable", "It keeps moving, or something comes over it as the pointer nears. Nothing was clicked.")


async def click(chain: Chain, step: Step) -> None:
    def events(point: Point) -> list[MouseEvent]:
        return clicks(point, "right" if step.action == "right_click" else "left", 1 + (step.action == "double_click"))

    await click_on(chain, lambda: chain.take(step, "click"), events)


async def set_checked(chain: Chain, step: Step) -> None:
    async def take() -> Target:
        target = await chain.take(step, "click")
        if target.seen.checked is None:
            raise Failure("bad_target", "It is not a checkbox, a radio button or a switch. Click it instead.")
        if target.seen.role == "radio" and target.seen.checked and not step.checked:
            raise Failure("bad_value", "A radio button is cleared by checking another in its group.")
        return target

    settled = await click_on(chain, take, expect=Expectation(checked=step.checked))
    # A click takes a mixed box to one of its two states, and the page chooses which.
    if chain.target and chain.target.seen.mixed and settled and settled.reading and settled.reading.verdict == "undone":
        settled = await click_on(chain, take, expect=Expectation(checked=step.checked))
    chain.check(settled)


async def hover(chain: Chain, step: Step) -> None:
    target = await chain.take(step, "hover")
    events = [MouseEvent(kind="move", point=point_of(target))]
    await chain.act(target, lambda: move_mouse(chain.call.guard, target, events), HOVER_PATIENCE)


async def scroll(chain: Chain, step: Step) -> None:
    if step.place:
        target = await chain.take(step, "hold" if step.word else "view")
    else:
        target = Target(await chain.tab.top(), "", wire.Sighting())
        await chain.call.guard.require(*needs_of(step, target.document, None))

    async def move() -> None:
        if not step.word:
            return
        wish = wire.Scroll(direction=step.word, aimed=bool(step.place))
        scrolled = await target.document.call(chain.call.guard, wire.SCROLL, wish)
        if not scrolled.moved:
            chain.notes.append("nothing scrolls there" if scrolled.percent is None else "it was already at the end")
        elif scrolled.percent is not None:
            chain.notes.append(f"now at {scrolled.percent}%")

    await chain.act(target, move)


async def drag(chain: Chain, step: Step) -> None:
    guard = chain.call.guard
    chain.target = await chain.find(step.place, "name")

    async def both_ends() -> Target:
        destination = chain.destination = await chain.find(step.destination, "hover")
        source = await chain.find(step.place, "click")
        if destination.document is not source.document:
            raise Failure("bad_target", "Both ends of a drag must be in the same frame.")
        return source

    source = await chain.permitted(step, both_ends)
    start = point_of(source)

    async def carry() -> None:
        await move_mouse(guard, source, clicks(start)[:2])
        end = start
        try:
            carried = await source.document.call(guard, wire.CARRY, Nothing())
            end = carried.to
            for point in [] if carried.dropped else _path(start, end):
                await move_mouse(guard, source, [MouseEvent(kind="move", point=point, button="left")])
                await source.document.call(guard, wire.NEXT_FRAME, Nothing())
        finally:
            await move_mouse(guard, source, [MouseEvent(kind="up", point=end, button="left")])

    settled = await chain.act(source, carry, PATIENCE)
    verdict = settled.reading.verdict if settled and settled.reading else "held"
    # Between two points, selecting is a thing to want. On a ref it is what a drag that took no hold leaves behind.
    if verdict == "changed" and step.place.point and step.destination.point:
        chain.notes.append("it selected text, and moved nothing")
    elif settled and (settled.pointer != "landed" or verdict != "held"):
        raise Failure("no_effect", "Nothing moved. Drag by its handle, drop on another part, or use the keyboard.")


def _path(start: Point, end: Point) -> list[Point]:
    length = max(abs(end.x - start.x), abs(end.y - start.y), 1)
    first = min(DRAG_START_PIXELS / length, DRAG_STOPS[0])
    return [
        Point(x=start.x + (end.x - start.x) * part, y=start.y + (end.y - start.y) * part)
        for part in (first, *DRAG_STOPS)
    ]
