"""The stored profile."""

from tabhand_core.protocol.base import Nothing
from tabhand_core.protocol.peer import Peer
from tabhand_core.protocol.profile import PROFILE_CHANGED, Profile, ProfileChange, ToolChoice, ToolChoices
from tabhand_core.sessions.profile import changed, is_enabled
from tabhand_host.host import Host


class Profiles:
    def __init__(self, host: Host) -> None:
        self._host, self._shelf = host, host.storage.shelf("profile", Profile)
        self._announced: Profile | None = None

    def get(self) -> Profile:
        return self._shelf.get("") or Profile()

    def announce(self) -> Profile:
        if (profile := self.get()) != self._announced:
            self._announced = profile
            self._host.broadcast(PROFILE_CHANGED, profile)
        return profile

    async def serve_get(self, params: Nothing, peer: Peer) -> Profile:
        return self.get()

    async def serve_change(self, change: ProfileChange, peer: Peer) -> Profile:
        self._shelf.put("", changed(self.get(), change, list(self._host.toolbox.tools().values())))
        return self.announce()

    async def serve_tools(self, params: Nothing, peer: Peer) -> ToolChoices:
        profile, tools = self.get(), self._host.toolbox.tools().values()
        return ToolChoices(
            tools=[
                ToolChoice(name=t.name, description=t.description, source=t.source, enabled=is_enabled(profile, t))
                for t in tools
            ]
        )
