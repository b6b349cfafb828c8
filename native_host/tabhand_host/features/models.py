"""The model connections, for runs and for the panel's settings."""

from functools import cached_property
from typing import TYPE_CHECKING

from tabhand_core.model import Model
from tabhand_core.protocol import models as wire
from tabhand_core.protocol.base import Nothing
from tabhand_core.protocol.peer import Peer
from tabhand_host.host import Host
from tabhand_host.providers.connections import Connections, Stored

if TYPE_CHECKING:
    from tabhand_host.providers.http import Http


class Models:
    """Whatever needs httpx2 is imported at its first use, to keep it out of the host's start."""

    def __init__(self, host: Host) -> None:
        self._host = host
        self._connections = Connections(host.storage, host.vault)
        self._opened: dict[str, tuple[Stored, Model]] = {}
        self._announced: wire.ModelConnections | None = None

    def list(self) -> wire.ModelConnections:
        return self._connections.list()

    async def open(self, name: str | None = None) -> Model:
        """The named connection's model, or the one in use. It keeps what it has learnt until the connection changes."""
        from tabhand_host.providers.remote import RemoteModel

        stored = self._connections.find(name or None)
        name = stored.connection.name
        if name not in self._opened or self._opened[name][0] != stored:
            endpoint = await self._connections.endpoint_of(stored)
            self._opened[name] = stored, RemoteModel(self._http, stored.connection, endpoint)
        return self._opened[name][1]

    def announce(self) -> wire.ModelConnections:
        if (listed := self.list()) != self._announced:
            self._announced = listed
            self._host.broadcast(wire.MODELS_CHANGED, listed)
        return listed

    async def serve_list(self, params: Nothing, peer: Peer) -> wire.ModelConnections:
        return self.list()

    async def serve_save(self, draft: wire.ModelDraft, peer: Peer) -> wire.ModelConnections:
        from tabhand_host.providers.setup import save

        await save(self._http, self._connections, draft)
        return self.announce()

    async def serve_remove(self, params: wire.ModelName, peer: Peer) -> wire.ModelConnections:
        await self._connections.remove(params.name)
        self._opened.pop(params.name, None)
        return self.announce()

    async def serve_use(self, params: wire.ModelName, peer: Peer) -> wire.ModelConnections:
        self._connections.use(params.name)
        return self.announce()

    async def serve_presets(self, params: Nothing, peer: Peer) -> wire.ModelPresets:
        from tabhand_host.providers.presets import PRESETS

        return wire.ModelPresets(presets=PRESETS)

    async def serve_offered(self, typed: wire.ModelEndpoint, peer: Peer) -> wire.OfferedModels:
        from tabhand_host.providers.setup import list_offered

        return wire.OfferedModels(models=await list_offered(self._http, await self._connections.resolve(typed)))

    async def serve_find_local(self, params: Nothing, peer: Peer) -> wire.LocalModelServers:
        from tabhand_host.providers.presets import local_presets
        from tabhand_host.providers.setup import find_local

        return wire.LocalModelServers(servers=await find_local(self._http, local_presets()))

    async def serve_test(self, draft: wire.ModelDraft, peer: Peer) -> wire.ModelTrial:
        from tabhand_host.providers.setup import settle, try_out

        endpoint = await self._connections.resolve(draft)
        return await try_out(self._http, await settle(self._http, draft, endpoint), endpoint)

    @cached_property
    def _http(self) -> "Http":
        from tabhand_host.providers.http import Http

        return Http()


def attach(host: Host) -> None:
    models = host.service(Models)
    host.router.handle(wire.LIST_MODELS, models.serve_list)
    host.router.handle(wire.SAVE_MODEL, models.serve_save)
    host.router.handle(wire.REMOVE_MODEL, models.serve_remove)
    host.router.handle(wire.USE_MODEL, models.serve_use)
    host.router.handle(wire.LIST_PRESETS, models.serve_presets)
    host.router.handle(wire.LIST_OFFERED, models.serve_offered)
    host.router.handle(wire.FIND_LOCAL, models.serve_find_local)
    host.router.handle(wire.TEST_MODEL, models.serve_test)
    host.store_watchers.append(models.announce)
