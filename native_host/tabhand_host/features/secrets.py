"""The user's stored secrets. Their values go from the vault into pages, and nowhere else."""

import logging
from dataclasses import dataclass, field

import trio

from tabhand_core.failure import Failure
from tabhand_core.permissions.secret_values import SecretValues
from tabhand_core.protocol.base import Nothing
from tabhand_core.protocol.peer import Peer
from tabhand_core.protocol.sites import LIST_SECRETS, REMOVE_SECRET, SET_SECRET, NewSecret, SecretName, SecretNames
from tabhand_host.host import Host
from tabhand_host.site_settings import SecretIndex

RETRY_LOCKED_SECONDS = 60  # each try may put the keyring's prompt before the user
log = logging.getLogger(__name__)


@dataclass
class Secrets:
    host: Host
    values: SecretValues = field(default_factory=lambda: SecretValues({}))
    _loaded: dict[str, SecretName] = field(default_factory=dict)
    _retry_at: float = 0

    @property
    def _index(self) -> SecretIndex:
        return SecretIndex(self.host.storage)

    async def load(self) -> None:
        stored = self._index.shelf.items()
        if stored == self._loaded or trio.current_time() < self._retry_at:
            return

        def read() -> dict[SecretName, str]:
            return {secret: value for entry, secret in stored.items() if (value := self.host.vault.get(entry))}

        try:
            self.values = SecretValues(await trio.to_thread.run_sync(read, abandon_on_cancel=True))
            self._loaded = stored
        except Failure as failure:
            log.warning("Secrets are unavailable: %s", failure)
            self._retry_at = trio.current_time() + RETRY_LOCKED_SECONDS

    async def names(self, params: Nothing, peer: Peer) -> SecretNames:
        return SecretNames(secrets=list(self._index.shelf.items().values()))

    async def put(self, new: NewSecret, peer: Peer) -> SecretNames:
        entry, secret = self._index.prepare(new)
        await trio.to_thread.run_sync(self.host.vault.put, entry, new.value)
        return await self._discard(self._index.add(entry, secret), peer)

    async def remove(self, secret: SecretName, peer: Peer) -> SecretNames:
        return await self._discard(self._index.remove(secret.name, secret.site), peer)

    async def _discard(self, entries: list[str], peer: Peer) -> SecretNames:
        for entry in entries:
            await trio.to_thread.run_sync(self.host.vault.remove, entry)
        return await self.names(Nothing(), peer)


def attach(host: Host) -> None:
    secrets = host.service(Secrets)
    host.router.handle(LIST_SECRETS, secrets.names)
    host.router.handle(SET_SECRET, secrets.put)
    host.router.handle(REMOVE_SECRET, secrets.remove)
