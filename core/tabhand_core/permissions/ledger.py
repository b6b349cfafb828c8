"""The stored grants, and the places that each session has read from."""

from collections.abc import Callable
from dataclasses import dataclass

from tabhand_core.permissions.origins import FILES
from tabhand_core.permissions.standing import LEVELS, includes
from tabhand_core.protocol.base import Nothing
from tabhand_core.protocol.sites import Grant, GrantEntry
from tabhand_core.shelf import Shelf


@dataclass(frozen=True)
class Ledger:
    grants: Callable[[str], Shelf[Grant]]  # a session's; "" gives the lasting ones
    sources: Callable[[str], Shelf[Nothing]]  # a session's, by place
    sessions_with_grants: Callable[[], list[str]]

    def in_force(self, session: str, profile: str) -> list[Grant]:
        held = [*self.grants("").items().values(), *self.grants(session).items().values()]
        return [grant for grant in held if grant.profile in ("", profile)]

    def entries(self) -> list[GrantEntry]:
        shelves = (self.grants(session) for session in self.sessions_with_grants())
        return [GrantEntry(id=key, grant=grant) for shelf in shelves for key, grant in shelf.items().items()]

    def add(self, grant: Grant) -> None:
        """Never lowers a site's level."""
        shelf, key = self.grants(grant.session), _key(grant)
        held = shelf.get(key)
        if not held or not any(grant.detail == level and includes(held.detail, level) for level in LEVELS):
            shelf.put(key, grant)

    def set_rule(self, rule: Grant) -> None:
        """A level or a denial that the user sets takes the place of the site's earlier ones."""
        if rule.kind in ("site", "deny"):
            self.revoke(
                lambda held: (
                    held.grant.kind in ("site", "deny")
                    and held.grant.subject == rule.subject
                    and rule.profile in ("", held.grant.profile)
                )
            )
        self.add(rule)

    def forget(self, place: str) -> int:
        def concerns(entry: GrantEntry) -> bool:
            grant = entry.grant
            return place in (grant.subject, grant.kind == "carry" and grant.detail, grant.kind == "files" and FILES)

        return self.revoke(concerns)

    def revoke(self, which: Callable[[GrantEntry], bool]) -> int:
        return sum(self.grants(entry.grant.session).remove(entry.id) for entry in self.entries() if which(entry))

    def note_read(self, session: str, place: str) -> None:
        if self.sources(session).get(place) is None:
            self.sources(session).put(place, Nothing())


def _key(grant: Grant) -> str:
    detail = "" if grant.kind == "site" else grant.detail
    return " ".join((grant.kind, grant.subject, grant.session, grant.profile, detail))
