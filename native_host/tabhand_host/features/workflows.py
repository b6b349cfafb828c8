"""Workflows. Their code is loaded when the first is used."""

from collections.abc import Awaitable, Callable
from typing import Any

from tabhand_core.protocol import workflows as wire
from tabhand_core.protocol.base import Method
from tabhand_core.protocol.peer import Peer
from tabhand_host.host import Host
from tabhand_host.workflows.scheduler import Scheduler


def attach(host: Host) -> None:
    def handler(name: str) -> Callable[[Any, Peer], Awaitable[Any]]:
        async def serve(params: Any, peer: Peer) -> Any:
            from tabhand_host.workflows.serving import Serving

            return await getattr(host.service(Serving), name)(params, peer)

        return serve

    for method in vars(wire).values():
        if isinstance(method, Method) and method.name.startswith("workflows."):
            host.router.handle(method, handler(method.name.removeprefix("workflows.")))
    scheduler = host.service(Scheduler)
    host.store_watchers.append(scheduler.look_again)
    host.nursery.start_soon(scheduler.serve)
