"""Gives the tool pipeline its guard, and the panel its list of what is allowed."""

from weakref import WeakKeyDictionary

from tabhand_core.failure import Failure
from tabhand_core.permissions.guard import CallGuard
from tabhand_core.permissions.origins import FILES, origin_of, parse_pattern
from tabhand_core.permissions.standing import LEVELS
from tabhand_core.protocol import sites
from tabhand_core.protocol.base import Nothing
from tabhand_core.protocol.peer import Peer
from tabhand_core.protocol.sites import Grant, GrantId, Grants, PrivateSelectorList, PrivateSelectors
from tabhand_core.tools.pipeline import Toolbox
from tabhand_core.tools.tool import AskUser, Job
from tabhand_host.features.secrets import Secrets
from tabhand_host.host import Host
from tabhand_host.site_settings import open_ledger, selector_shelf, set_selectors


class Permissions:
    def __init__(self, host: Host) -> None:
        self._storage, self._profile, self._secrets = host.storage, host.hello.profile, host.service(Secrets)
        self.ledger = open_ledger(host.storage)
        self._run_grants = WeakKeyDictionary[Job, set[Grant]]()

    def guard(self, job: Job, ask: AskUser) -> CallGuard:
        selectors, run_grants = selector_shelf(self._storage), self._run_grants.setdefault(job, set())
        return CallGuard(job, ask, self._profile, self.ledger, selectors, lambda: self._secrets.values, run_grants)

    def allow_reading(self, session: str, url: str) -> None:
        """For a page that the user sent a message from. That never turns local files on."""
        if (origin := origin_of(url)) and origin != FILES:
            self.ledger.add(Grant(kind="site", subject=origin, detail="read", session=session, profile=self._profile))

    def note_read(self, session: str, place: str) -> None:
        self.ledger.note_read(session, place)

    async def grants(self, params: Nothing, peer: Peer) -> Grants:
        return Grants(grants=[entry for entry in self.ledger.entries() if entry.grant.profile in ("", self._profile)])

    async def add(self, rule: Grant, peer: Peer) -> Grants:
        if rule.kind not in ("deny", "files") and not (rule.kind == "site" and rule.detail in LEVELS):
            raise Failure("bad_params", "A rule gives a site a level, blocks it, or turns local files on.")
        subject = "" if rule.kind == "files" else parse_pattern(rule.subject)
        self.ledger.set_rule(rule.model_copy(update={"subject": subject, "session": "", "profile": self._profile}))
        return await self.grants(Nothing(), peer)

    async def revoke(self, which: GrantId, peer: Peer) -> Grants:
        self.ledger.revoke(lambda entry: entry.id == which.id)
        return await self.grants(Nothing(), peer)

    async def selectors(self, params: Nothing, peer: Peer) -> PrivateSelectorList:
        return PrivateSelectorList(sites=list(selector_shelf(self._storage).items().values()))

    async def add_selectors(self, entry: PrivateSelectors, peer: Peer) -> PrivateSelectorList:
        held = selector_shelf(self._storage).get(parse_pattern(entry.site))
        set_selectors(
            self._storage, entry.site, [*dict.fromkeys([*(held.selectors if held else ()), *entry.selectors])]
        )
        return await self.selectors(Nothing(), peer)

    async def set_selectors(self, entry: PrivateSelectors, peer: Peer) -> PrivateSelectorList:
        set_selectors(self._storage, entry.site, entry.selectors)
        return await self.selectors(Nothing(), peer)


def build_toolbox(host: Host) -> Toolbox:
    secrets = host.service(Secrets)
    return Toolbox(host.service(Permissions).guard, lambda text: secrets.values.scrub(text), secrets.load)


def attach(host: Host) -> None:
    permissions = host.service(Permissions)
    host.router.handle(sites.LIST_GRANTS, permissions.grants)
    host.router.handle(sites.ADD_GRANT, permissions.add)
    host.router.handle(sites.REVOKE_GRANT, permissions.revoke)
    host.router.handle(sites.LIST_PRIVATE, permissions.selectors)
    host.router.handle(sites.ADD_PRIVATE, permissions.add_selectors)
    host.router.handle(sites.SET_PRIVATE, permissions.set_selectors)
