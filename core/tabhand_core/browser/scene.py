"""What a capture must cover and may mark, gathered from a page and its frames into the top viewport's coordinates."""

from collections.abc import Callable
from dataclasses import dataclass, field

import trio

from tabhand_core.browser.document import Document
from tabhand_core.failure import Failure
from tabhand_core.protocol.capture import MEASURE, Box, FrameBox, Layout, Mark, Measure
from tabhand_core.tools.tool import Guard

FRAME_SECONDS = 2
MOST_FRAMES = 40


def overlap(a: Box, b: Box) -> Box | None:
    x, y = max(a.x, b.x), max(a.y, b.y)
    width, height = min(a.x + a.width, b.x + b.width) - x, min(a.y + a.height, b.y + b.height) - y
    return Box(x=x, y=y, width=width, height=height) if width > 0 and height > 0 else None


def hull(a: Box, b: Box) -> Box:
    x, y = min(a.x, b.x), min(a.y, b.y)
    return Box(x=x, y=y, width=max(a.x + a.width, b.x + b.width) - x, height=max(a.y + a.height, b.y + b.height) - y)


@dataclass
class Survey:
    """One measuring. A frame is masked whole unless its own document is permitted and answers."""

    guard: Guard
    marks: bool = False
    target: tuple[Document, str] | None = None
    unpermitted: set[str] = field(default_factory=set)
    _frames_left: int = MOST_FRAMES

    async def measure(self, document: Document, bars: bool = False) -> Layout:
        ref = self.target[1] if self.target and self.target[0] is document else None
        layout = await document.call(self.guard, MEASURE, Measure(ref=ref, marks=self.marks, bars=bars))
        inner: dict[int, Layout] = {}
        async with trio.open_nursery() as nursery:
            for frame in layout.frames[: max(0, self._frames_left)]:
                self._frames_left -= 1
                nursery.start_soon(self._enter, document, frame.key, inner)
        for frame in layout.frames:
            layout = _with_frame(layout, frame, inner.get(frame.key))
        return layout.model_copy(update={"masks": _within(layout.masks, layout.view)})

    async def _enter(self, parent: Document, key: int, layouts: dict[int, Layout]) -> None:
        with trio.move_on_after(FRAME_SECONDS):
            try:
                child = await parent.child(key)
                if child and child.readable(self.guard):
                    layouts[key] = await self.measure(child)
                elif child:
                    self.unpermitted.add(child.origin)
            except Failure:
                return


def _with_frame(outer: Layout, frame: FrameBox, inner: Layout | None) -> Layout:
    if not (inner and inner.view.width and inner.view.height) or (inner.masks and not frame.upright):
        return outer.model_copy(update={"masks": [*outer.masks, frame.box]})
    place = _placing(inner.view, frame.box)
    marks = [Mark(ref=mark.ref, box=box) for mark in inner.marks if (box := overlap(place(mark.box), frame.box))]
    target = inner.target and (overlap(place(inner.target), frame.box) if frame.upright else frame.box)
    return outer.model_copy(
        update={
            "masks": [*outer.masks, *map(place, inner.masks)],
            "marks": outer.marks + marks * frame.upright,
            "target": outer.target or target,
        }
    )


def _placing(view: Box, onto: Box) -> Callable[[Box], Box]:
    across, down = onto.width / view.width, onto.height / view.height
    return lambda box: Box(
        x=onto.x + box.x * across, y=onto.y + box.y * down, width=box.width * across, height=box.height * down
    )


def _within(boxes: list[Box], view: Box) -> list[Box]:
    return [part for box in boxes if (part := overlap(box, view))]
