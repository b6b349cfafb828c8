"""Gives the tool pipeline its guard."""

from tabhand_core.failure import Failure
from tabhand_core.permissions.needs import Need, RunScript, UseSite
from tabhand_core.permissions.origins import any_port_of
from tabhand_core.protocol.sites import Grant, Level
from tabhand_core.tools.pipeline import Toolbox
from tabhand_host.host import Host

LEVELS = ("read", "act", "script")


class LastingGrants:
    def __init__(self, host: Host) -> None:
        self.shelf = host.storage.shelf("grants", Grant)

    def allows(self, origin: str, level: Level = "read") -> bool:
        grants = (g for g in self.shelf.items().values() if g.subject in (origin, any_port_of(origin)))
        return any(g.kind == "site" and LEVELS.index(g.detail) >= LEVELS.index(level) for g in grants)

    async def require(self, *needs: Need) -> None:
        for need in needs:
            if isinstance(need, UseSite | RunScript):
                level: Level = need.level if isinstance(need, UseSite) else "script"
                if not self.allows(need.origin, level):
                    raise Failure("not_allowed", f"Run `tabhand site allow {need.origin} --level {level}`.")

    def note_read(self, place: str) -> None:
        pass

    def private_selectors(self, origin: str) -> list[str]:
        return []

    async def fill_secrets(self, text: str, origin: str) -> str:
        return text


def build_toolbox(host: Host) -> Toolbox:
    return Toolbox(lambda job, ask: LastingGrants(host), str)


def attach(host: Host) -> None:
    pass
