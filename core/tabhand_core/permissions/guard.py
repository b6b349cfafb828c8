"""One call's guard: it checks needs against the policy, asks the user, and remembers the answer."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

from tabhand_core.failure import Failure
from tabhand_core.permissions.cards import card_for, remembered, visible
from tabhand_core.permissions.ledger import Ledger
from tabhand_core.permissions.needs import Need, Send, UseSite
from tabhand_core.permissions.origins import any_port_of
from tabhand_core.permissions.policy import Lack, Situation, command_for, lacks, reaches_by_link
from tabhand_core.permissions.secret_values import SecretValues
from tabhand_core.permissions.standing import Standing
from tabhand_core.protocol.sites import Grant, Level, PrivateSelectors
from tabhand_core.shelf import Shelf
from tabhand_core.tools.tool import AskUser, Job


@dataclass
class CallGuard:
    job: Job
    ask: AskUser
    profile: str
    ledger: Ledger
    selectors: Shelf[PrivateSelectors]
    secrets: Callable[[], SecretValues]
    run_grants: set[Grant]  # these end with the job
    _call_grants: set[Grant] = field(default_factory=set)
    _approved: set[Need] = field(default_factory=set)
    _noted: set[str] = field(default_factory=set)

    async def require(self, *needs: Need) -> None:
        if lacking := self._lacking(needs):
            card = card_for(lacking)
            answer = await self.ask(card)
            if answer == "no" or answer not in [choice.answer for choice in card.choices]:
                raise _refusal(lacking, asked=answer is not None)
            self._remember(lacking, answer)
            self._lacking(needs)  # the user may have blocked the site while the card was up
            self._approved.update(needs)
        for need in needs:
            if isinstance(need, UseSite) and reaches_by_link(need, self._standing):
                self.run_grants.add(Grant(kind="site", subject=need.origin, detail="read"))
                del self._standing

    def allows(self, origin: str, level: Level = "read") -> bool:
        return self._standing.allows(origin, level) and (level == "read" or not self.job.read_only)

    def note_read(self, place: str) -> None:
        if place not in self._noted:
            self.ledger.note_read(self.job.session, place)
            self._noted.add(place)

    def private_selectors(self, origin: str) -> list[str]:
        entries = (self.selectors.get(site) for site in (origin, any_port_of(origin)))
        return [selector for entry in entries if entry for selector in entry.selectors]

    def secrets_of(self, origin: str) -> list[str]:
        return list(self.secrets().of_site(origin).values())

    async def fill_secrets(self, text: str, origin: str) -> str:
        return self.secrets().fill(text, origin)

    @cached_property
    def _standing(self) -> Standing:
        return Standing([*self.ledger.in_force(self.job.session, self.profile), *self.run_grants, *self._call_grants])

    def _lacking(self, needs: tuple[Need, ...]) -> list[Lack]:
        vars(self).pop("_standing", None)  # read again, so that a revocation holds at once
        only_sites = all(isinstance(need, UseSite) for need in needs)
        sources = [] if only_sites else list(self.ledger.sources(self.job.session).items())
        words = [*self.job.user_words, *self.secrets().placeholders()]  # the user chose the secrets' names
        situation = Situation(self._standing, sources, words, self.job.read_only)
        return [lack for need in dict.fromkeys(needs) for lack in lacks(need, situation) if not self._was_shown(need)]

    def _was_shown(self, need: Need) -> bool:
        """A text of several lines is approved whole, and typed line by line."""
        if not isinstance(need, Send):
            return need in self._approved
        shown = (each for each in self._approved if isinstance(each, Send) and each.destination == need.destination)
        return any(need.text in each.text for each in shown)

    def _remember(self, lacking: list[Lack], answer: str) -> None:
        for grant in remembered(lacking, answer, self.job.session, self.profile):
            self.ledger.add(grant)
        # A script that was allowed once lifts nothing else: only reading follows from it.
        sites = {
            grant.model_copy(update={"detail": "read"}) if grant.detail == "script" else grant
            for lack in lacking
            for grant in lack.grants
            if grant.kind == "site"
        }
        if answer == "links":
            self.run_grants |= {Grant(kind="links"), *sites}
        elif answer == "once":
            self._call_grants |= sites


def _refusal(lacking: list[Lack], *, asked: bool) -> Failure:
    commands = dict.fromkeys(f"`{visible(command_for(grant))}`" for lack in lacking for grant in lack.grants)
    remedy = f" The user can allow it with {' and '.join(commands)}." if all(lack.grants for lack in lacking) else ""
    if asked:
        return Failure("not_allowed", f"The user said no. Do not try another way to the same end.{remedy}")
    return Failure("not_allowed", f"This needs approval, and neither a terminal nor the panel is open to ask.{remedy}")
