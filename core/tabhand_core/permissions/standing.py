"""What a set of grants allows. Nothing granted means nothing allowed, and a denial beats any grant."""

from collections.abc import Iterable, Iterator
from typing import get_args

from tabhand_core.permissions.origins import FILES, any_port_of
from tabhand_core.protocol.sites import Grant, Level

LEVELS: tuple[Level, ...] = get_args(Level)


def includes(held: str, wanted: Level) -> bool:
    return held in LEVELS[LEVELS.index(wanted) :]


class Standing:
    def __init__(self, grants: Iterable[Grant]) -> None:
        self._grants = list(grants)

    def _details(self, kind: str, subject: str) -> Iterator[str]:
        names = (subject, any_port_of(subject)) if subject.startswith("http") else (subject,)
        return (grant.detail for grant in self._grants if grant.kind == kind and grant.subject in names)

    def _has(self, kind: str, subject: str = "") -> bool:
        return next(self._details(kind, subject), None) is not None

    def denies(self, origin: str) -> bool:
        return self._has("deny", origin)

    def allows(self, origin: str, level: Level) -> bool:
        if self.denies(origin):
            return False
        if origin == FILES and level == "read" and self._has("files"):
            return True
        return any(includes(held, level) for held in self._details("site", origin))

    def follows_links(self) -> bool:
        return self._has("links")

    def confirms(self, origin: str, control: str) -> bool:
        """A script could press the control anyway."""
        return control in self._details("control", origin) or self.allows(origin, "script")

    def carries(self, source: str, destination: str) -> bool:
        if source == destination or (self.allows(source, "script") and self.allows(destination, "script")):
            return True
        return any(held in ("", source, any_port_of(source)) for held in self._details("carry", destination))

    def runs_tool(self, server: str, tool: str) -> bool:
        return tool in self._details("tool", server)
