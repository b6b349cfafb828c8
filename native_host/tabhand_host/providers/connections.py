"""The stored connections, their keys, and which one is in use."""

import secrets

import trio

from tabhand_core.failure import Failure
from tabhand_core.protocol.base import Wire
from tabhand_core.protocol.models import ModelConnection, ModelConnections, ModelEndpoint, ModelName
from tabhand_host.providers.endpoint import Endpoint, clean_key, clean_url, server_of
from tabhand_host.storage import Storage
from tabhand_host.vault import Vault

_IN_USE = "in_use"


class Stored(Wire):
    connection: ModelConnection
    # Each saved key has a new name in the vault, so no process can pair a new key with an old address.
    key_name: str = ""


class Connections:
    def __init__(self, storage: Storage, vault: Vault) -> None:
        self._database, self._vault = storage.database, vault
        self._stored = storage.shelf("models", Stored)
        self._choice = storage.shelf("model_choice", ModelName)

    def list(self) -> ModelConnections:
        stored, chosen = self._stored.items(), self._choice.get(_IN_USE)
        return ModelConnections(
            connections=[entry.connection for entry in stored.values()],
            in_use=chosen.name if chosen and chosen.name in stored else None,
        )

    def has(self, name: str) -> bool:
        return self._stored.get(name) is not None

    def find(self, name: str | None) -> Stored:
        """None means the one in use. Another never stands in for it: that would send pages to an unchosen provider."""
        if name is None and (chosen := self._choice.get(_IN_USE)):
            name = chosen.name
        if name and (stored := self._stored.get(name)):
            return stored
        if names := ", ".join(self._stored.items()):
            cause = f"There is no model connection named {name[:80]!r}." if name else "No model is chosen."
            raise Failure("no_model", f"{cause} Choose one in the panel or with `tabhand model use`: {names}.")
        raise Failure("no_model", "No model is connected. Connect one in the panel, or with `tabhand model add`.")

    def use(self, name: str) -> None:
        self._choice.put(_IN_USE, ModelName(name=self.find(name).connection.name))

    async def endpoint_of(self, stored: Stored) -> Endpoint:
        connection = stored.connection
        key = await trio.to_thread.run_sync(self._vault.get, stored.key_name) if stored.key_name else ""
        if key is None:
            raise Failure(
                "bad_key",
                f"The key of {connection.name!r} is not in this keyring. Enter it again in the settings, "
                "or with `tabhand model add`.",
            )
        return Endpoint(connection.api, connection.url, key)

    async def resolve(self, typed: ModelEndpoint) -> Endpoint:
        """A stored key goes only to the server that it was entered for."""
        url = clean_url(typed.api, typed.url)
        if typed.key is not None:
            return Endpoint(typed.api, url, clean_key(typed.key))
        stored = self._stored.get(typed.editing)
        if stored and server_of(stored.connection.url) == server_of(url):
            return Endpoint(typed.api, url, (await self.endpoint_of(stored)).key)
        if stored and stored.key_name:
            raise Failure(
                "bad_key",
                f"The key of {typed.editing!r} was entered for {server_of(stored.connection.url)}. "
                "Enter a key for the new address, or add it under another name.",
            )
        return Endpoint(typed.api, url)

    async def save(self, connection: ModelConnection, key: str, replacing: str = "") -> None:
        if connection.name != replacing and self.has(connection.name):
            raise Failure("name_taken", f"A connection is already named {connection.name!r}. Choose another name.")
        stored = Stored(connection=connection, key_name=f"model-key:{secrets.token_hex(8)}" if key else "")
        if key:
            await trio.to_thread.run_sync(self._vault.put, stored.key_name, key)
        with self._database.atomic("IMMEDIATE"):
            before, old = self.list(), self._stored.get(replacing)
            if replacing != connection.name:
                self._stored.remove(replacing)
            self._stored.put(connection.name, stored)
            if not before.connections or before.in_use == replacing:
                self.use(connection.name)
        if old:
            await self._forget_key(old)

    async def remove(self, name: str) -> None:
        stored = self.find(name)
        await self._forget_key(stored)
        self._stored.remove(name)

    async def _forget_key(self, stored: Stored) -> None:
        if stored.key_name:
            await trio.to_thread.run_sync(self._vault.remove, stored.key_name)
