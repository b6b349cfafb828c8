"""The loopback origins of this profile's pages. Each URL answers once, so nothing else can load a page."""

import importlib
import secrets
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field

import trio

from tabhand_core.apps.sandbox import new_app_host
from tabhand_core.protocol.base import Wire
from tabhand_host.host import Host


class Kept(Wire):
    """A page's storage lasts only as long as its host name and the port do."""

    port: int = 0
    hosts: dict[str, dict[str, str]] = {}  # by the server's id, then the resource


@dataclass(frozen=True, slots=True)
class Offer:
    headers: Mapping[str, str]
    body: bytes


@dataclass
class Origins:
    host: Host
    _offers: dict[str, Offer] = field(default_factory=dict)
    _starting: trio.Lock = field(default_factory=trio.Lock)
    _port: int = 0

    async def start(self) -> None:
        async with self._starting:
            if self._port:
                return
            await trio.to_thread.run_sync(importlib.import_module, "tabhand_host.apps.web")
            from tabhand_host.apps.web import serve_offers

            # Shielded, since a server that has started must be remembered.
            with trio.CancelScope(shield=True):
                self._port = await self.host.nursery.start(serve_offers, self._offers, self._kept().port)
            if not self._kept().port:  # a port that was taken today may be free tomorrow, with its storage
                self._keep(port=self._port)

    def host_of(self, server_id: str, resource: str, existing: set[str]) -> str:
        """The names of servers that no longer exist are dropped on the way."""
        hosts = self._kept().hosts
        if resource not in hosts.setdefault(server_id, {}):
            hosts[server_id][resource] = new_app_host()
            self._keep(hosts={server: names for server, names in hosts.items() if server in existing})
        return hosts[server_id][resource]

    @contextmanager
    def offer(self, host: str, offer: Offer) -> Iterator[str]:
        url = f"http://{host}:{self._port}/{secrets.token_hex(16)}"
        self._offers[url] = offer
        del offer  # once it has been served, nothing holds the body
        try:
            yield url
        finally:
            self._offers.pop(url, None)

    def _kept(self) -> Kept:
        return self.host.storage.shelf("app_origins", Kept).get(self.host.hello.profile) or Kept()

    def _keep(self, **changes: object) -> None:
        self.host.storage.shelf("app_origins", Kept).put(
            self.host.hello.profile, self._kept().model_copy(update=changes)
        )
