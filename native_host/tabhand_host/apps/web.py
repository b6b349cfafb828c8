"""The HTTP server behind app origins. It is imported when the first page starts."""

import errno
import logging
import socket
from contextlib import ExitStack, suppress
from typing import Any

import trio
from hypercorn.app_wrappers import ASGIWrapper
from hypercorn.config import Config, Sockets
from hypercorn.trio.run import worker_serve

from tabhand_core.apps.sandbox import Reach, headers
from tabhand_host.apps.contained import contained
from tabhand_host.apps.origins import Offer

_NOTHING = Offer(headers(Reach(), storage=False), b"")
_ALWAYS = {"cache-control": "no-store", "x-content-type-options": "nosniff"}
_FRESH_PORT_TRIES = 5
_RESTART_SECONDS = 0.1


async def serve_offers(offers: dict[str, Offer], kept_port: int, task_status: trio.TaskStatus[int]) -> None:
    async def answer(scope: Any, receive: Any, send: Any) -> None:
        if scope["type"] == "lifespan":
            await receive()
            await send({"type": "lifespan.startup.complete"})
            await trio.sleep_forever()
        if scope["type"] != "http":
            await send({"type": "websocket.close"})
            return
        host = dict(scope["headers"]).get(b"host", b"").decode("latin-1")
        offer = offers.pop(f"http://{host}{scope['path']}", _NOTHING)
        fields = {**offer.headers, **_ALWAYS, "content-length": str(len(offer.body))}
        head = [(name.encode(), value.encode()) for name, value in fields.items()]
        await send({"type": "http.response.start", "status": 404 if offer is _NOTHING else 200, "headers": head})
        await send({"type": "http.response.body", "body": offer.body})

    config = Config()
    config.errorlog, config.include_server_header, config.graceful_timeout = logging.getLogger(__name__), False, 0
    listeners = _listen(kept_port)
    task_status.started(listeners[0].getsockname()[1])
    with ExitStack() as stack:
        for listener in listeners:
            stack.enter_context(listener)
        while True:
            # Any program can connect, and some malformed requests end hypercorn. It closes the sockets that it gets.
            with contained():
                copies = [listener.dup() for listener in listeners]
                await worker_serve(ASGIWrapper(answer), config, sockets=Sockets([], copies, []))
            await trio.sleep(_RESTART_SECONDS)


def _listen(kept_port: int) -> list[socket.socket]:
    for port in (kept_port, *[0] * _FRESH_PORT_TRIES):
        with suppress(OSError):
            return _listen_on(port)
    return _listen_on(0)


def _listen_on(port: int) -> list[socket.socket]:
    """Browsers try ::1 first for `*.localhost`, so another program that listened there would be served in our place."""
    listeners = [socket.create_server(("127.0.0.1", port))]
    try:
        listeners.append(socket.create_server(("::1", listeners[0].getsockname()[1]), family=socket.AF_INET6))
    except OSError as error:
        if error.errno == errno.EADDRINUSE:  # anything else means that this machine has no IPv6
            listeners[0].close()
            raise
    return listeners
