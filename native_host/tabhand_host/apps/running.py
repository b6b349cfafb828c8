"""What the host holds for one instance of a page."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field

import trio

from tabhand_core.apps.cards import Feed
from tabhand_core.apps.declared import Declared
from tabhand_core.apps.lifecycle import Phase
from tabhand_core.apps.limits import Allowance
from tabhand_core.apps.page import Instance, Key
from tabhand_core.apps.ports import Json
from tabhand_core.failure import Failure
from tabhand_core.protocol.apps import ASK_APP, TELL_APP, AppMessage
from tabhand_core.protocol.peer import Peer
from tabhand_core.tools.tool import Job


@dataclass(eq=False)
class Running:
    instance: Instance
    job: Job
    title: str
    peer: Peer | None = None  # its document
    url: str = ""
    declared: Declared = field(default_factory=Declared)
    capabilities: Json = field(default_factory=dict)
    context: Json | None = None  # the host's part of `hostContext`, as last sent; none until its greeting
    valid: bool = True  # whether its credential is
    allowance: Allowance = field(default_factory=Allowance)
    asking: trio.Lock = field(default_factory=trio.Lock)  # held while one of its questions is before the user
    answers: int = 0  # how many of its calls' questions the user has answered
    registrations: ExitStack = field(default_factory=ExitStack)  # undone when its calls are cancelled
    _input_of: str = ""
    _scopes: set[trio.CancelScope] = field(default_factory=set)

    @property
    def key(self) -> Key:
        return self.instance.page.key

    @property
    def live(self) -> bool:
        return self.instance.phase is Phase.LIVE

    @property
    def name(self) -> str:
        """For the user, in a question."""
        return f"The page “{self.title}”" + (f" of the server {self.key.server}" if self.key.server else "")

    @contextmanager
    def lasting(self) -> Iterator[None]:
        """What runs in here ends with the instance, and then raises `gone`."""
        if self.valid:
            self._scopes.add(scope := trio.CancelScope())
            try:
                with scope:
                    yield
                    return
            finally:
                self._scopes.discard(scope)
                if not self.valid:  # it ended between the work's last wait and its end
                    self.registrations.close()
        raise Failure("gone", "The page has closed.")

    def cancel(self) -> None:
        for scope in self._scopes:
            scope.cancel()
        self.registrations.close()

    def tell(self, method: str, params: Json | None = None) -> None:
        if self.live and self.peer:
            self.peer.notify(TELL_APP, self._message(method, params))

    async def ask(self, method: str, params: Json | None = None) -> Json:
        assert self.peer, "only a mounted page is asked"
        return (await self.peer.call(ASK_APP, self._message(method, params))).result

    def feed(self, feed: Feed) -> None:
        """The whole input goes once, and always before the result."""
        if not self.live:
            return
        if feed.partial:
            self.tell("ui/notifications/tool-input-partial", {"arguments": feed.arguments})
        elif self._input_of != feed.call:
            self._input_of = feed.call
            self.tell("ui/notifications/tool-input", {"arguments": feed.arguments})
        if feed.result is not None:
            self.tell("ui/notifications/tool-result", feed.result)

    def _message(self, method: str, params: Json | None) -> AppMessage:
        return AppMessage(instance=self.instance.credential, method=method, params=params or {})
