"""Finds a step's target in its document, and the way to it through the frames around that."""

from dataclasses import dataclass, field
from typing import Literal

from pydantic import JsonValue

from tabhand_core.browser.actions.steps import Place
from tabhand_core.browser.browsing import Browsing
from tabhand_core.browser.document import Document
from tabhand_core.browser.refs import MOST_FRAMES, document_of, earlier_page, match_selector, plain_ref
from tabhand_core.browser.tab import Tab
from tabhand_core.failure import Failure
from tabhand_core.protocol.actions import AIM, THROUGH, Aiming, Point, Sighting, Through
from tabhand_core.tools.tool import Call

Purpose = Literal["name", "hold", "view", "hover", "click", "keys", "write", "upload"]


@dataclass(slots=True)
class Target:
    document: Document
    ref: str
    seen: Sighting
    frames: list[tuple[Document, Sighting]] = field(default_factory=list)  # the documents around it, inner first

    @property
    def on_screen(self) -> Point | None:
        """In the top document's coordinates."""
        return (self.frames[-1][1] if self.frames else self.seen).point

    @property
    def user_idle(self) -> float | None:
        sightings = (self.seen, *(seen for _, seen in self.frames))
        return min((seen.user_idle for seen in sightings if seen.user_idle is not None), default=None)

    def descriptor(self) -> dict[str, JsonValue]:
        """Enough to find it again on another visit."""
        path: list[JsonValue] = []
        document, names = self.document, {outer: seen.name for outer, seen in self.frames}
        while document.parent:
            path.insert(0, {"origin": document.origin, "name": names.get(document.parent, "")})
            document = document.parent
        return self.seen.model_dump(include={"role", "name", "context", "group"}) | {"frames": path}


async def find(call: Call, browsing: Browsing, tab: Tab, place: Place, purpose: Purpose) -> Target:
    """The document that holds the target may be read. Whether it may be acted on is the caller's to ask."""
    if place.ref:
        document, ref = document_of(browsing, place.ref), plain_ref(place.ref)
        if document.tab is not tab:
            raise Failure("bad_target", f"{ref} is in {document.tab.name}. One call acts in one tab.")
        # A job that was idle has forgotten its documents. If this one has gone meanwhile, aiming in it says so.
        tab.documents.setdefault(document.frame, document)
    elif place.selector:
        document, ref = await match_selector(call, browsing, tab, place.selector)
    else:
        document, ref = await tab.top(), ""
    aim = Aiming(ref=ref, point=place.point and Point(x=place.point[0], y=place.point[1]), purpose=purpose)
    for _ in range(MOST_FRAMES):
        target = await aim_in(call, document, aim)
        if target.seen.enter is None:
            return target
        if not (inner := await document.child(target.seen.enter)):
            break
        document, aim = inner, Aiming(point=target.seen.point, purpose=purpose)
    raise Failure("unreachable_page", "That is in a frame which the browser lets no extension into. Ask the user.")


async def aim_in(call: Call, document: Document, aim: Aiming) -> Target:
    if not document.readable(call.guard):
        await document.permit(call.guard, "read", "Read the page")
    try:
        target = Target(document, aim.ref, await document.call(call.guard, AIM, aim))
        point = target.seen.point if target.seen.enter is None else None
        while point and document.parent:
            outer = await document.parent.call(call.guard, THROUGH, Through(key=document.key, point=point))
            document, point = document.parent, outer.point
            target.frames.append((document, outer))
    except Failure as failure:
        if failure.code == "navigated" and aim.ref:
            raise earlier_page(aim.ref) from None
        raise
    return target
