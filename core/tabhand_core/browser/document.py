"""One document in one frame. Its origin never changes, so what was permitted for it holds as long as it lasts."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from tabhand_core.browser.reach import check_reachable, is_readable
from tabhand_core.failure import Failure
from tabhand_core.permissions.needs import UseSite
from tabhand_core.protocol.base import Method, P, R
from tabhand_core.protocol.browser import CALL_PAGE, FIND_CHILD, ChildFrame, PageAnswer, PageCall
from tabhand_core.protocol.sites import Level
from tabhand_core.tools.tool import Guard

if TYPE_CHECKING:
    from tabhand_core.browser.tab import Tab

ANSWER_SECONDS = 15


@dataclass(eq=False)
class Document:
    tab: "Tab"
    frame: int
    id: str
    own_origin: str  # empty for a data: or sandboxed srcdoc frame, whose content its parent wrote
    url: str
    parent: "Document | None" = None
    key: int = 0  # of its iframe element, in the parent
    holds_secret: bool = False  # a stored secret has been filled into it
    _children: dict[int, "Document"] = field(default_factory=dict)

    @property
    def origin(self) -> str:
        return self.own_origin or (self.parent.origin if self.parent else "")

    def need(self, level: Level, what: str) -> UseSite:
        return UseSite(self.origin, level, what, by_link=self.tab.by_link and not self.parent)

    async def permit(self, guard: Guard, level: Level, what: str) -> None:
        check_reachable(self.origin, guard)
        await guard.require(self.need(level, what))

    def readable(self, guard: Guard) -> bool:
        """Never asks."""
        return is_readable(self.origin, guard)

    async def call(self, guard: Guard, method: Method[P, R], params: P, seconds: float = ANSWER_SECONDS) -> R:
        """Runs in this very document or fails with `navigated`. The caller has seen to the permission."""
        return await self.carry(CALL_PAGE, self.envelope(guard, method, params), method.result, seconds)

    def envelope(self, guard: Guard, method: Method[P, R], params: P) -> PageCall:
        origin = check_reachable(self.origin, guard)
        guard.note_read(origin)  # any answer tells of the page, even a failure
        return PageCall(
            tab=self.tab.id,
            frame=self.frame,
            document=self.id,
            origin=self.own_origin,
            run=self.tab.job.id,
            private=guard.private_selectors(origin),
            secrets=guard.secrets_of(origin),
            holds_secret=self.holds_secret,
            method=method.name,
            params=params.model_dump(mode="json"),
        )

    async def carry(self, carrier: Method[P, PageAnswer], params: P, result: type[R], seconds: float) -> R:
        """Sends a request that holds an envelope, and gives the page's answer."""
        try:
            answer = await self.tab.ask(carrier, params, seconds)
        except Failure as failure:
            if failure.code == "navigated" and self.tab.documents.get(self.frame) is self:
                del self.tab.documents[self.frame]
            raise
        return result.model_validate(answer.result or {})

    async def child(self, key: int) -> "Document | None":
        """The document in one of this one's iframes, or none if extensions cannot enter it."""
        if (known := self._children.get(key)) and self.tab.documents.get(known.frame) is known:
            return known
        try:
            info = await self.tab.ask(FIND_CHILD, ChildFrame(tab=self.tab.id, frame=self.frame, key=key))
        except Failure as failure:
            if failure.code in ("unreachable_page", "navigated"):
                return None
            raise
        self._children[key] = self.tab.meet(info, self, key)
        return self._children[key]
