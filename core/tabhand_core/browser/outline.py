"""Puts one outline together from a document and the permitted frames in it."""

from dataclasses import dataclass

import trio

from tabhand_core.browser.browsing import Browsing
from tabhand_core.browser.credentials import without_credentials
from tabhand_core.browser.document import Document
from tabhand_core.browser.refs import MOST_FRAMES, call_numbering
from tabhand_core.failure import Failure
from tabhand_core.protocol.base import Method
from tabhand_core.protocol.outline import CHANGES, SNAPSHOT, FrameEntry, Look, Outline
from tabhand_core.tools.tool import Guard

FRAME_SECONDS = 2  # a busy frame must not hold up the page around it
LEAST_TOKENS = 60
NOTE_TOKENS = 30  # kept back for what is said about a frame
NOTE_CHARS = 120


@dataclass
class Reader:
    """One call's reading. All its documents share one budget."""

    guard: Guard
    browsing: Browsing
    tokens: int
    chars: int
    frames_left: int = MOST_FRAMES

    async def read(self, document: Document, method: Method[Look, Outline], look: Look) -> Outline:
        """The caller has seen to this document's permission."""
        look = look.model_copy(update={"tokens": self.tokens, "chars": self.chars})
        most = self.tokens + MOST_FRAMES
        outline = await call_numbering(self.guard, self.browsing, document, method, look, most)
        title, space, url = outline.heading.rpartition(" ")
        outline = outline.model_copy(update={"heading": title + space + without_credentials(url)})
        self.browsing.links.update([outline.url, *outline.links])
        self.tokens -= outline.tokens
        self.chars -= sum(map(len, outline.lines)) + len(outline.lines)
        if not outline.frames:
            return outline
        lines, added = list(outline.lines), 0
        for frame in outline.frames:
            inner = await self._inside(document, frame, method, look)
            if frame.line is None:
                lines += [frame.label, *(f" {line}" for line in inner)] if inner else []
            else:
                at = frame.line + added
                indent = " " * (len(lines[at]) - len(lines[at].lstrip()) + 1)
                lines[at + 1 : at + 1] = [indent + line for line in inner]
                added += len(inner)
        return outline.model_copy(update={"lines": lines})

    async def _inside(
        self, parent: Document, frame: FrameEntry, method: Method[Look, Outline], look: Look
    ) -> list[str]:
        listed = frame.line is not None
        invitation = [f"… root={frame.ref} reads it"] * listed
        self.frames_left -= 1
        self.tokens, self.chars = self.tokens - NOTE_TOKENS, self.chars - NOTE_CHARS
        if self.frames_left < 0 or min(self.tokens, self.chars // 4) < LEAST_TOKENS:
            return invitation
        in_order = bool(look.all or look.root)
        inner = Look(all=in_order, find=look.find, window=frame.window, filled=look.filled)
        with trio.move_on_after(FRAME_SECONDS):
            try:
                if not (child := await parent.child(frame.key)):
                    return ["… cannot be read"] * listed
                if not child.readable(self.guard):
                    return [f"… {child.origin} is not allowed yet; root={frame.ref} asks"] * listed
                # A frame that has only now come into view is shown whole.
                outline = await self.read(child, SNAPSHOT if listed and method is CHANGES else method, inner)
            except Failure as failure:
                if failure.code not in ("navigated", "unreachable_page"):
                    raise
            else:
                return outline.lines + [f"… root={frame.ref} reads it all"] * (outline.rest is not None)
        return [f"… still loading; root={frame.ref} reads it"] * listed
