"""The native host, which the browser starts as `python -m tabhand_host`."""

import gc
import logging
import os
import signal
from contextlib import suppress

if __name__ == "__main__":
    gc.disable()  # until the handshake: imports make many objects and next to no garbage

import trio

from tabhand_core.failure import Failure
from tabhand_core.protocol.base import Role
from tabhand_core.protocol.connection import HELLO, Hello, Welcome
from tabhand_core.protocol.peer import Peer, Router
from tabhand_host import VERSION, features
from tabhand_host.handshake import check_version
from tabhand_host.home import Home
from tabhand_host.host import Host
from tabhand_host.log_file import start_log
from tabhand_host.storage import Storage
from tabhand_host.transport.native import NativePort, take_standard_streams
from tabhand_host.vault import Vault

STORE_WATCH_SECONDS = 1
log = logging.getLogger(__package__)


async def serve(stream: trio.abc.Stream, home: Home) -> None:
    """Runs until the port closes, and ends all that it started."""
    router, peers = Router(), set[Peer]()
    host: Host | None = None

    async def greet(hello: Hello, peer: Peer) -> Welcome:
        nonlocal host
        check_version(hello, peer.role)
        if host is None:
            assert peer.role is Role.BROWSER, "only a running host opens its door"
            host = Host(Storage.open(home), Vault(home), nursery, router, peer, hello, peers)
            features.attach_all(host)
            nursery.start_soon(_watch_store, host)
            gc.freeze()  # what start-up made lives for good, so later collections need not walk it
            gc.enable()
        return Welcome(version=VERSION, profile=host.hello.profile, browser=host.hello.browser)

    router.handle(HELLO, greet)
    async with trio.open_nursery() as nursery:
        nursery.start_soon(_end_on_signal, nursery.cancel_scope)
        await NativePort(stream, router, nursery, peers).serve()
        for peer in list(peers):
            peer.close()
        nursery.cancel_scope.cancel()


async def _end_on_signal(scope: trio.CancelScope) -> None:
    with trio.open_signal_receiver(signal.SIGTERM, signal.SIGINT) as signals:
        await anext(signals)
    scope.cancel()


async def _watch_store(host: Host) -> None:
    seen = host.storage.database.pragma("data_version")
    while True:
        await trio.sleep(STORE_WATCH_SECONDS)
        with suppress(Failure):  # a full disk or a locked store must not end the host: all are told again
            if (version := host.storage.database.pragma("data_version")) != seen:
                for watcher in host.store_watchers:
                    watcher()
                seen = version


def main() -> None:
    os.umask(0o077)
    home = Home.open()
    start_log(home)
    try:
        trio.run(serve, take_standard_streams(), home)
    except Exception:
        log.exception("The host crashed")
        raise


if __name__ == "__main__":
    main()
