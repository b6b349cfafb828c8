"""What the features of one running host share."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, TypeVar

import trio

from tabhand_core.protocol.base import Notice, P, Role
from tabhand_core.protocol.connection import Hello
from tabhand_core.protocol.peer import Peer, Router
from tabhand_core.tools.pipeline import Toolbox
from tabhand_host.storage import Storage
from tabhand_host.vault import Vault

S = TypeVar("S")


@dataclass(eq=False)
class Host:
    storage: Storage
    vault: Vault
    nursery: trio.Nursery  # cancelled when the browser's port closes; a task that raises ends the host
    router: Router
    browser: Peer  # the service worker
    hello: Hello  # what it said of itself
    peers: set[Peer] = field(default_factory=set)  # all open connections; wait on `Peer.closed` to see one go
    store_watchers: list[Callable[[], object]] = field(default_factory=list)  # told of other processes' writes
    _services: dict[Callable[["Host"], Any], Any] = field(default_factory=dict)

    @property
    def toolbox(self) -> Toolbox:
        from tabhand_host.features.permissions import build_toolbox

        return self.service(build_toolbox)

    def service(self, build: Callable[["Host"], S]) -> S:
        """This host's one instance of what `build` makes."""
        if build not in self._services:
            self._services[build] = build(self)
        service: S = self._services[build]
        return service

    def broadcast(self, notice: Notice[P], params: P, to: Role = Role.PANEL) -> None:
        for peer in self.peers:
            if peer.role in to:
                peer.notify(notice, params)
